/* Other tools' logs in, runs out. docs/importing.md lists what is read. */
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "base/record/run.h"

enum {
    IMPORT_LONGEST_LINE = 1 << 20,
    IMPORT_MOST_COLUMNS = 4096,
    IMPORT_MOST_SERIES = 256, /* in one run */
    IMPORT_MOST_RUNS = 2000,
};
#define IMPORT_MOST_READINGS ((size_t)400000000) /* over all runs */

/* What settles a log that could be read in two ways. Each may be zero. */
typedef struct {
    const char *pattern;
    double unit_bytes, unit_seconds; /* of a size, and of a time, that has none */
    char decimal;                    /* '.' or ',' */
    const char *const *columns;      /* each a label or a number */
    size_t column_count;
    const char *by;
    const char *const *not_memory; /* named as the columns are */
    size_t not_memory_count;
    Settings settings; /* borrowed */
} ImportHints;

/* Adds one unjudged run for each subject in the log, with a note "read" that says what was
 * understood. After a failure, the runs are good only for freeing. */
bool import_log(FILE *file, const char *name, const ImportHints *hints, Runs *runs, Error *error);
