/* A container that grows holds objects of every age. One that was filled at the start holds only
 * old ones, and one whose items come and go holds only young ones. So a sample's holder is the
 * nearest object above it whose samples were born all through the run. */
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "harness/holders/suspects.h"

/* The time to be explained is cut into quarters, and all but one must have this share of a
 * holder's bytes. The last may hold what is only passing through, so no rate is taken from it. */
enum { QUARTERS = 4, FEWEST_SAMPLES = 3 };
static const double LEAST_QUARTER_SHARE = 0.04;
/* Of a path's bytes, this share must be in objects whose own samples span half of the time. */
static const double SPANNING_SHARE = 0.3;
/* A few samples are misplaced, or belong to something shared. So this share at either end of an
 * object's samples cannot make it span the time. */
static const double STRAY_SHARE = 0.15;
/* Of a site that has no such holder, or of what is retained, a container must gather this share. */
static const double GATHERED_OF_SITE = 0.3, GATHERED_OF_RETAINED = 0.05;
/* Native code has lost a site's blocks if no object points to this share of them. */
static const double OWNERLESS_SHARE = 0.95;
/* Rates are estimates, so holders and sites may add up to this much more than the growth. */
static const double EXCESS_SHARE = 0.75;
/* Items count as alike if this share as many have a sample as would by chance. */
static const double ALIKE_SHARE = 0.33;
/* Fewer items than this give no rate. A container that grows gains at least this share of what its
 * rate promises between snapshots. */
static const double FEWEST_ITEMS = 4, LEAST_GAIN_SHARE = 0.25;
/* A holder that has this share of a site is its only one. */
static const double SOLE_HOLDER_SHARE = 0.95;

typedef struct {
    uint32_t object, path;
    size_t site;
    double bytes, second;
    float age;       /* from 0 at the end of the time to 1 at its start. It may lie outside */
    uint32_t holder; /* a path, or TOP_PATH */
} Birth;

typedef struct {
    Birth *items;
    size_t count;
    double seconds; /* the time that is to be explained */
} Births;

/* The samples of an object and of all below it. */
typedef struct {
    float youngest, oldest, bytes;
    uint32_t counts[QUARTERS];
} Span;

typedef struct {
    double bytes[QUARTERS];
} Quarters;

static bool is_within(const Birth *birth)
{
    return birth->age >= 0 && birth->age <= 1;
}

static bool is_settled(const Birth *birth)
{
    return is_within(birth) && birth->age >= 1.0F / QUARTERS;
}

/* A process may be younger than the run. What it made after the end counts as the newest. */
static Births births_of(const Inquiry *inquiry)
{
    const HeapMap *map = inquiry->map;
    const Graph *graph = &map->graph;
    const HolderQuestion *question = inquiry->question;
    const double now = map->snapshots[map->count - 1].second;
    double first = now;
    for (size_t i = 0; i < graph->sample_count; i++)
        first = fmin(first, now - graph->samples[i].age_seconds);
    Births births = {.seconds = question->to_second - fmax(first, question->from_second)};
    for (size_t i = 0; i < graph->sample_count && births.seconds > 0; i++) {
        const SnapshotSample *sample = &graph->samples[i];
        const bool is_placed = sample->object < graph->object_count;
        const double second = now - sample->age_seconds,
                     age = (question->to_second - second) / births.seconds;
        if (sample->bytes > 0 && !isnan(age))
            APPEND(births.items, births.count,
                   (Birth){sample->object, is_placed ? map->search.paths[sample->object] : 0,
                           inquiry->sample_sites[i], sample->bytes, second,
                           (float)(question->retained_bytes > 0 ? age : fmax(age, 0))});
    }
    return births;
}

static size_t quarter_of(const Birth *birth)
{
    return MIN_OF((size_t)(birth->age * QUARTERS), QUARTERS - 1);
}

