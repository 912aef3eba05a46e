#include <ctype.h>
#include <math.h>

#include "base/memory.h"
#include "harness/import/parts.h"
#include "harness/import/words.h"

enum { FEWEST_TURNS = 3, MOST_UNNAMED = 8, MOST_COLUMNS_TRIED = 8 };
/* A subject's next reading is this much nearer to its own last than to the row before, or less. */
static const double OWN_SHARE = 0.6, UNNAMED_OWN_SHARE = 0.3;
/* The share of rows at which the subject must change. A number may only be following the memory. */
static const double NAME_CHANGES = 0.02, NUMBER_CHANGES = 0.8;

static const double UNNAMED_APART = 0.02;
/* With fewer changes than rows, chance alone may give a low share. */
static const double IRREGULAR_PENALTY = 2;

/* One way to tell rows apart: by a tag, or else by their place in a fixed round. */
typedef struct {
    const Tag *tag;
    size_t round;
    double apart; /* if above 0, their gains must differ by this share of the lowest level */
} Key;

typedef struct {
    size_t rows, first, last;
    double first_value, last_value;
} Turns;

void parts_free(Parts *parts)
{
    for (size_t i = 0; i < parts->count; i++) {
        free(parts->items[i].label);
        free(parts->items[i].rows);
    }
    free(parts->items);
    *parts = (Parts){0};
}

Part part_of(const Part *whole, const char *name)
{
    if (whole->label && name)
        return (Part){string_printf("%s, %.100s", whole->label, name)};
    return (Part){string_copy(name ? name : whole->label)};
}

Part part_of_sheet(const Sheet *sheet)
{
    const size_t rows = sheet->run.recording.samples.count;
    Part all = {string_copy(sheet->run.plan.variant), memory_new(rows, sizeof(size_t)), rows};
    for (size_t row = 0; row < rows; row++)
        all.rows[row] = row;
    return all;
}

size_t sheet_lead_column(const Sheet *sheet)
{
    for (size_t i = 0; i < sheet->run.recording.series_count; i++)
        if (sheet->run.recording.series[i].unit == UNIT_BYTES &&
            role_is_judged(sheet->run.recording.series[i].role))
            return i;
    return 0;
}

double sheet_level(const Sheet *sheet, size_t row, size_t column)
{
    const double value = samples_get(&sheet->run.recording.samples, row, column);
    return sheet->sources[column].meaning.use == USE_FREE ? -value : value;
}

static size_t key_count(Key key)
{
    return key.tag ? key.tag->words.count + 1 : key.round;
}

static size_t key_at(Key key, const Part *part, size_t i)
{
    return key.tag ? tag_at(key.tag, part->rows[i]) : i % key.round;
}

