/* Which reader a log is for, and when it is refused. */
#include "base/memory.h"
#include "harness/import/parts.h"

/* The first that finds this many rows reads the log. Fewer may be an aside in it. */
static Reader *const READERS[] = {read_prometheus, read_tool_lines, read_table, read_prose,
                                  read_sizes};
enum { CONVINCING_ROWS = 4 };

static Pass pass_of(Pass pass, void (*take)(Pass *, const Record *), void *taker)
{
    pass.take = take;
    pass.taker = taker;
    lines_rewind(pass.lines);
    return pass;
}

/* A table is never read again as prose. */
static bool may_read(const Pass *blank, Reader *reader)
{
    return !blank->error->kind && blank->shape.is_prometheus == (reader == read_prometheus) &&
           (!blank->shape.separator || reader == read_table || reader == read_tool_lines);
}

/* Of any sheet with memory in it. A loss or a CPU load alone does not make a memory log. */
static size_t most_rows(const Log *log)
{
    size_t rows = 0;
    for (size_t i = 0; i < log->sheet_count; i++) {
        const Sheet *sheet = log->sheets[i];
        bool has_memory = log->pass.exact || log->pass.hints->pattern;
        for (const Source *source = sheet->sources; source < sheet->sources + sheet->count;
             source++)
            has_memory =
                has_memory || source->role == ROLE_COUNTS || meaning_is_judged(&source->meaning);
        if (has_memory && !(log->pass.is_unlabelled && sheet_is_listing(sheet)))
            rows = MAX_OF(rows, sheet->samples.count);
    }
    return rows;
}

/* A log that turns out to have decimal commas is read again. */
static void read_with(Log *log, Reader *reader, Pass blank, Survey *chosen)
{
    for (bool again = true; again; blank.style.decimal = ',') {
        log_free(log);
        *log = (Log){pass_of(blank, log_take, log), chosen};
        reader(&log->pass);
        log->filled_lines = lines_filled(blank.lines);
        const NumberStyle style = log->pass.style;
        again = style.decimal == '.' && !blank.hints->decimal && style.depended &&
                style.shows_comma && !style.shows_point && !blank.error->kind;
    }
}

/* What a known tool wrote, or a label names, does not give way to sizes with no label. */
static void read_best(Log *best, const Pass *blank)
{
    for (size_t i = 0; i < COUNT_OF(READERS) && most_rows(best) < CONVINCING_ROWS; i++) {
        Log log = {0};
        if (may_read(blank, READERS[i]))
            read_with(&log, READERS[i], *blank, NULL);
        const bool is_better = most_rows(&log) > most_rows(best) && best->sheet_count < 2 &&
                               !(best->pass.tool && log.pass.is_unlabelled);
        log_free(is_better ? best : &log);
        *best = is_better ? log : *best;
    }
}

/* Every number of the log, by the first reader that finds its lines again and again. */
static Reader *survey_log(const Pass *blank, Survey *survey)
{
    Reader *const readers[] = {read_prometheus, read_table, read_prose};
    for (size_t i = 0;; i++) {
        free(survey->items);
        *survey = (Survey){0};
        Pass pass = pass_of(*blank, survey_take, survey);
        pass.takes_any_table = true;
        if (may_read(blank, readers[i]))
            readers[i](&pass);
        const size_t most = survey_most_readings(survey);
        /* Lone numbers, each under a line of words, are prose. */
        if (readers[i] == (blank->shape.separator ? read_table : read_prose) ||
            blank->shape.is_prometheus ||
            (most >= CONVINCING_ROWS && 8 * most >= lines_filled(blank->lines) &&
             most * survey->count > pass.tables))
            return readers[i];
    }
}

static bool refuse(const Pass *blank)
{
    Survey survey = {0};
    survey_log(blank, &survey);
    Error *error = blank->error;
    if (!error->kind && !survey.count) {
        error_set(error, ERROR_INPUT, "it %s. Check the command that wrote it.",
                  lines_filled(blank->lines) ? "has no readings; --pattern reads odd formats"
                                             : "is empty");
    } else if (!error->kind) {
        error_set(error, ERROR_INPUT,
                  "nothing in it is labelled as memory in use, so soak does not guess.");
        survey_show(&survey, error);
    }
    free(survey.items);
    return false;
}

