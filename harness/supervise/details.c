#include "harness/supervise/details.h"

#include <stdlib.h>

/* Stray memory gets a warning only if it still grows after this share of the run. */
static const double LATE_SHARE = 0.7;
/* Stray memory that is freed after this share of the run was freed by the program's exit. */
static const double TEARDOWN_SHARE = 0.85;

void details_add_groups(Details *details, const Groups *groups, const Secrets *secrets,
                        Recording *recording, double *values, size_t most)
{
    for (size_t i = 0; groups->count > 1 && i < groups->count; i++) {
        if (!details->positions[i] && recording->series_count < most) {
            char *group = string_copy(groups->items[i].name);
            secrets_redact(secrets, &group);
            char *name = string_printf("private of %s", group); /* no workload's key has a space */
            details->positions[i] =
                recording_add_series(recording, &(SeriesKind){SERIES_OTHER, name, UNIT_BYTES,
                                                              OWNER_GROUP, ROLE_EXPLAINS});
            recording->series[details->positions[i]].process = group;
            recording->series[details->positions[i]].restarts = 0;
            free(name);
        }
        if (details->positions[i])
            values[details->positions[i]] = groups->items[i].private_bytes;
    }
}

/* Brings a running total up to date, and tells whether it had changed. */
static bool update(Events *events, Event event, const char *name, const Secrets *secrets)
{
    const Event *known = events_next(events, event.kind, NULL);
    event.text = string_copy(name);
    secrets_redact(secrets, &event.text);
    const bool is_news = name && !(known && samples_same(known->number, event.number) &&
                                   string_equal(known->text, event.text));
    if (is_news)
        events_update(events, event);
    free(event.text);
    return is_news;
}

/* What came and went in mid-run was most likely another program's. */
static bool is_stray_growing(const Sampler *sampler, CensusGain most)
{
    const Census *census = &sampler->censuses[CENSUS_STRAY];
    return fmin(most.gain, census->peak - sampler->base_stray_bytes) >= LEAST_STRAY_BYTES &&
           census->latest.second > LATE_SHARE * sampler->now;
}

static bool update_gains(Details *details, const Sampler *sampler, const Secrets *secrets,
                         Events *events)
{
    static const EventKind KINDS[CENSUS_KINDS] = {[CENSUS_DESCRIPTORS] = EVENT_MORE_DESCRIPTORS,
                                                  [CENSUS_THREADS] = EVENT_MORE_THREADS,
                                                  [CENSUS_MAPPINGS] = EVENT_MORE_MAPPINGS,
                                                  [CENSUS_STRAY] = EVENT_STRAY_MEMORY};
    bool changed = false;
    for (CensusKind kind = 0; kind < CENSUS_KINDS; kind++) {
        const CensusGain most = census_gain(&sampler->censuses[kind]);
        const Event gain = {KINDS[kind], .count = most.gain, .second = most.since,
                            .share = most.share};
        if (kind != CENSUS_STRAY || is_stray_growing(sampler, most)) {
            changed |= update(events, gain, most.name, secrets);
            details->stray_grew_at = kind == CENSUS_STRAY ? sampler->now : details->stray_grew_at;
        } else if (details->stray_grew_at < TEARDOWN_SHARE * sampler->now &&
                   events_next(events, EVENT_STRAY_MEMORY, NULL)) {
            events_remove(events, EVENT_STRAY_MEMORY);
            changed = true;
        }
    }
    return changed;
}

static bool update_workers(const Sampler *sampler, const Secrets *secrets, Events *events)
{
    const Group *recycled = groups_find_recycled(&sampler->groups);
    const ExitTally *crashing = exits_find_crashing(&sampler->exits),
                    *failing = exits_find_failing(&sampler->exits);
    bool changed = false;
    if (recycled)
        changed |= update(events,
                          (Event){EVENT_RECYCLED,
                                  .per_second = recycled->grown_per_second / recycled->grew,
                                  .share = recycled->grew / recycled->ended},
                          recycled->name, secrets);
    if (crashing)
        changed |= update(events,
                          (Event){EVENT_WORKERS_CRASHED, .count = crashing->crashed,
                                  .share = crashing->crashed / crashing->ended},
                          crashing->name, secrets);
    if (failing)
        changed |= update(events,
                          (Event){EVENT_WORKERS_FAILED, .count = failing->failed,
                                  .share = failing->failed / failing->lasted},
                          failing->name, secrets);
    return changed;
}

/* Only what is unseen is worth a save of its own: the times move on with every sample. */
static bool update_coverage(const Sampler *sampler, const Secrets *secrets, Recording *recording)
{
    Coverage fresh = owners_coverage(&sampler->heaps.owners, sampler->now);
    bool changed = fresh.count != recording->coverage.count;
    for (size_t i = 0; i < fresh.count; i++) {
        secrets_redact(secrets, &fresh.items[i].process);
        secrets_redact(secrets, &fresh.items[i].reason);
        changed =
            changed || !string_equal(fresh.items[i].reason, recording->coverage.items[i].reason);
    }
    coverage_free(&recording->coverage);
    recording->coverage = fresh;
    return changed;
}

bool details_update(Details *details, const Sampler *sampler, const Secrets *secrets,
                    Recording *recording)
{
    bool changed = update_gains(details, sampler, secrets, &recording->events);
    changed |= update_coverage(sampler, secrets, recording);
    changed |= update_workers(sampler, secrets, &recording->events);
    for (size_t i = 0; i < sampler->groups.count; i++) {
        Series *series = &recording->series[details->positions[i]];
        if (details->positions[i] && series->restarts < sampler->groups.items[i].restarts) {
            series->restarts = sampler->groups.items[i].restarts;
            changed = true;
        }
    }
    return changed;
}
