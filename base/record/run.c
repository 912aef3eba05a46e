#include "base/record/run.h"

#include <math.h>

#include "base/memory.h"
#include "base/text.h"

Run run_empty(void)
{
    return (Run){.plan.ceiling = NAN, .recording = recording_empty()};
}

Run run_copy(const Run *run)
{
    Run copy = *run;
    copy.plan = plan_copy(&run->plan);
    copy.recording = recording_copy(&run->recording);
    copy.analysis = analysis_copy(&run->analysis);
    copy.lineage = pairs_copy(&run->lineage);
    return copy;
}

void run_free(Run *run)
{
    plan_free(&run->plan);
    recording_free(&run->recording);
    analysis_free(&run->analysis);
    pairs_free(&run->lineage);
    *run = run_empty();
}

void runs_free(Runs *runs)
{
    for (size_t i = 0; i < runs->count; i++)
        run_free(&runs->items[i]);
    free(runs->items);
    *runs = (Runs){0};
}

const Run *runs_first_named(const Runs *runs, const char *name)
{
    const Run *run = runs->items;
    while (!string_equal(run->plan.name, name))
        run++;
    return run;
}

const Finding *run_finding(const Run *run, const Series *series)
{
    const size_t position = series ? (size_t)(series - run->recording.series) : SIZE_MAX;
    return position < run->analysis.finding_count ? &run->analysis.findings[position] : &NO_FINDING;
}

const Finding *run_finding_of(const Run *run, SeriesId id)
{
    return run_finding(run, recording_series(&run->recording, id));
}

const char *run_series_noun(const Run *run, const Series *series)
{
    const char *noun = series->id == SERIES_OTHER ? NULL
                       : recording_is_from_windows(&run->recording)
                           ? series_windows_noun(series->id)
                           : BUILT_IN_SERIES[series->id].noun;
    return noun ? noun : series->name;
}

const char *run_series_label(const Run *run, const Series *series)
{
    const char *label = series->id != SERIES_OTHER && recording_is_from_windows(&run->recording)
                            ? series_windows_label(series->id)
                            : NULL;
    return label ? label : series->name;
}

/* How soon people would look at a series, among those with the same verdict. */
static int prominence(const Run *run, const Series *series)
{
    static const int RANKS[SERIES_OTHER + 1] = {[SERIES_COMMIT] = 3,
                                                [SERIES_LIVE_HEAP] = 4,
                                                [SERIES_RSS] = 5,
                                                [SERIES_PRIVATE] = 6,
                                                [SERIES_GPU] = 8};
    enum { PRIVATE_BYTES_RANK = 7 };
    const Series *private = recording_series(&run->recording, SERIES_PRIVATE);
    if (run_finding(run, series)->peak == 0)
        return 0;
    if (series->id == SERIES_COMMIT && private && private->is_trimmed)
        return PRIVATE_BYTES_RANK;
    if (series->id == SERIES_RSS && run_finding(run, private)->verdict)
        return RANKS[SERIES_COMMIT]; /* private and shared show all that rss does */
    return MAX_OF(RANKS[series->id], series->unit == UNIT_BYTES ? 2 : 1);
}

static bool is_more_prominent(const Run *run, const Series *series, const Series *other)
{
    const Verdict vote = finding_vote(run_finding(run, series)),
                  others_vote = finding_vote(run_finding(run, other));
    return vote != others_vote ? vote > others_vote
                               : prominence(run, series) > prominence(run, other);
}

/* The growing series that reaches its limit first, or NULL. A trimmed series never runs out. */
static const Series *first_to_run_out(const Run *run)
{
    const Series *first = NULL;
    double soonest = INFINITY;
    for (size_t i = 0; i < run->recording.series_count; i++) {
        const Series *series = &run->recording.series[i];
        const Finding *finding = run_finding(run, series);
        if (finding_vote(finding) == VERDICT_GROWTH && !series->is_trimmed &&
            finding->seconds_to_limit < soonest)
            first = series, soonest = finding->seconds_to_limit;
    }
    return first;
}

