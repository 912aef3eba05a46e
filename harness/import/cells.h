/* One row of a table, split into cells. Starts as {0}, and is reused from row to row. */
#pragma once

#include <csv.h>

#include "base/text.h"

/* Runs of spaces: any, or only those of two or more, for tables whose cells hold spaces. */
enum { SEPARATOR_SPACE = ' ', SEPARATOR_WIDE = 1 };

static inline bool separator_is_spaces(char separator)
{
    return separator == SEPARATOR_SPACE || separator == SEPARATOR_WIDE;
}

typedef struct {
    Text text;    /* the cells, each with a NUL after it */
    char **items; /* trimmed, unquoted, and without Markdown's emphasis */
    size_t count, capacity;
    struct csv_parser parser;
    bool is_open; /* its latest line ended inside quotes */
} Row;

/* Stops one cell past IMPORT_MOST_COLUMNS. */
void row_split(Row *row, const char *line, char separator);
/* For CSV, line by line. Tells whether the row is whole; if not, the next line goes on with it. */
bool row_feed(Row *row, const char *line, char separator);
void row_free(Row *row);
/* A line that only draws, or has only empty cells. */
bool row_is_rule(const char *line);
