#include "harness/import/log.h"

#include <math.h>

#include "base/memory.h"

enum { MOST_WORDS = 512 };

static Sheet *sheet_of(Log *log, const Record *record)
{
    /* Subjects mostly come round in the same order, so the search starts at the last one. */
    for (size_t i = 0; i < log->sheet_count; i++) {
        const size_t at = (log->last_sheet + i) % log->sheet_count;
        if (strcmp(log->sheets[at]->key, record->key) == 0)
            return log->sheets[log->last_sheet = at];
    }
    if (log->sheet_count == IMPORT_MOST_RUNS) {
        error_set(log->pass.error, ERROR_INPUT,
                  "it has over the limit of %d processes. Pick some with grep.", IMPORT_MOST_RUNS);
        return NULL;
    }
    Sheet *sheet = memory_new(1, sizeof *sheet);
    sheet->key = string_copy(record->key);
    if (*record->label)
        sheet->label = string_clean(record->label, strnlen(record->label, 100));
    log->last_sheet = APPEND(log->sheets, log->sheet_count, sheet);
    return sheet;
}

size_t sheet_add_source(Sheet *sheet, const Meaning *meaning)
{
    const SeriesKind kind = series_kind_of(meaning->series);
    const Source source = {*meaning, meaning_is_size(meaning),
                           meaning->is_count ? ROLE_DECIDES : kind.role,
                           kind.unit == UNIT_BYTES ? meaning->scale : 1};
    return APPEND(sheet->sources, sheet->count, source);
}

/* SIZE_MAX past the limit. `likely` is where it was in the last row. */
static size_t column_of(const Pass *pass, Sheet *sheet, const Meaning *meaning, size_t likely)
{
    for (size_t i = 0; i < sheet->count; i++)
        if (!strcmp(sheet->sources[(likely + i) % sheet->count].meaning.series, meaning->series))
            return (likely + i) % sheet->count;
    if (sheet->count == IMPORT_MOST_SERIES) {
        error_set(pass->error, ERROR_INPUT,
                  "one process has over the limit of %d series. Pick some with --column.",
                  IMPORT_MOST_SERIES);
        return SIZE_MAX;
    }
    const size_t column = sheet_add_source(sheet, meaning);
    Source *source = &sheet->sources[column];
    source->meaning.use = meaning->use == USE_BESIDE ? USE_MEMORY : meaning->use;
    if (source->bare_scale <= 0)
        source->bare_scale =
            pass->hints->unit_bytes > 0 ? pass->hints->unit_bytes : meaning->usual_scale;
    return column;
}

static uint16_t number_of(Tag *tag, Span word)
{
    const size_t length = (size_t)(word.end - word.start), count = tag->words.count;
    for (size_t i = 0; i < count; i++) {
        const char *known = tag->words.items[(tag->latest + i) % count];
        if (!strncmp(known, word.start, length) && !known[length])
            return (uint16_t)((tag->latest = (tag->latest + i) % count) + 1);
    }
    tag->has_too_many = count == MOST_WORDS;
    strings_take(&tag->words, string_printf("%.*s", (int)length, word.start));
    return (uint16_t)tag->words.count;
}

static void add_row(Log *log, Sheet *sheet, const Record *record)
{
    size_t row = samples_add_row(&sheet->samples, record->second, record->step);
    for (size_t i = 0; i < record->tag_count; i++) {
        Tag *tag = &sheet->tags[i];
        if (!record->tags[i].start || tag->has_too_many)
            continue;
        while (tag->rows < row)
            APPEND(tag->numbers, tag->rows, 0);
        APPEND(tag->numbers, tag->rows, number_of(tag, record->tags[i]));
    }
    APPEND(sheet->tables, row, (uint16_t)log->pass.tables);
    for (const char *name = record->phases; name && *(name += strspn(name, " '"));) {
        const size_t length = strcspn(name, " ");
        APPEND(sheet->phases, sheet->phase_count,
               (Phase){string_clean(name, length), record->second});
        name += length;
    }
}

static void weigh_style(Log *log, const Number *number, double scale)
{
    /* Bytes and KiB are whole numbers, so a comma in them separates thousands. */
    if (number->doubtful && scale > KIB(1) && !log->doubt[0])
        snprintf(log->doubt, sizeof log->doubt, "%.0f,%03.0f", floor(number->value / 1000),
                 fmod(number->value, 1000));
    if (!number->doubtful && scale > KIB(1) && number->value >= 1 && number->value < 1000)
        log->whole_numbers = log->whole_numbers || !(number->value > floor(number->value));
}

/* The number is far below the reading before it, and no newline ends its line. */
static bool was_cut(const Log *log, const Source *source, const Number *number)
{
    return lines_is_open(log->pass.lines) && number->unit_bytes <= 0 &&
           number->value * fmax(source->bare_scale, 1) < source->climb.last / 5;
}

