#include "harness/import/survey.h"

#include <ctype.h>

#include "base/memory.h"
#include "base/units.h"

enum { MOST_CANDIDATES = 128, MOST_SHOWN = 11, LONGEST_SHOWN_LABEL = 28 };

/* A label that the line has already used does not tell its numbers apart. */
static const char *label_of(const Record *record, const Field *field)
{
    const char *label = field->meaning->label;
    for (const Field *earlier = record->fields; earlier < field; earlier++)
        if (!strcmp(earlier->meaning->label, label))
            return "";
    return isdigit((unsigned char)*label) ? "" : label;
}

static Candidate *find(const Survey *survey, const Record *record, const Field *field)
{
    const char *label = label_of(record, field);
    for (Candidate *each = survey->items; each && each < survey->items + survey->count; each++)
        if (!strcmp(each->meaning.label, label) &&
            (*label || (each->position == field->position && each->width == record->width)))
            return each;
    return NULL;
}

/* Once there are too many, one that has come only once makes room. */
static Candidate *make_room(Survey *survey, const Record *record)
{
    if (survey->count < MAX_OF(MOST_CANDIDATES, record->width)) {
        APPEND(survey->items, survey->count, (Candidate){0});
        return &survey->items[survey->count - 1];
    }
    Candidate *oldest = survey->items, *end = survey->items + survey->count;
    while (oldest < end && oldest->count > 1)
        oldest++;
    if (oldest == end)
        return NULL;
    memmove(oldest, oldest + 1, (size_t)(end - oldest - 1) * sizeof *oldest);
    return end - 1;
}

static void add_value(Candidate *candidate, Number number)
{
    if (candidate->count == candidate->stride * SURVEY_VALUES) {
        for (size_t i = 0; i < SURVEY_VALUES / 2; i++)
            candidate->values[i] = candidate->values[2 * i];
        candidate->stride *= 2;
    }
    if (candidate->count % candidate->stride == 0)
        candidate->values[candidate->count / candidate->stride] = number;
    candidate->varies = candidate->varies || number.value != candidate->values[0].value;
    candidate->last = number;
    candidate->count++;
}

void survey_add(Survey *survey, const Record *record, const Field *field)
{
    Candidate *candidate = find(survey, record, field);
    if (!candidate && (candidate = make_room(survey, record))) {
        *candidate = (Candidate){*field->meaning, field->position, record->width, .stride = 1};
        if (!*label_of(record, field))
            candidate->meaning = (Meaning){FIELD_NONE};
    }
    if (candidate)
        add_value(candidate, field->number);
}

void survey_take(Pass *pass, const Record *record)
{
    for (size_t i = 0; i < record->field_count; i++)
        survey_add(pass->taker, record, &record->fields[i]);
}

void survey_free(Survey *survey)
{
    free(survey->items);
    *survey = (Survey){0};
}

size_t survey_most_readings(const Survey *survey)
{
    size_t most = 0;
    for (size_t i = 0; i < survey->count; i++)
        most = MAX_OF(most, survey->items[i].count);
    return most;
}

bool survey_choose(const Survey *survey, const char *column, Survey *chosen)
{
    char *end;
    const size_t number = strtoul(column, &end, 10);
    const Candidate *best = NULL;
    for (const Candidate *each = survey->items; each && each < survey->items + survey->count;
         each++)
        if ((*end ? !strcasecmp(each->meaning.label, column) : each->position == number) &&
            (!best || each->count > best->count))
            best = each;
    if (!best)
        return false;
    Candidate copy = *best;
    meaning_force_memory(&copy.meaning);
    if (!*copy.meaning.label && chosen->count)
        snprintf(copy.meaning.series, sizeof copy.meaning.series, "column_%zu_bytes",
                 copy.position);
    APPEND(chosen->items, chosen->count, copy);
    return true;
}

const Meaning *survey_meaning(const Survey *survey, const Record *record, const Field *field)
{
    const Candidate *candidate = find(survey, record, field);
    return candidate ? &candidate->meaning : NULL;
}

static Phrase phrase_of(const Candidate *candidate, Number number)
{
    const double scale = number.unit_bytes > 0 ? number.unit_bytes : candidate->meaning.scale;
    Phrase phrase = units_size(number.value * scale);
    if (scale <= 0)
        snprintf(phrase.text, sizeof phrase.text, "%.12g", number.value);
    return phrase;
}

static void show(const Candidate *candidate, Error *error)
{
    Text name = {0};
    const char *label = candidate->meaning.label;
    if (*label && strlen(label) <= LONGEST_SHOWN_LABEL)
        text_add_shell_word(&name, label);
    else
        text_printf(&name, "%zu", candidate->position);
    error_append(
        error, "\n    --column %-14s %s, %s, %s", name.data,
        phrase_of(candidate, candidate->values[0]).text,
        phrase_of(candidate, candidate->values[candidate->count / 2 / candidate->stride]).text,
        phrase_of(candidate, candidate->last).text);
    text_free(&name);
}

/* Where there is no room for all, those that never change give way. */
void survey_show(const Survey *survey, Error *error)
{
    const size_t fewest = (survey_most_readings(survey) + 3) / 4;
    size_t frequent = 0, shown = 0;
    for (size_t i = 0; i < survey->count; i++)
        frequent += survey->items[i].count >= fewest;
    for (const Candidate *each = survey->items; each && each < survey->items + survey->count;
         each++)
        if (each->count >= fewest && (each->varies || frequent <= MOST_SHOWN) && shown < MOST_SHOWN)
            show(each, error), shown++;
    if (shown < frequent)
        error_append(error, "\n    and %zu more", frequent - shown);
}
