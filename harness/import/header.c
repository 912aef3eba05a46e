#include "harness/import/header.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "harness/import/clock.h"
#include "os/file.h"

/* -1 if there is none. */
static long find_heading(const Row *cells, const char *pattern)
{
    for (size_t i = 0; i < cells->count; i++)
        if (os_name_matches(pattern, cells->items[i] + strspn(cells->items[i], "# ")))
            return (long)i;
    return -1;
}

static const Tool *tool_of(const Row *cells, char separator)
{
    for (const Tool *tool = TOOLS; tool->name; tool++)
        if (tool->headings[0] && (!tool->is_spaced || separator_is_spaces(separator)) &&
            find_heading(cells, tool->headings[0]) >= 0 &&
            (!tool->headings[1] || find_heading(cells, tool->headings[1]) >= 0))
            return tool;
    return NULL;
}

/* Performance Monitor's "\\HOST\Process(name)\Counter", and Prometheus's name{labels}. Returns the
 * rest, which the caller frees. */
static char *take_instance(Column *column, const char *heading)
{
    const char *counter = string_starts(heading, "\\") ? strrchr(heading, '\\') : NULL;
    const char *open = counter ? memchr(heading, '(', (size_t)(counter - heading)) : NULL;
    const char *brace = string_ends(heading, "}") ? strchr(heading, '{') : NULL;
    if (open && counter - open >= 2)
        snprintf(column->instance, sizeof column->instance, "%.*s", (int)(counter - open - 2),
                 open + 1);
    else if (counter || brace)
        snprintf(column->instance, sizeof column->instance, "%s",
                 counter ? "system"
                         : brace + MAX_OF(strlen(brace) + 1, sizeof column->instance) -
                               sizeof column->instance);
    return brace && !counter ? string_printf("%.*s", (int)(brace - heading), heading)
                             : string_copy(counter ? counter + 1 : heading);
}

/* Two columns for one series may be two processes, so neither is dropped. */
static void keep_apart(const Header *header, size_t position)
{
    Column *column = &header->columns[position];
    Meaning *meaning = &column->meaning;
    for (const Column *other = header->columns; other < column; other++) {
        if (other->meaning.role != FIELD_SERIES ||
            strcmp(other->meaning.series, meaning->series) != 0 ||
            strcmp(other->instance, column->instance) != 0)
            continue;
        if (meaning_is_size(meaning) && !header->tool)
            snprintf(meaning->series, sizeof meaning->series, "column_%zu_bytes", position + 1);
        else
            meaning->role = FIELD_IGNORED;
    }
}

/* Among spaces, a line of prose would pass for a header if its numbers did for headings. */
static bool is_value(const char *heading, bool is_strict)
{
    Number number;
    if (!strcmp(heading, "/") || !strcmp(heading, "%"))
        return true;
    return isdigit((unsigned char)*heading) &&
           (is_strict ||
            (number_read(heading, true, &(NumberStyle){'.'}, &number) && !*number.end));
}

static bool read_column(Header *header, size_t i, const char *cell)
{
    Column *column = &header->columns[i];
    Meaning *meaning = &column->meaning;
    if (header->exact && i > 2) {
        *meaning = meaning_of_series(cell + (*cell == '\''));
        return true;
    }
    Stamp stamp;
    char *heading = take_instance(column, cell + (i ? 0 : strspn(cell, "# ")));
    const bool is_clock =
        i == 0 && clock_find_stamp(heading, &stamp) && !*stamp.end; /* sysstat's */
    const bool ok = is_clock || !is_value(heading, separator_is_spaces(header->separator) || !i);
    *meaning = is_clock ? (Meaning){.role = FIELD_TIME} : tool_meaning(header->tool, heading);
    if ((column->instance[0] && meaning->role > FIELD_NOT_USE) ||
        (meaning->role == FIELD_INDEX && i && !*heading))
        meaning->role = FIELD_NONE;
    if (meaning->role == FIELD_SERIES)
        keep_apart(header, i);
    header->has_instances = header->has_instances || column->instance[0];
    free(heading);
    return ok;
}

