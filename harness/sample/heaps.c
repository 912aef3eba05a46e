#include "harness/sample/heaps.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "harness/runtimes/runtimes.h"

/* A launcher may take this long to start the program whose imports count. */
static const double LATEST_START_SECONDS = 5;
/* With no flag, readings get far apart. So one is asked for at this share of the duration. */
static const double CLOSING_SHARE = 0.97;
static const double BETWEEN_IMPORTS_SECONDS = 1, LONGEST_START_SECONDS = 120;

typedef struct {
    size_t member;
    TableHeader header;
} Report;

typedef struct {
    Report *items;
    size_t count;
} Reports;

static void add_tables(Reports *reports, const char *folder, const Tree *tree)
{
    TableFiles files = tables_list(folder);
    for (size_t i = 0; i < files.count; i++) {
        Report report = {tree_index(tree, files.items[i].pid)};
        if (report.member < tree->count && tree->members[report.member].measured &&
            table_read_header_at(files.items[i].path, &report.header))
            APPEND(reports->items, reports->count, report);
    }
    tables_free(&files);
}

/* In a process with a collector, malloc's heap is left out of the live heap. */
static bool is_counted(const Heaps *heaps, const Reports *reports, const Report *report)
{
    bool has_collector = false;
    for (const Report *other = reports->items; other < reports->items + reports->count; other++)
        has_collector |= other->member == report->member && other->header.is_collected;
    for (const Owner *owner = heaps->owners.items;
         owner < heaps->owners.items + heaps->owners.count; owner++)
        has_collector |= owner->member == report->member && RUNTIMES[owner->runtime].has_collector;
    return report->header.is_collected || !has_collector;
}

static void add_other(Gauges *gauges, const TableGauge *gauge)
{
    size_t i = 0;
    while (i < gauges->count && strcmp(gauges->items[i].name, gauge->name) != 0)
        i++;
    if (i < gauges->count)
        gauges->items[i].value += gauge->value;
    else if (i < MOST_GAUGES)
        gauges->items[gauges->count++] = *gauge;
}

/* The first reading of a series sets every member to 0, so that the sum is not NAN. */
static void add_part(Tree *tree, size_t member, SeriesId id, double bytes,
                     bool has_sum[SERIES_COUNT])
{
    for (size_t i = 0; i < tree->count && !has_sum[id]; i++)
        tree->members[i].values[id] = 0;
    has_sum[id] = true;
    tree->members[member].values[id] += bytes;
}

/* A probe that reads a collected heap has its gauges from the start. */
static bool is_probed(const Reports *reports, size_t member)
{
    for (const Report *report = reports->items; report < reports->items + reports->count; report++)
        if (report->member == member && report->header.is_collected &&
            report->header.gauges[0].name[0])
            return true;
    return false;
}

/* What is due at this sample, since each sum must have all of its parts. */
typedef struct {
    bool collected; /* the live heap */
    bool rest;      /* which waits only where a probe reads a collected heap */
} News;

static News take_news(Heaps *heaps, const Reports *reports)
{
    uint64_t collections = 0;
    bool any_probed = false, any_counted = false, any_collection = false;
    for (const Report *report = reports->items; report < reports->items + reports->count;
         report++) {
        const bool probed = report->header.is_collected && is_probed(reports, report->member);
        any_probed = any_probed || probed;
        collections += probed ? report->header.readings : 0;
    }
    for (const Owner *owner = heaps->owners.items;
         owner < heaps->owners.items + heaps->owners.count; owner++) {
        const bool counted = owner->is_polled && !is_probed(reports, owner->member);
        any_counted = any_counted || counted;
        any_collection = any_collection || (counted && owner->polled.has_collected);
    }
    any_collection = any_collection || collections > heaps->collections;
    heaps->collections = collections;
    return (News){any_collection || !(any_probed || any_counted), any_collection || !any_probed};
}

