/* A table's header: what each column is, and which tool wrote it. */
#pragma once

#include "harness/import/cells.h"
#include "harness/import/meaning.h"

typedef struct {
    Meaning meaning;
    char instance[64]; /* Performance Monitor gives each process columns of its own */
} Column;

typedef struct {
    const char *format;
    char separator;
    Column *columns;
    size_t count;
    long time, day, step, phase, pid, name; /* the column with each role, or -1 */
    long part;                              /* the container within a pod, or -1 */
    bool exact, counts_rows, steps_are_index, has_instances;
    bool ragged; /* the last column is a command line, with any number of words */
} Header;

/* False unless the cells head a table with a series in it. Free the header either way. */
bool header_read(Header *header, const Row *cells, char separator);
void header_free(Header *header);
