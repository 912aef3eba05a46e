#include <ctype.h>

#include "base/memory.h"
#include "harness/import/cells.h"
#include "harness/import/record.h"

static const char SEPARATORS[] = {'\t', ';', ','};
/* Without a header, two cells may as well be a number with a decimal comma. */
enum { FEWEST_BARE_CELLS = 3 };

/* The log as one separator cuts it. */
typedef struct {
    Row row;
    size_t records, open_bytes;
    struct {
        size_t rows, bare_rows; /* with a number; with nothing but numbers and times */
        bool has_header;
    } by_width[IMPORT_MOST_COLUMNS + 2];
} Tally;

/* As in "rss: 1,234", which is prose however it is cut. */
static bool has_label(const char *cell)
{
    const char *mark = strpbrk(cell, ":=");
    return mark && mark > cell && isalpha((unsigned char)mark[-1]) &&
           isdigit((unsigned char)mark[1 + (mark[1] == ' ')]);
}

static void count_row(Tally *tally)
{
    const Row *row = &tally->row;
    size_t numbers = 0, bare = 0, labels = 0;
    for (char *const *cell = row->items; cell < row->items + row->count; cell++) {
        Number number;
        Stamp stamp;
        const bool is_number =
            number_read(*cell, true, &(NumberStyle){'.'}, &number) && !*number.end;
        numbers += is_number;
        bare += is_number ? number.unit_bytes <= 0 : clock_find_stamp(*cell, &stamp) && !*stamp.end;
        labels += !is_number && has_label(*cell);
    }
    __typeof__(*tally->by_width) *width = &tally->by_width[row->count];
    width->has_header = width->has_header || (!numbers && !width->rows);
    width->rows += numbers > labels;
    width->bare_rows += bare == row->count;
}

static void add_line(Tally *tally, const char *line, char separator)
{
    if (tally->open_bytes > IMPORT_LONGEST_LINE) /* a stray quote, so the rest is one cell */
        return;
    tally->records += !tally->row.is_open;
    if (!tally->row.is_open && !strchr(line, separator))
        return;
    tally->open_bytes =
        row_feed(&tally->row, line, separator) ? 0 : tally->open_bytes + strlen(line);
    if (!tally->row.is_open)
        count_row(tally);
}

/* It is a table if most of its lines are rows of one width. */
LogShape shape_of(Lines *lines)
{
    char start[512] = ""; /* its JSON may be one very long line */
    lines_rewind(lines);
    lines_read_text(lines, start, sizeof start - 1);
    if (strstr(start, "\"resultType\"") && strstr(start, "\"matrix\""))
        return (LogShape){.is_prometheus = true};
    Tally *tallies = memory_new(COUNT_OF(SEPARATORS), sizeof *tallies);
    lines_rewind(lines);
    for (const char *line; (line = lines_next(lines));)
        for (size_t i = row_is_rule(line) ? COUNT_OF(SEPARATORS) : 0; i < COUNT_OF(SEPARATORS); i++)
            add_line(&tallies[i], line, SEPARATORS[i]);
    LogShape shape = {0};
    for (size_t i = 0; i < COUNT_OF(SEPARATORS); i++) {
        for (size_t width = 2; !shape.separator && width < COUNT_OF(tallies->by_width); width++) {
            const __typeof__(*tallies->by_width) *its = &tallies[i].by_width[width];
            const size_t rows = its->has_header             ? its->rows
                                : width < FEWEST_BARE_CELLS ? 0
                                                            : its->bare_rows;
            if (2 * rows > tallies[i].records)
                shape = (LogShape){false, SEPARATORS[i], width, its->has_header};
        }
        row_free(&tallies[i].row);
    }
    free(tallies);
    return shape;
}
