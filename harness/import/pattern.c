/* Readers made of a regular expression: the user's --pattern, and those in the table of tools. */
#include <math.h>

#include "base/memory.h"
#include "base/units.h"
#include "harness/import/words.h"

enum { MOST_GROUPS = 32, LINES_TO_RECOGNISE = 3000, LONGEST_NAME = 160 };

typedef struct {
    Pass *pass;
    Regex *regex;
    Meaning groups[MOST_GROUPS + 1];
    size_t count, unit_group, cycle_group, old_group;
    Titles titles;
    double second;              /* of the latest timestamp on any line */
    char subject[LONGEST_NAME]; /* that a match with no reading has named */
    double cycle;
    bool after_old; /* an old collection has been named, and what it left has not */
    Meaning live_heap;
} Pattern;

static void name_group(Pattern *pattern, size_t group, const char *name)
{
    Meaning *meaning = &pattern->groups[group];
    const Tool *tool = pattern->pass->tool;
    *meaning = tool_meaning(tool, name);
    meaning->is_elapsed = meaning->is_elapsed || tool;
    size_t *special = string_equal(name, "unit")            ? &pattern->unit_group
                      : tool && string_equal(name, "cycle") ? &pattern->cycle_group
                      : tool && string_equal(name, "old")   ? &pattern->old_group
                                                            : NULL;
    if (special)
        *special = group, meaning->role = FIELD_IGNORED;
    else if (tool && (string_equal(name, "gpu") || string_equal(name, "child")))
        meaning->role = FIELD_NUMBERED;
    else if (!tool && meaning->role != FIELD_TIME && meaning->role != FIELD_STEP &&
             meaning->role != FIELD_PID && meaning->role != FIELD_NAME)
        meaning_force_memory(meaning, true);
}

/* With no groups, the whole match is the value. Unnamed groups count if no named one does. */
static void name_groups(Pattern *pattern)
{
    bool has_series = pattern->pass->tool != NULL;
    for (size_t i = 1; i <= pattern->count; i++) {
        if (regex_group_name(pattern->regex, i))
            name_group(pattern, i, regex_group_name(pattern->regex, i));
        has_series = has_series || pattern->groups[i].role == FIELD_SERIES;
    }
    for (size_t i = pattern->count ? 1 : 0, made = 0; !has_series && i <= pattern->count; i++) {
        char name[32];
        snprintf(name, sizeof name, made ? "memory%zu" : "memory", made + 1);
        if (!pattern->groups[i].label[0])
            name_group(pattern, i, name), made++;
    }
}

static bool open_pattern(Pattern *pattern, Pass *pass, const char *text)
{
    *pattern = (Pattern){pass, regex_compile(text, pass->error), .second = NAN, .cycle = NAN};
    if (!pattern->regex)
        return error_prefix(pass->error, "--pattern ");
    pattern->count = regex_group_count(pattern->regex);
    if (pattern->count > MOST_GROUPS)
        return error_input(pass->error,
                           "--pattern has over the limit of %d groups. Write some as (?:...).",
                           MOST_GROUPS);
    name_groups(pattern);
    pattern->live_heap = tool_meaning(pass->tool, "live_heap");
    return true;
}

static bool group_text(const Pattern *pattern, size_t group, char *text, size_t size)
{
    const Span span = regex_group(pattern->regex, group);
    if (span.start)
        snprintf(text, size, "%.*s", (int)(span.end - span.start), span.start);
    return span.start != NULL;
}

/* A group may stop short of the unit that follows its number. */
static bool read_group(const Pattern *pattern, size_t group, Number *number)
{
    char text[80];
    Number longer;
    Pass *pass = pattern->pass;
    NumberStyle unused = pass->style;
    if (!group_text(pattern, group, text, sizeof text) ||
        !number_read(text + strspn(text, " \t"), true, &pass->style, number))
        return false;
    const char *start = regex_group(pattern->regex, group).start;
    if (number->unit_bytes <= 0 && pattern->unit_group &&
        group_text(pattern, pattern->unit_group, text, sizeof text))
        number->unit_bytes = units_size_named(text);
    else if (number->unit_bytes <= 0 && pass->hints->unit_bytes <= 0 && !pass->tool &&
             number_read(start, false, &unused, &longer))
        number->unit_bytes = longer.unit_bytes;
    return true;
}

/* As in "gpu 0" or "gateway 4312". */
static void name_subject(const Pattern *pattern, char name[LONGEST_NAME])
{
    static const FieldKind ORDER[] = {FIELD_NAME, FIELD_PID, FIELD_NUMBERED};
    Text text = {0};
    char word[64];
    for (size_t kind = 0; kind < COUNT_OF(ORDER); kind++) {
        for (size_t i = 1; i <= pattern->count; i++) {
            if (pattern->groups[i].role != ORDER[kind] ||
                !group_text(pattern, i, word, sizeof word))
                continue;
            text_add(&text, text.length ? " " : "");
            if (ORDER[kind] == FIELD_NUMBERED)
                text_printf(&text, "%s ", pattern->groups[i].label);
            text_add(&text, word);
        }
    }
    snprintf(name, LONGEST_NAME, "%s", text_string(&text));
    text_free(&text);
}

