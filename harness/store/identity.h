/* Which run this is, and whether the soak that was recording it still lives. */
#pragma once

#include "base/record/run.h"

/* Gives a new run its UUID and its start time. */
void identity_stamp(Run *run);
/* Names this process as the run's recorder, and describes its machine. */
void identity_claim(Run *run);
bool identity_is_abandoned(const Run *run);
/* False for a soak on another machine: its runs were merged here because it had finished. */
bool identity_is_of_another_live_soak(const Run *run);
char *identity_recorder(void); /* this process, as a run names it; the caller frees it */
