/* Which reader a log is for, and when it is refused. */
#include "base/memory.h"
#include "harness/import/parts.h"
#include "harness/import/settle.h"

/* In the order in which they are tried. */
static Reader *const READERS[] = {read_prometheus, read_tool_lines, read_table,
                                  read_prose,      read_tool_hints, read_sizes};
/* Those that can show every number of a log. */
static Reader *const SURVEYORS[] = {read_prometheus, read_table, read_prose};

/* With this many rows, a reader has surely found the log's substance and not an aside in it. */
enum { CONVINCING_ROWS = 4 };

static Pass pass_of(const Pass *blank, void (*take)(Pass *, const Record *), void *taker)
{
    Pass pass = *blank;
    pass.take = take;
    pass.taker = taker;
    lines_rewind(pass.lines);
    return pass;
}

/* A loss or a CPU load alone is not what a memory log was kept for. */
static bool has_substance(const Log *log, const Sheet *sheet, bool in_use)
{
    for (size_t i = 0; i < sheet->run.recording.series_count; i++) {
        const Meaning *meaning = &sheet->sources[i].meaning;
        if (sheet->run.recording.series[i].role == ROLE_COUNTS ||
            (meaning_is_judged(meaning) &&
             !(in_use && (meaning->use == USE_FREE || meaning->use == USE_CACHE))))
            return !log->pass.is_unlabelled || !sheet_is_listing(sheet);
    }
    return log->pass.exact || log->pass.hints->pattern;
}

static size_t most_rows(const Log *log, bool in_use)
{
    size_t rows = 0;
    for (size_t i = 0; i < log->sheet_count; i++)
        if (has_substance(log, log->sheets[i], in_use))
            rows = MAX_OF(rows, log->sheets[i]->run.recording.samples.count);
    return rows;
}

static void read_once(Log *log, Reader *reader, const Pass *blank, const Survey *chosen)
{
    *log = (Log){pass_of(blank, log_take, log), chosen};
    reader(&log->pass);
    log->filled_lines = lines_filled(blank->lines);
}

/* A log that turns out to have decimal commas is read again. */
static void read_with(Log *log, Reader *reader, const Pass *blank, const Survey *chosen)
{
    read_once(log, reader, blank, chosen);
    const NumberStyle style = log->pass.style;
    if (!blank->hints->decimal && style.depended && style.shows_comma && !style.shows_point &&
        !blank->error->kind) {
        Pass with_commas = *blank;
        with_commas.style.decimal = ',';
        log_free(log);
        read_once(log, reader, &with_commas, chosen);
    }
}

/* What a known tool wrote gives way only to labels of memory in use, and so does free memory. */
static bool is_better(const Log *log, const Log *best)
{
    if (!most_rows(best, false))
        return most_rows(log, false) > 0;
    return most_rows(log, true) > most_rows(best, false) && best->sheet_count < 2 &&
           !(best->pass.tool && log->pass.is_unlabelled);
}

static void read_best(Log *best, const Pass *blank)
{
    for (size_t i = 0; i < COUNT_OF(READERS) && !blank->error->kind; i++) {
        Log log;
        read_with(&log, READERS[i], blank, NULL);
        const bool better = is_better(&log, best);
        log_free(better ? best : &log);
        *best = better ? log : *best;
        if (most_rows(best, false) >= CONVINCING_ROWS || log.pass.is_by_series ||
            best->pass.is_by_series)
            break;
    }
}

/* That of the first reader to find its lines again and again. */
static Reader *survey_log(const Pass *blank, Survey *survey)
{
    Reader *best = read_prose;
    for (size_t i = 0; i < COUNT_OF(SURVEYORS) && !blank->error->kind; i++) {
        Survey found = {0};
        Pass pass = pass_of(blank, survey_take, &found);
        pass.takes_any_table = true;
        SURVEYORS[i](&pass);
        const bool better = survey_most_readings(&found) > 2 * survey_most_readings(survey);
        survey_free(better ? survey : &found);
        *survey = better ? found : *survey;
        best = better ? SURVEYORS[i] : best;
        if (pass.is_by_series)
            break;
    }
    return best;
}

static bool offer_candidates(const Survey *survey, Error *error)
{
    error_append(error, " These are its numbers, with their first, middle and last values:");
    survey_show(survey, error);
    return error_append(error, "\nName the one that is memory. If it has no unit, add --unit.");
}

static bool refuse(const Pass *blank, const char *why)
{
    Survey survey = {0};
    survey_log(blank, &survey);
    Error *error = blank->error;
    if (!error->kind && !survey.count) {
        error_set(error, ERROR_INPUT, "it %s. Check the command that wrote it.",
                  lines_filled(blank->lines) ? "has no readings; --pattern reads odd formats"
                                             : "is empty");
    } else if (!error->kind) {
        error_set(error, ERROR_INPUT, "%s.", why);
        offer_candidates(&survey, error);
    }
    survey_free(&survey);
    return false;
}

static void read_columns(Log *log, Pass blank, Survey *chosen)
{
    Survey survey = {0};
    Reader *reader = survey_log(&blank, &survey);
    for (size_t i = 0; i < blank.hints->column_count && !blank.error->kind; i++) {
        if (!survey_choose(&survey, blank.hints->columns[i], chosen)) {
            error_set(blank.error, ERROR_INPUT, "it has no column '%.60s'.",
                      blank.hints->columns[i]);
            offer_candidates(&survey, blank.error);
        }
    }
    survey_free(&survey);
    blank.takes_any_table = true;
    if (!blank.error->kind)
        read_with(log, reader, &blank, chosen);
}