static void read_columns(Log *log, Pass blank, Survey *chosen)
{
    Survey survey = {0};
    Reader *reader = survey_log(&blank, &survey);
    for (size_t i = 0; i < blank.hints->column_count && !blank.error->kind; i++) {
        const Candidate *named = survey_named(&survey, blank.hints->columns[i]);
        if (!named) {
            error_set(blank.error, ERROR_INPUT, "it has no column '%.60s'.",
                      blank.hints->columns[i]);
            survey_show(&survey, blank.error);
            break;
        }
        Candidate copy = *named;
        blank.steps_are_index |= copy.meaning.role == FIELD_STEP; /* it is no step after all */
        meaning_force_memory(&copy.meaning, copy.has_unit || blank.hints->unit_bytes > 0);
        if (!*copy.meaning.label && chosen->count)
            snprintf(copy.meaning.series, sizeof copy.meaning.series, "column_%zu_bytes",
                     copy.position);
        APPEND(chosen->items, chosen->count, copy);
    }
    free(survey.items);
    blank.takes_any_table = true;
    if (!blank.error->kind)
        read_with(log, reader, blank, chosen);
}

static bool check_findings(const Log *log, const Pass *blank)
{
    const ImportHints *hints = blank->hints;
    const Pass *pass = &log->pass;
    if (!most_rows(log) && hints->pattern)
        return error_input(blank->error,
                           "--pattern found no number in it. Try the pattern with grep -P.");
    if (!most_rows(log))
        return refuse(blank);
    if (blank->shape.separator && pass->unread_rows > 2 + pass->used_lines / 10)
        return error_input(blank->error,
                           "it is a table, but %zu of its rows have other cells than their header, "
                           "or a time that cannot be read. Mend or delete them, or use --pattern.",
                           pass->unread_rows);
    if (hints->by && !pass->found_by)
        return error_input(blank->error,
                           "it has no column or word '%.60s'. Give --by a heading, the word "
                           "before the subject's name, or a number.",
                           hints->by);
    if (log->doubt[0] && pass->style.shows_point == pass->style.shows_comma &&
        !log->whole_numbers && !hints->decimal)
        return error_input(blank->error,
                           "in '%s', the comma could mark thousands or decimals. "
                           "Say which: --decimal point, or --decimal comma",
                           log->doubt);
    const bool is_pair = strchr(pass->clock.doubt, ':') != NULL;
    if (pass->clock.doubt[0] && !pass->clock.is_settled && !pass->clock_is_guess && !pass->exact)
        return error_input(blank->error,
                           "the time '%s' could be %s. Say which: --time-unit %s, or --time-unit s",
                           pass->clock.doubt,
                           is_pair ? "hours and minutes, or minutes and seconds"
                                   : "a spreadsheet's date, or seconds",
                           is_pair ? "min" : "d");
    return true;
}

bool import_log(FILE *file, const char *name, const ImportHints *hints, Runs *runs, Error *error)
{
    *error = (Error){0};
    Pass blank = {lines_open(file, error), hints, .error = error,
                  .style = {(char)(hints->decimal ? hints->decimal : '.')},
                  .clock = {hints->unit_seconds}};
    if (!hints->pattern) {
        blank.shape = shape_of(blank.lines);
        lines_join_quoted(blank.lines, blank.shape.separator);
    }
    Log log = {0};
    Survey chosen = {0};
    if (hints->pattern && !error->kind)
        read_with(&log, read_pattern, blank, NULL);
    else if (hints->column_count)
        read_columns(&log, blank, &chosen);
    else
        read_best(&log, &blank);
    const bool ok = !error->kind && check_findings(&log, &blank) && log_settle(&log, name, runs);
    log_free(&log);
    free(chosen.items);
    lines_close(blank.lines);
    return ok;
}
