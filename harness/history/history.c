#include "harness/history/history.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "harness/history/regression.h"
#include "harness/history/tracks.h"
#include "harness/store/branches.h"
#include "harness/store/load_run.h"
#include "harness/store/nights.h"

/* All the runs of one name and variant, oldest first. Those that are like `model` are judged in
 * turn, since a night is a baseline only if it was no worse than the nights before it. */
typedef struct {
    Run model;
    StoredNights nights;
    Run **runs;    /* each NULL until it is needed. Once judged, it has its standing */
    Tracks tracks; /* of the nights before `replayed` */
    size_t replayed;
    RegressionMemo memo;
} Timeline;

struct History {
    Store *store;
    Strings default_branches;
    Timeline **timelines;
    size_t count;
};

History *history_open(Store *store)
{
    History *history = memory_new(1, sizeof *history);
    history->store = store;
    return history;
}

static void timeline_free(Timeline *timeline)
{
    for (size_t i = 0; i < timeline->nights.count; i++) {
        if (timeline->runs[i])
            run_free(timeline->runs[i]);
        free(timeline->runs[i]);
    }
    free(timeline->runs);
    run_free(&timeline->model);
    stored_nights_free(&timeline->nights);
    tracks_clear(&timeline->tracks);
    regression_memo_free(&timeline->memo);
    free(timeline);
}

void history_close(History *history)
{
    for (size_t i = 0; i < history->count; i++)
        timeline_free(history->timelines[i]);
    free(history->timelines);
    strings_free(&history->default_branches);
    free(history);
}

static const char *system_of(const Run *run)
{
    return pairs_get(&run->recording.environment, "system");
}

static bool is_on_device(const Run *run, const char *device)
{
    const char *own = pairs_get(&run->recording.environment, "device");
    return string_equal(own ? own : "cpu", device ? device : "cpu");
}

/* A log does not say which system it is from, so it goes with any. */
static bool is_alike(const StoredNight *night, const Run *run)
{
    return (!system_of(run) || !night->system || string_starts(system_of(run), night->system)) &&
           is_on_device(run, night->device);
}

/* The first word of a system is its kind. */
static bool is_same_system(const char *a, const char *b)
{
    return a && b ? strncmp(a, b, strcspn(a, " ") + 1) == 0 : a == b;
}

static bool share_timeline(const Run *a, const Run *b)
{
    return string_equal(a->plan.name, b->plan.name) &&
           string_equal(a->plan.variant, b->plan.variant) && runs_had_same_probes(a, b) &&
           is_same_system(system_of(a), system_of(b)) &&
           is_on_device(a, pairs_get(&b->recording.environment, "device"));
}

static Timeline *timeline_of(History *history, const Run *run, Error *error)
{
    for (size_t i = 0; i < history->count; i++)
        if (share_timeline(&history->timelines[i]->model, run))
            return history->timelines[i];
    if (!history->count &&
        !store_list_default_branches(history->store, &history->default_branches, error))
        return NULL;
    Timeline *timeline = memory_new(1, sizeof *timeline);
    timeline->model = run_copy(run);
    timeline->tracks.default_branches = &history->default_branches;
    const bool ok = store_list_nights(history->store, run, &timeline->nights, error);
    timeline->runs = memory_new(timeline->nights.count, sizeof(Run *));
    APPEND(history->timelines, history->count, timeline);
    return ok ? timeline : NULL;
}

static Run *run_at(Store *store, Timeline *timeline, size_t position, Error *error)
{
    Run run;
    if (!timeline->runs[position] &&
        load_run(store, timeline->nights.items[position].id, false, &run, error)) {
        timeline->runs[position] = memory_new(1, sizeof run);
        *timeline->runs[position] = run;
    }
    return timeline->runs[position];
}

/* A run that is not stored comes last. */
static size_t position_of(const Timeline *timeline, const Run *run)
{
    size_t position = 0;
    while (position < timeline->nights.count && timeline->nights.items[position].id != run->id)
        position++;
    return position;
}

