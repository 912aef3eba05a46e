/* Gets the probes into processes that are already running, as --heap and --sites allow. Each
 * process is entered by a guard of its own, and one more guard removes the probes' folder. */
#pragma once

#include "base/record/plan.h"
#include "harness/tree/tree.h"
#include "os/scratch.h"

/* The first argument by which soak's program is a guard. */
#define GUARD_ARGUMENT "--as-guard"

typedef struct Entrant Entrant;

/* `tables` gets the folder in which the probes' tables will appear, for the caller to free. The
 * probes are put where `lead` can reach them. On failure it returns NULL, and the error's message
 * is a clause. */
Entrant *entrant_open(const Plan *plan, const OsProcess *lead, char **tables, Error *error);

/* These four do nothing if `entrant` is NULL. */

void entrant_withdraw(Entrant *entrant); /* the probes leave, and their tables stay */
void entrant_close(Entrant *entrant);    /* the tables go too */

void entrant_renew_lease(Entrant *entrant); /* every few seconds, or the probes leave */
/* Enters the processes that have not been tried, which may take seconds for each. `say` tells the
 * user first. `now` is the run's age. */
void entrant_enter(Entrant *entrant, const Roster *roster, double now,
                   void (*say)(void *context, const char *sentence), void *context);

int entrant_be_guard(int count, char **arguments); /* those after GUARD_ARGUMENT */
