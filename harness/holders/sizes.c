/* Some samplers do not tell which object a sample is, but only its size. The mix of sizes that a
 * site makes is then held against the mix that a container has. That ties a holder to its sites,
 * and gives a guess at the holder where there is only one snapshot. A compiler may make several
 * objects in one allocation, whose size is then none of theirs. So where the mixes tell nothing,
 * the totals may. */
#include <math.h>

#include "base/memory.h"
#include "harness/holders/suspects.h"

/* Sizes are told apart exactly up to a point, and then in four classes to a doubling. */
enum { WORD_BYTES = 8, EXACT_CLASSES = 32, CLASSES_A_DOUBLING = 4, CLASSES = 132 };
/* A site is tied to the only holder that has room for this share of its bytes, and that it does not
 * outgrow by this factor. */
static const double TIED_SHARE = 0.7, OWN_RATE_FACTOR = 2.5;
/* By rates alone, a site must be this share of the holder. */
static const double LEAST_TIED_SHARE = 0.15;
/* A container is a guess if the sites can account for this share of it, and it for some of them. */
static const double FITTING_SHARE = 0.85, LEAST_GUESS_SHARE = 0.04;
/* The guesses together must explain this share of the sites. A rival that would explain this share
 * of what one of them does, and in its place, takes that guess back. */
static const double EXPLAINED_SHARE = 0.6, RIVAL_SHARE = 0.7;
/* By totals alone, it is the only container whose size is within this factor of the sites'. */
static const double TOTAL_FACTOR = 1.35;
static const double ERRORS = 2; /* standard ones, by which samples may be off */

typedef struct {
    double bytes[CLASSES], variances[CLASSES];
} Mix;

static size_t class_of(uint32_t bytes)
{
    const double words = ceil((double)bytes / WORD_BYTES);
    return (size_t)(words <= EXACT_CLASSES
                        ? words
                        : EXACT_CLASSES + ceil(CLASSES_A_DOUBLING * log2(words / EXACT_CLASSES)));
}

static double sum_of(const Mix *mix)
{
    double sum = 0;
    for (size_t i = 0; i < CLASSES; i++)
        sum += mix->bytes[i];
    return sum;
}

/* The bytes that a container and a sampled mix have in common, if the samples are off by so many
 * errors in the container's favour. */
static double overlap(const Mix *exact, const Mix *sampled, double errors)
{
    double sum = 0;
    for (size_t i = 0; i < CLASSES; i++)
        sum += fmin(exact->bytes[i], sampled->bytes[i] + errors * sqrt(sampled->variances[i]));
    return sum;
}

/* How much of a site's bytes could be in the container. */
static double room_for(const Mix *exact, const Mix *site)
{
    double sum = 0;
    for (size_t i = 0; i < CLASSES; i++)
        if (exact->bytes[i] > 0 && site->bytes[i] > 0)
            sum += fmin(site->bytes[i],
                        exact->bytes[i] +
                            ERRORS * sqrt(site->variances[i] * exact->bytes[i] / site->bytes[i]));
    return sum / sum_of(site);
}

/* Of one site, or with NO_SITE of them all. */
static Mix mix_of_site(const Inquiry *inquiry, size_t site)
{
    const Graph *graph = &inquiry->map->graph;
    Mix mix = {0};
    for (size_t i = 0; i < graph->sample_count; i++) {
        const SnapshotSample *sample = &graph->samples[i];
        if (inquiry->sample_sites[i] == NO_SITE ||
            (site != NO_SITE && inquiry->sample_sites[i] != site))
            continue;
        mix.bytes[class_of(sample->own_bytes)] += sample->bytes;
        mix.variances[class_of(sample->own_bytes)] +=
            sample->bytes * fmax((double)sample->bytes - sample->own_bytes, 0);
    }
    return mix;
}

/* For each suspect, all that is below it and below no other. The caller frees them. */
static Mix *mixes_of_suspects(const Inquiry *inquiry)
{
    const HeapMap *map = inquiry->map;
    Mix *mixes = memory_new(inquiry->count + 1, sizeof *mixes);
    uint32_t *positions = memory_new(map->paths.count, sizeof *positions); /* plus one */
    for (size_t i = 0; i < inquiry->count; i++)
        positions[inquiry->suspects[i].path] = (uint32_t)i + 1;
    inquiry_spread_claims(inquiry, positions);
    for (size_t i = 0; i < map->graph.object_count; i++) {
        const uint32_t bytes = map->graph.objects[i].bytes,
                       position = positions[map->search.paths[i]];
        const uint32_t size = map->graph.sampled_size ? map->graph.sampled_size(bytes) : bytes;
        mixes[position ? position - 1 : inquiry->count].bytes[class_of(size)] += bytes;
    }
    free(positions);
    return mixes;
}