const Series *run_lead_series(const Run *run)
{
    const Series *first = first_to_run_out(run), *lead = NULL;
    for (size_t i = 0; i < run->recording.series_count; i++) {
        const Series *series = &run->recording.series[i];
        const Finding *finding = run_finding(run, series);
        /* Series with one limit, as rss and private have, measure the same thing. */
        const bool may_lead = (finding->count > 0 || finding->verdict) &&
                              series->owner != OWNER_GROUP &&
                              (!first || series == first || series->limit == first->limit);
        if (may_lead && (!lead || is_more_prominent(run, series, lead)))
            lead = series;
    }
    return lead;
}

double ready_second(const Plan *plan, const Recording *recording)
{
    const Event *ready = recording_event(recording, EVENT_READY);
    return ready ? ready->second : plan->awaits_ready ? (double)INFINITY : 0;
}

double run_date(const Run *run)
{
    const Recording *recording = &run->recording;
    const bool is_timed_log = recording->ended == ENDED_IMPORTED && !recording->untimed;
    return recording->started + (is_timed_log ? recording->seconds : 0);
}

double run_end_date(const Run *run)
{
    return run->recording.started + (run->recording.untimed ? 0 : run->recording.seconds);
}

/* A run of format 1 has only its tags. */
static const char *lineage_or_tag(const Run *run, const char *key, const char *tag)
{
    const char *value = pairs_get(&run->lineage, key);
    return value ? value : pairs_get(&run->plan.tags, tag);
}

const char *run_revision(const Run *run)
{
    return lineage_or_tag(run, LINEAGE_REVISION, "commit");
}

const char *run_branch(const Run *run)
{
    return lineage_or_tag(run, LINEAGE_BRANCH, "branch");
}

const char *run_baseline(const Run *run)
{
    return pairs_get(&run->lineage, LINEAGE_BASELINE);
}

Pairs run_labels(const Run *run)
{
    Pairs labels = pairs_copy(&run->plan.tags);
    if (run_branch(run) && !pairs_get(&labels, "branch"))
        pairs_set(&labels, "branch", run_branch(run));
    if (run_revision(run) && !pairs_get(&labels, "commit"))
        pairs_set(&labels, "commit", run_revision(run));
    return labels;
}

/* With no flag, only a collector is touched. */
static bool was_read_unasked(const Run *run)
{
    return run->plan.light_heap && recording_runtime(&run->recording)->has_collector;
}

bool runs_had_same_probes(const Run *a, const Run *b)
{
    return a->plan.sites == b->plan.sites && a->plan.heap == b->plan.heap &&
           was_read_unasked(a) == was_read_unasked(b);
}

bool run_is_accepted(const Run *run)
{
    return pairs_get(&run->lineage, LINEAGE_ACCEPTED) != NULL;
}

bool runs_have_id(const Runs *runs, int64_t id)
{
    for (size_t i = 0; i < runs->count; i++)
        if (runs->items[i].id == id)
            return true;
    return false;
}

bool runs_is_latest_of_its_kind(const Runs *runs, const Run *run)
{
    const double started = run->recording.started;
    for (const Run *other = runs->items; other < runs->items + runs->count; other++)
        if (string_equal(other->plan.name, run->plan.name) &&
            string_equal(other->plan.variant, run->plan.variant) &&
            (other->recording.started > started ||
             (other > run && other->recording.started >= started)))
            return false;
    return true;
}

bool sites_exceed_growth(const Recording *recording, const Analysis *analysis)
{
    /* Sites' rates are estimated from samples, so a small excess means nothing. */
    static const double FACTOR = 1.35;
    const GrowingSeries growing = recording_growing_series(recording, analysis->findings);
    const SeriesId id = site_explains(SITE_OBJECTS, &growing);
    const Sites *sites = &analysis->sites;
    double sum = 0;
    for (size_t i = 0; i < sites->count; i++)
        sum += sites->items[i].kind == SITE_OBJECTS ? sites->items[i].per_second : 0;
    return id != SERIES_OTHER &&
           sum > FACTOR * recording_finding_of(recording, analysis->findings, id)->per_second;
}
