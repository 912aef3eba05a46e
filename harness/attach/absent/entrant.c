#include "harness/attach/entrant.h"

Entrant *entrant_open(const Plan *plan, const OsProcess *lead, char **tables, Error *error)
{
    (void)plan, (void)lead, (void)tables;
    error_set(error, ERROR_SYSTEM,
              "it was already running, and here a probe must be there from the start");
    return NULL;
}

void entrant_withdraw(Entrant *entrant)
{
    (void)entrant;
}

void entrant_close(Entrant *entrant)
{
    (void)entrant;
}

void entrant_renew_lease(Entrant *entrant)
{
    (void)entrant;
}

void entrant_enter(Entrant *entrant, const Roster *roster, double now,
                   void (*say)(void *context, const char *sentence), void *context)
{
    (void)entrant, (void)roster, (void)now, (void)say, (void)context;
}

int entrant_be_guard(int count, char **arguments)
{
    (void)count, (void)arguments;
    return 2;
}
