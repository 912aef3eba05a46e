/* The reader of tables, with any separator, among any other lines. */
#include <ctype.h>
#include <math.h>

#include "base/memory.h"
#include "base/units.h"
#include "harness/import/header.h"
#include "harness/import/words.h"

static const char SEPARATORS[] = {'|', '\t', ';', ',', SEPARATOR_SPACE, SEPARATOR_WIDE};
/* A title or a stray line may stand between a header and its first row. */
enum { LOOK_AHEAD = 2 };

typedef struct {
    Pass *pass;
    Header header;
    char *header_key; /* its series: tables with the same ones are of the same subjects */
    Row row, headings;
    Field *fields; /* of the row */
    size_t field_count;
    Meaning labelled;      /* the row's own, in a table with a row for each value */
    bool is_under_header;  /* so the line may hold units */
    double ambient_second; /* from the latest timestamp between the rows */
    Titles titles;
} Table;

/* A note may follow the number, as in "82MiB / 7GiB". Any word may, if it is not known as memory.
 */
static bool read_value(const char *cell, const Meaning *meaning, NumberStyle *style, Number *number)
{
    if (!number_read(cell + (*cell == '~'), true, style, number))
        return false;
    const char *rest = number->end + strspn(number->end, " ");
    const bool is_apart = rest > number->end;
    return !*rest || strchr("%(", *rest) ||
           (*rest == '/' && (is_apart || number->unit_bytes > 0)) ||
           (meaning->role == FIELD_NONE && is_apart && islower((unsigned char)*rest));
}

static bool read_time(Table *table, const Header *header, Clock *clock, double *second)
{
    const char *cell = table->row.items[header->time];
    char dated[80];
    if (header->day >= 0)
        snprintf(dated, sizeof dated, "%s %s", table->row.items[header->day], cell);
    return clock_read_cell(clock, header->day < 0 ? cell : dated,
                           &header->columns[header->time].meaning, table->pass->style, second) ||
           header->clock_is_guess;
}

/* "epoch 3" and "3/50" are step 3, and any number will do in an index. Else it is a summary row. */
static bool read_step(Table *table, const char *cell, bool is_index, double *step)
{
    const size_t word = strcspn(cell, "0123456789");
    const Meaning before =
        word && cell[word] ? meaning_of(cell, word, LABEL_IN_TEXT) : (Meaning){.role = FIELD_NONE};
    Number number;
    NumberStyle style = table->pass->style;
    const bool ok =
        number_read(cell + (before.role == FIELD_STEP ? word : 0), true, &style, &number);
    /* The k of "5k" is a thousand. */
    *step = ok ? number.value * pow(1000, log2(fmax(number.unit_bytes, 1)) / 10) : (double)NAN;
    return ok || !*cell || (is_index && cell[word]) || meaning_mentions(cell, "start baseline");
}

static bool is_summary(const char *cell)
{
    if (!isalpha((unsigned char)*cell))
        return false;
    char word[16];
    int length = 0; /* "delta-sync" and "max2" are names */
    while (isalnum((unsigned char)cell[length]) || cell[length] == '-')
        length++;
    snprintf(word, sizeof word, " %.*s ", length, cell);
    return strcasestr(" total average mean peak max min sum delta ", word);
}

static bool split_row(Table *table, const Header *header, const char *line)
{
    Row *row = &table->row;
    row_split(row, line, header->separator);
    while (row->count > header->count && !*row->items[row->count - 1])
        row->count--;
    return (row->count == header->count || (header->ragged && row->count > header->count)) &&
           (header->name == 0 || header->pid >= 0 || !is_summary(row->items[0]));
}

static const Meaning *meaning_of_cell(Table *table, const Header *header, size_t i)
{
    if ((long)i != header->value)
        return &header->columns[i].meaning;
    table->labelled = tool_meaning(header->tool, table->row.items[header->label]);
    return &table->labelled;
}

