/* The thread that copies a workload's output through as it comes. A slow reader holds up the
 * workload, as it would unwatched, and this thread, but no other. */
#pragma once

#include "harness/supervise/colours.h"
#include "harness/supervise/console.h"
#include "harness/supervise/tail.h"
#include "os/thread.h"

enum { READ_BYTES = 16384 };

typedef struct {
    OsHandle targets[TAIL_STREAMS]; /* where its standard output and error should end up */
    bool share_terminal;            /* hand a target that is a terminal over, untouched */
} OutputRoute;

typedef struct {
    OsPipe pipe; /* the reader is OS_NO_HANDLE if the stream does not pass here, or has ended */
    OsHandle target;
    char pending[READ_BYTES + LONGEST_COLOUR]; /* read, and not yet taken by the target */
    size_t written, length;
    bool drops_colours; /* only soak made it a terminal */
    Colours colours;
} Stream;

typedef struct {
    Console *console;
    Stream streams[TAIL_STREAMS];
    OsThread *thread;
    OsHandle bell, *on_phase;
    bool is_read; /* for patterns */
    atomic_bool finishing, hurried;
    /* To be read once it has finished. */
    bool gave_up;      /* on its reader */
    double lost_bytes; /* that the target refused */
    int lost_cause;    /* an errno */

    OsLock *lock; /* of what follows */
    Tail tail;
    bool tail_changed;
} Output;

void output_init(Output *output, Console *console);
void output_close(Output *output);

/* Has it read all text for the controls' patterns. `on_phase` is a bell, which is rung when one of
 * them finds a phase. */
void output_look_for(Output *output, const Controls *controls, OsHandle *on_phase);
void output_hear(Output *output, size_t source, const char *bytes, size_t length);

/* `ends` are for the workload. Once it has them, call output_start. */
bool output_open(Output *output, const OutputRoute *route, OsHandle ends[TAIL_STREAMS],
                 Error *error);
bool output_start(Output *output, Error *error);
/* Once the workload has ended: waits until all that is left has been passed on. */
void output_finish(Output *output);
/* soak has been interrupted, so output_finish is not to wait long for a reader. */
void output_hurry(Output *output);

double output_step(Output *output); /* the latest that the pattern found, or NAN */
bool output_is_ready(Output *output);
/* Those that were printed since the last call. The caller frees them. */
size_t output_take_readings(Output *output, PrintedReading **readings);
Strings output_take_phases(Output *output);
/* The next pattern that was too slow, or NULL. The caller frees it. */
char *output_take_dropped_pattern(Output *output);
/* NULL unless they have changed since the last call. The caller frees them. */
char *output_take_last_lines(Output *output);