static bool varies(const Sheet *sheet, size_t column)
{
    const Samples *samples = &sheet->run.recording.samples;
    for (size_t row = 0; (row = samples_next_row(samples, row, column)) < samples->count; row++)
        if (samples_get(samples, row, column) != sheet->sources[column].latest)
            return true;
    return false;
}

static bool never_changes(const Sheet *sheet)
{
    for (size_t i = 0; i < sheet->run.recording.series_count; i++)
        if (meaning_is_judged(&sheet->sources[i].meaning) && varies(sheet, i))
            return false;
    return true;
}

/* As in "heap: 320 KB, free: 200 KB", where the constant does not say that it is in use. */
static bool only_free_changes(const Sheet *sheet)
{
    bool has_constant = false, free_changes = false;
    for (size_t i = 0; i < sheet->run.recording.series_count; i++) {
        const Meaning *meaning = &sheet->sources[i].meaning;
        if (!meaning_is_judged(meaning) || sheet->run.recording.series[i].unit != UNIT_BYTES)
            continue;
        if (meaning->use == USE_FREE)
            free_changes = free_changes || varies(sheet, i);
        else if (meaning_mentions(meaning->series, "used use usage rss private alloc allocated "
                                                   "swap shared") ||
                 varies(sheet, i))
            return false;
        else
            has_constant = has_constant || meaning->use == USE_MEMORY;
    }
    return has_constant && free_changes;
}

/* Free memory tells nothing while the total that it is a part of changes. */
static bool free_lacks_a_scale(const Log *log)
{
    for (const Candidate *each = log->others.items;
         each && each < log->others.items + log->others.count; each++)
        if (each->varies && each->count >= CONVINCING_ROWS &&
            meaning_mentions(each->meaning.label, "total") && each->meaning.may_be_use)
            return !most_rows(log, true) && !log->pass.tool;
    return false;
}

/* Then what was read is likely a setting or a capacity. */
static bool only_other_sizes_change(const Log *log)
{
    bool others_change = false;
    for (const Candidate *each = log->others.items;
         each && each < log->others.items + log->others.count; each++)
        others_change = others_change || (each->varies && each->count >= CONVINCING_ROWS);
    for (size_t i = 0; others_change && i < log->sheet_count; i++)
        others_change = never_changes(log->sheets[i]);
    for (size_t i = 0; !others_change && !log->chosen && i < log->sheet_count; i++)
        others_change = only_free_changes(log->sheets[i]);
    return others_change && !log->pass.tool;
}

/* A constant that has no label in its own line may stand under the heading of a capacity. */
static bool is_a_capacity(const Log *log, const Pass *blank)
{
    bool is_constant = log->pass.is_unlabelled;
    for (size_t i = 0; is_constant && i < log->sheet_count; i++)
        is_constant = never_changes(log->sheets[i]);
    if (!is_constant)
        return false;
    Survey survey = {0};
    survey_log(blank, &survey);
    bool found = false;
    for (size_t i = 0; i < survey.count; i++)
        found = found || survey.items[i].meaning.may_be_use;
    survey_free(&survey);
    return found;
}

static bool check_findings(const Log *log, const Pass *blank)
{
    const ImportHints *hints = blank->hints;
    const NumberStyle *style = &log->pass.style;
    if (!most_rows(log, false) && hints->pattern)
        return error_input(blank->error,
                           "--pattern found no number in it. Try the pattern with grep -P.");
    if (!most_rows(log, false) || is_a_capacity(log, blank))
        return refuse(blank, "nothing in it is labelled as memory in use, so soak does not guess");
    if (!hints->pattern && only_other_sizes_change(log))
        return refuse(blank, "what is labelled as memory never changes, while another size does");
    if (free_lacks_a_scale(log))
        return refuse(blank, "it has free memory, but of a total that changes");
    if (hints->by && !log->pass.found_by)
        return error_input(blank->error,
                           "it has no column or word '%.60s'. Give --by a heading, the word "
                           "before the subject's name, or a number.",
                           hints->by);
    if (log->doubt[0] && style->shows_point == style->shows_comma && !log->whole_numbers &&
        !hints->decimal)
        return error_input(blank->error,
                           "in '%s', the comma could mark thousands or decimals. "
                           "Say which: --decimal point, or --decimal comma",
                           log->doubt);
    return true;
}

bool import_log(FILE *file, const char *name, const ImportHints *hints, Runs *runs, Error *error)
{
    *error = (Error){0};
    const Pass blank = {lines_open(file, error), hints, .error = error,
                        .style = {(char)(hints->decimal ? hints->decimal : '.')}};
    Log log = {0};
    Survey chosen = {0};
    if (hints->pattern && !error->kind)
        read_with(&log, read_pattern, &blank, NULL);
    else if (hints->column_count)
        read_columns(&log, blank, &chosen);
    else
        read_best(&log, &blank);
    Runs found = {0};
    const bool ok = !error->kind && check_findings(&log, &blank) && log_settle(&log, name, &found);
    for (size_t i = 0; ok && i < found.count; i++) {
        APPEND(runs->items, runs->count, found.items[i]);
        found.items[i] = run_empty();
    }
    runs_free(&found);
    log_free(&log);
    survey_free(&chosen);
    lines_close(blank.lines);
    return ok;
}
