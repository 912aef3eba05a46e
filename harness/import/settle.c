/* Makes a run of each part of a log. */
#include <math.h>

#include "base/memory.h"
#include "harness/import/parts.h"

/* A dead process reads as zeros. */
static bool is_alive(const Sheet *sheet, size_t row)
{
    bool has_size = false, has_count = false;
    for (size_t i = 0; i < sheet->count; i++) {
        const double value = samples_get(&sheet->samples, row, i);
        if (sheet->sources[i].is_size && value > 0)
            return true;
        *(sheet->sources[i].is_size ? &has_size : &has_count) |= !isnan(value);
    }
    return has_count && !has_size;
}

/* A part that is the whole sheet takes its samples, which may be many, in place of a copy. */
static void take_samples(Sheet *sheet, const Part *part, Recording *recording)
{
    for (const Source *source = sheet->sources; source < sheet->sources + sheet->count; source++) {
        SeriesKind kind = series_kind_of(source->meaning.series);
        kind.role = source->role, kind.unit = source->meaning.is_count ? UNIT_COUNT : kind.unit;
        recording_add_series(recording, &kind);
    }
    for (size_t i = 0; i < sheet->phase_count; i++)
        recording_add_phase(recording, sheet->phases[i].name, sheet->phases[i].second);
    if (part->count == sheet->samples.count && !part->was_newest_first) {
        recording->samples = sheet->samples;
        sheet->samples = (Samples){0};
        return;
    }
    for (size_t i = 0; i < part->count; i++)
        samples_add_copy(&recording->samples, &sheet->samples, part->rows[i]);
}

static Run run_of(const Log *log, Sheet *sheet, const Part *part)
{
    const Pass *pass = &log->pass;
    Run run = run_empty();
    Recording *recording = &run.recording;
    run.plan.variant = part->label ? string_clean(part->label, strlen(part->label)) : NULL;
    take_samples(sheet, part, recording);
    recording->runtime = pass->tool ? pass->tool->runtime : recording->runtime;
    run_settle_time(pass, recording, &run.lineage);
    doubts_record(log, part, recording);
    for (size_t i = 0; i < sheet->count; i++)
        for (size_t row = 0;
             source_lacks_unit(&sheet->sources[i]) && row < recording->samples.count; row++)
            samples_set(&recording->samples, row, i, NAN);
    pairs_take(&recording->notes, "read", log_account(log, sheet, recording));
    return run;
}

/* A time that keeps going back and forth is how long each step took. One that is only guessed to be
 * a clock must rise in every row, and by more than a step's length may creep. */
static void drop_false_clock(const Pass *pass, Samples *samples)
{
    double *seconds = samples->seconds;
    size_t rises = 0, falls = 0;
    for (size_t row = 1; row < samples->count; row++)
        rises += seconds[row] > seconds[row - 1], falls += seconds[row] < seconds[row - 1];
    const bool is_false =
        pass->clock_is_guess
            ? !rises || rises + 1 < samples->count || seconds[rises] <= 2 * seconds[0]
            : !pass->clock.is_running && MIN_OF(rises, falls) > 2 + samples->count / 8 &&
                  !clock_is_unix_time(seconds[0]);
    for (size_t row = 0; is_false && row < samples->count; row++)
        seconds[row] = NAN;
}

static void add_runs(const Log *log, Sheet *sheet, const char *name, Runs *runs, size_t most)
{
    Parts subjects = subjects_of(&log->pass, sheet);
    for (Part *subject = subjects.items; subject < subjects.items + subjects.count; subject++) {
        Parts blocks = blocks_of(&log->pass, subject);
        for (Part *block = blocks.items; block < blocks.items + blocks.count && runs->count <= most;
             block++) {
            while (!log->pass.exact && block->count &&
                   !is_alive(sheet, block->rows[block->count - 1]))
                block->count--;
            if (!block->count)
                continue;
            Run run = run_of(log, sheet, block);
            run.plan.name = string_copy(name);
            if (subject->label && (log->sheet_count > 1 || subjects.count > 1))
                pairs_take(&run.lineage, LINEAGE_SUBJECT,
                           string_clean(subject->label, strlen(subject->label)));
            APPEND(runs->items, runs->count, run);
        }
        parts_free(&blocks);
    }
    parts_free(&subjects);
}

bool log_settle(Log *log, const char *name, Runs *runs)
{
    const size_t before = runs->count;
    for (size_t i = 0; i < log->sheet_count; i++) {
        Sheet *sheet = log->sheets[i];
        if (!sheet_settle_units(&log->pass, sheet) || !sheet_settle_roles(&log->pass, sheet))
            return false;
        drop_false_clock(&log->pass, &sheet->samples);
        add_runs(log, sheet, name, runs, before + IMPORT_MOST_RUNS);
    }
    Error *error = log->pass.error;
    if (runs->count > before + IMPORT_MOST_RUNS)
        return error_input(error, "it has over the limit of %d tables. Split it.",
                           IMPORT_MOST_RUNS);
    return runs->count > before ||
           error_input(error, "all its readings are zero, as those of a dead process are. "
                              "If other numbers are meant, name them with --column.");
}
