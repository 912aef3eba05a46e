/* The live bytes over time of each site in one table. Its size is bounded. */
#pragma once

#include "base/index.h"
#include "base/record/readings.h"
#include "harness/sample/tables.h"
#include "harness/sites/folding.h"

enum { HISTORY_ROWS = 400 };

/* Bytes that have been freed. */
typedef struct {
    double by_forcing, otherwise; /* since collections were first forced */
    double unseen;                /* behind the probe's back */
} Freed;

/* Stacks are summed at three levels, each of which divides the one before. */
typedef enum {
    LEVEL_LINE,         /* those that agree in the first two frames of their path */
    LEVEL_PATH,         /* in all of it: the lead, its call and its callers */
    LEVEL_PACKAGE_LINE, /* and in the innermost line of a package, where they have one */
} StackLevel;

typedef struct {
    uint64_t key;
    StackLevel level;
    size_t parent; /* the series that this one is a part of, unless it is a line's */
    TableStackKind kind;
    Origin native_origin; /* of its native frame that is most the user's own */
    Origin origin;        /* and of any frame */
    float *live_bytes;    /* for each row; NULL until it has held enough to matter */
    TableStack *example;  /* of its stacks, the one that has risen most; NULL as above */
    double peak, variance_at_peak, samples_at_peak;
    Freed freed, freed_marks[2]; /* see the history's `marks` */
} StackSeries;

typedef struct Slot Slot;

typedef struct {
    OsPid pid;          /* 0 once it has ended */
    OsPid first_pid;    /* which stays */
    const Strings *own; /* patterns for the code that counts as the user's */
    OsHandle file;
    uint64_t file_id;
    char *path;
    TableHeader header;
    bool beside_collector; /* it is the native table of a process that has a collected heap too */
    double seen_at;
    double seconds[HISTORY_ROWS], steps[HISTORY_ROWS];
    size_t rows;
    /* Two earlier times. The older, marks[0], lies between a quarter and half of the history. */
    double marks[2];
    StackSeries *series; /* each comes before its parts */
    size_t series_count;
    uint32_t *series_index;
    Slot *slots; /* one for each of the table's stacks */
    size_t slot_count;
    uint8_t *origins; /* by a name's offset: its Origin, once it has been read */
} SiteHistory;

/* NULL if there is no such table. It borrows `own`. */
SiteHistory *site_history_open(const char *path, OsPid pid, const Strings *own);
void site_history_close(SiteHistory *history);
/* Reads the table, and adds a row if it has news. */
void site_history_update(SiteHistory *history, double second, double step);
/* How many rows are from this second or earlier. */
size_t site_history_rows_until(const SiteHistory *history, double second);
/* `values` is room for the series to point into. */
Readings site_history_readings(const SiteHistory *history, const StackSeries *series,
                               double values[HISTORY_ROWS]);

/* Gives the site the keys of the stacks that the series sums. */
void site_history_add_stacks(const SiteHistory *history, const StackSeries *series, Site *site);
/* From the key of each stack to its finest series, plus one. The caller frees it. */
Index site_history_series_by_stack(const SiteHistory *history);
bool site_history_has_any(const SiteHistory *history, const Site *site); /* of its stacks */

typedef struct {
    char bytes[TABLE_LONGEST_NAME + 3];
} NameRoom;

/* Its texts point into `room`, and are NULL where they are empty. */
Frame site_history_read_frame(const SiteHistory *history, TableFrame frame, NameRoom *room);
