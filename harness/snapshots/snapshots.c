#include "harness/snapshots/snapshots.h"

#include <string.h>

#include "base/memory.h"
#include "base/units.h"
#include "harness/holders/holders.h"
#include "harness/runtimes/languages.h"
#include "harness/snapshots/turnover.h"
#include "os/clock.h"

enum { MOST_SETS = 3 };
/* A younger process is still starting. */
static const double YOUNGEST_SECONDS = 1;
/* Three snapshots are so far apart that the heap grows by this much, within bounds. A snapshot that
 * pauses the program for over LONGEST_REPEATED_PAUSE_SECONDS is the last. */
static const double GAP_BYTES = KIB(192), SHORTEST_GAP_SECONDS = 1, LONGEST_GAP_SECONDS = 6;
static const double LONGEST_REPEATED_PAUSE_SECONDS = 25, NAP_SECONDS = 0.05,
                    EXACT_GAP_SECONDS = 0.3;
/* What any snapshot takes, however small the heap. */
static const double LEAST_BYTES = MIB(8);
static const double LONGEST_ATTACHED_PAUSE_SECONDS = 5;

static Language language_of(const SiteHistory *history)
{
    const uint32_t language = history->header.language - TABLE_NATIVE;
    return language < LANGUAGE_COUNT ? (Language)language : LANGUAGE_NATIVE;
}

/* NULL unless its probe is there to dump a heap. */
static const DumpKind *dump_of(const SiteHistory *history)
{
    return history->pid && history->rows ? language_dump(language_of(history)) : NULL;
}

static bool is_wanted(const Snapshots *snapshots, const char *table)
{
    for (size_t i = 0; i < snapshots->wanted.count; i++)
        if (string_equal(snapshots->wanted.items[i], table))
            return true;
    return false;
}

static bool process_may_grow(const SiteTracker *sites, OsPid pid)
{
    for (size_t i = 0; i < sites->count; i++)
        if (sites->histories[i]->pid == pid && sites_may_grow(sites, sites->histories[i]))
            return true;
    return false;
}

void snapshots_want(Snapshots *snapshots, const SiteTracker *sites, bool all)
{
    for (size_t i = 0; i < sites->count; i++) {
        const SiteHistory *history = sites->histories[i];
        if (!dump_of(history) || sites->is_exact || is_wanted(snapshots, history->path) ||
            !(all || (history->seen_at - history->seconds[0] >= YOUNGEST_SECONDS &&
                      process_may_grow(sites, history->pid))))
            continue;
        exchange_set_wanted(history->path, true);
        strings_add(&snapshots->wanted, history->path);
    }
}

const SiteHistory *snapshots_find_ending(const Snapshots *snapshots, const SiteTracker *sites)
{
    for (size_t i = 0; i < sites->count; i++) {
        const SiteHistory *history = sites->histories[i];
        if (history->pid && is_wanted(snapshots, history->path) &&
            exchange_is_ending(history->path))
            return history;
    }
    return NULL;
}

void snapshots_dismiss(Snapshots *snapshots, const char *table)
{
    for (size_t i = 0; i < snapshots->wanted.count; i++)
        if (!table || string_equal(snapshots->wanted.items[i], table))
            exchange_set_wanted(snapshots->wanted.items[i], false);
}

bool snapshots_would_explain(const Analysis *analysis)
{
    bool memory_has_site = false; /* a lost tensor is counted, although nothing holds it */
    for (size_t i = 0; i < analysis->sites.count; i++)
        memory_has_site = memory_has_site || analysis->sites.items[i].kind != SITE_TENSORS;
    return analysis->verdict == VERDICT_RETAINED ||
           (analysis->verdict == VERDICT_GROWTH &&
            (memory_has_site || analysis->cause == CAUSE_LIVE_HEAP ||
             analysis->cause == CAUSE_CLASSES));
}

static double gauge_of(const SiteHistory *history, const char *name)
{
    for (size_t i = 0; i < TABLE_MOST_GAUGES; i++)
        if (strcmp(history->header.gauges[i].name, name) == 0 &&
            history->header.gauges[i].value > 0)
            return history->header.gauges[i].value;
    return NAN;
}

