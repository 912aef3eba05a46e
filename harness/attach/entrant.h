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
/* The probes leave at the first of these. Their tables go at the second. All of the functions from
 * here on take NULL. */
void entrant_withdraw(Entrant *entrant);
void entrant_close(Entrant *entrant);

void entrant_renew_lease(Entrant *entrant); /* every few seconds, or the probes leave */
/* Enters those that have not been tried, which may take seconds for each. It first has `say` tell
 * the user. `now` is the run's age. */
void entrant_enter(Entrant *entrant, const Roster *roster, double now,
                   void (*say)(void *context, const char *sentence), void *context);

int entrant_be_guard(int count, char **arguments); /* those after GUARD_ARGUMENT */