/* A table with soak's own names has soak's own unit. */
static void assume_bytes(Header *header, const char *first)
{
    const bool is_ours = !strcasecmp(first, "t") || !strcasecmp(first, "seconds");
    for (size_t i = 0; is_ours && i < header->count; i++) {
        Meaning *meaning = &header->columns[i].meaning;
        if (meaning_is_size(meaning) && strcasecmp(meaning->label, meaning->series) == 0)
            meaning->usual_scale = 1;
    }
}

/* Beside a file system's name, "Used" is disk space. */
static void set_disks_aside(Header *header)
{
    const Meaning *first = &header->columns[0].meaning;
    if (first->role != FIELD_NONE || !meaning_is_of_storage(first->label, strlen(first->label)))
        return;
    for (size_t i = 0; i < header->count; i++)
        if (header->columns[i].meaning.is_vague)
            header->columns[i].meaning.role = FIELD_NOT_USE,
            header->columns[i].meaning.is_harmless = true;
}

static void assign_roles(Header *header)
{
    long index = -1, numbered = -1;
    for (long i = (long)header->count; i-- > 0;) { /* so that the first of a kind wins */
        const Meaning *meaning = &header->columns[i].meaning;
        long *const slots[FIELD_COUNT] = {
            [FIELD_TIME] = &header->time, [FIELD_STEP] = &header->step,
            [FIELD_INDEX] = &index,       [FIELD_PHASE] = &header->phase,
            [FIELD_PID] = &header->pid,   [FIELD_NAME] = &header->name,
            [FIELD_NUMBERED] = &numbered};
        if (meaning->role == FIELD_NAME && meaning_mentions(meaning->label, "pod"))
            header->part = header->name;
        if (meaning->role == FIELD_TIME && header->time == i + 1 &&
            meaning_mentions(meaning->label, "date"))
            header->day = i;
        else if (slots[meaning->role] && i != header->label)
            *slots[meaning->role] = i;
    }
    if (header->counts_rows)
        header->time = 0;
    else if (numbered >= 0)
        header->name = numbered;
    else if (header->step < 0 && index >= 0)
        header->step = index, header->steps_are_index = true;
}

static void set_tool(Header *header, const Row *cells)
{
    const bool after_ours =
        cells->count > 3 && !strcmp(cells->items[1], "step") && !strcmp(cells->items[2], "phase");
    header->counts_rows = after_ours && !strcmp(cells->items[0], "row");
    header->exact = header->counts_rows || (after_ours && !strcmp(cells->items[0], "seconds"));
    const Tool *tool = header->tool = header->exact ? NULL : tool_of(cells, header->separator);
    header->format = header->exact ? "soak export" : tool ? tool->name : "table";
    if (tool && tool->has_row_for_each_value) {
        header->label = find_heading(cells, tool->headings[0]);
        header->value = find_heading(cells, tool->headings[1]);
    }
}

bool header_read(Header *header, const Row *cells, char separator)
{
    *header = (Header){.separator = separator,
                       .columns = memory_new(cells->count, sizeof(Column)),
                       .count = cells->count};
    header->time = header->day = header->step = header->phase = header->pid = header->name = -1;
    header->part = header->label = header->value = -1;
    if (!cells->count)
        return false;
    set_tool(header, cells);
    for (size_t i = 0; i < cells->count; i++)
        if (!read_column(header, i, cells->items[i]) && !header->exact)
            return false;
    if (!header->exact && !header->tool)
        assume_bytes(header, cells->items[0]);
    set_disks_aside(header);
    assign_roles(header);
    header->names_containers =
        header->name >= 0 &&
        meaning_mentions(header->columns[header->name].meaning.label, "container pod service");
    header->ragged = separator == SEPARATOR_SPACE &&
                     header->columns[cells->count - 1].meaning.role == FIELD_NAME;
    return true;
}

