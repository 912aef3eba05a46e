#include "harness/sample/owners.h"

#include "base/memory.h"
#include "base/text.h"
#include "harness/runtimes/inject.h"
#include "harness/runtimes/runtimes.h"
#include "harness/sample/footprint.h"
#include "os/missing.h"

/* A process has weight if it holds this share of the tree's memory, or half of the average. One
 * with this many threads may be a collector's, whose heap is part of the sum however small it is.
 */
static const double WEIGHTY_SHARE = 0.1;
enum { COLLECTORS_THREADS = 6, MOST_OWNERS = 128, MOST_ENTRIES = 32 };
/* Looking reads a process's mappings. A program may start its runtime late, so it is looked at
 * again each time that its age has doubled. */
static const double SHORTEST_WAIT_SECONDS = 0.25, LONGEST_WAIT_SECONDS = 300;
/* A heap is read to the end unless its process worked on unread for this share of its life. */
static const double UNREAD_SHARE = 0.4, SHORTEST_UNREAD_SECONDS = 3;
/* A forked child that gains less has hardly allocated, and its probe has had nothing to say. */
static const double LEAST_GAIN_BYTES = MIB(1);
/* What had ended before this share of the run was start-up, and so is a briefer helper. */
static const double LATE_SHARE = 0.5, LASTING_SHARE = 0.25;

static const char *why_no_probe(const Owners *owners, const Owner *owner)
{
    const RuntimeSupport *support = &RUNTIME_SUPPORT[owner->runtime];
    if (!RUNTIMES[owner->runtime].has_heap_probe)
        return "soak has no probe for its runtime";
    if (owners->polling.is_attached && !support->attacher)
        return "soak cannot enter such a program while it runs";
    if (owners->polling.is_attached && !owners->is_asked)
        return "soak enters a running program only when it is asked to";
    if (!owners->is_asked && !owners->has_light_heap)
        return "--no-heap was given";
    if (support->poller && !owners->is_asked)
        return owner->poller ? "it has not collected its whole heap lately"
                             : "it publishes no counters";
    if (RUNTIMES[owner->runtime].probe_needs)
        return RUNTIMES[owner->runtime].probe_needs;
    return owners->is_asked ? "no probe could enter it, as in a chroot or a container, under "
                              "another user, or in a static or setuid program"
                            : "with no flag, soak follows only shells and Node.js to it";
}

/* NULL if its heap was read to the end. */
static const char *why_unseen(const Owners *owners, const Owner *owner)
{
    if (!RUNTIMES[owner->runtime].has_collector) {
        const bool is_quiet = owner->bytes - owner->first_bytes < LEAST_GAIN_BYTES;
        return owner->trouble || owner->has_probe || is_quiet ? owner->trouble
                                                              : why_no_probe(owners, owner);
    }
    const double unread_allowed =
        fmax(UNREAD_SHARE * (owner->seen_at - owner->born), SHORTEST_UNREAD_SECONDS);
    if (owner->seen_at - owner->read_at <= unread_allowed)
        return NULL;
    /* A launcher that only waits for its child does not change, and may not be able to answer. */
    if ((owner->has_child || (owner->is_collected && !owner->trouble)) &&
        owner->busy_at - fmax(owner->read_at, owner->born) <= unread_allowed)
        return NULL;
    return owner->trouble        ? owner->trouble
           : owner->is_collected ? "its probe gave no reading late in the run"
                                 : why_no_probe(owners, owner);
}

/* A probe that is there and stands aside gives its own remedy, if it has one. */
static const char *remedy_for(const Owners *owners, const Owner *owner)
{
    const RuntimeSupport *support = &RUNTIME_SUPPORT[owner->runtime];
    const bool has_own_remedy =
        owner->trouble && (owner->has_probe || (support->poller && !support->probe.file));
    if (has_own_remedy || !RUNTIMES[owner->runtime].has_heap_probe ||
        (os_lacks(OS_FEATURE_NATIVE_PROBE) && probe_is_left_out(&support->probe)))
        return "";
    if (owners->polling.is_attached && !support->attacher)
        return ". Start it under 'soak watch --heap'";
    return owners->is_asked ? "" : ". Add --heap";
}

static void join(Coverage *coverage, Covered covered)
{
    for (Covered *known = coverage->items; known < coverage->items + coverage->count; known++) {
        if (string_equal(known->process, covered.process) && known->runtime == covered.runtime &&
            string_equal(known->reason, covered.reason) &&
            covered.from_second - known->to_second <= covered.to_second - covered.from_second) {
            known->to_second = fmax(known->to_second, covered.to_second);
            return;
        }
    }
    coverage_add(coverage, covered);
}

static void enter(const Owners *owners, const Owner *owner, Coverage *coverage)
{
    if (owners->is_self_read || isnan(owner->heavy_at) || !owner->title || !owner->runtime ||
        !(owners->is_asked || RUNTIMES[owner->runtime].has_collector))
        return;
    const char *why = why_unseen(owners, owner);
    char *reason = why ? string_printf("%s%s", why, remedy_for(owners, owner)) : NULL;
    join(coverage, (Covered){owner->title, owner->runtime, owner->born, owner->heavy_at, reason});
    free(reason);
}

/* Keeps the processes that ran late enough and long enough to bear on the verdict. */
static void drop_brief_entries(Coverage *coverage, double earliest_end, double shortest)
{
    Coverage kept = {0};
    for (const Covered *each = coverage->items; each < coverage->items + coverage->count; each++)
        if (each->to_second >= earliest_end && each->to_second - each->from_second >= shortest)
            coverage_add(&kept, *each);
    coverage_free(coverage);
    *coverage = kept;
}