/* Class metadata is taken from outside, whether or not there is a probe inside. */
static void add_polled(Tree *tree, const Owner *owner, bool has_agent, News news,
                       bool has_sum[SERIES_COUNT])
{
    const PolledHeap *heap = &owner->polled;
    if (!isnan(heap->class_bytes))
        add_part(tree, owner->member, SERIES_CLASSES, heap->class_bytes, has_sum);
    if (!isnan(heap->goroutines))
        add_part(tree, owner->member, SERIES_GOROUTINES, heap->goroutines, has_sum);
    if (!has_agent && news.rest && !isnan(heap->size_bytes))
        add_part(tree, owner->member, SERIES_HEAP_SIZE, heap->size_bytes, has_sum);
    if (!has_agent && news.collected && !isnan(heap->live_bytes))
        add_part(tree, owner->member, SERIES_LIVE_HEAP, heap->live_bytes, has_sum);
}

static bool is_series(const TableGauge *gauge)
{
    return !string_equal(gauge->name, GAUGE_OF_HEAP_LIMIT) &&
           !string_equal(gauge->name, GAUGE_OF_GAP) &&
           !string_equal(gauge->name, GAUGE_OF_OBJECTS) &&
           !string_equal(gauge->name, GAUGE_OF_START_UP);
}

static double gauge_of(const Report *report, const char *name)
{
    for (size_t i = 0; i < TABLE_MOST_GAUGES; i++)
        if (string_equal(report->header.gauges[i].name, name))
            return report->header.gauges[i].value;
    return NAN;
}

/* Each binding has a counter of its own, so a sum would foretell the wrap too early. Only the one
 * that is furthest on is recorded, with its epochs. */
static bool is_outrun(const Reports *reports, const Report *report, SeriesId id)
{
    if (id != SERIES_TFJS_IDS && id != SERIES_TFJS_EPOCHS)
        return false;
    const char *name = BUILT_IN_SERIES[SERIES_TFJS_IDS].name;
    const Report *furthest = reports->items;
    for (const Report *other = reports->items; other < reports->items + reports->count; other++)
        furthest = gauge_of(other, name) > fmax(gauge_of(furthest, name), -1) ? other : furthest;
    return report != furthest;
}

static void add_report(Tree *tree, const Reports *reports, const Report *report, News news,
                       bool has_sum[SERIES_COUNT], Gauges *gauges)
{
    for (size_t i = 0; i < TABLE_MOST_GAUGES && report->header.gauges[i].name[0]; i++) {
        const TableGauge *gauge = &report->header.gauges[i];
        const SeriesId id = series_kind_of(gauge->name).id;
        if (!is_series(gauge) || is_outrun(reports, report, id))
            continue;
        if (id != SERIES_LIVE_HEAP && id != SERIES_HEAP_SIZE) {
            if (news.rest)
                add_other(gauges, gauge);
        } else if (id == SERIES_LIVE_HEAP ? news.collected : news.rest) {
            add_part(tree, report->member, id, gauge->value, has_sum);
        }
    }
}

static void note_reports(Owner *owner, const Reports *reports, double now)
{
    uint64_t readings = 0;
    bool has_live_heap = false;
    for (const Report *report = reports->items; report < reports->items + reports->count;
         report++) {
        const TableHeader *header = &report->header;
        if (report->member != owner->member)
            continue;
        owner->has_probe = true;
        owner->is_collected = owner->is_collected || header->is_collected;
        readings += header->is_collected ? header->readings : 0;
        has_live_heap =
            has_live_heap || (header->is_collected && !(gauge_of(report, GAUGE_OF_GAP) > 0) &&
                              gauge_of(report, BUILT_IN_SERIES[SERIES_LIVE_HEAP].name) > 0);
        if (header->trouble[0] && !owner->trouble)
            owner->trouble = string_clean(header->trouble, strlen(header->trouble));
        if (header->stopping_pause_seconds > 0 && !owner->trouble)
            owner->trouble = string_copy("a forced collection paused it for too long");
    }
    owner->read_at = readings != owner->readings && has_live_heap ? now : owner->read_at;
    owner->readings = readings;
}

static void poll(Heaps *heaps, Owner *owner, const Reports *reports, double now, Forcing forcing)
{
    const bool has_agent = is_probed(reports, owner->member);
    PolledHeap *heap = &owner->polled;
    owner->is_polled = owner->poller && RUNTIME_SUPPORT[owner->runtime].poller->read(
                                            owner->poller, &owner->process, now - owner->born,
                                            has_agent ? FORCE_NEVER : forcing, heap);
    if (owner->poller && !has_agent && !(owner->has_probe && owner->trouble))
        string_replace(&owner->trouble, heap->trouble);
    if (!owner->is_polled || has_agent)
        return;
    owner->read_at = heap->has_collected ? now : owner->read_at;
    heaps->forced_count += heap->forced_seconds > 0;
    heaps->forced_seconds += heap->forced_seconds;
}

