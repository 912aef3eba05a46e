#include <math.h>

#include "base/memory.h"
#include "harness/import/parts.h"
#include "harness/import/words.h"

enum { FEWEST_ROWS = 3, FEWEST_TITLED_ROWS = 5 };
/* Memory has started again if it gives back this share of what it gained, and of all that it has.
 * After a steady climb, less of the latter will do. */
static const double OF_GAIN = 0.4, OF_LEVEL = 0.05, OF_STEADY_LEVEL = 0.01;

typedef struct {
    const Pass *pass;
    const Sheet *sheet;
    const Part *part;
    const Samples *samples;
    const Tag *versions; /* the one that has "before" and "after", or NULL */
    size_t lead;         /* the column that tells the level */
} Rows;

/* Of the part's rows. */
typedef struct {
    size_t from, to;
} Block;

static double second_at(const Rows *rows, size_t i)
{
    return rows->samples->seconds[rows->part->rows[i]];
}

static double step_at(const Rows *rows, size_t i)
{
    return rows->samples->steps[rows->part->rows[i]];
}

/* The more that is in use, the higher. */
static double level_at(const Rows *rows, size_t i)
{
    const double value = samples_get(rows->samples, rows->part->rows[i], rows->lead);
    return rows->sheet->sources[rows->lead].meaning.use == USE_FREE ? -value : value;
}

/* Above 0 if it mostly rises, and below if it nearly always falls. */
static long direction_of(const Rows *rows, double (*at)(const Rows *, size_t))
{
    long rises = 0, falls = 0;
    for (size_t i = 1; i < rows->part->count; i++) {
        rises += at(rows, i) > at(rows, i - 1);
        falls += at(rows, i) < at(rows, i - 1);
    }
    return 3 * rises - falls;
}

static void put_oldest_first(const Rows *rows, Part *part)
{
    const long by_time = direction_of(rows, second_at);
    part->was_newest_first = (by_time ? by_time : direction_of(rows, step_at)) < 0;
    for (size_t i = 0, j = part->count - 1; part->was_newest_first && i < j; i++, j--) {
        const size_t row = part->rows[i];
        part->rows[i] = part->rows[j];
        part->rows[j] = row;
    }
}

/* Such words that take turns are moments within a step. */
static const Tag *find_versions(const Sheet *sheet, const Part *part)
{
    for (const Tag *tag = sheet->tags; tag < sheet->tags + MOST_TAGS; tag++) {
        size_t versions = 0, changes = 0;
        for (size_t i = 0; i < tag->words.count && !tag->has_too_many; i++)
            versions += word_is_version(tag->words.items[i]);
        for (size_t i = 1; versions && i < part->count; i++)
            changes += tag_at(tag, part->rows[i]) != tag_at(tag, part->rows[i - 1]);
        const bool is_section = tag == &sheet->tags[TAG_SECTION];
        if (changes && changes <= tag->words.count && FEWEST_ROWS * (changes + 1) <= part->count &&
            (is_section || versions == tag->words.count))
            return tag;
    }
    return NULL;
}

static bool is_reprinted(const Rows *rows, Block earlier, Block later, bool by_time)
{
    const size_t length = earlier.to - earlier.from;
    const bool has_steps = !isnan(step_at(rows, later.from));
    if (length > later.to - later.from || (later.to - later.from == 1 && !has_steps))
        return false;
    for (size_t i = 0; i < length; i++) {
        const size_t a = earlier.from + i, b = later.from + i;
        if ((by_time && !samples_same(second_at(rows, a), second_at(rows, b))) ||
            !samples_same(step_at(rows, a), step_at(rows, b)))
            return false;
        for (size_t column = 0; column < rows->samples->series_count; column++)
            if (!samples_same(samples_get(rows->samples, rows->part->rows[a], column),
                              samples_get(rows->samples, rows->part->rows[b], column)))
                return false;
    }
    return length > 1 || by_time || has_steps;
}

/* For rows that have a header between them. */
static bool is_new_table(const Rows *rows, Block earlier, Block later)
{
    const size_t last = earlier.to - 1, first = later.from;
    if (last == earlier.from && later.to - first == 1) /* frames of one row each */
        return false;
    if (second_at(rows, last) > second_at(rows, earlier.from))
        return second_at(rows, first) < second_at(rows, last);
    if (step_at(rows, last) > step_at(rows, earlier.from))
        return rows->pass->boxed && step_at(rows, first) < step_at(rows, last);
    return rows->pass->boxed && isnan(step_at(rows, first)) && last - earlier.from >= 2;
}

static bool level_starts_again(const Rows *rows, Block earlier)
{
    const double end = fmin(level_at(rows, earlier.to - 1), level_at(rows, earlier.to - 2));
    const double fall = end - level_at(rows, earlier.to);
    const double gain = end - level_at(rows, earlier.from);
    if (!(fall > fmax(OF_GAIN * gain, OF_STEADY_LEVEL * fabs(end))))
        return false;
    bool is_steady = gain > 0 && earlier.to - earlier.from >= FEWEST_TITLED_ROWS;
    for (size_t i = earlier.from + 1; is_steady && i < earlier.to; i++)
        is_steady = !(level_at(rows, i) < level_at(rows, i - 1));
    return is_steady || fall > OF_LEVEL * fabs(end);
}

/* By more than it moved in all the rows before. */
static bool level_leaps(const Rows *rows, Block earlier)
{
    const double end = level_at(rows, earlier.to - 1);
    return level_at(rows, earlier.to) - end >
           fmax(fabs(end - level_at(rows, earlier.from)), OF_LEVEL * fabs(end));
}