/* Into the latest row. False if the number does not fit the series. */
static bool set_value(Log *log, Sheet *sheet, size_t column, const Number *number)
{
    Source *source = &sheet->sources[column];
    const bool bare = number->unit_bytes <= 0,
               is_amount = source->is_size || source->role == ROLE_COUNTS;
    const double scale = bare ? source->bare_scale : number->unit_bytes;
    /* Where the values bring their own unit, one with none is a stray or has been cut. */
    const bool unit_is_lost = bare && source->has_units && (scale <= 0 || !source->has_bare) &&
                              number->value > 0 && source->meaning.usual_scale <= 0;
    if ((!is_amount && !bare) || (source->is_size && number->value < 0 && !log->pass.exact) ||
        unit_is_lost || was_cut(log, source, number))
        return false;
    if (!bare && source_lacks_unit(source)) { /* so were all before this one */
        for (size_t row = 0; row < sheet->samples.count; row++)
            if (samples_get(&sheet->samples, row, column) > 0)
                samples_set(&sheet->samples, row, column, NAN);
        source->climb = (Climb){0};
    }
    const double value = scale > 1 ? round(number->value * scale) : number->value;
    weigh_style(log, number, scale);
    *(bare ? &source->has_bare : &source->has_units) = true;
    climb_add(&source->climb, value);
    samples_set(&sheet->samples, sheet->samples.count - 1, column, value);
    return true;
}

/* One row may span several records. The next begins when a series repeats, or time moves on. */
static bool needs_row(const Sheet *sheet, const Record *record, size_t column, bool is_first)
{
    const Samples *samples = &sheet->samples;
    const size_t last = samples->count - 1;
    if (!samples->count || record->is_row)
        return is_first;
    return !record->replaces && (!isnan(samples_get(samples, last, column)) ||
                                 !samples_same(samples->seconds[last], record->second) ||
                                 !samples_same(samples->steps[last], record->step));
}

/* NULL for a field that is no reading. */
static const Meaning *meaning_to_keep(Log *log, const Record *record, const Field *field)
{
    const Meaning *meaning = field->meaning;
    if (log->chosen) {
        const Candidate *candidate = survey_find(log->chosen, record, field);
        return candidate ? &candidate->meaning : NULL;
    }
    const bool may_climb =
        meaning->is_harmless || (meaning->is_progress && field->number.unit_bytes <= 0);
    if ((meaning->role == FIELD_NONE || meaning->role == FIELD_NOT_USE) && !may_climb)
        survey_add(&log->others, record, field);
    return meaning->role == FIELD_SERIES ? meaning : NULL;
}

static void follow_progress(Log *log, const Record *record, bool has_reading)
{
    log->end[BY_CLOCK] = record->second, log->end[BY_STEPS] = record->step;
    log->end[BY_ROWS] += record->is_row;
    if (has_reading && !log->records++)
        memcpy(log->first_reading, log->end, sizeof log->end);
    if (has_reading)
        memcpy(log->last_reading, log->end, sizeof log->end);
}

void log_take(Pass *pass, const Record *record)
{
    Log *log = pass->taker;
    Sheet *sheet = NULL;
    bool has_reading = false;
    for (size_t i = 0, taken = 0; i < record->field_count && !pass->error->kind; i++) {
        const Meaning *meaning = meaning_to_keep(log, record, &record->fields[i]);
        if (!meaning || (!sheet && !(sheet = sheet_of(log, record))))
            continue;
        const size_t column = column_of(pass, sheet, meaning, taken);
        if (column == SIZE_MAX)
            return;
        if (needs_row(sheet, record, column, !taken++))
            add_row(log, sheet, record);
        if (isnan(record->fields[i].number.value))
            continue;
        if (set_value(log, sheet, column, &record->fields[i].number))
            has_reading = has_reading || role_is_judged(sheet->sources[column].role);
        else
            survey_add(&log->others, record, &record->fields[i]);
        if (++log->cells > IMPORT_MOST_READINGS)
            error_set(pass->error, ERROR_INPUT,
                      "it is over the limit of %zu million readings. Thin it first.",
                      IMPORT_MOST_READINGS / 1000000);
    }
    follow_progress(log, record, has_reading);
}

void log_free(Log *log)
{
    for (size_t i = 0; i < log->sheet_count; i++) {
        Sheet *sheet = log->sheets[i];
        for (size_t j = 0; j < MOST_TAGS; j++) {
            strings_free(&sheet->tags[j].words);
            free(sheet->tags[j].numbers);
        }
        for (size_t j = 0; j < sheet->phase_count; j++)
            free(sheet->phases[j].name);
        samples_free(&sheet->samples);
        free(sheet->key), free(sheet->label), free(sheet->phases);
        free(sheet->sources);
        free(sheet->tables);
        free(sheet);
    }
    free(log->sheets);
    free(log->others.items);
    *log = (Log){0};
}