/* Tells whether the line has a reading, or a time in CSV, and so is a row. */
static bool read_fields(Table *table, const Header *header, NumberStyle *style)
{
    const bool takes_any = table->pass->takes_any_table;
    bool any = false;
    table->field_count = 0;
    for (size_t i = 0; i < header->count; i++) {
        Field *field = &table->fields[table->field_count];
        const Meaning *meaning = meaning_of_cell(table, header, i);
        NumberStyle unused = *style;
        if (meaning->role > FIELD_NOT_USE && !(takes_any && meaning->role == FIELD_IGNORED))
            continue;
        const bool has_value = read_value(
            table->row.items[i], meaning,
            meaning->role == FIELD_SERIES || takes_any ? style : &unused, &field->number);
        if (!has_value && (!header->exact || takes_any))
            continue;
        /* An export's empty cells keep its series in order. */
        *field = (Field){meaning, has_value ? field->number : (Number){NAN}, i + 1};
        table->field_count++;
        any = any || (has_value && (header->exact || takes_any || header->value >= 0 ||
                                    meaning_is_judged(meaning)));
    }
    return any || (table->pass->shape.separator && header == &table->header && header->time >= 0);
}

/* For a row that has been split: tells whether it is one of this header's. */
static bool read_row(Table *table, const Header *header, Clock *clock, Record *record)
{
    char *const *cells = table->row.items;
    NumberStyle style = table->pass->style;
    if (!read_fields(table, header, &style) ||
        (header->pid >= 0 && !isdigit((unsigned char)*cells[header->pid])))
        return false;
    const NumberStyle before = table->pass->style;
    table->pass->style = style;
    record->second = table->ambient_second;
    record->step = NAN;
    if ((header->time < 0 || read_time(table, header, clock, &record->second)) &&
        (header->step < 0 ||
         read_step(table, cells[header->step], header->steps_are_index, &record->step)))
        return true;
    table->pass->style = before;
    return false;
}

static void tag_row(const Table *table, Record *record)
{
    const Header *header = &table->header;
    titles_tag(&table->titles, record);
    for (size_t i = 0; header->pid < 0 && i < header->count && record->tag_count < MOST_TAGS; i++) {
        const FieldKind role = header->columns[i].meaning.role;
        const bool may_name =
            role == FIELD_NONE || role == FIELD_INDEX || role == FIELD_NAME || role == FIELD_PHASE;
        if (!may_name || header->exact || (long)i == header->label || (long)i == header->value ||
            (long)i == header->day)
            continue;
        const char *cell = table->row.items[i];
        const char *label = role == FIELD_NAME ? "id" : header->columns[i].meaning.label;
        const Span word = {cell, cell + strlen(cell)};
        record->tags[record->tag_count++] =
            word_may_name(word, (Span){label, label + strlen(label)}) ? word : (Span){0};
    }
}

static void give_record(Table *table, Record *record, const char *instance)
{
    const Header *header = &table->header;
    char *const *cells = table->row.items;
    const char *pid = header->pid < 0 ? "" : cells[header->pid];
    const char *name = *instance ? instance : header->name < 0 ? "" : cells[header->name];
    const char *part = header->part < 0 ? "" : cells[header->part], *detail = *part ? part : pid;
    const bool is_gpu =
        header->name >= 0 && header->columns[header->name].meaning.role == FIELD_NUMBERED;
    char key[512], label[160];
    record->key = table->header_key;
    record->label = "";
    if (*name || *detail) {
        snprintf(key, sizeof key, "%.200s|%.20s|%.140s|%.100s", table->header_key, pid,
                 !*pid || is_gpu || header->names_containers ? name : "", part);
        snprintf(label, sizeof label, "%s%.100s%s%.20s", is_gpu ? "gpu " : "", name,
                 *name && *detail ? " " : "", detail);
        record->key = key;
        record->label = label;
    }
    table->pass->take(table->pass, record);
}

/* Where each subject has columns of its own, each field is a record. */
static void give_instances(Table *table, Record *record)
{
    record->is_row = false, record->field_count = 1;
    for (record->fields = table->fields; record->fields < table->fields + table->field_count;
         record->fields++) {
        const char *instance = table->header.columns[record->fields->position - 1].instance;
        if (strcmp(instance, "_Total") != 0)
            give_record(table, record, instance);
    }
}