static bool is_clock(const Meaning *meaning, const char *cell, bool leads_memory)
{
    Stamp stamp;
    if (clock_find_stamp(cell, &stamp))
        return meaning->role == FIELD_NONE || (meaning->role == FIELD_IGNORED && stamp.day);
    return meaning->role == FIELD_NONE && clock_is_unix_time(strtod(cell, NULL)) &&
           (leads_memory || meaning_mentions(meaning->label, "time timestamp ts at date when"));
}

static void learn_clock(Header *header, const Row *row)
{
    Stamp stamp;
    for (size_t i = 0; header->time < 0 && i < header->count; i++) {
        if (is_clock(&header->columns[i].meaning, row->items[i], !i && header_has_series(header))) {
            header->columns[i].meaning = (Meaning){.role = FIELD_TIME};
            header->time = (long)i;
        }
    }
    for (size_t i = 0; header->time < 0 && !header->tool && i < header->count; i++) {
        const char *label = header->columns[i].meaning.label;
        if (header->columns[i].meaning.role == FIELD_NONE && meaning_mentions(label, "time") &&
            !meaning_mentions(label, "cpu user sys gc ms") &&
            isdigit((unsigned char)*row->items[i]))
            header->time = (long)i, header->clock_is_guess = true;
    }
    for (size_t i = 0; header->time >= 0 && header->day < 0 && i < header->count; i++) {
        const bool is_time = (long)i == header->time;
        if (!clock_read_date(row->items[i], &stamp))
            continue;
        if (!is_time)
            header->day = (long)i;
        else if (i + 1 < header->count && clock_find_stamp(row->items[i + 1], &stamp) && !stamp.day)
            header->day = header->time++;
    }
}

/* A dashboard heads each column with its subject, and writes the unit in each cell. */
static void learn_sizes(Header *header, const Row *row)
{
    for (size_t i = 0; i < header->count; i++) {
        Column *column = &header->columns[i];
        Number number;
        if (column->meaning.role != FIELD_NONE ||
            !number_read(row->items[i], true, &(NumberStyle){'.'}, &number) || *number.end ||
            number.unit_bytes <= 0 || !string_ends(row->items[i], "B"))
            continue;
        memcpy(column->instance, column->meaning.label, sizeof column->instance);
        for (const Column *earlier = header->columns; earlier < column; earlier++)
            if (string_equal(earlier->meaning.label, column->meaning.label)) /* as far as is kept */
                snprintf(column->instance, sizeof column->instance, "%.44s, column %u",
                         column->meaning.label, (unsigned)i + 1);
        column->meaning.role = FIELD_SERIES;
        snprintf(column->meaning.series, sizeof column->meaning.series, "memory_bytes");
        header->has_instances = true;
        header->format = "a dashboard's table";
    }
}

void header_learn(Header *header, const Row *row)
{
    if (header->exact)
        return;
    learn_clock(header, row);
    for (size_t i = 0; header->tool && header->tool->is_spaced && i < header->count; i++)
        if (strpbrk(row->items[i], ".,")) /* ps writes whole KiB, so this has some other unit */
            header->columns[i].meaning.usual_scale = 0;
    if (header->time == 0 && !header->tool && !header_has_series(header) &&
        !strcmp(header->columns[0].meaning.label, "Time"))
        learn_sizes(header, row);
}

bool header_name_subject(Header *header, const char *by)
{
    for (size_t i = 0; i < header->count; i++) {
        Meaning *meaning = &header->columns[i].meaning;
        if (i + 1 == strtoul(by, NULL, 10) || !strcasecmp(meaning->label, by)) {
            meaning->role = FIELD_NAME;
            header->step = header->step == (long)i ? -1 : header->step;
            header->name = (long)i;
            header->pid = header->part = -1;
            return true;
        }
    }
    return false;
}

bool header_has_series(const Header *header)
{
    for (size_t i = 0; i < header->count; i++)
        if (header->columns[i].meaning.role == FIELD_SERIES &&
            (header->exact || meaning_is_judged(&header->columns[i].meaning)))
            return true;
    return header->value >= 0;
}

void header_free(Header *header)
{
    free(header->columns);
    *header = (Header){0};
}