static void join(Span *span, Span more)
{
    span->youngest = span->bytes > 0 ? fminf(span->youngest, more.youngest) : more.youngest;
    span->oldest = fmaxf(span->oldest, more.oldest);
    span->bytes += more.bytes;
    for (size_t i = 0; i < QUARTERS; i++)
        span->counts[i] += more.counts[i];
}

static bool spans_half(const Span *span)
{
    double count = 0;
    for (size_t i = 0; i < QUARTERS; i++)
        count += span->counts[i];
    if (count < FEWEST_SAMPLES || span->oldest - span->youngest < 0.5F)
        return false;
    size_t first = 0, last = QUARTERS - 1;
    for (double skipped = 0; (skipped += span->counts[first]) <= STRAY_SHARE * count;)
        first++;
    for (double skipped = 0; (skipped += span->counts[last]) <= STRAY_SHARE * count;)
        last--;
    return last >= first + QUARTERS / 2;
}

/* By path: the bytes under those of its objects whose samples span half of the time. */
static double *spanning_bytes(const HeapMap *map, const Births *births)
{
    const Search *search = &map->search;
    Span *spans = memory_new(map->graph.object_count, sizeof *spans);
    double *bytes = memory_new(map->paths.count, sizeof *bytes);
    for (const Birth *birth = births->items; birth < births->items + births->count; birth++) {
        if (birth->path == TOP_PATH || !is_within(birth))
            continue;
        Span own = {birth->age, birth->age, (float)birth->bytes};
        own.counts[quarter_of(birth)] = 1;
        join(&spans[birth->object], own);
    }
    for (size_t i = search->count; i-- > 0;) {
        const uint32_t object = search->order[i];
        const Span span = spans[object];
        if (span.bytes > 0 && search->parents[object] != NO_OBJECT)
            join(&spans[search->parents[object]], span);
        if (spans_half(&span))
            bytes[search->paths[object]] += span.bytes;
    }
    free(spans);
    return bytes;
}

static void add_birth(Quarters *quarters, const Birth *birth)
{
    if (is_within(birth))
        quarters->bytes[quarter_of(birth)] += birth->bytes;
}

static double sum_of(const Quarters *quarters)
{
    double sum = 0;
    for (size_t i = 0; i < QUARTERS; i++)
        sum += quarters->bytes[i];
    return sum;
}

static bool is_spread(const Quarters *quarters)
{
    size_t filled = 0;
    for (size_t i = 0; i < QUARTERS; i++)
        filled += quarters->bytes[i] > LEAST_QUARTER_SHARE * sum_of(quarters);
    return filled >= QUARTERS - 1;
}

/* From the leaves up, a path claims the samples that no path below it has claimed. */
static void claim_by_spread(const Inquiry *inquiry, Births *births)
{
    const Paths *paths = &inquiry->map->paths;
    double *spanning = spanning_bytes(inquiry->map, births);
    Quarters *unclaimed = memory_new(paths->count, sizeof *unclaimed);
    uint32_t *claims = memory_new(paths->count, sizeof *claims);
    for (size_t i = 0; i < births->count; i++)
        add_birth(&unclaimed[births->items[i].path], &births->items[i]);
    for (uint32_t at = (uint32_t)paths->count - 1; at != TOP_PATH; at--) {
        const Path *path = &paths->items[at];
        if (!path->is_link && is_spread(&unclaimed[at]) &&
            spanning[at] >= SPANNING_SHARE * sum_of(&unclaimed[at]))
            claims[at] = at;
        for (size_t i = 0; i < QUARTERS && claims[at] == TOP_PATH; i++)
            unclaimed[path->parent].bytes[i] += unclaimed[at].bytes[i];
    }
    inquiry_spread_claims(inquiry, claims);
    for (size_t i = 0; i < births->count; i++)
        births->items[i].holder = claims[births->items[i].path];
    free(claims);
    free(unclaimed);
    free(spanning);
}

