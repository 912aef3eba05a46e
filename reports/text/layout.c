#include "reports/text/layout.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

#include "base/memory.h"

enum { HANGING_INDENT = 2 };

char *layout_line(const char *text)
{
    char *line = string_clean(text, strlen(text));
    for (char *c = line; (c = strpbrk(c, "\t\n"));)
        *c = ' ';
    return line;
}

/* In a terminal's cells. A byte that is not UTF-8 is shown as one mark. */
static size_t width_of_part(const char *text, size_t length)
{
    size_t width = 0;
    for (size_t i = 0; i < length;) {
        utf8proc_int32_t code;
        const utf8proc_ssize_t size =
            utf8proc_iterate((const uint8_t *)text + i, (utf8proc_ssize_t)(length - i), &code);
        width += size > 0 ? (size_t)utf8proc_charwidth(code) : 1;
        i += size > 0 ? (size_t)size : 1;
    }
    return width;
}

static size_t width_of(const char *text)
{
    return width_of_part(text, strlen(text));
}

void table_add(Table *table, const char *format, ...)
{
    char cell[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cell, sizeof cell, format, arguments);
    va_end(arguments);
    APPEND(table->cells, table->count, layout_line(cell));
}

/* What the other columns leave of a line to the first. */
static size_t room_for_first(const Table *table, const size_t *widths, const char *indent)
{
    size_t taken = strlen(indent);
    for (size_t column = 1; column < table->columns; column++)
        taken += 2 + widths[column];
    return taken < LAYOUT_COLUMNS ? LAYOUT_COLUMNS - taken : 0;
}

void table_finish(Table *table, Text *out, const char *indent)
{
    size_t *widths = memory_new(table->columns, sizeof *widths);
    for (size_t i = 0; i < table->count; i++)
        widths[i % table->columns] = MAX_OF(widths[i % table->columns], width_of(table->cells[i]));
    if (table->is_narrow)
        widths[0] = MIN_OF(widths[0], room_for_first(table, widths, indent));
    for (size_t i = 0; i < table->count; i++) {
        const size_t column = i % table->columns, width = width_of(table->cells[i]);
        text_printf(out, "%s%s", column ? "  " : indent, table->cells[i]);
        if (width > widths[column])
            text_printf(out, "\n%s%*s", indent, (int)widths[column], "");
        else
            text_printf(out, "%*s", (int)(widths[column] - width), "");
        while (column + 1 == table->columns && out->length && out->data[out->length - 1] == ' ')
            out->length--;
        text_add(out, column + 1 == table->columns ? "\n" : "");
        free(table->cells[i]);
    }
    free(widths);
    free(table->cells);
}

/* A word, or a number with its unit. */
static size_t unbroken_length(const char *word)
{
    const size_t length = strcspn(word, " ");
    const bool is_number = length && strspn(word, "(0123456789.,") == length && word[length] == ' ';
    return is_number ? length + 1 + strcspn(word + length + 1, " ") : length;
}

/* A word is never broken, so that a path or a URL can be pasted whole. */
void layout_sentence(Text *out, const char *label, const char *sentence)
{
    char *line = layout_line(sentence);
    const size_t indent = strspn(label, " ") + HANGING_INDENT;
    size_t column = width_of(label);
    text_add(out, label);
    for (const char *word = line; *word;) {
        const size_t spaces = strspn(word, " "), length = spaces + unbroken_length(word + spaces);
        const bool wraps = word > line && column + width_of_part(word, length) > LAYOUT_COLUMNS;
        const size_t skipped = wraps ? spaces : 0;
        if (wraps)
            text_printf(out, "\n%*s", (int)indent, "");
        text_add_bytes(out, word + skipped, length - skipped);
        column = (wraps ? indent : column) + width_of_part(word + skipped, length - skipped);
        word += length;
    }
    text_add_char(out, '\n');
    free(line);
}