static uint16_t word_at(const Rows *rows, const Tag *tag, size_t i)
{
    return tag_at(tag, rows->part->rows[i]);
}

/* One title or name stood for all these rows, and another stands for the next few. */
static bool name_changes(const Rows *rows, const Tag *tag, Block earlier)
{
    const uint16_t old = word_at(rows, tag, earlier.from), next = word_at(rows, tag, earlier.to);
    const size_t end = earlier.to + FEWEST_TITLED_ROWS;
    bool holds = old && next > old && end <= rows->part->count &&
                 earlier.to - earlier.from >= FEWEST_TITLED_ROWS;
    for (size_t i = end; holds && i-- > earlier.from;)
        holds = word_at(rows, tag, i) == (i < earlier.to ? old : next);
    return holds;
}

static bool any_name_changes(const Rows *rows, Block earlier)
{
    for (const Tag *tag = rows->sheet->tags; tag < rows->sheet->tags + MOST_TAGS; tag++)
        if (tag->words.count > 1 && !tag->has_too_many && name_changes(rows, tag, earlier))
            return true;
    return false;
}

static bool goes_back(const Rows *rows, Block earlier, double (*at)(const Rows *, size_t))
{
    const double first = at(rows, earlier.from), last = at(rows, earlier.to - 1);
    return last > first && at(rows, earlier.to) < (first + last) / 2;
}

static bool changes_version(const Rows *rows, size_t i)
{
    return rows->versions && tag_at(rows->versions, rows->part->rows[i]) !=
                                 tag_at(rows->versions, rows->part->rows[i - 1]);
}

/* Whether the row after these is the first of another run. */
static bool starts_afresh(const Rows *rows, Block earlier)
{
    const size_t next = earlier.to;
    if (changes_version(rows, next))
        return true;
    if (next - earlier.from < FEWEST_ROWS || rows->part->count - next < FEWEST_ROWS ||
        rows->pass->is_by_series || rows->pass->exact)
        return false;
    if (goes_back(rows, earlier, second_at)) /* and it is not one row out of order */
        return second_at(rows, next + 2) <= second_at(rows, next - 1) &&
               second_at(rows, next + 2) > second_at(rows, next);
    if (goes_back(rows, earlier, step_at))
        return level_starts_again(rows, earlier) ||
               (level_leaps(rows, earlier) && any_name_changes(rows, earlier));
    const bool goes_on = step_at(rows, next) > step_at(rows, earlier.from) ||
                         second_at(rows, next - 1) > second_at(rows, earlier.from);
    return !goes_on && any_name_changes(rows, earlier) &&
           (level_starts_again(rows, earlier) || level_leaps(rows, earlier));
}

static Block table_from(const Rows *rows, size_t from)
{
    const uint16_t *tables = rows->sheet->tables;
    Block table = {from, from + 1};
    while (table.to < rows->part->count &&
           tables[rows->part->rows[table.to]] == tables[rows->part->rows[from]])
        table.to++;
    return table;
}

/* A table that is printed again counts once. A tool that is polled may well show one frame twice.
 */
static size_t find_blocks(const Rows *rows, Block **blocks)
{
    size_t count = 0;
    for (Block table = {0}; table.to < rows->part->count;) {
        table = table_from(rows, table.to);
        Block *last = count ? &(*blocks)[count - 1] : NULL;
        const bool own_times = second_at(rows, table.to - 1) > second_at(rows, table.from);
        const bool has_order = rows->pass->boxed || own_times || !isnan(step_at(rows, table.from));
        if (last && has_order && !changes_version(rows, table.from) &&
            is_reprinted(rows, *last, table, own_times))
            *last = (Block){table.from, table.from};
        else if (!last || is_new_table(rows, *last, table))
            APPEND(*blocks, count, (Block){table.from, table.from});
        for (size_t i = table.from; i < table.to; i++) {
            if ((*blocks)[count - 1].from < i && starts_afresh(rows, (*blocks)[count - 1]))
                APPEND(*blocks, count, (Block){i, i});
            (*blocks)[count - 1].to = i + 1;
        }
    }
    return count;
}

static Part part_of_block(const Rows *rows, Block block, size_t number, size_t count)
{
    char name[32];
    snprintf(name, sizeof name, "table %zu", number);
    const uint16_t version =
        rows->versions ? tag_at(rows->versions, rows->part->rows[block.from]) : 0;
    const bool is_named = version && count <= rows->versions->words.count;
    Part part = part_of(rows->part, count == 1 ? NULL
                                    : is_named ? rows->versions->words.items[version - 1]
                                               : name);
    part.count = block.to - block.from;
    part.rows = memory_new(part.count, sizeof *part.rows);
    memcpy(part.rows, rows->part->rows + block.from, part.count * sizeof *part.rows);
    return part;
}

Parts blocks_of(const Pass *pass, Part *subject)
{
    const Sheet *sheet = subject->sheet;
    Rows rows = {pass, sheet, subject, &sheet->samples, NULL, sheet_lead_column(sheet)};
    put_oldest_first(&rows, subject);
    rows.versions = find_versions(sheet, subject);
    Block *blocks = NULL;
    const size_t count = find_blocks(&rows, &blocks);
    Parts parts = {0};
    for (size_t i = 0; i < count; i++)
        APPEND(parts.items, parts.count, part_of_block(&rows, blocks[i], i + 1, count));
    free(blocks);
    return parts;
}
