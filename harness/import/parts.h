/* The third stage: a sheet's rows into subjects, each subject's into blocks, and each of these
 * parts into a run. */
#pragma once

#include "harness/import/log.h"

typedef struct {
    const Sheet *sheet;
    char *label;  /* or NULL */
    size_t *rows; /* of the sheet, in order */
    size_t count;
    bool was_newest_first;
} Part;

typedef struct {
    Part *items;
    size_t count;
} Parts;

/* settle.c: moves the log's runs out. */
bool log_settle(Log *log, const char *name, Runs *runs);

/* subjects.c: parts a sheet by the words that name its subjects. */
Parts subjects_of(const Pass *pass, const Sheet *sheet);
/* Whether its rows are of ever different things, as those of a listing are. */
bool sheet_is_listing(const Sheet *sheet);
size_t sheet_lead_column(const Sheet *sheet); /* the one that tells the level */
/* Its label is the whole's, and then `name`, which may be NULL. It has no rows yet. */
Part part_of(const Part *whole, const char *name);
void parts_free(Parts *parts);

/* blocks.c: puts the subject's rows oldest first, and parts them wherever it was started afresh. */
Parts blocks_of(const Pass *pass, Part *subject);

/* timeline.c: the run's clock and steps. */
void run_settle_time(const Pass *pass, Recording *recording, Pairs *lineage);
/* doubts.c: adds an event for each doubt, which keeps the run from being stable. */
void doubts_record(const Log *log, const Part *part, Recording *recording);
/* account.c: what was understood. The caller frees it. */
char *log_account(const Log *log, const Sheet *sheet, const Recording *recording);
