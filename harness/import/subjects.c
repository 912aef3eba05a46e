/* A word names a subject if its values take turns, and each reading is much nearer to the last of
 * its own value than to the row before. */
#include <ctype.h>
#include <math.h>

#include "base/memory.h"
#include "harness/import/parts.h"

enum { FEWEST_TURNS = 3, MOST_COLUMNS_TRIED = 8 };
static const double OWN_SHARE = 0.6; /* of the distance to the row before */
/* The share of rows at which the word changes: at least, and where it does so regularly. With fewer
 * changes, chance alone may put a reading near its own, so it must be twice as near. */
static const double FEWEST_CHANGES = 0.02, REGULAR_CHANGES = 0.8;

typedef struct {
    size_t rows, first, last;
    double last_value;
} Turns;

void parts_free(Parts *parts)
{
    for (size_t i = 0; i < parts->count; i++)
        free(parts->items[i].label), free(parts->items[i].rows);
    free(parts->items);
}

Part part_of(const Part *whole, const char *name)
{
    Part part = *whole;
    part.label = whole->label && name ? string_printf("%s, %.100s", whole->label, name)
                                      : string_copy(name ? name : whole->label);
    part.rows = NULL, part.count = 0;
    return part;
}

size_t sheet_lead_column(const Sheet *sheet)
{
    for (size_t i = 0; i < sheet->count; i++)
        if (sheet->sources[i].is_size && role_is_judged(sheet->sources[i].role))
            return i;
    return 0;
}

/* Most rows must be of subjects that come again and again, and some through much of the log. */
static bool come_round(const Turns *turns, size_t count, size_t rows)
{
    size_t regular = 0, lasting = 0;
    for (const Turns *each = turns; each < turns + count; each++) {
        regular += each->rows >= FEWEST_TURNS ? each->rows : 0;
        lasting += each->rows >= FEWEST_TURNS && 3 * (each->last - each->first) >= rows;
    }
    return lasting >= 2 && 3 * regular >= 2 * rows;
}

/* How far a reading is from its word's last, as a share of how far it is from the row before.
 * INFINITY if the words do not take turns. */
static double own_share(const Part *part, const Tag *tag, size_t column)
{
    const size_t words = tag->words.count + 1;
    Turns *turns = memory_new(words, sizeof *turns), *previous = NULL;
    double own = 0, across = 0;
    size_t rows = 0, changes = 0;
    for (size_t i = 0; i < part->count; i++) {
        const double value = samples_get(&part->sheet->samples, part->rows[i], column);
        Turns *its = &turns[tag_at(tag, part->rows[i])];
        if (isnan(value))
            continue;
        if (its->rows && previous && its != previous) {
            own += fabs(value - its->last_value);
            across += fabs(value - previous->last_value);
            changes++;
        }
        its->first = its->rows++ ? its->first : rows;
        its->last = rows++, its->last_value = value;
        previous = its;
    }
    const double changing = (double)(changes + words) / (double)MAX_OF(rows, 1);
    const bool take_turns =
        changes >= 2 && changing >= FEWEST_CHANGES && come_round(turns, words, rows);
    free(turns);
    return take_turns && across > 0 ? own / across * (changing >= REGULAR_CHANGES ? 1 : 2)
                                    : (double)INFINITY;
}

/* A heap with its garbage is a sawtooth, and tells nothing. */
static double least_share(const Part *part, const Tag *tag)
{
    const Source *sources = part->sheet->sources;
    double least = INFINITY;
    for (size_t i = 0, tried = 0; i < part->sheet->count && tried < MOST_COLUMNS_TRIED; i++)
        if (sources[i].is_size && sources[i].climb.count && sources[i].meaning.use != USE_GARBAGE)
            least = fmin(least, own_share(part, tag, i)), tried++;
    return least;
}

/* NULL if the rows are all of one subject. */
static const Tag *find_names(const Part *part)
{
    const Tag *best = NULL;
    double least = OWN_SHARE;
    for (const Tag *tag = part->sheet->tags; tag < part->sheet->tags + MOST_TAGS; tag++) {
        const double share =
            tag->words.count < 2 || tag->has_too_many ? least : least_share(part, tag);
        if (share < least)
            least = share, best = tag;
    }
    return best;
}

static void split(const Part *whole, const Tag *names, Parts *into)
{
    size_t *places = memory_new(names->words.count + 1, sizeof *places); /* from 1 */
    for (size_t i = 0; i < whole->count; i++) {
        const size_t word = tag_at(names, whole->rows[i]);
        if (!places[word])
            places[word] = APPEND(into->items, into->count,
                                  part_of(whole, word ? names->words.items[word - 1] : NULL)) +
                           1;
        Part *part = &into->items[places[word] - 1];
        APPEND(part->rows, part->count, whole->rows[i]);
    }
    free(places);
}

/* soak's own export is one run. A part is looked at again: a namespace may have several pods. */
Parts subjects_of(const Pass *pass, const Sheet *sheet)
{
    const size_t rows = sheet->samples.count;
    const Part all = {sheet, string_copy(sheet->label), memory_new(rows, sizeof(size_t)), rows};
    for (size_t row = 0; row < rows; row++)
        all.rows[row] = row;
    Parts waiting = {0}, subjects = {0};
    APPEND(waiting.items, waiting.count, all);
    for (size_t i = 0; i < waiting.count; i++) {
        Part part = waiting.items[i];
        const Tag *names =
            pass->exact || waiting.count >= IMPORT_MOST_RUNS ? NULL : find_names(&part);
        if (names) {
            split(&part, names, &waiting);
        } else {
            APPEND(subjects.items, subjects.count, part);
            waiting.items[i] = (Part){0};
        }
    }
    parts_free(&waiting);
    return subjects;
}

bool sheet_is_listing(const Sheet *sheet)
{
    for (const Tag *tag = sheet->tags + TAG_FIRST_WORD; tag < sheet->tags + MOST_TAGS; tag++)
        if (tag->words.count > MAX_OF(MIN_OF(sheet->samples.count / 2, (size_t)250), 2) &&
            !isdigit((unsigned char)*tag->words.items[0]))
            return true;
    return false;
}
