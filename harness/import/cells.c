#include "harness/import/cells.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/units.h"
#include "harness/import/clock.h"
#include "harness/import/import.h"

static const char PADDING[] = " \t*`";

static void add_cell(void *bytes, size_t length, void *into)
{
    Row *row = into;
    const char *start = length ? bytes : "", *end = start + length;
    while (start < end && strchr(PADDING, *start))
        start++;
    while (end > start && strchr(PADDING, end[-1]))
        end--;
    if (end - start > 1 && *start == '\'' && end[-1] == '\'') /* console.table's strings */
        start++, end--;
    if (row->count > IMPORT_MOST_COLUMNS)
        return;
    text_add_bytes(&row->text, start, (size_t)(end - start));
    text_add_bytes(&row->text, "", 1);
    row->count++;
}

static void end_row(int ending, void *into)
{
    (void)ending;
    Row *row = into;
    if (row->count > row->capacity)
        row->items = memory_resize(row->items, row->capacity = row->count, sizeof *row->items);
    char *cell = row->text.data;
    for (size_t i = 0; i < row->count; i++, cell += strlen(cell) + 1)
        row->items[i] = cell;
    row->is_open = false;
}

static void start_row(Row *row)
{
    text_clear(&row->text);
    row->count = 0;
    row->is_open = true;
}

bool row_feed(Row *row, const char *line, char separator)
{
    if (!row->parser.blk_size)
        csv_init(&row->parser, CSV_REPALL_NL);
    if (!row->is_open)
        start_row(row);
    csv_set_delim(&row->parser, (unsigned char)separator);
    csv_parse(&row->parser, line, strlen(line), add_cell, end_row, row);
    csv_parse(&row->parser, "\n", 1, add_cell, end_row, row);
    return !row->is_open;
}

/* "12 MiB", "Real (MB)", "5:07:46 PM" and a date with its time are each one cell. */
static bool continues_cell(const char *cell, const char *gap)
{
    char word[12];
    const size_t length = *gap ? strcspn(gap + 1, " \t") : 0;
    Stamp stamp;
    if (*gap != ' ' || !length)
        return false;
    if (gap[1] == '(' || gap[1] == '[')
        return isalpha((unsigned char)gap[-1]) && length < 8 && strchr(")]", gap[length]);
    if (!isdigit((unsigned char)gap[-1]))
        return false;
    snprintf(word, sizeof word, "%.*s", (int)length, gap + 1);
    if ((length > 1 && units_size_named(word) > 0) || !strcasecmp(word, "am") ||
        !strcasecmp(word, "pm") || !strcmp(word, "%"))
        return true;
    snprintf(word, sizeof word, "%.*s", (int)(gap - cell), cell);
    return memchr(gap, ':', length) && clock_read_date(word, &stamp);
}

static void split_spaced(Row *row, const char *line, bool wide)
{
    start_row(row);
    for (const char *end; *(line += strspn(line, " \t")); line = end) {
        end = line + strcspn(line, " \t");
        while (wide ? *end == ' ' && end[1] != ' ' : continues_cell(line, end))
            end += 1 + strcspn(end + 1, " \t");
        add_cell((char *)line, (size_t)(end - line), row);
    }
    end_row(0, row);
}

void row_split(Row *row, const char *line, char separator)
{
    if (separator == '|') { /* the outer borders are optional */
        line += strspn(line, " \t>");
        line += *line == '|';
    }
    if (separator_is_spaces(separator))
        split_spaced(row, line, separator == SEPARATOR_WIDE);
    else if (!row_feed(row, line, separator))
        csv_fini(&row->parser, add_cell, end_row, row);
    if (separator == '|' && row->count && string_ends(line, "|"))
        row->count--;
}

void row_free(Row *row)
{
    text_free(&row->text);
    free(row->items);
    if (row->parser.blk_size)
        csv_free(&row->parser);
}

bool row_is_rule(const char *line)
{
    for (; *line; line++) {
        const bool draws = line[0] == '\xE2' && (line[1] == '\x94' || line[1] == '\x95') && line[2];
        if (!draws && !strchr(" \t-=+|:,;\"`", *line))
            return false;
        line += draws ? 2 : 0;
    }
    return true;
}
