/* One run: what was asked, what was measured and what was found. It owns all that it holds. */
#pragma once

#include "base/record/analysis.h"
#include "base/record/plan.h"
#include "base/record/recording.h"
#include "base/record/standing.h"

typedef struct {
    int64_t id; /* 0 until it is stored */
    char uuid[37];
    Plan plan;
    Recording recording;
    Analysis analysis;
    Pairs lineage; /* its place in history, under the keys below */
    Standing standing;
    Absence absence; /* set only where the run stands for its scenario. Not stored */
} Run;

#define LINEAGE_REVISION "revision"
#define LINEAGE_BRANCH "branch"
#define LINEAGE_BASELINE "baseline" /* a pull request's target */
#define LINEAGE_DEFAULT_BRANCH "default_branch"
#define LINEAGE_ACCEPTED "accepted"
#define LINEAGE_SUBJECT "subject" /* which of a log's several processes or containers it is */
#define LINEAGE_LOGGED "logged"   /* the date and time of a log's first reading */
#define LINEAGE_RETIRED "retired"

typedef struct {
    Run *items;
    size_t count;
} Runs;

Run run_empty(void);
Run run_copy(const Run *run); /* all but the samples */
void run_free(Run *run);
void runs_free(Runs *runs);
const Run *runs_first_named(const Runs *runs, const char *name); /* there must be one */

/* The finding is empty if the series is NULL, or has not been analysed. */
const Finding *run_finding(const Run *run, const Series *series);
const Finding *run_finding_of(const Run *run, SeriesId id);
/* The series that best explains the verdict, or NULL if none has readings. */
const Series *run_lead_series(const Run *run);
/* A series as people know it on the run's system: in a sentence, and in a table or a plot. */
const char *run_series_noun(const Run *run, const Series *series);
const char *run_series_label(const Run *run, const Series *series);

/* When the workload got ready: 0 if that was not waited for, and INFINITY if it has not. */
double ready_second(const Plan *plan, const Recording *recording);

/* Where a run stands in its history, in Unix time. A log stands at its end. */
double run_date(const Run *run);
double run_end_date(const Run *run);
const char *run_revision(const Run *run); /* NULL if unknown, as is the next */
const char *run_branch(const Run *run);
const char *run_baseline(const Run *run); /* the branch that it is held against, or NULL */
/* Its tags, with `branch` and `commit` wherever those are known. The caller frees them. */
Pairs run_labels(const Run *run);
/* A probe adds to memory, and forced collections take from it. */
bool runs_had_same_probes(const Run *a, const Run *b);
bool run_is_accepted(const Run *run); /* history starts again from it */
bool runs_have_id(const Runs *runs, int64_t id);
/* Whether no later run among them has its name and variant. */
bool runs_is_latest_of_its_kind(const Runs *runs, const Run *run);

/* outcome.c */
Outcome run_outcome(const Run *run);
/* A run that crashed or was cut short is no measure of the others. */
bool run_can_be_baseline(const Run *run);
bool run_is_worse(const Run *run); /* than its history */
/* It is not as expected, or it is worse. */
bool run_needs_attention(const Run *run);

/* The sites add up to far more than the memory grows. So some of them only replace memory that was
 * made elsewhere, or before soak came. */
bool sites_exceed_growth(const Recording *recording, const Analysis *analysis);