Coverage owners_coverage(const Owners *owners, double now)
{
    Coverage coverage = coverage_copy(&owners->ended);
    for (size_t i = 0; i < owners->count; i++)
        enter(owners, &owners->items[i], &coverage);
    drop_brief_entries(&coverage, LATE_SHARE * now, LASTING_SHARE * now);
    return coverage;
}

static void owner_free(Owner *owner)
{
    if (owner->poller)
        RUNTIME_SUPPORT[owner->runtime].poller->close(owner->poller);
    free(owner->title);
    free(owner->trouble);
}

/* A process that has called exec is another program. */
static bool is_still_running(const Owner *owner, const Tree *tree)
{
    const OsProcess *process =
        owner->member < tree->count ? &tree->members[owner->member].process : NULL;
    return process && process->started == owner->process.started && !process->zombie &&
           (!process->image || !owner->process.image || process->image == owner->process.image);
}

static void remove_ended(Owners *owners, const Tree *tree, double now)
{
    size_t kept = 0;
    for (Owner *owner = owners->items; owner < owners->items + owners->count; owner++) {
        if (owner->member >= tree->count ||
            tree->members[owner->member].process.pid != owner->process.pid)
            owner->member = tree_index(tree, owner->process.pid);
        if (is_still_running(owner, tree)) {
            owners->items[kept++] = *owner;
        } else {
            enter(owners, owner, &owners->ended);
            owner_free(owner);
        }
    }
    owners->count = kept;
    if (owners->ended.count > MOST_ENTRIES)
        drop_brief_entries(&owners->ended, LATE_SHARE * now, LASTING_SHARE * now / 2);
}

static Owner *find_owner(const Owners *owners, size_t member)
{
    for (size_t i = 0; i < owners->count; i++)
        if (owners->items[i].member == member)
            return &owners->items[i];
    return NULL;
}

static void look(const Owners *owners, Owner *owner, double now)
{
    OsRuntime runtime = os_process_runtime(&owner->process);
    owner->runtime = runtime.kind ? runtime.kind : owner->runtime;
    os_runtime_close(&runtime);
    const Poller *poller = RUNTIME_SUPPORT[owner->runtime].poller;
    owner->poller = poller ? poller->open(&owner->process, &owners->polling) : NULL;
    if (!owner->title)
        owner->title = os_process_title(owner->process.pid);
    const bool is_known = RUNTIMES[owner->runtime].has_collector && (!poller || owner->poller);
    owner->next_look =
        is_known ? (double)INFINITY
                 : now + fmin(fmax(now - owner->born, SHORTEST_WAIT_SECONDS), LONGEST_WAIT_SECONDS);
}

static double bytes_of(const Member *member)
{
    return member->measured ? fmax(member->values[footprint_own_series()], 0) : 0;
}

/* Whether the process, however small, has most of the tree's gain since a quarter to half of its
 * age. */
static bool holds_the_growth(Owner *owner, double total, double now)
{
    const double age = now - owner->born;
    if (age >= 2 * owner->marks[1].age) {
        owner->marks[0] = owner->marks[1];
        owner->marks[1] = (OwnerMark){age, owner->bytes, total};
    }
    const double gain = owner->bytes - owner->marks[0].bytes;
    return gain > LEAST_GAIN_BYTES && gain > (total - owner->marks[0].tree_bytes) / 2;
}

void owners_update(Owners *owners, const Tree *tree, double now)
{
    remove_ended(owners, tree, now);
    double total = 0;
    for (size_t i = 0; i < tree->count; i++)
        total += bytes_of(&tree->members[i]);
    for (size_t i = 0; i < tree->count; i++) {
        const Member *member = &tree->members[i];
        const bool has_threads = member->process.threads >= COLLECTORS_THREADS;
        const bool has_weight =
            bytes_of(member) >= fmin(WEIGHTY_SHARE, 0.5 / (double)tree->count) * total;
        const bool is_wanted =
            owners->is_asked || owners->has_light_heap || owners->polling.is_attached;
        if (!member->measured || !(has_threads || is_wanted))
            continue;
        Owner *owner = find_owner(owners, i);
        if (!owner && (has_threads || has_weight) && owners->count < MOST_OWNERS) {
            const Owner fresh = {member->process,
                                 i,
                                 .born = now,
                                 .next_look = now + (owners->is_asked ? 0 : SHORTEST_WAIT_SECONDS),
                                 .busy_at = now,
                                 .heavy_at = NAN,
                                 .first_bytes = bytes_of(member),
                                 .read_at = NAN};
            const size_t added = APPEND(owners->items, owners->count, fresh);
            owner = &owners->items[added];
        }
        if (!owner)
            continue;
        owner->busy_at =
            member->process.cpu_seconds > owner->process.cpu_seconds ? now : owner->busy_at;
        owner->process = member->process;
        owner->bytes = bytes_of(member);
        owner->seen_at = now;
        owner->heavy_at = holds_the_growth(owner, total, now) || has_weight ? now : owner->heavy_at;
        owner->has_child = false;
        for (size_t child = 0; child < tree->count; child++)
            owner->has_child =
                owner->has_child || tree->members[child].process.parent == member->process.pid;
        if (now >= owner->next_look)
            look(owners, owner, now);
    }
}

void owners_free(Owners *owners)
{
    for (size_t i = 0; i < owners->count; i++)
        owner_free(&owners->items[i]);
    free(owners->items);
    coverage_free(&owners->ended);
    *owners = (Owners){0};
}