/* Without a reading of the heap, all that the process holds may be objects. */
static double object_bytes_of(const SiteHistory *history)
{
    const double objects = gauge_of(history, GAUGE_OF_OBJECTS),
                 live = gauge_of(history, BUILT_IN_SERIES[SERIES_LIVE_HEAP].name);
    OsProcess process;
    if (!isnan(objects) || !isnan(live))
        return isnan(objects) ? live : objects;
    return os_process_find(history->pid, &process) ? os_process_resident_bytes(&process) : 0;
}

/* Why there is no room for the snapshots, as a clause that the caller frees; or NULL. */
static char *lack_of_room(const SiteHistory *history, const SnapshotContext *context, size_t count)
{
    const DumpKind *kind = dump_of(history);
    const OsDisk disk = os_disk_of(history->path);
    const double bytes = object_bytes_of(history),
                 on_disk = (double)count * kind->disk_factor * bytes + LEAST_BYTES,
                 in_memory = kind->memory_factor * bytes + (disk.is_memory ? on_disk : 0) +
                             (kind->memory_factor > 0 ? LEAST_BYTES : 0);
    const double pause = kind->pause_seconds_a_gibibyte * bytes / GIB(1);
    if (context->is_attached && pause > LONGEST_ATTACHED_PAUSE_SECONDS)
        return string_printf(
            "a snapshot of its %s would pause it for about %s. Attach sooner after "
            "its next start, or start it under 'soak watch --sites'",
            units_size(bytes).text, units_time(pause).text);
    if (in_memory > context->room_bytes)
        return string_printf("a snapshot would take about %s of memory, and it had room for %s. %s",
                             units_size(in_memory).text, units_size(context->room_bytes).text,
                             context->is_attached
                                 ? "Raise its limit, or attach sooner after its next start"
                                 : "Give it a higher --max-memory or a shorter --duration");
    if (on_disk > disk.free_bytes)
        return string_printf("a snapshot would take about %s of disk, and %s is free. Set TMPDIR "
                             "(TMP on Windows) to a folder with more room",
                             units_size(on_disk).text, units_size(disk.free_bytes).text);
    return NULL;
}

static void wait_until(const SnapshotContext *context, double moment)
{
    while (os_seconds() < moment && !context->is_called_off(context->argument))
        os_sleep(NAP_SECONDS);
}

static char *fill_set(SnapshotSet *set, const SiteHistory *history, const SnapshotContext *context)
{
    const DumpKind *kind = dump_of(history);
    const SnapshotRequest request = {history->path, history->pid,
                                     kind->needs_waking && !context->is_attached,
                                     context->is_called_off, context->argument};
    const size_t count = context->is_working && !exchange_is_ending(history->path)
                             ? (context->is_in_doubt ? MOST_SNAPSHOTS : kind->snapshots)
                             : 1;
    const double gap = context->is_exact
                           ? EXACT_GAP_SECONDS
                           : fmin(fmax(GAP_BYTES / context->per_second, SHORTEST_GAP_SECONDS),
                                  LONGEST_GAP_SECONDS);
    char *trouble = lack_of_room(history, context, count);
    while (!trouble && set->count < count) {
        SnapshotFiles *files = &set->files[set->count];
        if ((trouble = exchange_take(&request, context->began, files)))
            break;
        files->attached = context->is_attached ? history->pid : 0;
        if (++set->count == count ||
            files->pause_seconds > (context->is_attached ? LONGEST_ATTACHED_PAUSE_SECONDS
                                                         : LONGEST_REPEATED_PAUSE_SECONDS))
            break;
        wait_until(context, os_seconds() + gap);
    }
    return trouble;
}

static void add_set(Snapshots *snapshots, const SiteHistory *history,
                    const SnapshotContext *context)
{
    for (size_t i = 0; i < snapshots->count; i++)
        if (snapshots->sets[i].table == history->file_id)
            return;
    if (snapshots->count == MOST_SETS)
        return;
    SnapshotSet set = {history->file_id, language_of(history)};
    SnapshotContext rest = *context;
    rest.room_bytes -= snapshots->used_bytes;
    char *trouble = fill_set(&set, history, &rest);
    snapshots->used_bytes +=
        set.count ? dump_of(history)->memory_factor * object_bytes_of(history) : 0;
    double pause_seconds = 0;
    for (size_t i = 0; i < set.count; i++)
        pause_seconds += set.files[i].pause_seconds;
    if (set.count)
        events_add(
            &snapshots->events,
            (Event){exchange_is_ending(history->path) ? EVENT_SNAPSHOT_AT_EXIT : EVENT_SNAPSHOTS,
                    .count = (double)set.count, .pause_seconds = pause_seconds});
    else
        events_add(&snapshots->events,
                   (Event){EVENT_NO_SNAPSHOT, .pid = history->pid, .text = trouble});
    APPEND(snapshots->sets, snapshots->count, set);
    free(trouble);
}

