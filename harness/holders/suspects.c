#include "harness/holders/suspects.h"

#include <math.h>

#include "base/memory.h"

/* A stack may be in a narrow site and in the wider site that this was split from. It goes to the
 * site with the fewest stacks. */
static size_t *sites_of_samples(const HeapMap *map, const Sites *sites)
{
    Index by_stack = {0};
    for (size_t i = 0; i < sites->count; i++) {
        const Site *site = &sites->items[i];
        for (size_t j = 0; j < site->stack_count; j++) {
            const uint32_t rival = index_get(&by_stack, site->stacks[j]);
            if (!rival || sites->items[rival - 1].stack_count > site->stack_count)
                index_set(&by_stack, site->stacks[j], (uint32_t)i + 1);
        }
    }
    const Graph *graph = &map->graph;
    size_t *positions = memory_new(graph->sample_count, sizeof *positions);
    for (size_t i = 0; i < graph->sample_count; i++) {
        const uint32_t found =
            index_get(&by_stack, index_key_of_pair(map->table, graph->samples[i].stack));
        positions[i] = found ? found - 1 : NO_SITE;
    }
    index_free(&by_stack);
    return positions;
}

Inquiry inquiry_open(const HeapMap *map, const HolderQuestion *question)
{
    return (Inquiry){map, question, sites_of_samples(map, question->sites),
                     heap_map_count_items(map, &map->snapshots[map->count - 1]),
                     .type_weights = memory_new(map->names.texts.count + 1, sizeof(double))};
}

double inquiry_weight(const Inquiry *inquiry)
{
    return inquiry->question->per_second + inquiry->question->retained_bytes;
}

Suspect *inquiry_suspect(Inquiry *inquiry, uint32_t path)
{
    path = paths_hoist(&inquiry->map->paths, path);
    for (size_t i = 0; i < inquiry->count; i++)
        if (inquiry->suspects[i].path == path)
            return &inquiry->suspects[i];
    double *site_weights = memory_new(inquiry->question->sites->count, sizeof *site_weights);
    APPEND(inquiry->suspects, inquiry->count, (Suspect){path, 0, NAN, site_weights});
    return &inquiry->suspects[inquiry->count - 1];
}

void inquiry_spread_claims(const Inquiry *inquiry, uint32_t *claims)
{
    const Paths *paths = &inquiry->map->paths;
    for (size_t at = 1; at < paths->count; at++)
        if (claims[at] == TOP_PATH)
            claims[at] = claims[paths->items[at].parent];
}

uint32_t *inquiry_gather(const Inquiry *inquiry, const double *bytes, double least)
{
    const Paths *paths = &inquiry->map->paths;
    uint32_t *claims = memory_new(paths->count, sizeof *claims);
    double *below = memory_new(paths->count, sizeof *below);
    for (uint32_t at = (uint32_t)paths->count - 1; at != TOP_PATH; at--) {
        const double sum = below[at] + bytes[at];
        if (sum >= least && sum > 0 && !paths->items[at].is_link &&
            heap_map_latest(inquiry->map, at).objects == 1)
            claims[at] = at;
        else
            below[paths->items[at].parent] += sum;
    }
    free(below);
    inquiry_spread_claims(inquiry, claims);
    return claims;
}

void inquiry_close(Inquiry *inquiry)
{
    for (size_t i = 0; i < inquiry->count; i++)
        free(inquiry->suspects[i].site_weights);
    free(inquiry->suspects);
    free(inquiry->sample_sites);
    free(inquiry->items);
    free(inquiry->type_weights);
}
