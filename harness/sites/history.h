/* The live bytes over time of each site in one table. Its size is bounded. */
#pragma once

#include "base/record/readings.h"
#include "harness/sample/tables.h"
#include "harness/sites/folding.h"

enum { HISTORY_ROWS = 400 };

/* What has been freed since collections were first forced. */
typedef struct {
    double by_forcing, otherwise;
} Freed;

/* The sum of the stacks that differ only in their folded frames. */
typedef struct {
    uint64_t key;
    bool is_line;       /* it sums all that agree in their first two frames that are shown */
    size_t line_series; /* of one that is no line */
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
    OsPid pid; /* 0 once it has ended */
    OsHandle file;
    uint64_t file_id;
    TableHeader header;
    bool beside_collector; /* it is the native table of a process that has a collected heap too */
    double seen_at;
    double seconds[HISTORY_ROWS], steps[HISTORY_ROWS];
    size_t rows;
    /* Two earlier times, the older first. That one lies between a quarter and a half of the way. */
    double marks[2];
    StackSeries *series; /* a line comes before the others that it sums */
    size_t series_count;
    uint32_t *series_index;
    Slot *slots; /* one for each of the table's stacks */
    size_t slot_count;
    uint8_t *origins; /* by a name's offset: its Origin plus one, or 0 if it has not been read */
} SiteHistory;

SiteHistory *site_history_open(const char *path, OsPid pid); /* NULL if there is no such table */
void site_history_close(SiteHistory *history);
/* Reads the table, and adds a row if it has news. */
void site_history_update(SiteHistory *history, double second, double step);
/* `values` is room for the series to point into. */
Readings site_history_readings(const SiteHistory *history, const StackSeries *series,
                               double values[HISTORY_ROWS]);

typedef struct {
    char bytes[TABLE_LONGEST_NAME + 3];
} NameRoom;

/* Its texts point into `room`, and are NULL where they are empty. */
ProbeFrame site_history_read_frame(const SiteHistory *history, TableFrame frame, NameRoom *room);
