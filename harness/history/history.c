#include "harness/history/history.h"

#include "base/memory.h"
#include "base/text.h"
#include "harness/history/regression.h"
#include "harness/store/load_run.h"
#include "harness/store/nights.h"

enum { NIGHTS_COMPARED = 30 };

/* All the runs of one name and variant, oldest first. */
typedef struct {
    char *name, *variant;
    StoredNights nights;
    Run **runs; /* each NULL until it is needed */
    RegressionMemo memo;
} Line;

struct History {
    Store *store;
    Line *lines;
    size_t count;
};

/* Some of a line's runs, oldest first. */
typedef struct {
    const Run **items;
    size_t count;
} Selection;

History *history_open(Store *store)
{
    History *history = memory_new(1, sizeof *history);
    history->store = store;
    return history;
}

static void forget_lines(History *history)
{
    while (history->count) {
        Line *line = &history->lines[--history->count];
        for (size_t i = 0; i < line->nights.count; i++) {
            if (line->runs[i])
                run_free(line->runs[i]);
            free(line->runs[i]);
        }
        free(line->runs);
        free(line->name);
        free(line->variant);
        stored_nights_free(&line->nights);
        regression_memo_free(&line->memo);
    }
}

void history_close(History *history)
{
    forget_lines(history);
    free(history->lines);
    free(history);
}

static Line *line_of(History *history, const Run *run, Error *error)
{
    for (Line *line = history->lines; line < history->lines + history->count; line++)
        if (string_equal(line->name, run->plan.name) &&
            string_equal(line->variant, run->plan.variant))
            return line;
    Line line = {string_copy(run->plan.name), string_copy(run->plan.variant)};
    const bool ok = store_list_nights(history->store, run, &line.nights, error);
    line.runs = memory_new(line.nights.count, sizeof(Run *));
    APPEND(history->lines, history->count, line);
    return ok ? &history->lines[history->count - 1] : NULL;
}

static const Run *run_at(Store *store, Line *line, size_t position, Error *error)
{
    Run run;
    if (!line->runs[position] &&
        load_run(store, line->nights.items[position].id, false, &run, error)) {
        line->runs[position] = memory_new(1, sizeof run);
        *line->runs[position] = run;
    }
    return line->runs[position];
}

/* A run that is not stored comes last. */
static size_t position_of(const Line *line, const Run *run)
{
    size_t position = 0;
    while (position < line->nights.count && line->nights.items[position].id != run->id)
        position++;
    return position;
}

/* A log does not say which system it is from, so it goes with any. */
static bool is_alike(const StoredNight *night, const Run *run, bool on_its_branch)
{
    const char *system = pairs_get(&run->recording.environment, "system");
    const char *device = pairs_get(&run->recording.environment, "device");
    return (!system || !night->system || string_starts(system, night->system)) &&
           string_equal(device ? device : "cpu", night->device ? night->device : "cpu") &&
           (!on_its_branch || string_equal(night->branch, run_branch(run)));
}

/* What a side branch accepts is no reason for other branches to forget their history. */
static bool is_on_main_branch(const Line *line, size_t at)
{
    const StoredNight *nights = line->nights.items;
    const size_t first = at - MIN_OF(at, (size_t)HISTORY_NIGHTS_SHOWN);
    size_t most = 0, count = 0;
    for (size_t i = first; i <= at; i++) {
        count = 0;
        for (size_t j = first; j <= at; j++)
            count += string_equal(nights[i].branch, nights[j].branch);
        most = MAX_OF(most, count);
    }
    return count == most;
}

typedef struct {
    const Run *run;
    size_t most;
    bool on_its_branch;
    bool for_baseline; /* only the judged ones, and none from before one that was accepted */
} Query;

static bool select_earlier(Store *store, Line *line, Query query, Selection *found, Error *error)
{
    *found = (Selection){memory_new(query.most, sizeof(Run *))};
    for (size_t at = position_of(line, query.run); at-- > 0 && found->count < query.most;) {
        if (!is_alike(&line->nights.items[at], query.run, query.on_its_branch))
            continue;
        const Run *night = run_at(store, line, at, error);
        if (!night)
            return false;
        if (!query.for_baseline ||
            (run_can_be_baseline(night) && runs_had_same_probes(night, query.run)))
            found->items[found->count++] = night;
        if (query.for_baseline && run_is_accepted(night) &&
            (query.on_its_branch || is_on_main_branch(line, at)))
            break;
    }
    for (size_t i = 0, j = found->count; i + 1 < j--; i++) {
        const Run *later = found->items[i];
        found->items[i] = found->items[j];
        found->items[j] = later;
    }
    return true;
}

/* From the run's own branch or, if that has none, from all. The caller frees them either way. */
static bool select_history(Store *store, Line *line, Query query, Selection *found, Error *error)
{
    query.on_its_branch = true;
    if (!select_earlier(store, line, query, found, error))
        return false;
    if (found->count)
        return true;
    free(found->items);
    query.on_its_branch = false;
    return select_earlier(store, line, query, found, error);
}

bool history_compare(History *history, const Run *run, Comparison *comparison, Error *error)
{
    Line *line = line_of(history, run, error);
    Selection earlier = {0};
    const Query query = {run, run_is_accepted(run) ? 0 : NIGHTS_COMPARED, .for_baseline = true};
    const bool ok = line && select_history(history->store, line, query, &earlier, error);
    if (ok)
        *comparison = regression_find(earlier.items, earlier.count, run, &line->memo);
    free(earlier.items);
    return ok;
}

static bool find_standing(History *history, const Run *run, Standing *standing, Error *error)
{
    Comparison comparison;
    if (!history_compare(history, run, &comparison, error))
        return false;
    *standing = comparison.standing;
    free(comparison.differences);
    return true;
}

static bool add_nights(History *history, const Run *run, size_t most, Runs *nights, Error *error)
{
    Line *line = line_of(history, run, error);
    Selection earlier = {0};
    bool ok = line && select_history(history->store, line, (Query){run, most - 1}, &earlier, error);
    for (size_t i = 0; ok && i < earlier.count; i++) {
        Run night = run_copy(earlier.items[i]);
        ok = find_standing(history, earlier.items[i], &night.standing, error);
        APPEND(nights->items, nights->count, night);
    }
    APPEND(nights->items, nights->count, run_copy(run));
    free(earlier.items);
    return ok;
}

bool history_load(Store *store, Runs *runs, size_t most, Runs *nights, Error *error)
{
    History *history = history_open(store);
    bool ok = true;
    for (Run *run = runs->items; ok && run < runs->items + runs->count; run++)
        ok = find_standing(history, run, &run->standing, error) &&
             (!most || !runs_is_latest_of_its_kind(runs, run) ||
              add_nights(history, run, most, nights, error));
    history_close(history);
    return ok;
}

bool history_assess(Store *store, Runs *runs, Error *error)
{
    return history_load(store, runs, 0, NULL, error);
}
