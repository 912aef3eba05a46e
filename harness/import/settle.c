#include "harness/import/settle.h"

#include <math.h>

#include "base/memory.h"
#include "harness/import/parts.h"

enum { MOST_MOMENTS = 8 };

/* A dead process reads as zeros. */
static bool is_alive(const Run *run, size_t row)
{
    bool has_size = false, has_any = false;
    for (size_t i = 0; i < run->recording.series_count; i++) {
        const double value = samples_get(&run->recording.samples, row, i);
        const bool is_size = run->recording.series[i].unit == UNIT_BYTES && !isnan(value);
        if (is_size && value > 0)
            return true;
        has_size = has_size || is_size, has_any = has_any || !isnan(value);
    }
    return has_any && !has_size;
}

static bool is_whole_sheet(const Sheet *sheet, const Part *part)
{
    bool in_order = part->count == sheet->run.recording.samples.count;
    for (size_t i = 0; in_order && i < part->count; i++)
        in_order = part->rows[i] == i;
    return in_order;
}

/* A part that is the whole sheet takes its samples, which may be many, in place of a copy. */
static Run run_of_part(Sheet *sheet, const Part *part)
{
    Run *whole = &sheet->run, run = run_empty();
    run.plan.variant = part->label ? string_clean(part->label, strlen(part->label)) : NULL;
    for (size_t i = 0; i < whole->recording.series_count; i++) {
        recording_find_or_add_series(&run.recording, whole->recording.series[i].name);
        run.recording.series[i].role = whole->recording.series[i].role;
    }
    if (!is_whole_sheet(sheet, part)) {
        for (size_t i = 0; i < part->count; i++)
            samples_add_copy(&run.recording.samples, &whole->recording.samples, part->rows[i]);
        return run;
    }
    run.recording.samples = whole->recording.samples;
    run.recording.phases = whole->recording.phases,
    run.recording.phase_count = whole->recording.phase_count;
    whole->recording.samples = (Samples){0};
    whole->recording.phases = NULL, whole->recording.phase_count = 0;
    return run;
}

/* A swing between moments can dwarf a leak, so each moment is judged by itself as well. */
static void add_moments(Run *run, const Part *part, size_t lead)
{
    const Strings *words = &part->moments->words;
    for (size_t word = 0; word < MIN_OF(words->count, (size_t)MOST_MOMENTS); word++) {
        const SeriesRole role = run->recording.series[lead].role;
        char *name =
            string_printf("%s at %s", run->recording.series[lead].name, words->items[word]);
        const size_t column = recording_add_series(
            &run->recording, &(SeriesKind){SERIES_OTHER, name, UNIT_BYTES, OWNER_WORKLOAD, role});
        for (size_t row = 0; row < run->recording.samples.count; row++)
            if (tag_at(part->moments, part->rows[row]) == word + 1)
                samples_set(&run->recording.samples, row, column,
                            samples_get(&run->recording.samples, row, lead));
        free(name);
    }
}

static void add_run(const Log *log, Sheet *sheet, const Part *part, const char *name,
                    const char *subject, Runs *runs)
{
    const Pass *pass = &log->pass;
    Run run = run_of_part(sheet, part);
    size_t rows = run.recording.samples.count;
    while (!pass->exact && rows && !is_alive(&run, rows - 1))
        rows--;
    if (!rows) {
        run_free(&run);
        return;
    }
    samples_truncate(&run.recording.samples, rows);
    if (part->moments)
        add_moments(&run, part, sheet_lead_column(sheet));
    run.plan.name = string_copy(name);
    if (subject)
        pairs_take(&run.lineage, LINEAGE_SUBJECT, string_clean(subject, strlen(subject)));
    run.recording.runtime = pass->tool ? pass->tool->runtime : run.recording.runtime;
    run_settle_time(pass, &run);
    pairs_take(&run.recording.notes, "read", log_account(log, sheet, &run));
    APPEND(runs->items, runs->count, run);
}

static Parts whole_of(const Sheet *sheet)
{
    Parts parts = {0};
    APPEND(parts.items, parts.count, part_of_sheet(sheet));
    return parts;
}

/* soak's own export is one run. What --by names may still be several subjects. */
static void add_runs(const Log *log, Sheet *sheet, const char *name, Runs *runs)
{
    const Pass *pass = &log->pass;
    Parts subjects = pass->exact || pass->is_by_series ? whole_of(sheet) : subjects_of(sheet);
    for (size_t i = 0; i < subjects.count; i++) {
        const bool is_one_of_several = log->sheet_count > 1 || subjects.count > 1;
        char *subject = string_copy(is_one_of_several ? subjects.items[i].label : NULL);
        Parts blocks = blocks_of(pass, sheet, &subjects.items[i]);
        for (size_t j = 0; j < blocks.count && runs->count <= IMPORT_MOST_RUNS; j++)
            add_run(log, sheet, &blocks.items[j], name, subject, runs);
        parts_free(&blocks);
        free(subject);
    }
    parts_free(&subjects);
}

bool log_settle(Log *log, const char *name, Runs *runs)
{
    for (size_t i = 0; i < log->sheet_count; i++) {
        if (!sheet_settle_units(log, log->sheets[i]))
            return false;
        sheet_settle_roles(log, log->sheets[i]);
        add_runs(log, log->sheets[i], name, runs);
    }
    Error *error = log->pass.error;
    if (runs->count > IMPORT_MOST_RUNS)
        return error_input(error, "it has over the limit of %d tables. Split it.",
                           IMPORT_MOST_RUNS);
    return runs->count ||
           error_input(error, "all its readings are zero, as those of a dead process are. "
                              "If other numbers are meant, name them with --column.");
}