static bool take_row(Table *table, const char *line)
{
    const Header *header = &table->header;
    Record record = {.fields = table->fields, .width = header->count, .is_row = header->value < 0};
    if (!header->count || !split_row(table, header, line) ||
        !read_row(table, header, &table->pass->clock, &record))
        return false;
    record.field_count = table->field_count;
    record.phases = header->exact ? table->row.items[header->phase] : NULL;
    tag_row(table, &record);
    if (header->has_instances)
        give_instances(table, &record);
    else
        give_record(table, &record, "");
    return true;
}

/* Without a known heading, a sentence above a line of prose would pass for a header. */
static bool fits_first_row(Table *table, Header *header)
{
    Pass *pass = table->pass;
    Clock clock = pass->clock;
    Record record;
    header_learn(header, &table->row);
    if (header->tool && header->tool->refusal && !pass->takes_any_table)
        return error_input(pass->error, "it is from %s, and %s.", header->tool->name,
                           header->tool->refusal);
    if (!(header_has_series(header) || pass->takes_any_table) ||
        !read_row(table, header, &clock, &record))
        return false;
    const bool spaced = separator_is_spaces(header->separator);
    size_t words = 0;
    for (size_t i = 0; i < header->count; i++)
        words += isalpha((unsigned char)*table->row.items[i]) != 0;
    return header_has_series(header) || !spaced || 2 * words < header->count;
}

/* The headings are read only once a line below has as many cells, since that is far slower. */
static bool find_row_below(Table *table, Header *header, char separator)
{
    const Header blank = {.separator = separator,
                          .count = table->headings.count,
                          .ragged = separator == SEPARATOR_SPACE};
    const char *line;
    for (size_t ahead = 1, tries = 0; tries < LOOK_AHEAD && ahead <= LINES_AHEAD &&
                                      (line = lines_peek(table->pass->lines, ahead));
         ahead++) {
        if (row_is_rule(line))
            continue;
        tries++;
        if (!strpbrk(line, "0123456789") || !split_row(table, &blank, line))
            continue;
        header_free(header);
        if (!header_read(header, &table->headings, separator))
            return false;
        if (table->pass->hints->by && header_name_subject(header, table->pass->hints->by))
            table->pass->found_by = true;
        if (split_row(table, header, line) && fits_first_row(table, header))
            return true;
    }
    return false;
}

static void adopt_header(Table *table, Header header)
{
    Pass *pass = table->pass;
    Text key = {0};
    text_add(&key, "");
    for (size_t i = 0; i < header.count; i++)
        if (header.columns[i].meaning.role == FIELD_SERIES)
            text_printf(&key, "%s,", header.columns[i].meaning.series);
    header_free(&table->header);
    free(table->header_key);
    table->header = header;
    table->header_key = text_take(&key);
    table->is_under_header = true;
    pass->format = header.format;
    pass->tool = header.tool;
    pass->exact = header.exact, pass->counts_rows = header.counts_rows;
    pass->steps_are_index = header.steps_are_index, pass->clock_is_guess = header.clock_is_guess;
    pass->boxed = header.separator == '|';
    pass->tables++;
}

/* A spreadsheet may give the units a row of their own, under the headings. */
static void take_units(Header *header, const char *line)
{
    Row units = {0};
    row_split(&units, line && !strpbrk(line, "0123456789") ? line + (*line == '#') : "",
              header->separator);
    for (size_t i = 0; units.count == header->count && i < units.count; i++) {
        char *heading = string_printf("%s (%s)", header->columns[i].meaning.label, units.items[i]);
        const Meaning meaning = meaning_of(heading, strlen(heading), LABEL_HEADING);
        if (header->columns[i].meaning.role == FIELD_SERIES && !strcmp(units.items[i], "%") &&
            meaning_is_size(&header->columns[i].meaning))
            header->columns[i].meaning.role = FIELD_NOT_USE;
        if (meaning.role == header->columns[i].meaning.role &&
            header->columns[i].meaning.scale <= 0)
            header->columns[i].meaning.scale = meaning.scale;
        free(heading);
    }
    row_free(&units);
}