/* The only suspect that is fast enough for the site, and with `mixes` has room for it; or NULL. */
static Suspect *only_fit(const Inquiry *inquiry, size_t site, const Mix *mixes)
{
    const Mix made = mix_of_site(inquiry, site);
    const double weight = site_weight(&inquiry->question->sites->items[site]);
    Suspect *only = NULL;
    size_t count = 0;
    for (size_t i = 0; i < inquiry->count; i++)
        if (inquiry->suspects[i].weight >= weight / OWN_RATE_FACTOR &&
            (!mixes || room_for(&mixes[i], &made) >= TIED_SHARE))
            only = &inquiry->suspects[i], count++;
    return count == 1 && (mixes || weight >= LEAST_TIED_SHARE * only->weight) ? only : NULL;
}

void sizes_tie_to_sites(Inquiry *inquiry)
{
    const Sites *sites = inquiry->question->sites;
    Mix *mixes = mixes_of_suspects(inquiry);
    for (size_t site = 0; site < sites->count; site++) {
        Suspect *only = only_fit(inquiry, site, mixes);
        if (!only && sites->items[site].kind <= SITE_OBJECTS)
            only = only_fit(inquiry, site, NULL);
        if (only)
            only->site_weights[site] = site_weight(&sites->items[site]);
    }
    free(mixes);
}

static void suspect_large_containers(Inquiry *inquiry, double least)
{
    const Paths *paths = &inquiry->map->paths;
    double *bytes = memory_new(paths->count, sizeof *bytes);
    for (uint32_t at = 1; at < paths->count; at++)
        bytes[at] = heap_map_latest(inquiry->map, at).bytes;
    uint32_t *claims = inquiry_gather(inquiry, bytes, least);
    for (uint32_t at = 1; at < paths->count; at++)
        if (claims[at] == at)
            inquiry_suspect(inquiry, at)->is_guess = true;
    free(claims);
    free(bytes);
}

/* How much of the sampled bytes the container explains, or 0 if it has much that they are not. */
static double explained_by(const Mix *container, const Mix *sampled)
{
    const bool fits = overlap(container, sampled, ERRORS) >= FITTING_SHARE * sum_of(container);
    return fits ? overlap(container, sampled, 0) : 0;
}

/* Takes the best container's bytes out of `left`, and tells how many they were. It gets them as its
 * weight, unless another would have fitted as well, and no longer does. */
static double take_best(Inquiry *inquiry, Mix *mixes, Mix *left, double least)
{
    size_t best = inquiry->count;
    double most = least;
    for (size_t i = 0; i < inquiry->count; i++)
        if (explained_by(&mixes[i], left) > most)
            best = i, most = explained_by(&mixes[i], left);
    if (best == inquiry->count)
        return 0;
    const Mix before = *left;
    for (size_t i = 0; i < CLASSES; i++)
        left->bytes[i] = fmax(left->bytes[i] - mixes[best].bytes[i], 0);
    mixes[best] = (Mix){0};
    inquiry->suspects[best].weight = most;
    for (size_t i = 0; i < inquiry->count; i++)
        if (explained_by(&mixes[i], &before) >= RIVAL_SHARE * most &&
            explained_by(&mixes[i], left) < (1 - RIVAL_SHARE) * most)
            inquiry->suspects[best].weight = 0;
    return most;
}

static Suspect *only_one_of_size(const Inquiry *inquiry, const Mix *mixes, double bytes)
{
    Suspect *only = NULL;
    size_t count = 0;
    for (size_t i = 0; i < inquiry->count; i++)
        if (sum_of(&mixes[i]) >= bytes / TOTAL_FACTOR && sum_of(&mixes[i]) <= bytes * TOTAL_FACTOR)
            only = &inquiry->suspects[i], count++;
    return count == 1 ? only : NULL;
}

void sizes_guess(Inquiry *inquiry)
{
    const Sites *sites = inquiry->question->sites;
    Mix left = mix_of_site(inquiry, NO_SITE);
    const double whole = sum_of(&left), least = LEAST_GUESS_SHARE * whole;
    if (!(whole > 0))
        return;
    suspect_large_containers(inquiry, least);
    Mix *mixes = mixes_of_suspects(inquiry);
    Suspect *by_total = only_one_of_size(inquiry, mixes, whole);
    while (take_best(inquiry, mixes, &left, least) > 0)
        continue;
    free(mixes);
    double weight = 0;
    for (size_t site = 0; site < sites->count; site++) {
        const Mix made = mix_of_site(inquiry, site);
        weight += sum_of(&made) > 0 ? site_weight(&sites->items[site]) : 0;
    }
    const bool explains = sum_of(&left) <= (1 - EXPLAINED_SHARE) * whole;
    for (size_t i = 0; i < inquiry->count; i++)
        inquiry->suspects[i].weight *= explains ? weight / whole : 0;
    if (!explains && by_total)
        by_total->weight = weight;
    sizes_tie_to_sites(inquiry);
}
