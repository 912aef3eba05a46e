#include "harness/import/survey.h"

#include <ctype.h>

#include "base/memory.h"
#include "base/units.h"

enum { MOST_CANDIDATES = 128, MOST_SHOWN = 11 };

/* A label that a line of prose has already used does not tell its numbers apart. */
static const char *label_of(const Record *record, const Field *field)
{
    const char *label = field->meaning->label;
    for (const Field *earlier = record->fields; !record->is_row && earlier < field; earlier++)
        if (!strcmp(earlier->meaning->label, label))
            return "";
    return isdigit((unsigned char)*label) && !record->is_row ? "" : label;
}

/* Numbers mostly come round in the same order, so the search starts after the latest. */
Candidate *survey_find(Survey *survey, const Record *record, const Field *field)
{
    const char *label = label_of(record, field);
    for (size_t i = 0, at = survey->latest; i < survey->count; i++) {
        at = at + 1 < survey->count ? at + 1 : 0;
        const Candidate *each = &survey->items[at];
        const bool is_in_place = each->position == field->position && each->width == record->width;
        if ((is_in_place || (*label && !record->is_row)) && !strcmp(each->meaning.label, label))
            return &survey->items[survey->latest = at];
    }
    return NULL;
}

/* Once there are too many, the oldest that has come only once makes room. */
static Candidate *make_room(Survey *survey, const Record *record)
{
    if (survey->count < MOST_CANDIDATES + record->width) {
        APPEND(survey->items, survey->count, (Candidate){0});
        return &survey->items[survey->count - 1];
    }
    Candidate *oldest = survey->items, *end = survey->items + survey->count;
    while (oldest < end && oldest->climb.count > 1)
        oldest++;
    if (oldest == end)
        return NULL;
    memmove(oldest, oldest + 1, (size_t)(end - oldest - 1) * sizeof *oldest);
    return end - 1;
}

void survey_add(Survey *survey, const Record *record, const Field *field)
{
    const double unit =
        field->number.unit_bytes > 0 ? field->number.unit_bytes : field->meaning->scale;
    Candidate *candidate = survey_find(survey, record, field);
    if (!candidate && (candidate = make_room(survey, record))) {
        *candidate =
            (Candidate){*field->meaning, field->position, record->width, .has_unit = unit > 0};
        for (const Field *earlier = record->fields; earlier < field; earlier++)
            candidate->follows_reading |= meaning_is_judged(earlier->meaning);
        if (!*label_of(record, field))
            candidate->meaning = (Meaning){FIELD_NONE};
    }
    if (candidate)
        climb_add(&candidate->climb, field->number.value * (unit > 0 ? unit : 1));
}

void survey_take(Pass *pass, const Record *record)
{
    for (size_t i = 0; i < record->field_count; i++)
        survey_add(pass->taker, record, &record->fields[i]);
}

size_t survey_most_readings(const Survey *survey)
{
    size_t most = 0;
    for (size_t i = 0; i < survey->count; i++)
        most = MAX_OF(most, survey->items[i].climb.count);
    return most;
}

const Candidate *survey_named(const Survey *survey, const char *column)
{
    const size_t number = string_is_digits(column) ? strtoul(column, NULL, 10) : 0;
    const Candidate *best = NULL;
    for (size_t i = 0; i < survey->count; i++) {
        const Candidate *each = &survey->items[i];
        if ((number ? each->position == number : !strcasecmp(each->meaning.label, column)) &&
            (!best || each->climb.count > best->climb.count))
            best = each;
    }
    return best;
}

char *survey_name(const Survey *survey, const Candidate *candidate)
{
    const char *label = candidate->meaning.label;
    return *label && survey_named(survey, label) == candidate
               ? string_copy(label)
               : string_printf("%zu", candidate->position);
}

static Phrase phrase_of(const Candidate *candidate, double value)
{
    Phrase phrase = units_size(value);
    if (!candidate->has_unit)
        snprintf(phrase.text, sizeof phrase.text, "%.12g", value);
    return phrase;
}

/* False for one that --column cannot reach, since another has its place more often. */
static bool show(const Survey *survey, const Candidate *candidate, Error *error)
{
    char *name = survey_name(survey, candidate);
    const bool is_reached = survey_named(survey, name) == candidate;
    const Climb *climb = &candidate->climb;
    Text word = {0};
    text_add_shell_word(&word, name);
    if (is_reached)
        error_append(error, "\n    --column %-14s %s, %s, %s", word.data,
                     phrase_of(candidate, climb->first).text,
                     phrase_of(candidate, climb->highs[climb->count / 2 / climb->stride]).text,
                     phrase_of(candidate, climb->last).text);
    text_free(&word);
    free(name);
    return is_reached;
}

/* Where there is no room for all, sizes come first, and those that never change give way. */
void survey_show(const Survey *survey, Error *error)
{
    const size_t fewest = (survey_most_readings(survey) + 3) / 4;
    size_t frequent = 0, shown = 0;
    error_append(error, " These are its numbers, with their first, middle and last values:");
    for (size_t i = 0; i < survey->count; i++)
        frequent += survey->items[i].climb.count >= fewest;
    const bool has_room = frequent <= MOST_SHOWN;
    for (int round = 0; round < 2; round++)
        for (const Candidate *each = survey->items; each < survey->items + survey->count; each++)
            if (shown < MOST_SHOWN && (has_room || each->has_unit) == !round &&
                each->climb.count >= fewest && (has_room || each->climb.varies))
                shown += show(survey, each, error);
    if (shown < frequent)
        error_append(error, "\n    and %zu more", frequent - shown);
    error_append(error, "\nName the one that is memory. If it has no unit, add --unit.");
}