/* Of one site's samples, or with NO_SITE of all. */
static void claim_by_gathering(const Inquiry *inquiry, Births *births, size_t site, double share)
{
    double *bytes = memory_new(inquiry->map->paths.count, sizeof *bytes), sum = 0;
    for (const Birth *birth = births->items; birth < births->items + births->count; birth++) {
        if (is_within(birth) && (site == NO_SITE || birth->site == site)) {
            bytes[birth->path] += birth->bytes;
            sum += birth->bytes;
        }
    }
    uint32_t *claims = inquiry_gather(inquiry, bytes, share * sum);
    for (Birth *birth = births->items; birth < births->items + births->count; birth++)
        if (site == NO_SITE || birth->site == site)
            birth->holder = claims[birth->path];
    free(claims);
    free(bytes);
}

/* The bytes of a site that were born in the time, and those of them that have a holder. */
typedef struct {
    double all, settled, claimed;
    double ownerless; /* in blocks that are no object, and that no object points to */
} SiteBytes;

static SiteBytes *sum_by_site(const Inquiry *inquiry, const Births *births)
{
    SiteBytes *sums = memory_new(inquiry->question->sites->count, sizeof *sums);
    for (const Birth *birth = births->items; birth < births->items + births->count; birth++) {
        if (birth->site == NO_SITE || !is_within(birth))
            continue;
        sums[birth->site].all += birth->bytes;
        sums[birth->site].settled += is_settled(birth) ? birth->bytes : 0;
        sums[birth->site].ownerless += birth->object == NO_OBJECT ? birth->bytes : 0;
        sums[birth->site].claimed += birth->holder != TOP_PATH ? birth->bytes : 0;
    }
    return sums;
}

static void blame_native_code(const Inquiry *inquiry, Births *births, size_t site)
{
    const Paths *paths = &inquiry->map->paths;
    uint32_t root = (uint32_t)paths->count - 1;
    while (root != TOP_PATH &&
           !(paths->items[root].depth == 1 && paths->items[root].rank == RANK_NATIVE))
        root--;
    for (Birth *birth = births->items; birth < births->items + births->count; birth++)
        birth->holder = birth->site == site ? root : birth->holder;
}

/* One buffer that is made larger again and again is always young. And what an extension takes from
 * the runtime's allocator, and loses, is no object at all. */
static void claim_what_is_left(const Inquiry *inquiry, Births *births)
{
    const Sites *sites = inquiry->question->sites;
    SiteBytes *sums = sum_by_site(inquiry, births);
    for (size_t site = 0; site < sites->count; site++) {
        if (sites->items[site].kind == SITE_OBJECTS &&
            sums[site].ownerless > OWNERLESS_SHARE * sums[site].all)
            blame_native_code(inquiry, births, site);
        else if (sums[site].all > 0 && !(sums[site].claimed > 0))
            claim_by_gathering(inquiry, births, site, GATHERED_OF_SITE);
    }
    free(sums);
}

/* What a sample adds to the rate. A site's rate is known better than its samples' ages tell it, so
 * it is divided among them: among the settled ones, unless those are too few to go by. */
static double weight_of(const Inquiry *inquiry, const Births *births, const SiteBytes *sums,
                        const Birth *birth)
{
    if (!is_within(birth))
        return 0;
    if (inquiry->question->retained_bytes > 0)
        return birth->bytes;
    if (birth->site == NO_SITE)
        return is_settled(birth) ? birth->bytes / (births->seconds * (1 - 1.0 / QUARTERS)) : 0;
    const SiteBytes sum = sums[birth->site];
    const double rate = site_weight(&inquiry->question->sites->items[birth->site]);
    if (sum.settled < sum.all / QUARTERS)
        return rate * birth->bytes / sum.all;
    return is_settled(birth) ? rate * birth->bytes / sum.settled : 0;
}

/* The item of the holder at this path that an object is part of, or NO_OBJECT. */
static uint32_t item_above(const HeapMap *map, uint32_t holder, uint32_t object)
{
    const Search *search = &map->search;
    while (search->parents[object] != NO_OBJECT &&
           paths_hoist(&map->paths, search->paths[search->parents[object]]) != holder)
        object = search->parents[object];
    return search->parents[object] == NO_OBJECT ? NO_OBJECT : object;
}

