#include "base/record/recording.h"

#include "base/memory.h"
#include "base/text.h"

Recording recording_empty(void)
{
    return (Recording){.cpu_seconds = NAN,
                       .steps = NAN,
                       .announced_steps = NAN,
                       .exit = UNKNOWN_EXIT,
                       .failure = {FAILURE_NONE, UNKNOWN_EXIT}};
}

Recording recording_copy(const Recording *recording)
{
    Recording copy = *recording;
    copy.recorder = string_copy(recording->recorder);
    copy.output = string_copy(recording->output);
    copy.notes = pairs_copy(&recording->notes);
    copy.environment = pairs_copy(&recording->environment);
    copy.samples = (Samples){0};
    copy.coverage = coverage_copy(&recording->coverage);

    copy.events = (Events){0};
    for (size_t i = 0; i < recording->events.count; i++)
        events_add(&copy.events, recording->events.items[i]);
    copy.phases = NULL, copy.phase_count = 0;
    for (size_t i = 0; i < recording->phase_count; i++)
        recording_add_phase(&copy, recording->phases[i].name, recording->phases[i].second);
    copy.series = NULL, copy.series_count = 0;
    for (size_t i = 0; i < recording->series_count; i++) {
        Series series = recording->series[i];
        series.name = string_copy(series.name);
        series.process = string_copy(series.process);
        APPEND(copy.series, copy.series_count, series);
    }
    return copy;
}

void recording_free(Recording *recording)
{
    free(recording->recorder);
    free(recording->output);
    pairs_free(&recording->notes);
    pairs_free(&recording->environment);
    events_free(&recording->events);
    coverage_free(&recording->coverage);
    for (size_t i = 0; i < recording->phase_count; i++)
        free(recording->phases[i].name);
    free(recording->phases);
    for (size_t i = 0; i < recording->series_count; i++) {
        free(recording->series[i].name);
        free(recording->series[i].process);
    }
    free(recording->series);
    samples_free(&recording->samples);
    *recording = recording_empty();
}

size_t recording_add_series(Recording *recording, const SeriesKind *kind)
{
    return APPEND(recording->series, recording->series_count, series_new(kind));
}

size_t recording_find_or_add_series(Recording *recording, const char *name)
{
    const Series *known = recording_series_named(recording, name);
    if (known)
        return (size_t)(known - recording->series);
    const SeriesKind kind = series_kind_of(name);
    return recording_add_series(recording, &kind);
}

void recording_add_required_series(Recording *recording, const Settings *settings)
{
    for (size_t i = 0; i < settings->series_count; i++)
        if (settings->series[i].required)
            recording_find_or_add_series(recording, settings->series[i].name);
}

Series *recording_series(const Recording *recording, SeriesId id)
{
    for (size_t i = 0; i < recording->series_count; i++)
        if (recording->series[i].id == id)
            return &recording->series[i];
    return NULL;
}

Series *recording_series_named(const Recording *recording, const char *name)
{
    for (size_t i = 0; i < recording->series_count; i++)
        if (string_equal(recording->series[i].name, name))
            return &recording->series[i];
    return NULL;
}

Readings recording_readings(const Recording *recording, const Series *series, double **owned)
{
    return samples_readings(&recording->samples, (size_t)(series - recording->series), owned);
}

const RuntimeKind *recording_runtime(const Recording *recording)
{
    const RuntimeKind *kind = &RUNTIMES[recording->runtime];
    for (size_t i = 0; i < recording->coverage.count && !kind->has_collector; i++)
        if (RUNTIMES[recording->coverage.items[i].runtime].has_collector)
            kind = &RUNTIMES[recording->coverage.items[i].runtime];
    return kind;
}

double recording_sampled_seconds(const Recording *recording)
{
    const Samples *samples = &recording->samples;
    return samples->count ? samples->seconds[samples->count - 1] : 0;
}

const Finding *recording_finding_of(const Recording *recording, const Finding *findings,
                                    SeriesId id)
{
    const Series *series = recording_series(recording, id);
    return series && findings ? &findings[series - recording->series] : &NO_FINDING;
}

GrowingSeries recording_growing_series(const Recording *recording, const Finding *findings)
{
    GrowingSeries growing = {.recording = recording};
    for (SeriesId id = 0; id < SERIES_COUNT; id++)
        growing.grows[id] =
            recording_finding_of(recording, findings, id)->verdict == VERDICT_GROWTH;
    return growing;
}

bool recording_is_from_windows(const Recording *recording)
{
    const char *system = pairs_get(&recording->environment, "system");
    return system && string_starts(system, "Windows");
}

void recording_describe_counters(Recording *recording)
{
    const bool is_windows = recording_is_from_windows(recording);
    for (size_t i = 0; i < recording->series_count; i++) {
        Series *series = &recording->series[i];
        series->is_trimmed =
            is_windows && (series->id == SERIES_RSS || series->id == SERIES_PRIVATE);
        series->may_overcount = is_windows && series->id == SERIES_GPU; /* KB 4490156 */
    }
}

void recording_add_phase(Recording *recording, const char *name, double second)
{
    APPEND(recording->phases, recording->phase_count, (Phase){string_copy(name), second});
}

const Phase *recording_first_phase(const Recording *recording, const char *name)
{
    for (size_t i = 0; i < recording->phase_count; i++)
        if (string_equal(recording->phases[i].name, name))
            return &recording->phases[i];
    return NULL;
}

const Phase *recording_last_phase(const Recording *recording, const char *name)
{
    for (size_t i = recording->phase_count; i-- > 0;)
        if (string_equal(recording->phases[i].name, name))
            return &recording->phases[i];
    return NULL;
}

const Event *recording_event(const Recording *recording, EventKind kind)
{
    return events_next(&recording->events, kind, NULL);
}