static size_t count_words(const Tag *tag, bool (*is)(const char *word))
{
    size_t count = 0;
    for (size_t i = 0; i < tag->words.count; i++)
        count += is(tag->words.items[i]);
    return count;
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

/* Whether joining them would hide that one goes another way than the rest. */
static bool go_apart(const Turns *turns, size_t count, double share)
{
    double least = INFINITY, most = -INFINITY, level = INFINITY;
    for (const Turns *each = turns; each < turns + count; each++) {
        if (each->rows < FEWEST_TURNS)
            continue;
        least = fmin(least, each->last_value - each->first_value);
        most = fmax(most, each->last_value - each->first_value);
        level = fmin(level, each->first_value);
    }
    return most - least > 0.75 * fmax(most, -least) && most - least > share * level;
}

/* How far a reading is from its subject's last, as a share of how far it is from the row before.
 * INFINITY if the key's values do not take turns. */
static double own_share(const Sheet *sheet, const Part *part, Key key, size_t column)
{
    Turns *turns = memory_new(key_count(key), sizeof *turns);
    double own = 0, across = 0, before = NAN;
    size_t rows = 0, changes = 0, key_before = 0;
    for (size_t i = 0; i < part->count; i++) {
        const double value = samples_get(&sheet->run.recording.samples, part->rows[i], column);
        const size_t which = key_at(key, part, i);
        if (isnan(value))
            continue;
        Turns *its = &turns[which];
        if (its->rows && which != key_before) {
            own += fabs(value - its->last_value);
            across += fabs(value - before);
            changes++;
        }
        if (!its->rows++)
            its->first = rows, its->first_value = value;
        its->last = rows++, its->last_value = before = value;
        key_before = which;
    }
    const bool by_number =
        !key.tag || count_words(key.tag, string_is_digits) == key.tag->words.count;
    const double least_changes = (by_number ? NUMBER_CHANGES : NAME_CHANGES) * (double)rows;
    const bool take_turns = changes >= 2 && (double)(changes + key_count(key)) >= least_changes &&
                            come_round(turns, key_count(key), rows) &&
                            (key.apart <= 0 || go_apart(turns, key_count(key), key.apart));
    free(turns);
    const bool is_regular = (double)(changes + key_count(key)) >= NUMBER_CHANGES * (double)rows;
    return take_turns && across > 0 ? own / across * (is_regular ? 1 : IRREGULAR_PENALTY)
                                    : (double)INFINITY;
}

static double least_share(const Sheet *sheet, const Part *part, Key key)
{
    double least = INFINITY;
    for (size_t i = 0, tried = 0;
         i < sheet->run.recording.series_count && tried < MOST_COLUMNS_TRIED; i++) {
        if (sheet->run.recording.series[i].unit == UNIT_BYTES && !isnan(sheet->sources[i].latest) &&
            sheet->sources[i].meaning.use != USE_GARBAGE) { /* that is a sawtooth */
            least = fmin(least, own_share(sheet, part, key, i));
            tried++;
        }
    }
    return least;
}

/* A round of k rows is tried on the first few only, so that a long table costs no more for it. */
static Key find_round(const Sheet *sheet, const Part *part)
{
    const Part start = {NULL, part->rows, MIN_OF(part->count, (size_t)5040)};
    for (size_t round = 2; round <= MOST_UNNAMED; round++)
        if (least_share(sheet, &start, (Key){NULL, round, UNNAMED_APART}) < UNNAMED_OWN_SHARE)
            return (Key){NULL, round};
    return (Key){0};
}

/* Neither a tag nor a round, if the rows are all of one subject. */
static Key find_key(const Sheet *sheet, Part *part)
{
    Key best = {0};
    double least = OWN_SHARE;
    bool has_moments = false;
    for (const Tag *tag = sheet->tags; tag < sheet->tags + MOST_TAGS; tag++) {
        if (tag->words.count < 2 || tag->has_too_many)
            continue;
        const double share = least_share(sheet, part, (Key){tag});
        if (2 * count_words(tag, word_is_moment) > tag->words.count) {
            has_moments = has_moments || isfinite(share);
            part->moments = share < OWN_SHARE ? tag : part->moments;
        } else if (share < least) {
            least = share, best = (Key){tag};
        }
    }
    return best.tag || has_moments ? best : find_round(sheet, part);
}

static void split(const Part *whole, Key key, Parts *into)
{
    size_t *places = memory_new(key_count(key), sizeof *places); /* from 1 */
    for (size_t i = 0; i < whole->count; i++) {
        const size_t which = key_at(key, whole, i);
        if (!places[which]) {
            char turn[32];
            snprintf(turn, sizeof turn, "turn %zu", which + 1);
            const char *name = !key.tag ? turn : which ? key.tag->words.items[which - 1] : NULL;
            places[which] = APPEND(into->items, into->count, part_of(whole, name)) + 1;
        }
        Part *part = &into->items[places[which] - 1];
        APPEND(part->rows, part->count, whole->rows[i]);
    }
    free(places);
}

Parts subjects_of(const Sheet *sheet)
{
    Parts waiting = {0}, subjects = {0};
    APPEND(waiting.items, waiting.count, part_of_sheet(sheet));
    for (size_t i = 0; i < waiting.count; i++) { /* a namespace's rows may be of several pods */
        Part part = waiting.items[i];
        const Key key = waiting.count < IMPORT_MOST_RUNS ? find_key(sheet, &part) : (Key){0};
        if (key.tag || key.round) {
            split(&part, key, &waiting);
        } else {
            APPEND(subjects.items, subjects.count, part);
            waiting.items[i] = (Part){0};
        }
    }
    parts_free(&waiting);
    return subjects;
}

static bool is_name(const char *word)
{
    return isalpha((unsigned char)*word) || *word == '/' || *word == '.';
}

bool sheet_is_listing(const Sheet *sheet)
{
    for (const Tag *tag = sheet->tags + TAG_FIRST_WORD; tag < sheet->tags + MOST_TAGS; tag++)
        if (2 * count_words(tag, is_name) >
                MIN_OF(sheet->run.recording.samples.count, (size_t)500) &&
            tag->words.count > 2)
            return true;
    return false;
}
