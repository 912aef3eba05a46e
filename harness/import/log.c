#include "harness/import/log.h"

#include <math.h>

#include "base/memory.h"

enum { MOST_WORDS = 512, MOST_UNUSED = 20 };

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
    *sheet = (Sheet){string_copy(record->key), run_empty()};
    if (*record->label)
        sheet->run.plan.variant = string_clean(record->label, strnlen(record->label, 100));
    log->last_sheet = APPEND(log->sheets, log->sheet_count, sheet);
    return sheet;
}

/* SIZE_MAX past the limit. `likely` is where it was in the last row. */
static size_t column_of(Log *log, Sheet *sheet, const Meaning *meaning, size_t likely)
{
    Run *run = &sheet->run;
    if (likely < run->recording.series_count &&
        !strcmp(run->recording.series[likely].name, meaning->series))
        return likely;
    const Series *known = recording_series_named(&run->recording, meaning->series);
    if (known)
        return (size_t)(known - run->recording.series);
    if (run->recording.series_count == IMPORT_MOST_SERIES) {
        error_set(log->pass.error, ERROR_INPUT,
                  "one process has over the limit of %d series. Pick some with --column.",
                  IMPORT_MOST_SERIES);
        return SIZE_MAX;
    }
    const double hinted = log->pass.hints->unit_bytes;
    Source source = {*meaning, meaning->scale, .latest = NAN};
    source.meaning.use = meaning->use == USE_BESIDE ? USE_MEMORY : meaning->use;
    if (source.bare_scale <= 0)
        source.bare_scale = hinted > 0 ? hinted : meaning->usual_scale;
    if (series_kind_of(meaning->series).unit != UNIT_BYTES || log->pass.exact)
        source.bare_scale = 1;
    size_t count = run->recording.series_count;
    APPEND(sheet->sources, count, source);
    return recording_find_or_add_series(&run->recording, meaning->series);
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
    size_t row = samples_add_row(&sheet->run.recording.samples, record->second, record->step);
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
        APPEND(sheet->run.recording.phases, sheet->run.recording.phase_count,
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

static bool was_cut(const Source *source, const Field *field)
{
    return field->may_be_cut && field->number.unit_bytes <= 0 &&
           field->number.value * fmax(source->bare_scale, 1) < source->latest / 5;
}

/* Into the latest row. */
static void set_value(Log *log, Sheet *sheet, size_t column, const Field *field)
{
    const Number *number = &field->number;
    Source *source = &sheet->sources[column];
    const bool is_size = sheet->run.recording.series[column].unit == UNIT_BYTES,
               bare = number->unit_bytes <= 0;
    const double scale = bare ? source->bare_scale : number->unit_bytes;
    /* Where the values bring their own unit, one with none is a stray or has been cut. */
    const bool unit_is_lost = bare && source->has_units && (scale <= 0 || !source->has_bare) &&
                              number->value > 0 && source->meaning.usual_scale <= 0;
    if ((!is_size && !bare) || (is_size && number->value < 0 && !log->pass.exact) || unit_is_lost ||
        was_cut(source, field))
        return;
    double value = scale > 0 ? number->value * scale : number->value;
    value = scale > 1 ? round(value) : value;
    Samples *samples = &sheet->run.recording.samples;
    for (size_t row = 0;
         !bare && !source->has_units && source->bare_scale <= 0 && row < samples->count; row++)
        if (samples_get(samples, row, column) > 0)
            samples_set(samples, row, column, NAN);
    weigh_style(log, number, scale);
    *(bare ? &source->has_bare : &source->has_units) = true;
    samples_set(samples, samples->count - 1, column, source->latest = value);
}

/* One row may span several records. The next begins when a series repeats, or time moves on. */
static bool needs_row(const Sheet *sheet, const Record *record, size_t column, bool is_first)
{
    const Samples *samples = &sheet->run.recording.samples;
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
    if (log->chosen)
        return survey_meaning(log->chosen, record, field);
    if (meaning->role == FIELD_NOT_USE && log->unused.count < MOST_UNUSED &&
        (record->is_row || field->number.unit_bytes > 0) &&
        !pairs_get(&log->unused, meaning->label))
        pairs_set(&log->unused, meaning->label, "");
    if ((meaning->role == FIELD_NONE && field->number.unit_bytes >= KIB(1)) || meaning->may_be_use)
        survey_add(&log->others, record, field);
    return meaning->role == FIELD_SERIES ? meaning : NULL;
}

/* A last row that was cut in its last number is dropped whole, like one that lacks cells. */
static bool row_was_cut(const Log *log, const Record *record)
{
    const Field *last = record->field_count ? &record->fields[record->field_count - 1] : NULL;
    if (!record->is_row || !last || !last->may_be_cut || !log->sheet_count)
        return false;
    const Sheet *sheet = log->sheets[log->last_sheet];
    const Series *series = recording_series_named(&sheet->run.recording, last->meaning->series);
    return series && !strcmp(sheet->key, record->key) &&
           was_cut(&sheet->sources[series - sheet->run.recording.series], last);
}

void log_take(Pass *pass, const Record *record)
{
    Log *log = pass->taker;
    Sheet *sheet = NULL;
    for (size_t i = 0, taken = 0; i < record->field_count && !pass->error->kind; i++) {
        const Meaning *meaning = meaning_to_keep(log, record, &record->fields[i]);
        if (!meaning || (!sheet && (row_was_cut(log, record) || !(sheet = sheet_of(log, record)))))
            continue;
        const size_t column = column_of(log, sheet, meaning, taken);
        if (column == SIZE_MAX)
            return;
        if (needs_row(sheet, record, column, !taken++))
            add_row(log, sheet, record);
        if (isnan(record->fields[i].number.value))
            continue;
        set_value(log, sheet, column, &record->fields[i]);
        if (++log->cells > IMPORT_MOST_READINGS)
            error_set(pass->error, ERROR_INPUT,
                      "it is over the limit of %zu million readings. Thin it first.",
                      IMPORT_MOST_READINGS / 1000000);
    }
}

void log_free(Log *log)
{
    for (size_t i = 0; i < log->sheet_count; i++) {
        Sheet *sheet = log->sheets[i];
        for (size_t j = 0; j < MOST_TAGS; j++) {
            strings_free(&sheet->tags[j].words);
            free(sheet->tags[j].numbers);
        }
        run_free(&sheet->run);
        free(sheet->key);
        free(sheet->sources);
        free(sheet->tables);
        free(sheet);
    }
    free(log->sheets);
    pairs_free(&log->unused);
    survey_free(&log->others);
    *log = (Log){0};
}
