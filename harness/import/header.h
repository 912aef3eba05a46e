/* A table's header: what each column is, and which tool wrote it. */
#pragma once

#include "harness/import/cells.h"
#include "harness/import/tools.h"

typedef struct {
    Meaning meaning;
    char instance[64]; /* the subject, where each has columns of its own */
} Column;

typedef struct {
    const char *format;
    const Tool *tool; /* or NULL */
    char separator;
    Column *columns;
    size_t count;
    /* The column with each role, or -1. `part` is the container within a pod. `label` and `value`
     * are for a table with a row for each value. */
    long time, day, step, phase, pid, name, part, label, value;
    bool clock_is_guess;
    bool exact, counts_rows, steps_are_index, has_instances;
    bool ragged;           /* the last column is a command line, with any number of words */
    bool names_containers; /* each has pids of its own */
} Header;

/* False if the cells cannot be headings. Free the header either way. */
bool header_read(Header *header, const Row *cells, char separator);
/* Takes from the first row what the headings do not say: which columns are clocks, or sizes. */
void header_learn(Header *header, const Row *row);
/* Makes the column with this heading or number name the subject. False if there is none. */
bool header_name_subject(Header *header, const char *by);
bool header_has_series(const Header *header); /* one that is judged */
void header_free(Header *header);