/* A container's items are taken to have come at the pace of their bytes. Its own storage is left
 * out, since that is made anew as it grows. If the items are alike, samples fall on them evenly.
 * Where they crowd on far fewer than that would give, the new items are unlike the old, and their
 * count is unknown. */
static void estimate_items(const Inquiry *inquiry, const Births *births, Suspect *suspect)
{
    const Paths *paths = &inquiry->map->paths;
    double all = 0, within = 0, samples = 0, sampled_items = 0;
    Index sampled = {0};
    for (const Birth *birth = births->items; birth < births->items + births->count; birth++) {
        if (birth->holder == TOP_PATH || paths_hoist(paths, birth->holder) != suspect->path ||
            birth->path == birth->holder || birth->path == TOP_PATH)
            continue;
        all += birth->bytes;
        if (!is_within(birth))
            continue;
        within += birth->bytes;
        samples++;
        const uint64_t item =
            index_key_of_pair(0, item_above(inquiry->map, suspect->path, birth->object));
        sampled_items += !index_get(&sampled, item);
        index_set(&sampled, item, 1);
    }
    index_free(&sampled);
    const double items = inquiry->items[suspect->path];
    if (items < FEWEST_ITEMS || !(within > 0))
        return;
    const double gained = items * within / all;
    suspect->items_per_second = gained / births->seconds;
    suspect->has_unlike_items = sampled_items < ALIKE_SHARE * gained * -expm1(-samples / gained);
}

static void find_item_type(const Inquiry *inquiry, const Births *births, Suspect *suspect)
{
    const HeapMap *map = inquiry->map;
    double *bytes = memory_new(map->names.texts.count + 1, sizeof *bytes);
    for (const Birth *birth = births->items; birth < births->items + births->count; birth++) {
        if (birth->holder != suspect->path || !is_within(birth))
            continue;
        uint32_t item = birth->path;
        while (item != TOP_PATH && map->paths.items[item].parent != suspect->path)
            item = map->paths.items[item].parent;
        const Name type = map->paths.items[item].step.type;
        bytes[type] += birth->bytes;
        suspect->item_type = bytes[type] > bytes[suspect->item_type] ? type : suspect->item_type;
    }
    free(bytes);
}

static void name_suspects(Inquiry *inquiry, const Births *births)
{
    SiteBytes *sums = sum_by_site(inquiry, births);
    for (const Birth *birth = births->items; birth < births->items + births->count; birth++) {
        const double weight = weight_of(inquiry, births, sums, birth);
        if (birth->path != TOP_PATH && birth->site != NO_SITE)
            inquiry->type_weights[inquiry->map->graph.objects[birth->object].type] += weight;
        if (birth->holder == TOP_PATH || !(weight > 0))
            continue;
        Suspect *suspect = inquiry_suspect(inquiry, birth->holder);
        suspect->weight += weight;
        if (birth->site != NO_SITE)
            suspect->site_weights[birth->site] += weight;
    }
    for (size_t i = 0; i < inquiry->count && inquiry->question->per_second > 0; i++)
        estimate_items(inquiry, births, &inquiry->suspects[i]);
    for (size_t i = 0; i < inquiry->count; i++)
        find_item_type(inquiry, births, &inquiry->suspects[i]);
    free(sums);
}

static double all_below(const HeapMap *map, const Snapshot *snapshot, uint32_t holder)
{
    double sum = 0;
    for (uint32_t at = holder; at < map->paths.count; at++) {
        const PathTotal total = heap_map_total(snapshot, at);
        sum += paths_is_within(&map->paths, at, holder) ? total.objects + total.items : 0;
    }
    return sum;
}

