/* A block is a stretch of a log that is a run of its own. One begins where the clock goes back, or
 * under a title such as "After". Where only the steps or another title start anew, the level must
 * break too, since steps also start again with each epoch. */
#include <math.h>

#include "base/memory.h"
#include "harness/import/parts.h"
#include "harness/import/words.h"

enum { FEWEST_ROWS = 3 };
/* The level breaks if it gives back this share of what it gained, or leaps by more than all of
 * that, and that is this share of the level. */
static const double OF_GAIN = 0.4, OF_LEVEL = 0.03;

/* Of the part's rows. */
typedef struct {
    size_t from, to;
} Block;

static double second_at(const Part *part, size_t i)
{
    return part->sheet->samples.seconds[part->rows[i]];
}

static double step_at(const Part *part, size_t i)
{
    return part->sheet->samples.steps[part->rows[i]];
}

static double value_at(const Part *part, size_t i, size_t column)
{
    return samples_get(&part->sheet->samples, part->rows[i], column);
}

/* Above 0 if it mostly rises, and below if it nearly always falls. */
static long direction_of(const Part *part, double (*at)(const Part *, size_t))
{
    long direction = 0;
    for (size_t i = 1; i < part->count; i++)
        direction += 3 * (at(part, i) > at(part, i - 1)) - (at(part, i) < at(part, i - 1));
    return direction;
}

static void put_oldest_first(Part *part)
{
    const long by_time = direction_of(part, second_at);
    part->was_newest_first = (by_time ? by_time : direction_of(part, step_at)) < 0;
    for (size_t i = 0, j = part->count - 1; part->was_newest_first && i < j; i++, j--) {
        const size_t row = part->rows[i];
        part->rows[i] = part->rows[j], part->rows[j] = row;
    }
}

static bool level_breaks(const Part *part, Block earlier)
{
    const size_t lead = sheet_lead_column(part->sheet);
    const double sign = part->sheet->sources[lead].meaning.use == USE_FREE ? -1 : 1;
    const double end = value_at(part, earlier.to - 1, lead),
                 gain = sign * (end - value_at(part, earlier.from, lead));
    const double change = sign * (value_at(part, earlier.to, lead) - end);
    return fabs(change) > fmax(OF_LEVEL * end, change < 0 ? OF_GAIN * gain : fabs(gain));
}

/* One title or name stood for all these rows, and a new one for the next few. */
static const Tag *changed_name(const Part *part, Block earlier)
{
    for (const Tag *tag = part->sheet->tags; tag < part->sheet->tags + MOST_TAGS; tag++) {
        const uint16_t old = tag_at(tag, part->rows[earlier.to - 1]),
                       next = tag_at(tag, part->rows[earlier.to]);
        bool holds =
            next > old && !tag->has_too_many && (old || tag == &part->sheet->tags[TAG_SECTION]);
        for (size_t i = earlier.to + FEWEST_ROWS; holds && i-- > earlier.from;)
            holds = tag_at(tag, part->rows[i]) == (i < earlier.to ? old : next);
        if (holds)
            return tag;
    }
    return NULL;
}

static bool goes_back(const Part *part, Block earlier, double (*at)(const Part *, size_t))
{
    const double first = at(part, earlier.from), last = at(part, earlier.to - 1);
    return last > first && at(part, earlier.to) < (first + last) / 2;
}

/* Whether the row after these is the first of another run. If a name says so, `*names` has it. */
static bool starts_afresh(const Pass *pass, const Part *part, Block earlier, const Tag **names)
{
    const size_t next = earlier.to;
    if (next - earlier.from < FEWEST_ROWS || part->count - next < FEWEST_ROWS ||
        pass->shape.is_prometheus || pass->exact)
        return false;
    const Tag *tag = changed_name(part, earlier);
    if (tag && word_is_version(tag->words.items[tag_at(tag, part->rows[next]) - 1]))
        return (*names = tag) != NULL;
    if (goes_back(part, earlier, second_at)) /* and it is not one row out of order */
        return second_at(part, next + 2) <= second_at(part, next - 1) &&
               second_at(part, next + 2) > second_at(part, next);
    const uint16_t *tables = part->sheet->tables;
    const bool is_new_box = pass->boxed && tables[part->rows[next]] != tables[part->rows[next - 1]];
    if (goes_back(part, earlier, step_at))
        return is_new_box || level_breaks(part, earlier);
    const bool goes_on = step_at(part, next) > step_at(part, earlier.from) ||
                         second_at(part, next - 1) > second_at(part, earlier.from);
    return !goes_on && (is_new_box || (tag && level_breaks(part, earlier)));
}

/* A table that is printed again, with more rows, counts once. A tool that is polled may well show
 * one frame twice, so the rows must have an order of their own. */
static bool is_reprinted(const Pass *pass, const Part *part, Block earlier)
{
    const size_t length = earlier.to - earlier.from;
    const uint16_t *tables = part->sheet->tables;
    const bool has_times = second_at(part, earlier.to - 1) > second_at(part, earlier.from);
    bool is_same =
        tables[part->rows[earlier.to]] != tables[part->rows[earlier.to - 1]] &&
        earlier.to + length <= part->count &&
        (has_times || !isnan(step_at(part, earlier.from)) || (pass->boxed && length > 1));
    for (size_t a = earlier.from, b = earlier.to; is_same && a < earlier.to; a++, b++) {
        is_same = (!has_times || samples_same(second_at(part, a), second_at(part, b))) &&
                  samples_same(step_at(part, a), step_at(part, b));
        for (size_t column = 0; is_same && column < part->sheet->count; column++)
            is_same = samples_same(value_at(part, a, column), value_at(part, b, column));
    }
    return is_same;
}

Parts blocks_of(const Pass *pass, Part *subject)
{
    put_oldest_first(subject);
    const Tag *names = NULL;
    Block *blocks = NULL, block = {0, 1};
    size_t count = 0;
    for (; block.to < subject->count; block.to++) {
        if (is_reprinted(pass, subject, block))
            block.from = block.to;
        else if (starts_afresh(pass, subject, block, &names))
            APPEND(blocks, count, block), block.from = block.to;
    }
    APPEND(blocks, count, block);
    Parts parts = {0};
    for (size_t i = 0; i < count; i++) {
        char number[32];
        snprintf(number, sizeof number, "table %zu", i + 1);
        const uint16_t word = names && count <= names->words.count + 1
                                  ? tag_at(names, subject->rows[blocks[i].from])
                                  : 0;
        Part part = part_of(subject, count == 1 ? NULL
                                     : word     ? names->words.items[word - 1]
                                                : number);
        part.count = blocks[i].to - blocks[i].from;
        part.rows = memcpy(memory_new(part.count, sizeof(size_t)), subject->rows + blocks[i].from,
                           part.count * sizeof(size_t));
        APPEND(parts.items, parts.count, part);
    }
    free(blocks);
    return parts;
}
