/* A log as clean lines of UTF-8, however it was saved: no byte-order mark, carriage returns,
 * terminal escapes or trailing spaces. */
#pragma once

#include <stdio.h>
#include <string.h>

#include "base/text.h"

typedef struct {
    Text text;        /* each line ends in a NUL */
    size_t filled;    /* how many are not empty */
    const char *open; /* the last line, if no newline ends it: it may have been cut */
} Lines;

bool lines_read(Lines *lines, FILE *file, Error *error);
void lines_free(Lines *lines);

/* The line after `line`, the first for NULL, and NULL after the last. */
static inline const char *lines_next(const Lines *lines, const char *line)
{
    line = line ? line + strlen(line) + 1 : lines->text.data;
    return line && line < lines->text.data + lines->text.length ? line : NULL;
}
