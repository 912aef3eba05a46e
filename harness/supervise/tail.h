/* What is kept of a workload's output: its last lines, and what patterns find in it. No I/O.
 */
#pragma once

#include "harness/supervise/printed.h"

/* Text comes from standard output and error, and from a log. */
enum { TAIL_STREAMS = 2, TAIL_LOG = TAIL_STREAMS, TAIL_SOURCES, TAIL_LINES = 40 };

typedef struct {
    Text text;
    bool returned; /* a carriage return has ended it, so the next text replaces it */
} OpenLine;

/* Starts as {.printed.step = NAN}. */
typedef struct {
    Printed printed;             /* the tail closes it */
    OpenLine open[TAIL_SOURCES]; /* those that are still being printed */
    char *lines[TAIL_LINES];
    size_t line_count;
} Tail;

void tail_add(Tail *tail, size_t stream, const char *bytes, size_t length);
void tail_end(Tail *tail);         /* no more will come, so the open lines are whole */
char *tail_text(const Tail *tail); /* the caller frees it; NULL if there is none */
void tail_free(Tail *tail);