/* Only the first stretch counts: a helper that is started later has imports too. */
static void note_start_up(Heaps *heaps, const Reports *reports, double now)
{
    bool is_starting = false;
    for (size_t i = 0; i < reports->count; i++)
        is_starting = is_starting || gauge_of(&reports->items[i], GAUGE_OF_START_UP) > 0;
    heaps->has_started =
        heaps->has_started || now > LONGEST_START_SECONDS ||
        (!is_starting &&
         now > (heaps->starting_until > 0 ? heaps->starting_until + BETWEEN_IMPORTS_SECONDS
                                          : LATEST_START_SECONDS));
    heaps->starting_until = is_starting && !heaps->has_started ? now : heaps->starting_until;
}

static double least_spare_bytes(const Heaps *heaps, const Reports *reports, const Tree *tree)
{
    double least = NAN;
    for (const Report *report = reports->items; report < reports->items + reports->count; report++)
        least = fmin(least, gauge_of(report, GAUGE_OF_HEAP_LIMIT) -
                                tree->members[report->member].values[SERIES_LIVE_HEAP]);
    for (const Owner *owner = heaps->owners.items;
         owner < heaps->owners.items + heaps->owners.count; owner++)
        if (owner->is_polled)
            least = fmin(least, owner->polled.limit_bytes -
                                    tree->members[owner->member].values[SERIES_LIVE_HEAP]);
    return least;
}

void heaps_open(Heaps *heaps, const Plan *plan, const char *folder)
{
    const bool is_asked = plan->heap || plan->sites;
    *heaps = (Heaps){.folder = folder,
                     .may_force = plan->heap || plan->light_heap,
                     .closing_second = plan->light_heap && plan->duration > 0
                                           ? CLOSING_SHARE * plan->duration
                                           : (double)NAN,
                     .owners = {.is_asked = is_asked,
                                .has_light_heap = plan->light_heap,
                                .is_self_read = plan->workload == WORKLOAD_FUNCTION,
                                .polling = {is_asked ? folder : NULL, plan->sites,
                                            plan->workload == WORKLOAD_ATTACHED}},
                     .spare_bytes = NAN};
}

static Forcing ask_for_last_reading(Heaps *heaps, double now)
{
    if (!(now >= heaps->closing_second))
        return heaps->may_force ? FORCE_WHEN_DUE : FORCE_NEVER;
    heaps->closing_second = NAN;
    if (heaps->folder)
        tables_request(heaps->folder, REQUEST_FOR_READING);
    return FORCE_SOON;
}

void heaps_read(Heaps *heaps, Tree *tree, double now, Gauges *gauges)
{
    Reports reports = {0};
    add_tables(&reports, heaps->folder, tree);
    Owners *owners = &heaps->owners;
    owners_update(owners, tree, now);
    const Forcing forcing = ask_for_last_reading(heaps, now);
    for (Owner *owner = owners->items; owner < owners->items + owners->count; owner++) {
        note_reports(owner, &reports, now);
        poll(heaps, owner, &reports, now, forcing);
    }
    note_start_up(heaps, &reports, now);

    const News news = take_news(heaps, &reports);
    bool has_sum[SERIES_COUNT] = {0};
    for (const Report *report = reports.items; report < reports.items + reports.count; report++)
        if (is_counted(heaps, &reports, report))
            add_report(tree, &reports, report, news, has_sum, gauges);
    for (const Owner *owner = owners->items; owner < owners->items + owners->count; owner++)
        if (owner->is_polled)
            add_polled(tree, owner, is_probed(&reports, owner->member), news, has_sum);
    if (has_sum[SERIES_LIVE_HEAP])
        heaps->spare_bytes = least_spare_bytes(heaps, &reports, tree);
    free(reports.items);
}

void heaps_close(Heaps *heaps)
{
    owners_free(&heaps->owners);
}
