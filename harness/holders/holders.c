#include "harness/holders/holders.h"

#include <math.h>

#include "base/memory.h"
#include "harness/holders/suspects.h"

enum {
    MOST_HOLDERS = 12,
    MOST_TYPES = 5,
    SIGN_STEPS = 2,
    MANY_ITEMS = 200,
    MANY_ITEMS_A_SECOND = 20
};
/* A suspect is a holder if it has SITE_SHARE of some site, or else LEAST_SHARE of all that
 * there is to explain. One of a kind that is known to leak needs less, and so does a long list
 * where there are no sites: Bun leaves the storage of arrays out of its sizes. A root gathers
 * whatever is left over, and a runtime keeps adding a little for itself, so those need more. */
static const double SITE_SHARE = 0.2, LEAST_SHARE = 0.04;
static const double LEAST_KNOWN_SHARE = 0.002, LEAST_ROOT_SHARE = 0.1;

static const char *text_of(const HeapMap *map, Name name)
{
    return names_text(&map->names, name);
}

static bool is_named(const HeapMap *map, Step step, const char *name)
{
    return string_equal(text_of(map, step.name), name) ||
           string_equal(text_of(map, step.type), name);
}

/* Among the last steps that its path shows. */
static bool has_step(const HeapMap *map, uint32_t at, const char *name)
{
    for (size_t shown = 0; at != TOP_PATH; at = map->paths.items[at].parent) {
        const Path *path = &map->paths.items[at];
        if (path_is_shown(path) && shown++ < SIGN_STEPS && is_named(map, path->step, name))
            return true;
    }
    return false;
}

static bool most_items_lead_to(const Inquiry *inquiry, uint32_t holder, const char *name)
{
    const HeapMap *map = inquiry->map;
    double objects = 0;
    for (uint32_t at = holder + 1; at < map->paths.count; at++) {
        if (is_named(map, map->paths.items[at].step, name) &&
            paths_is_within(&map->paths, at, holder))
            objects += heap_map_latest(map, at).objects;
    }
    return objects > 1 && objects >= inquiry->items[holder] / 2;
}

static HolderKind kind_of(const Inquiry *inquiry, uint32_t at)
{
    const HeapMap *map = inquiry->map;
    const Path *path = &map->paths.items[at];
    if (path->depth == 1 && path->rank >= RANK_RUNTIME)
        return path->rank == RANK_GARBAGE ? HOLDER_GARBAGE : HOLDER_NATIVE_CODE;
    const HolderSign *sign = map->signs;
    while (sign->kind != HOLDER_PLAIN &&
           ((sign->step && !has_step(map, at, sign->step)) ||
            (sign->type && !string_equal(text_of(map, path->step.type), sign->type)) ||
            (sign->holds && !most_items_lead_to(inquiry, at, sign->holds))))
        sign++;
    return sign->kind;
}

static Strings steps_of(const HeapMap *map, uint32_t holder)
{
    Strings backwards = {0}, steps = {0};
    for (uint32_t at = holder; at != TOP_PATH; at = map->paths.items[at].parent) {
        const Path *path = &map->paths.items[at];
        if (path_is_shown(path))
            strings_add(&backwards,
                        path->step.kind == EDGE_ITEM ? "[*]" : text_of(map, path->step.name));
    }
    for (size_t i = backwards.count; i-- > 0;)
        strings_add(&steps, backwards.items[i]);
    strings_free(&backwards);
    return steps;
}

static Holder holder_of_weight(const Inquiry *inquiry, double weight)
{
    const bool is_retained = inquiry->question->retained_bytes > 0;
    return (Holder){.language = inquiry->map->language,
                    .items_per_second = NAN,
                    .per_second = is_retained ? (double)NAN : weight,
                    .retained_bytes = is_retained ? round(weight) : (double)NAN,
                    .share = NAN};
}

static void tie_to_sites(Holder *holder, const Suspect *suspect, const Sites *sites)
{
    for (size_t site = 0; site < sites->count; site++) {
        const double weight = suspect->site_weights[site];
        if (!(weight >= SITE_SHARE * fmin(site_weight(&sites->items[site]), suspect->weight)))
            continue;
        size_t at = APPEND(holder->sites, holder->site_count, site);
        for (; at && suspect->site_weights[holder->sites[at - 1]] < weight; at--)
            holder->sites[at] = holder->sites[at - 1];
        holder->sites[at] = site;
    }
}