/* What a container gains from no site must fit into the growth that the sites leave unexplained. */
static void drop_excess_weight(Inquiry *inquiry)
{
    const HolderQuestion *question = inquiry->question;
    double room = (1 + EXCESS_SHARE) * question->per_second;
    for (size_t site = 0; site < question->sites->count; site++)
        room -= question->sites->items[site].kind <= SITE_OBJECTS
                    ? question->sites->items[site].per_second
                    : 0;
    for (Suspect *each = inquiry->suspects; each < inquiry->suspects + inquiry->count; each++) {
        double from_sites = 0;
        for (size_t site = 0; site < question->sites->count; site++)
            from_sites += each->site_weights[site];
        if (question->per_second > 0 && each->weight - from_sites > room)
            each->weight = from_sites;
    }
}

/* How much work the program did between the first snapshot and the last, in seconds at the pace of
 * the run. The clock would overstate it, since snapshots pause the program and the machine may get
 * busier. So it goes by what the holders took in, less a standard error. */
static double seconds_of_work_between_snapshots(const HeapMap *map, const Births *births)
{
    const double began = map->snapshots[0].second, ended = map->snapshots[map->count - 1].second;
    double all = 0, recent = 0, variance = 0;
    for (const Birth *birth = births->items; birth < births->items + births->count; birth++) {
        if (birth->holder == TOP_PATH || !is_within(birth))
            continue;
        const double bytes = birth->second > began ? birth->bytes : 0;
        all += birth->bytes, recent += bytes, variance += bytes * bytes;
    }
    return all > 0 ? fmin(births->seconds * (recent - sqrt(variance)) / all, ended - began) : 0;
}

/* With several snapshots, a container whose items only replace others can be seen not to grow. If
 * the program did too little to show that, a container that has gained nothing is only a guess. */
static void drop_steady_suspects(Inquiry *inquiry, const Births *births)
{
    const HeapMap *map = inquiry->map;
    const Snapshot *first = map->snapshots, *last = &map->snapshots[map->count - 1];
    const double seconds = seconds_of_work_between_snapshots(map, births);
    for (Suspect *each = inquiry->suspects; each < inquiry->suspects + inquiry->count; each++) {
        if (isnan(each->items_per_second))
            continue;
        const double expected = each->items_per_second * seconds,
                     gain = all_below(map, last, each->path) - all_below(map, first, each->path);
        each->is_guess = gain <= 0;
        if (expected > FEWEST_ITEMS && gain < LEAST_GAIN_SHARE * expected) {
            each->weight = 0;
            memset(each->site_weights, 0, inquiry->question->sites->count * sizeof(double));
        }
    }
}

/* A site that has made far more than it has gained is replacing some of it. One snapshot cannot
 * tell in which of its holders. */
static void mark_guesses(Inquiry *inquiry, const Births *births)
{
    const Sites *sites = inquiry->question->sites;
    SiteBytes *sums = sum_by_site(inquiry, births);
    for (size_t site = 0; site < sites->count; site++) {
        const double rate = sites->items[site].per_second;
        for (Suspect *each = inquiry->suspects; each < inquiry->suspects + inquiry->count; each++)
            each->is_guess |= inquiry->question->is_in_doubt ||
                              (sums[site].settled > 2 * rate * births->seconds &&
                               each->site_weights[site] > each->weight / 2 &&
                               each->site_weights[site] < SOLE_HOLDER_SHARE * rate);
    }
    free(sums);
}

void births_find(Inquiry *inquiry)
{
    Births births = births_of(inquiry);
    if (inquiry->question->retained_bytes > 0) {
        claim_by_gathering(inquiry, &births, NO_SITE, GATHERED_OF_RETAINED);
    } else {
        claim_by_spread(inquiry, &births);
        claim_what_is_left(inquiry, &births);
    }
    name_suspects(inquiry, &births);
    drop_excess_weight(inquiry);
    if (inquiry->map->count > 1)
        drop_steady_suspects(inquiry, &births);
    else
        mark_guesses(inquiry, &births);
    free(births.items);
}