/* The heap that may hold what this table's site has made: its own, or else its process's largest.
 */
static const SiteHistory *heap_beside(const SiteTracker *sites, const SiteHistory *table)
{
    if (table && dump_of(table))
        return table;
    const SiteHistory *largest = NULL;
    for (size_t i = 0; i < sites->count; i++) {
        const SiteHistory *history = sites->histories[i];
        if (dump_of(history) && (!table || history->pid == table->pid) &&
            (!largest || object_bytes_of(history) > object_bytes_of(largest)))
            largest = history;
    }
    return largest;
}

/* A site may be in several processes. Any of those that are still there stands for them all. */
static const SiteHistory *heap_of_site(const SiteTracker *sites, const Site *site,
                                       const SiteHistory *only)
{
    for (size_t i = 0; i < sites->count; i++) {
        const SiteHistory *history = sites->histories[i];
        if (history->pid && (!only || history->pid == only->pid) &&
            site_history_has_any(history, site))
            return heap_beside(sites, history);
    }
    return NULL;
}

void snapshots_take(Snapshots *snapshots, const SiteTracker *sites, const Analysis *analysis,
                    const SnapshotContext *context, const SiteHistory *only)
{
    for (size_t i = 0; i < analysis->sites.count; i++) {
        const SiteHistory *heap = heap_of_site(sites, &analysis->sites.items[i], only);
        if (heap && !context->is_called_off(context->argument))
            add_set(snapshots, heap, context);
    }
    const SiteHistory *largest = analysis->sites.count ? NULL : heap_beside(sites, NULL);
    if (largest && (!only || only->pid == largest->pid))
        add_set(snapshots, largest, context);
}

static void read_set(Snapshots *snapshots, SnapshotSet *set)
{
    const DumpKind *kind = language_dump(set->language);
    bool is_whole = true;
    set->map = heap_map_new(set->language, kind->signs, set->table);
    for (SnapshotFiles *files = set->files; files < set->files + set->count; files++) {
        /* Two snapshots cannot be compared, so of fewer than three only the last is read. */
        if (set->count == MOST_SNAPSHOTS || files == &set->files[set->count - 1])
            is_whole = is_whole && exchange_read(files, kind, set->map);
        exchange_close(files);
    }
    if (is_whole)
        return;
    set->count = 0;
    events_add(
        &snapshots->events,
        (Event){EVENT_NO_SNAPSHOT, .pid = NAN,
                .text = "its snapshot was cut short, or is in a format that soak does not know"});
}

void snapshots_read(Snapshots *snapshots)
{
    for (size_t i = 0; i < snapshots->count; i++)
        read_set(snapshots, &snapshots->sets[i]);
}

Holders snapshots_find_holders(Snapshots *snapshots, const SiteTracker *sites,
                               const HolderQuestion *question)
{
    Holders holders = {0};
    for (SnapshotSet *set = snapshots->sets; set < snapshots->sets + snapshots->count; set++) {
        if (!set->map || !set->count)
            continue;
        for (size_t i = 0; i < sites->count && question->per_second > 0; i++)
            if (sites->histories[i]->file_id == set->table && sites->histories[i]->rows)
                turnover_discount(set->map, sites->histories[i], question->sites);
        holders_find(set->map, question, &holders);
    }
    return holders;
}

void snapshots_explain_absence(const Snapshots *snapshots, Events *events)
{
    if (snapshots->wanted.count && !snapshots->count)
        events_add(events,
                   (Event){EVENT_NO_SNAPSHOT, .pid = NAN,
                           .text = "the process that grew had gone without notice, as by "
                                   "_exit or a signal. End the run sooner, with --duration"});
}

void snapshots_close(Snapshots *snapshots)
{
    for (SnapshotSet *set = snapshots->sets; set < snapshots->sets + snapshots->count; set++) {
        for (size_t i = 0; i < set->count; i++)
            exchange_close(&set->files[i]);
        if (set->map)
            heap_map_free(set->map);
    }
    free(snapshots->sets);
    strings_free(&snapshots->wanted);
    events_free(&snapshots->events);
    *snapshots = (Snapshots){0};
}
