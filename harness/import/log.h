/* The second stage: the records that one reader found, kept by the subjects that they name
 * outright. The third, in parts.h, makes runs of them. */
#pragma once

#include "harness/import/survey.h"

/* One series of a sheet, and where it came from. */
typedef struct {
    Meaning meaning;
    bool is_size;
    SeriesRole role;
    double bare_scale; /* what a number with no unit is multiplied by; 0 while that is open */
    bool has_units, has_bare;
    Climb climb; /* of its readings */
} Source;

/* One of the records' tags, row by row. */
typedef struct {
    Strings words;
    uint16_t *numbers; /* of its word, from 1; or 0 */
    size_t rows, latest;
    bool has_too_many; /* so many different words name no subjects */
} Tag;

/* The rows that no name in the log tells apart. */
typedef struct {
    char *key, *label;
    Samples samples;
    Source *sources; /* one for each series */
    size_t count;
    Phase *phases;
    size_t phase_count;
    uint16_t *tables; /* for each row: it changes wherever a header came between */
    Tag tags[MOST_TAGS];
} Sheet;

/* How far a log has come, by each measure that it has. */
enum { BY_CLOCK, BY_STEPS, BY_ROWS, MEASURES };

typedef struct {
    Pass pass;
    Survey *chosen; /* the only fields to take, by --column; or NULL */
    Survey others;  /* the numbers that were set aside, and may be memory */
    Sheet **sheets;
    size_t sheet_count, last_sheet, cells, filled_lines;
    double first_reading[MEASURES], last_reading[MEASURES], end[MEASURES];
    size_t records;     /* with a reading that is judged */
    char doubt[64];     /* a value such as "1,234 MB" */
    bool whole_numbers; /* a size in MB or more has been seen with no fraction */
} Log;

/* A Pass's `take`, for one whose taker is a Log. */
void log_take(Pass *pass, const Record *record);
void log_free(Log *log);
size_t sheet_add_source(Sheet *sheet, const Meaning *meaning); /* returns its position */

/* units.c and roles.c: what a sheet's numbers are in, and which of them tell the memory in use. */
bool sheet_settle_units(const Pass *pass, Sheet *sheet);
bool sheet_settle_roles(const Pass *pass, Sheet *sheet);

static inline bool source_lacks_unit(const Source *source)
{
    return source->bare_scale <= 0 && source->has_bare && !source->has_units;
}

static inline uint16_t tag_at(const Tag *tag, size_t row)
{
    return row < tag->rows ? tag->numbers[row] : 0;
}
