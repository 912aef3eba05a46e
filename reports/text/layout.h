/* Plain text in lines and columns. A name may hold anything, and must not move the cursor. */
#pragma once

#include "base/text.h"

enum { LAYOUT_COLUMNS = 100 };

/* Rows of cells, padded into columns. Starts as {.columns = n}. */
typedef struct {
    size_t columns;
    bool is_narrow; /* a first cell that would make its row too wide gets a line of its own */
    char **cells;
    size_t count;
} Table;

void table_add(Table *table, const char *format, ...) PRINTF_LIKE(2, 3);
void table_finish(Table *table, Text *out, const char *indent); /* also frees it */
/* Adds the label, and the sentence in safe lines that fit the columns. */
void layout_sentence(Text *out, const char *label, const char *sentence);
char *layout_line(const char *text); /* the caller frees it */
