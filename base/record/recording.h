/* What was measured in a run. The supervisor or the importer writes this, and nothing else does. */
#pragma once

#include "base/record/coverage.h"
#include "base/record/ending.h"
#include "base/record/event.h"
#include "base/record/runtime.h"
#include "base/record/samples.h"
#include "base/record/settings.h"
#include "base/record/site.h"

/* A moment that the workload, or soak, has named. */
typedef struct {
    char *name;
    double second;
} Phase;

enum { MOST_PHASES = 10000 };

/* The phases that bear on a verdict. The progress protocol fixes their names. */
#define PHASE_BASELINE "baseline"
#define PHASE_FINISHING "finishing"
#define PHASE_RELEASED "released"
#define PHASE_OUT_OF_MEMORY "out-of-memory"
#define PHASE_IN_DOUBT "in-doubt" /* so that the export of a doubtful log is doubted too */

/* It owns all that it holds. Times are seconds since its start. */
typedef struct Recording {
    double started; /* Unix time */
    double seconds, cpu_seconds, steps;
    double announced_steps; /* how many the workload said that it would take, or NAN */
    bool untimed;           /* a log with no clock: its "seconds" count rows */
    Runtime runtime;
    Ended ended;
    Exit exit; /* of the command itself */
    Failure failure;
    char *recorder; /* names the process that records it */
    char *output;   /* the workload's last lines */
    Pairs notes, environment;
    Events events;
    Coverage coverage;
    Phase *phases;
    size_t phase_count;
    Series *series; /* the samples and the findings know each by its position here */
    size_t series_count;
    Samples samples; /* empty unless loaded */
} Recording;

Recording recording_empty(void);
Recording recording_copy(const Recording *recording); /* all but the samples */
void recording_free(Recording *recording);

/* These two return the series' position. */
size_t recording_add_series(Recording *recording, const SeriesKind *kind);
size_t recording_find_or_add_series(Recording *recording, const char *name);
/* Adds the series that the settings require, so that one that never comes is seen to be missing. */
void recording_add_required_series(Recording *recording, const Settings *settings);
/* These two give NULL if there is none. */
Series *recording_series(const Recording *recording, SeriesId id);
Series *recording_series_named(const Recording *recording, const char *name);
/* `*owned` is as in samples_readings. */
Readings recording_readings(const Recording *recording, const Series *series, double **owned);

/* The runtime whose collector shapes its memory; else that of its largest process. */
const RuntimeKind *recording_runtime(const Recording *recording);

/* Of its last sample, or 0. The run's own length includes the time that it took to end. */
double recording_sampled_seconds(const Recording *recording);

/* The finding of a built-in series, among findings by position. Empty if there is no such series.
 */
const Finding *recording_finding_of(const Recording *recording, const Finding *findings,
                                    SeriesId id);
GrowingSeries recording_growing_series(const Recording *recording, const Finding *findings);

/* Whether soak measured it on Windows, wherever it is read now. An imported log never was. */
bool recording_is_from_windows(const Recording *recording);
/* Tells each series how the recording's system counts it. */
void recording_describe_counters(Recording *recording);

void recording_add_phase(Recording *recording, const char *name, double second);
/* These three give NULL if there is none. */
const Phase *recording_first_phase(const Recording *recording, const char *name);
const Phase *recording_last_phase(const Recording *recording, const char *name);
const Event *recording_event(const Recording *recording, EventKind kind); /* the first */
