#include "harness/store/recorder.h"

#include <math.h>

enum { OUTLINE_ROWS = 900 };

static void append_rows(Samples *to, const Samples *from, double before_second)
{
    for (size_t row = 0; row < from->count && from->seconds[row] < before_second; row++)
        samples_add_copy(to, from, row);
}

static void thin_outline(Recorder *recorder)
{
    Samples *outline = &recorder->outline;
    recorder->outline_spacing = outline->seconds[outline->count - 1] / (OUTLINE_ROWS / 2.0);
    Samples thinned = {0};
    for (size_t row = 0; row < outline->count; row++)
        if (!row ||
            outline->seconds[row] >= thinned.seconds[thinned.count - 1] + recorder->outline_spacing)
            samples_add_copy(&thinned, outline, row);
    samples_free(outline);
    *outline = thinned;
}

void recorder_open(Recorder *recorder, Run *run, Store *store, OsLock *store_lock)
{
    *recorder = (Recorder){run, os_lock_new(), .store = store, .store_lock = store_lock};
}

void recorder_close(Recorder *recorder)
{
    samples_free(&recorder->pending);
    samples_free(&recorder->outline);
    samples_free(&recorder->unsaved);
    os_lock_free(recorder->lock);
    *recorder = (Recorder){0};
}

Run *recorder_edit(Recorder *recorder)
{
    os_lock(recorder->lock);
    return recorder->run;
}

void recorder_done(Recorder *recorder, bool changed)
{
    recorder->changed = recorder->changed || changed;
    os_unlock(recorder->lock);
}

void recorder_add(Recorder *recorder, double second, double step, const double *values)
{
    const size_t count = recorder->run->recording.series_count;
    Samples *pending = &recorder->pending, *outline = &recorder->outline;
    const size_t row = samples_add_row(pending, second, step);
    for (size_t column = 0; column < count; column++)
        samples_set(pending, row, column, values[column]);

    /* A sample that comes too soon only fills in the readings that the last one lacked. */
    const size_t last = outline->count - 1;
    if (outline->count && second < outline->seconds[last] + recorder->outline_spacing) {
        for (size_t column = 0; column < count; column++)
            if (isnan(samples_get(outline, last, column)))
                samples_set(outline, last, column, values[column]);
        return;
    }
    samples_add_copy(outline, pending, row);
    if (outline->count >= OUTLINE_ROWS)
        thin_outline(recorder);
}

Run recorder_snapshot(Recorder *recorder)
{
    Run copy = run_copy(recorder_edit(recorder));
    append_rows(&copy.recording.samples, &recorder->outline, INFINITY);
    recorder_done(recorder, false);
    return copy;
}

/* With both locks. */
static void collect_pending(Recorder *recorder)
{
    append_rows(&recorder->unsaved, &recorder->pending, INFINITY);
    samples_truncate(&recorder->pending, 0);
}

static bool write_copy(Recorder *recorder, Run *copy, bool whole, Error *error)
{
    if (!whole && !recorder->unsaved.count)
        return true;
    if (!store_begin(recorder->store, error))
        return false;
    const bool ok =
        (!whole || store_save_run(recorder->store, copy, error)) &&
        store_save_samples(recorder->store, copy, &recorder->unsaved, recorder->saved, error);
    if (!store_end(recorder->store, ok, error))
        return false;
    recorder->saved += (int64_t)recorder->unsaved.count;
    recorder->saved_series = copy->recording.series_count;
    samples_truncate(&recorder->unsaved, 0);
    return true;
}

bool recorder_save(Recorder *recorder, Error *error)
{
    os_lock(recorder->store_lock);
    Run copy = run_copy(recorder_edit(recorder));
    const bool whole =
        !copy.id || recorder->changed || recorder->saved_series != copy.recording.series_count;
    recorder->changed = false;
    collect_pending(recorder);
    recorder_done(recorder, false);

    const bool ok = write_copy(recorder, &copy, whole, error);
    Run *run = recorder_edit(recorder);
    run->id = ok ? copy.id : run->id;
    recorder_done(recorder, whole && !ok);
    os_unlock(recorder->store_lock);
    run_free(&copy);
    return ok;
}

void recorder_load_samples(Recorder *recorder, Samples *samples)
{
    const Samples *unsaved = &recorder->unsaved;
    os_lock(recorder->store_lock);
    const int64_t id = recorder_edit(recorder)->id;
    collect_pending(recorder);
    recorder_done(recorder, false);

    Error unused;
    samples_free(samples);
    if (recorder->saved &&
        !store_load_samples(recorder->store, id, 0, recorder->saved, samples, &unused)) {
        samples_free(samples);
        recorder_edit(recorder);
        append_rows(samples, &recorder->outline,
                    unsaved->count ? unsaved->seconds[0] : (double)INFINITY);
        recorder_done(recorder, false);
    }
    append_rows(samples, unsaved, INFINITY);
    os_unlock(recorder->store_lock);
}
