/* Where a session's threads leave word for each other. Its lock is only ever held to copy a few
 * fields, so the watch can take it. Times are the run's age in seconds. */
#pragma once

#include <stdatomic.h>

#include "base/record/event.h"
#include "harness/supervise/lifecycle.h"
#include "harness/supervise/pace.h"
#include "harness/tree/tree.h"
#include "os/thread.h"

typedef enum { BELL_WATCH, BELL_METER, BELL_ANALYST, BELL_COUNT } Bell;

/* What anyone may want to know of a run that is going on. */
typedef struct {
    Stage stage;
    Ended reason; /* for which it is being stopped */
    bool command_exited, holds_samples, has_baseline;
    double sampled_at, steps, private_bytes; /* of the latest sample */
    double total_steps;
    double bounded_bytes; /* that the ceiling is held against */
} Status;

typedef struct {
    double began;
    OsHandle bells[BELL_COUNT];
    atomic_bool sampling; /* so it is too soon to ask for another */
    OsLock *lock;         /* of all that follows */
    Status status;
    Pace pace;
    double lazy_bytes; /* see Footprint */
    PaceAdvice wanted; /* of the meter, by the watch */
    Roster roster;
    uint64_t roster_version;
    Roster found;   /* for the watch: processes that it could not find from those that it has */
    Events events;  /* for the meter to record, since the watch must not wait for the recording */
    Trigger *inbox; /* for the watch */
    size_t inbox_count;
} Board;

bool board_open(Board *board, Error *error); /* close it either way */
void board_close(Board *board);

double board_age(const Board *board);
Status board_status(Board *board);
void board_set_stage(Board *board, Stage stage, Ended reason);
/* A snapshot disturbs the workload, so no sample is recorded while one is being taken. */
void board_hold_samples(Board *board, bool holds);

void board_post(Board *board, Trigger trigger);
/* Empties the inbox. The caller frees the triggers. */
size_t board_take_triggers(Board *board, Trigger **triggers);

void board_add_event(Board *board, Event event);
Events board_take_events(Board *board); /* the caller frees them */
void board_want_sample(Board *board, PaceAdvice advice);

void board_set_roster(Board *board, Roster roster); /* takes it over */
void board_set_found(Board *board, Roster found);   /* takes it over */
Roster board_take_found(Board *board);              /* the caller frees it */
/* Replaces the caller's copy if there is a newer one, and tells whether there was. */
bool board_update_roster(Board *board, Roster *copy, uint64_t *version);
