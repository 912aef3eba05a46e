#include "harness/snapshots/turnover.h"

#include "base/memory.h"

/* START_SHARE of the time is left out. In the rest, a stack that leaks gains at least
 * LEAST_GAIN_SHARE of what it has made and kept. */
static const double START_SHARE = 0.25, LEAST_GAIN_SHARE = 0.33;

static size_t row_at(const SiteHistory *history, double second)
{
    return MAX_OF(site_history_rows_until(history, second), 1) - 1;
}

void turnover_discount(HeapMap *map, const SiteHistory *history, const Sites *listed)
{
    const double now = map->snapshots[map->count - 1].second, began = history->seconds[0];
    const size_t first = row_at(history, began + START_SHARE * (now - began)),
                 last = row_at(history, now);
    Index series_of = site_history_series_by_stack(history);
    for (const Site *site = listed->items; site < listed->items + listed->count; site++)
        for (size_t i = 0; i < site->stack_count; i++)
            index_set(&series_of, site->stacks[i], (uint32_t)history->series_count + 1);
    SnapshotSample *samples = map->graph.samples, *end = samples + map->graph.sample_count;
    double *kept = memory_new(history->series_count + 2, sizeof *kept);
    for (const SnapshotSample *each = samples; each < end; each++) {
        const double born = now - each->age_seconds;
        if (born > history->seconds[first] && born <= history->seconds[last])
            kept[index_get(&series_of, index_key_of_pair(map->table, each->stack))] += each->bytes;
    }
    for (SnapshotSample *each = samples; each < end; each++) {
        const size_t number = index_get(&series_of, index_key_of_pair(map->table, each->stack));
        const float *live = number && number <= history->series_count
                                ? history->series[number - 1].live_bytes
                                : NULL;
        if (live && (double)(live[last] - live[first]) < LEAST_GAIN_SHARE * kept[number])
            each->bytes = 0;
    }
    free(kept);
    index_free(&series_of);
}
