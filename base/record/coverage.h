/* Whose heap was read, and whose was not. It lists the processes that hold a good part of a run's
 * memory, if their runtime has a collector or a probe was asked for. */
#pragma once

#include <stddef.h>

#include "base/record/runtime.h"

/* Processes of one title that fared alike are one entry. */
typedef struct {
    char *process;
    Runtime runtime;
    double from_second, to_second; /* in which they ran */
    char *reason; /* why the heap was not read to the end: a clause; NULL if it was */
} Covered;

/* Starts as {0}, and owns its text. */
typedef struct {
    Covered *items;
    size_t count;
} Coverage;

void coverage_add(Coverage *coverage, Covered covered); /* copies its text */
Coverage coverage_copy(const Coverage *coverage);
void coverage_free(Coverage *coverage);

/* The first that was not read, of any runtime or only of one with a collector; or NULL. */
const Covered *coverage_first_unseen(const Coverage *coverage, bool with_collector);
