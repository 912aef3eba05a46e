/* A service that is restarted has several lives, and each is judged by itself. An outage separates
 * two lives, and its samples belong to neither. */
#pragma once

#include "base/record/plan.h"
#include "base/record/recording.h"

typedef struct {
    size_t number;       /* from 0 */
    double start;        /* in the whole run */
    Recording recording; /* its times count from that start; it borrows its series */
    Finding *findings;   /* NULL until it is judged */
} ServiceLife;

typedef struct {
    ServiceLife *items; /* only those that are long enough to judge */
    size_t count;
    size_t total;       /* of all that have samples */
    size_t *short_ends; /* for each of the others, its last row before its shutdown */
    size_t short_count;
    double seconds, short_seconds; /* that all have lasted, and the short ones */
} ServiceLives;

ServiceLives lives_of(const Plan *plan, const Recording *recording);
void lives_free(ServiceLives *lives);

/* `findings` are of all the samples together, and become those of the lives. Returns a LifeFate for
 * each life, as a string that the caller frees. */
char *lives_judge(const Plan *plan, const Recording *recording, Finding *findings);
