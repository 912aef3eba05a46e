/* Runs and findings in plain words. Every format that people read takes its sentences from here. */
#pragma once

#include "base/record/run.h"
#include "base/text.h"
#include "base/units.h"

typedef struct {
    char *text;
    bool is_warning;
} Remark;

typedef struct {
    Remark *items;
    size_t count;
} Remarks;

const char *words_step(const Run *run);    /* "epoch" or "step" */
const char *words_refusal(const Run *run); /* why its allocator ran out, or NULL */
/* What advice may count on: whether soak started the program, and whether a probe could be in it.
 */
bool words_flags_reach(const Run *run); /* --heap and --sites, as it was watched */
bool words_probes_can_load(const Run *run);
const char *words_way_to_see_heap(const Run *run);          /* as the subject of a sentence */
void words_title(Text *out, const Run *run);                /* handle-wrap/leaky */
void words_outcome(Text *out, const Run *run);              /* growth, as expected */
void words_ending(Text *out, const Run *run);               /* 5,000 epochs in 2 s; it completed. */
void words_exit(Text *out, const char *subject, Exit exit); /* it died of signal 9 (Killed) */
/* These four may write nothing. */
void words_event(Text *out, const Run *run, const Event *event);
void words_lives(Text *out, const Run *run);       /* what became of each life of a service */
void words_unexplained(Text *out, const Run *run); /* why the sites fall short of the growth */
void words_shortfall(Text *out, const Run *run); /* how it failed to do its work, and the remedy */

void words_headline(Text *out, const Run *run); /* the refusal, or else the leading finding */
void words_cause(Text *out, const Run *run);    /* nothing if it has none */
void words_unseen(Text *out, const Covered *unseen);
void words_doubt(Text *out, const Run *run, const Series *series); /* after the series' noun */
void words_bound(Text *out, const Run *run, const Series *series); /* growth above 3 KiB/s (...) */
void words_finding(Text *out, const Run *run, const Series *series);
/* What else a reader should know. */
Remarks words_remarks(const Run *run);
void remarks_free(Remarks *remarks);

/* The sentence that `write` gives for a run, as a string that the caller frees. */
char *words_of(void (*write)(Text *, const Run *), const Run *run);

Phrase words_rate(const Run *run, double per_second, Unit unit);    /* 3 KiB/s, or 3 KiB/row */
Phrase words_step_rate(const Run *run, double per_step, Unit unit); /* 3 KiB per epoch */
Phrase words_span(const Run *run, double seconds);                  /* 2 min, or 120 rows */

typedef enum { MOMENT_DAY, MOMENT_MINUTE, MOMENT_SECOND, MOMENT_WHOLE, MOMENT_ISO } Moment;
Phrase words_moment(double unix_seconds, Moment moment); /* Jan 31, 02:00, and so on; in UTC */

/* One row of a table of series. */
enum { CELL_FIRST, CELL_LAST, CELL_PEAK, CELL_VERDICT, CELL_RATE, SERIES_CELLS };
extern const char *const SERIES_HEADINGS[SERIES_CELLS];
void words_cell(Text *out, const Run *run, const Series *series, int cell);

/* standing.c. The last two may write nothing. */
extern const char *const REGRESSION_WORDS[REGRESSION_COUNT]; /* as in "a new leak" */
Phrase words_revision(const char *revision);                 /* a hash is shortened */
void words_absence(Text *out, const Run *run); /* why its scenario is missing, and the remedy */
/* "Worse since 30c42dd; last good 70abdb1. It is a new leak: ..." */
void words_regression(Text *out, const Run *run, const Standing *standing);
/* The regression, or how else the run stands, or why that is unknown. */
void words_standing(Text *out, const Run *run);
void words_budgets(Text *out, const Run *run); /* those that are broken or in doubt */