static bool is_worth_naming(const Inquiry *inquiry, const Suspect *suspect)
{
    const Sites *sites = inquiry->question->sites;
    const Path *path = &inquiry->map->paths.items[suspect->path];
    const double share = suspect->weight / inquiry_weight(inquiry);
    if (!(suspect->weight > 0)) /* it has been ruled out */
        return false;
    if (path->rank >= RANK_RUNTIME || (path->depth == 1 && sites->count))
        return share >= LEAST_ROOT_SHARE;
    for (size_t site = 0; site < sites->count; site++)
        if (suspect->site_weights[site] >= SITE_SHARE * site_weight(&sites->items[site]))
            return true;
    return share >= LEAST_SHARE ||
           (share >= LEAST_KNOWN_SHARE && suspect->items_per_second >= 1 &&
            kind_of(inquiry, suspect->path) != HOLDER_PLAIN) ||
           (!sites->count && suspect->items_per_second >= MANY_ITEMS_A_SECOND &&
            heap_map_latest(inquiry->map, suspect->path).items >= MANY_ITEMS);
}

static void drop_small_suspects(Inquiry *inquiry)
{
    size_t kept = 0;
    for (size_t i = 0; i < inquiry->count; i++) {
        if (is_worth_naming(inquiry, &inquiry->suspects[i]))
            inquiry->suspects[kept++] = inquiry->suspects[i];
        else
            free(inquiry->suspects[i].site_weights);
    }
    inquiry->count = kept;
}

static bool is_same_path(const Strings *a, const Strings *b)
{
    size_t i = 0;
    while (i < a->count && i < b->count && string_equal(a->items[i], b->items[i]))
        i++;
    return i == a->count && i == b->count;
}

/* Paths that differ in what they hide, or that are in several processes, are one to the reader. A
 * site's rate is that of all its processes, so the largest stands for them. */
static void add_holder(Holders *holders, Holder holder)
{
    for (Holder *known = holders->items; known < holders->items + holders->count; known++) {
        if (!is_same_path(&known->path, &holder.path) || !string_equal(known->type, holder.type))
            continue;
        if (holder_weight(&holder) > holder_weight(known)) {
            holder_free(known);
            *known = holder;
        } else {
            holder_free(&holder);
        }
        return;
    }
    APPEND(holders->items, holders->count, holder);
}

static void add_suspect(const Inquiry *inquiry, const Suspect *suspect, Holders *holders)
{
    const HeapMap *map = inquiry->map;
    Holder holder = holder_of_weight(inquiry, suspect->weight);
    holder.path = steps_of(map, suspect->path);
    const Name type = map->paths.items[suspect->path].step.type;
    holder.type = string_copy(text_of(map, type ? type : suspect->item_type));
    holder.kind = kind_of(inquiry, suspect->path);
    holder.is_guess = suspect->is_guess;
    holder.items_per_second = suspect->has_unlike_items ? (double)NAN : suspect->items_per_second;
    tie_to_sites(&holder, suspect, inquiry->question->sites);
    add_holder(holders, holder);
}

static void add_types(const Inquiry *inquiry, Holders *holders)
{
    for (Name type = 1; type <= inquiry->map->names.texts.count; type++) {
        if (!(inquiry->type_weights[type] >= LEAST_SHARE * inquiry_weight(inquiry)))
            continue;
        Holder pile = holder_of_weight(inquiry, inquiry->type_weights[type]);
        pile.type = string_copy(text_of(inquiry->map, type));
        pile.kind = HOLDER_NOT_FOUND;
        add_holder(holders, pile);
    }
}

static int largest_first(const void *a, const void *b)
{
    const Holder *x = a, *y = b;
    if (!x->path.count != !y->path.count)
        return x->path.count ? -1 : 1;
    return (holder_weight(x) < holder_weight(y)) - (holder_weight(x) > holder_weight(y));
}

/* Types are only a last resort. */
static void put_in_order(Holders *holders)
{
    if (holders->count)
        qsort(holders->items, holders->count, sizeof *holders->items, largest_first);
    const bool has_path = holders_have_path(holders);
    while (holders->count > (has_path ? MOST_HOLDERS : MOST_TYPES) ||
           (has_path && !holders->items[holders->count - 1].path.count))
        holder_free(&holders->items[--holders->count]);
}

static bool has_placed_samples(const Graph *graph)
{
    for (size_t i = 0; i < graph->sample_count; i++)
        if (graph->samples[i].object != NO_OBJECT)
            return true;
    return false;
}

static void investigate(Inquiry *inquiry)
{
    if (has_placed_samples(&inquiry->map->graph)) {
        births_find(inquiry);
    } else {
        if (inquiry->map->count == MOST_SNAPSHOTS && inquiry->question->per_second > 0) {
            counts_find(inquiry);
            sizes_tie_to_sites(inquiry);
            drop_small_suspects(inquiry);
        }
        if (!inquiry->count)
            sizes_guess(inquiry);
    }
    drop_small_suspects(inquiry);
}

void holders_find(const HeapMap *map, const HolderQuestion *question, Holders *holders)
{
    if (!map->count)
        return;
    Inquiry inquiry = inquiry_open(map, question);
    investigate(&inquiry);
    for (size_t i = 0; i < inquiry.count; i++)
        add_suspect(&inquiry, &inquiry.suspects[i], holders);
    add_types(&inquiry, holders);
    put_in_order(holders);
    inquiry_close(&inquiry);
}
