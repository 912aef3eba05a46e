/* A log as a stream of clean lines of UTF-8, however it was saved: no byte-order mark, carriage
 * returns, terminal escapes or trailing spaces. Only a few lines are in memory at a time. */
#pragma once

#include <stdio.h>
#include <string.h>

#include "base/text.h"

enum { LINES_AHEAD = 24 };

typedef struct Lines Lines;

/* A pipe is copied to a temporary file, since a log is read more than once. Trouble in reading sets
 * the error, now or later, and ends the lines. */
Lines *lines_open(FILE *file, Error *error);
void lines_close(Lines *lines);
void lines_rewind(Lines *lines);

/* From now on, a line that ends inside the quotes of a CSV cell is joined with the next. */
void lines_join_quoted(Lines *lines, char separator);

/* NULL after the last. A line is good until the next one is taken. */
const char *lines_next(Lines *lines);
/* A line that is still to come, from 1 to LINES_AHEAD; or NULL. */
const char *lines_peek(Lines *lines, size_t ahead);
/* Whether no newline ends the line last taken, which may then have been cut. */
bool lines_is_open(const Lines *lines);
size_t lines_filled(const Lines *lines); /* how many of those taken were not empty */

/* For a format that has no lines: the next text, in place of them. Gives its length. */
size_t lines_read_text(Lines *lines, char *text, size_t size);
