/* The progress protocol: what a workload says about itself. docs/watching.md describes it. */
#pragma once

#include "base/record/recording.h"
#include "base/secrets.h"
#include "harness/sample/groups.h"
#include "os/scratch.h"

enum { PROGRESS_MOST_OWN = 244, PROGRESS_MOST_NOTES = 100 };
enum { PROGRESS_MOST_SERIES = SERIES_COUNT + PROGRESS_MOST_OWN + MOST_GROUPS };

typedef struct {
    const Secrets *secrets;
    OsHandle lines, acks;
    char buffer[2 * OS_LONGEST_LINE];
    size_t start, length; /* what is left in it */
    double step;
    bool reached_epochs;                /* soak-worker says so when a scenario's setup is over */
    double fresh[PROGRESS_MOST_SERIES]; /* by position: what was reported since the last sample */
    bool is_own[PROGRESS_MOST_SERIES];  /* the workload reports it, so a probe does not */
} Progress;

typedef struct {
    char *phase; /* the caller frees it; or NULL */
    bool notes_changed, setup_is_over;
} ProgressNews;

void progress_init(Progress *progress, const Secrets *secrets);
/* Makes the channels, and names them in the workload's environment. */
bool progress_open(Progress *progress, const OsScratch *scratch, Pairs *environment, Error *error);
void progress_close(Progress *progress);

/* NULL if no whole line is waiting. It is good until the next call. */
const char *progress_next_line(Progress *progress);
ProgressNews progress_parse(Progress *progress, Recording *recording, const char *line);
/* Takes in a reading of the workload's own. */
void progress_report(Progress *progress, Recording *recording, const char *name, double value);
/* Takes in a probe's reading. */
void progress_offer(Progress *progress, Recording *recording, const char *name, double value);
void progress_acknowledge(const Progress *progress);
