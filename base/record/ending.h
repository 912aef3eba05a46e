/* How a run ended. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    ENDED_NONE,
    ENDED_RUNNING,
    ENDED_COMPLETED,
    ENDED_DURATION,
    ENDED_VERDICT,
    ENDED_MEMORY_LIMIT,
    ENDED_OOM_KILLED,
    ENDED_OUT_OF_MEMORY,
    ENDED_FAILED,
    ENDED_INTERRUPTED,
    ENDED_LOST,
    ENDED_IMPORTED,
    ENDED_SKIPPED, /* a program that it requires is missing */
    ENDED_COUNT
} Ended;

static inline bool ended_by_itself(Ended ended)
{
    return ended == ENDED_COMPLETED || ended == ENDED_FAILED;
}

static inline bool ended_as_planned(Ended ended)
{
    return ended == ENDED_COMPLETED || ended == ENDED_DURATION;
}

static inline bool ended_for_lack_of_memory(Ended ended)
{
    return ended == ENDED_MEMORY_LIMIT || ended == ENDED_OOM_KILLED || ended == ENDED_OUT_OF_MEMORY;
}

/* How a process ended: by an exit code or by a signal. The other field is NAN. */
typedef struct {
    double code, signal;
} Exit;

#define UNKNOWN_EXIT ((Exit){NAN, NAN})

static inline bool exit_is_failure(Exit exit)
{
    return exit.code > 0 || exit.signal > 0;
}

/* Windows ends a process with a status, where Linux has a signal. Each is 2^31 or more. */
typedef struct {
    uint32_t code;
    const char *name;
    bool is_out_of_memory;
} ExitStatus;

static inline bool exit_is_status(double number)
{
    return number > INT32_MAX;
}

const ExitStatus *exit_status_of(double code); /* NULL if it is not a known one */

/* What went wrong in a run that is `failed` or `lost`, where it was not the command itself. */
typedef enum {
    FAILURE_NONE,
    FAILURE_DAEMON, /* a process that the command left running */
    FAILURE_LOAD,
    FAILURE_SETUP, /* a scenario never reached its first epoch */
    FAILURE_GUARD, /* soak-guard was killed */
    FAILURE_EPOCH, /* a scenario never finished its first epoch */
    FAILURE_PREPARE,
    FAILURE_PORT,   /* another program had the port that it was to be ready on */
    FAILURE_READY,  /* it never got ready */
    FAILURE_GONE,   /* a service that was followed did not come back */
    FAILURE_MEMBER, /* one of several --pid */
    FAILURE_COUNT
} FailureKind;

/* Whether it came before the work, so that there is nothing to judge. */
static inline bool failure_is_early(FailureKind kind)
{
    return kind == FAILURE_SETUP || kind == FAILURE_PREPARE || kind == FAILURE_PORT ||
           kind == FAILURE_READY;
}

typedef struct {
    FailureKind kind;
    Exit exit; /* of the daemon, the load or what failed early */
} Failure;

/* As the database and the JSON spell them. Each list has NULL for none. */
extern const char *const ENDED_NAMES[ENDED_COUNT];
extern const char *const FAILURE_NAMES[FAILURE_COUNT];