static bool try_header(Table *table, const char *text, char separator)
{
    Row *headings = &table->headings;
    row_split(headings, text, separator);
    while (headings->count > 1 && !*headings->items[headings->count - 1])
        headings->count--;
    if (headings->count > IMPORT_MOST_COLUMNS)
        return !separator_is_spaces(separator) &&
               error_input(table->pass->error,
                           "it has over the limit of %d columns. Pick some with cut.",
                           IMPORT_MOST_COLUMNS);
    Header header = {0};
    if (!headings->count || !find_row_below(table, &header, separator)) {
        header_free(&header);
        return false;
    }
    take_units(&header, lines_peek(table->pass->lines, 1));
    adopt_header(table, header);
    return true;
}

static bool take_header(Table *table, const char *line)
{
    /* pandas gives the index no heading, and `free` none to the rows' names. */
    static const char *const UNHEADED[] = {"index", "name"};
    if (table->pass->shape.separator)
        return strchr(line, table->pass->shape.separator) &&
               try_header(table, line, table->pass->shape.separator);
    bool taken = false;
    for (size_t i = 0; i < COUNT_OF(SEPARATORS) && !taken; i++) {
        const bool spaced = separator_is_spaces(SEPARATORS[i]);
        taken = (spaced || strchr(line, SEPARATORS[i])) &&
                try_header(table, line + (spaced && *line == '#'), SEPARATORS[i]);
    }
    for (size_t i = 0; i < COUNT_OF(UNHEADED) && !taken && *line == ' '; i++) {
        char *text = string_printf("%s %s", UNHEADED[i], line);
        taken = try_header(table, text, SEPARATOR_SPACE);
        free(text);
    }
    return taken;
}

static bool names_processes(const char *line)
{
    return strcasestr(line, " pid ") || strcasestr(line, " tgid ");
}

/* Few headings have a number in them, and nearly every other line of a log has several. */
static bool may_be_header(const char *line)
{
    size_t numbers = 0;
    for (const char *c = line; numbers < 2 && (c = strpbrk(c, "0123456789"));
         c += strspn(c, "0123456789"))
        numbers += c == line || strchr(" \t,;|=", c[-1]);
    return numbers == 0 || (numbers == 1 && isdigit((unsigned char)*line) &&
                            (names_processes(line) || strchr(line, '%')));
}

static void read_line(Table *table, const char *line)
{
    Pass *pass = table->pass;
    const char separator = pass->shape.separator;
    const bool is_units_row = table->is_under_header && strlen(line) < 8 * table->header.count &&
                              strchr(line, table->header.separator);
    table->is_under_header = false;
    if (row_is_rule(line) || take_row(table, line)) {
        pass->used_lines += *line != '\0';
        return;
    }
    const bool is_heading = may_be_header(line);
    Stamp stamp;
    if (!is_units_row && (is_heading || separator) && take_header(table, line)) {
        pass->used_lines++;
    } else if (is_heading &&
               (names_processes(line) || (table->header.tool && isdigit((unsigned char)*line)))) {
        header_free(&table->header); /* another table begins, such as pidstat's of CPU use */
    } else if ((!table->header.count || table->header.time < 0) && clock_find_stamp(line, &stamp)) {
        table->ambient_second = clock_seconds_at(&pass->clock, &stamp);
        pass->used_lines++;
    } else if (!is_units_row) {
        titles_read(&table->titles, line);
        pass->unread_rows += separator && !is_heading && strchr(line, separator) &&
                             !is_summary(line + (*line == '"')) && table->header.count;
    }
}

/* Its columns are known by their places alone. */
static void adopt_blank_header(Table *table, LogShape shape)
{
    Text line = {0};
    for (size_t i = 0; i < shape.columns; i++)
        text_printf(&line, "%.*sc%zu", i > 0, &shape.separator, i + 1);
    try_header(table, text_string(&line), shape.separator);
    for (size_t i = 0; i < table->header.count; i++)
        table->header.columns[i].meaning.label[0] = '\0';
    text_free(&line);
}

void read_table(Pass *pass)
{
    Table table = {pass, .fields = memory_new(IMPORT_MOST_COLUMNS, sizeof(Field)),
                   .ambient_second = NAN};
    if (pass->shape.separator && !pass->shape.has_header)
        adopt_blank_header(&table, pass->shape);
    for (const char *line; (line = lines_next(pass->lines));)
        read_line(&table, line);
    header_free(&table.header);
    row_free(&table.row);
    row_free(&table.headings);
    free(table.header_key);
    free(table.fields);
}
