/* Puts into a run what the sampler has learned of its parts: its groups of processes, and what its
 * counts are made of. Names are redacted on the way. */
#pragma once

#include "base/record/recording.h"
#include "base/secrets.h"
#include "harness/sample/sampler.h"

/* Starts as {0}. */
typedef struct {
    size_t positions[MOST_GROUPS]; /* of each group's series, or 0 */
    double stray_grew_at;
} Details;

/* `values` is by position, and has room for `most` series. A tree of one group needs no series for
 * it. */
void details_add_groups(Details *details, const Groups *groups, const Secrets *secrets,
                        Recording *recording, double *values, size_t most);
/* Tells whether that changed the run. */
bool details_update(Details *details, const Sampler *sampler, const Secrets *secrets,
                    Recording *recording);