static void read_groups(Pattern *pattern, Record *record, Field *fields)
{
    for (size_t i = 0; i <= pattern->count; i++) {
        const Meaning *meaning = &pattern->groups[i];
        Number number;
        char text[80];
        if (meaning->role == FIELD_TIME && group_text(pattern, i, text, sizeof text)) {
            NumberStyle style = pattern->pass->style;
            style.decimal = (char)(pattern->pass->tool && strchr(text, ',') ? ',' : style.decimal);
            if (!clock_read_cell(&pattern->pass->clock, text, meaning, style, &record->second))
                record->second = NAN;
        } else if (meaning->role == FIELD_STEP && read_group(pattern, i, &number)) {
            record->step = number.value;
        } else if (meaning->role == FIELD_SERIES && read_group(pattern, i, &number)) {
            fields[record->field_count++] = (Field){
                pattern->after_old && meaning->use == USE_GARBAGE ? &pattern->live_heap : meaning,
                number, i};
            pattern->after_old = false;
        } else if (i && i == pattern->old_group && regex_group(pattern->regex, i).start) {
            pattern->after_old = true;
        } else if (i && i == pattern->cycle_group && read_group(pattern, i, &number)) {
            record->replaces = number.value == pattern->cycle;
            pattern->cycle = number.value;
        }
    }
}

static bool take_match(Pattern *pattern, const char *line)
{
    Pass *pass = pattern->pass;
    Field fields[MOST_GROUPS + 1];
    char subject[LONGEST_NAME];
    Record record = {pattern->second, NAN, subject, subject, fields, .is_row = !pass->tool};
    read_groups(pattern, &record, fields);
    name_subject(pattern, subject);
    if (!record.field_count) {
        pattern->second = pass->tool ? record.second : pattern->second;
        memcpy(pattern->subject, subject, sizeof subject);
        return *subject;
    }
    if (!words_pick(pass, line, subject, sizeof subject) && !*subject)
        memcpy(subject, pattern->subject, sizeof subject);
    const Span match = regex_group(pattern->regex, 0);
    titles_tag(&pattern->titles, &record);
    if (!*subject)
        words_tag(line, &match, 1, &record);
    pass->take(pass, &record);
    return true;
}

/* Whether it has a group of this kind; with `in_match`, one that took part in the latest match. */
static bool has_role(const Pattern *pattern, FieldKind role, bool in_match)
{
    for (size_t i = 0; i <= pattern->count; i++)
        if (pattern->groups[i].role == role && (!in_match || regex_group(pattern->regex, i).start))
            return true;
    return false;
}

static void read_line(Pattern *pattern, const char *line)
{
    size_t at = 0;
    bool found = regex_find(pattern->regex, line, &at), used = false;
    Stamp stamp;
    /* Among the columns of a process, the CPU time looks like a time of day. */
    const bool has_cpu_time = found && pattern->pass->tool && has_role(pattern, FIELD_PID, false);
    if (!has_role(pattern, FIELD_TIME, found) && clock_find_stamp(line, &stamp) &&
        !(has_cpu_time && stamp.end > regex_group(pattern->regex, 0).start + 1))
        pattern->second = clock_seconds_at(&pattern->pass->clock, &stamp);
    for (; found; found = regex_find(pattern->regex, line, &at))
        used = take_match(pattern, line) || used;
    if (!used)
        titles_read(&pattern->titles, line);
    pattern->pass->used_lines += used;
}

void read_pattern(Pass *pass)
{
    pass->format = pass->tool ? pass->tool->name : "--pattern";
    Pattern *pattern = memory_new(1, sizeof *pattern);
    if (open_pattern(pattern, pass, pass->tool ? pass->tool->pattern : pass->hints->pattern))
        for (const char *line; (line = lines_next(pass->lines));)
            read_line(pattern, line);
    regex_free(pattern->regex);
    free(pattern);
}

/* By a reading near the start: one that only names a subject, or a machine's size, is no proof. */
static bool is_written_by(Pass *pass, const Tool *tool)
{
    Pattern *pattern = memory_new(1, sizeof *pattern);
    Regex *better = tool->unless ? regex_compile(tool->unless, pass->error) : NULL;
    pass->tool = tool;
    bool found = false, has_better = false;
    const char *line = open_pattern(pattern, pass, tool->pattern) ? "" : NULL;
    for (size_t seen = 0; line && (!found || better) && seen < LINES_TO_RECOGNISE; seen++) {
        line = lines_next(pass->lines);
        has_better = has_better || (line && better && regex_matches(better, line));
        if (!line || found || !regex_matches(pattern->regex, line))
            continue;
        found = tool->refusal != NULL;
        for (size_t i = 1; i <= pattern->count; i++) {
            const Meaning *group = &pattern->groups[i];
            found = found || (regex_group(pattern->regex, i).start && meaning_is_judged(group) &&
                              group->use != USE_CACHE && group->use != USE_BESIDE);
        }
    }
    lines_rewind(pass->lines);
    regex_free(pattern->regex), regex_free(better);
    free(pattern);
    return found && !has_better;
}

void read_tool_lines(Pass *pass)
{
    const Tool *tool = TOOLS;
    while (tool->name && !(tool->pattern && is_written_by(pass, tool)))
        tool++;
    pass->tool = tool->name ? tool : NULL;
    if (tool->refusal)
        error_set(pass->error, ERROR_INPUT, "it is from %s, and %s.", tool->name, tool->refusal);
    else if (tool->name)
        read_pattern(pass);
}