static Comparison compare_next(Timeline *timeline, const Run *run)
{
    const char *borrowed_from;
    const Window window = tracks_window(&timeline->tracks, run, &borrowed_from);
    Comparison comparison = regression_find(&window, run, &timeline->memo);
    if (borrowed_from)
        snprintf(comparison.standing.borrowed_from, sizeof comparison.standing.borrowed_from, "%s",
                 borrowed_from);
    return comparison;
}

/* Leaves the tracks as they were just before the night at `end`. */
static bool replay(Store *store, Timeline *timeline, size_t end, Error *error)
{
    if (timeline->replayed > end) {
        tracks_clear(&timeline->tracks);
        timeline->replayed = 0;
    }
    for (; timeline->replayed < end; timeline->replayed++) {
        if (!is_alike(&timeline->nights.items[timeline->replayed], &timeline->model))
            continue;
        Run *night = run_at(store, timeline, timeline->replayed, error);
        if (!night)
            return false;
        if (!runs_had_same_probes(night, &timeline->model))
            continue;
        if (!night->standing.is_known) {
            const Comparison comparison = compare_next(timeline, night);
            night->standing = comparison.standing;
            free(comparison.differences);
        }
        tracks_add(&timeline->tracks, night, &night->standing);
    }
    return true;
}

static Timeline *replay_up_to(History *history, const Run *run, Error *error)
{
    Timeline *timeline = timeline_of(history, run, error);
    return timeline && replay(history->store, timeline, position_of(timeline, run), error)
               ? timeline
               : NULL;
}

bool history_compare(History *history, const Run *run, Comparison *comparison, Error *error)
{
    Timeline *timeline = replay_up_to(history, run, error);
    if (timeline)
        *comparison = compare_next(timeline, run);
    return timeline != NULL;
}

bool history_depends_on(History *history, const Run *run, double after, bool *depends, Error *error)
{
    Timeline *timeline = timeline_of(history, run, error);
    const bool ok = timeline && replay(history->store, timeline, timeline->nights.count, error);
    *depends = ok && tracks_depend_on(&timeline->tracks, run, after);
    return ok;
}

static bool find_standing(History *history, Run *run, Error *error)
{
    Comparison comparison;
    if (!history_compare(history, run, &comparison, error))
        return false;
    run->standing = comparison.standing;
    free(comparison.differences);
    return true;
}

/* A report shows the earlier runs of the run's own branch, and any that it is compared with. */
static bool is_shown(const Timeline *timeline, size_t at, const Run *run, const Window *window)
{
    const Run *night = timeline->runs[at];
    return night && (window_has(window, night) ||
                     (string_equal(timeline->nights.items[at].branch, run_branch(run)) &&
                      string_equal(run_baseline(night), run_baseline(run))));
}

static bool add_nights(History *history, const Run *run, size_t most, Runs *nights, Error *error)
{
    const Timeline *timeline = replay_up_to(history, run, error);
    if (!timeline)
        return false;
    const char *borrowed_from;
    const Window window = tracks_window(&timeline->tracks, run, &borrowed_from);
    const size_t end = timeline->replayed;
    size_t at = end;
    for (size_t shown = 1; at > 0 && shown < most;)
        shown += is_shown(timeline, --at, run, &window);
    bool ok = true;
    for (; ok && at < end; at++) {
        if (!is_shown(timeline, at, run, &window))
            continue;
        Run night = run_copy(timeline->runs[at]);
        ok = night.standing.is_known || find_standing(history, &night, error);
        APPEND(nights->items, nights->count, night);
    }
    APPEND(nights->items, nights->count, run_copy(run));
    return ok;
}

bool history_load(Store *store, Runs *runs, size_t most, Runs *nights, Error *error)
{
    History *history = history_open(store);
    bool ok = true;
    for (Run *run = runs->items; ok && run < runs->items + runs->count; run++)
        ok = find_standing(history, run, error) &&
             (!most || !runs_is_latest_of_its_kind(runs, run) ||
              add_nights(history, run, most, nights, error));
    history_close(history);
    return ok;
}

bool history_assess(Store *store, Runs *runs, Error *error)
{
    return history_load(store, runs, 0, NULL, error);
}
