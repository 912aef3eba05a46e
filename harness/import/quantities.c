/* What a sheet's numbers are in, and which of them tell how much memory is in use. */
#include <math.h>

#include "base/memory.h"
#include "harness/import/settle.h"

static bool is_open(const Source *source)
{
    return source->bare_scale <= 0 && source->has_bare && !source->has_units;
}

/* Pages are whole multiples of 4,096 bytes, and no process has a heap of ten million MiB. Large
 * numbers that are all multiples of 4 may well be pages in KiB. */
static bool must_be_bytes(const Samples *samples, size_t column)
{
    double peak = 0, count = 0;
    bool in_pages = true, in_fours = true;
    for (size_t row = 0; row < samples->count; row++) {
        const double value = samples_get(samples, row, column);
        if (!(value > 0))
            continue;
        peak = fmax(peak, value), count++;
        in_pages = in_pages && !(fmod(value, 4096) > 0);
        in_fours = in_fours && !(fmod(value, 4) > 0) && fmod(value, 1000) > 0;
    }
    return in_pages ? peak >= MIB(1) : peak >= (in_fours && count >= 5 ? 1e9 : 1e7);
}

/* The only unit in which that is a likely size for a machine, or 0. */
static double unit_of_machine(double total)
{
    const bool in_pages = total >= 2e8 && !(fmod(total, 4096) > 0);
    return total >= 3e9 || in_pages        ? 1
           : total >= 1.1e6 && total < 9e8 ? KIB(1)
           : total >= 2100 && total < 2e5  ? MIB(1)
                                           : 0;
}

/* Free memory is large in any unit, so it tells nothing. */
static double unit_of_open_columns(const Sheet *sheet)
{
    bool in_bytes = false;
    for (size_t i = 0; i < sheet->run.recording.series_count; i++) {
        const Source *source = &sheet->sources[i];
        if (is_open(source) && source->meaning.use == USE_MACHINE)
            return unit_of_machine(source->latest);
        in_bytes = in_bytes ||
                   (is_open(source) && (source->meaning.use != USE_FREE || source->latest > 2e9) &&
                    must_be_bytes(&sheet->run.recording.samples, i));
    }
    return in_bytes ? 1 : 0;
}

static bool is_in_use(const Sheet *sheet, size_t column)
{
    const MemoryUse use = sheet->sources[column].meaning.use;
    return sheet->run.recording.series[column].unit == UNIT_BYTES &&
           sheet->run.recording.series[column].role != ROLE_COUNTS &&
           !isnan(sheet->sources[column].latest) &&
           (use == USE_MEMORY || use == USE_GARBAGE || use == USE_MAY_HAVE_CACHE);
}

/* The lowest and highest of a column, and whether each reading is a multiple of `step`. */
typedef struct {
    double least, most;
    bool in_steps;
} Spread;

static Spread spread_of(const Samples *samples, size_t column, double step)
{
    Spread spread = {INFINITY, 0, true};
    for (size_t row = 0; row < samples->count; row++) {
        const double value = samples_get(samples, row, column);
        spread = (Spread){fmin(spread.least, value), fmax(spread.most, value),
                          spread.in_steps && !(fmod(value, step) > 0)};
    }
    return spread;
}

static bool is_frozen(const Sheet *sheet)
{
    for (size_t i = 0; i < sheet->run.recording.series_count; i++) {
        const Spread spread = spread_of(&sheet->run.recording.samples, i, 1);
        if (spread.most > spread.least)
            return false;
    }
    return sheet->run.recording.samples.count > 2;
}

/* Sizes that were taken for KiB are whole pages, or else too large to have been MiB. */
static bool may_be_mib(const Sheet *sheet)
{
    bool in_pages = true;
    double most = 0;
    for (size_t i = 0; i < sheet->run.recording.series_count; i++) {
        const Spread spread = spread_of(&sheet->run.recording.samples, i, KIB(4));
        in_pages = in_pages && spread.in_steps, most = fmax(most, spread.most);
    }
    return !in_pages && most < MIB(1024);
}

/* A machine's memory in whole GiB, as from free -h, hides a leak until that is several. */
static bool is_too_coarse(const Sheet *sheet)
{
    bool of_machine = false, is_coarse = false;
    for (size_t i = 0; i < sheet->run.recording.series_count; i++) {
        const Spread spread = spread_of(&sheet->run.recording.samples, i, MIB(1024));
        of_machine = of_machine || sheet->sources[i].meaning.use == USE_MACHINE;
        is_coarse = is_coarse || (is_in_use(sheet, i) && spread.in_steps &&
                                  spread.most - spread.least <= MIB(1024));
    }
    return of_machine && is_coarse;
}

static bool check_tool(const Pass *pass, const Sheet *sheet)
{
    const Tool *tool = pass->tool;
    if (!tool)
        return true;
    if (tool->if_frozen && is_frozen(sheet))
        return error_input(pass->error, "it is from %s, and %s.", tool->name, tool->if_frozen);
    if (tool->may_count_mib && pass->hints->unit_bytes <= 0 && may_be_mib(sheet))
        return error_input(pass->error,
                           "it is from %s, and its numbers could be KiB or MiB. "
                           "Say which, as in: --unit MiB",
                           tool->name);
    return !is_too_coarse(sheet) ||
           error_input(pass->error,
                       "it is from %s, and its sizes are rounded to whole GiB, "
                       "which would hide a leak. Log them in MiB.",
                       tool->name);
}

/* A series whose unit stays open is dropped, unless no memory in use would be left. */
bool sheet_settle_units(const Log *log, Sheet *sheet)
{
    Samples *samples = &sheet->run.recording.samples;
    const double unit = unit_of_open_columns(sheet);
    const Source *open = NULL;
    bool any_in_use = false, any_known = false;
    for (size_t i = 0; i < sheet->run.recording.series_count; i++) {
        Source *source = &sheet->sources[i];
        if (is_open(source) && unit != 1)
            for (size_t row = 0; row < samples->count; row++)
                samples_set(samples, row, i,
                            unit > 0 ? round(samples_get(samples, row, i) * unit) : (double)NAN);
        source->bare_scale = is_open(source) ? unit : source->bare_scale;
        if (is_open(source) && (!open || (is_in_use(sheet, i) && open->meaning.use != USE_MEMORY)))
            open = source;
        any_in_use = any_in_use || (!is_open(source) && is_in_use(sheet, i));
        any_known =
            any_known || (!is_open(source) && sheet->run.recording.series[i].unit == UNIT_BYTES &&
                          !isnan(source->latest));
    }
    if (!open || any_in_use || (any_known && open->meaning.use != USE_MEMORY))
        return check_tool(&log->pass, sheet);
    return error_input(log->pass.error,
                       "%s%s%s has no unit, and %.10g could be bytes, KiB or MiB. "
                       "Say which, as in: --unit MiB",
                       *open->meaning.label ? "'" : "that column", open->meaning.label,
                       *open->meaning.label ? "'" : "", open->latest);
}

static bool has_readings(const Sheet *sheet, size_t column)
{
    return samples_next_row(&sheet->run.recording.samples, 0, column) <
           sheet->run.recording.samples.count;
}

/* The first with this use and, unless that is NULL, one of these words in its name; or SIZE_MAX. */
static size_t find_column(const Sheet *sheet, MemoryUse use, const char *words)
{
    for (size_t i = 0; i < sheet->run.recording.series_count; i++)
        if (sheet->sources[i].meaning.use == use && has_readings(sheet, i) &&
            (use == USE_COLLECTIONS || (sheet->run.recording.series[i].unit == UNIT_BYTES &&
                                        sheet->run.recording.series[i].role != ROLE_COUNTS)) &&
            (!words || meaning_mentions(sheet->run.recording.series[i].name, words)))
            return i;
    return SIZE_MAX;
}

static size_t add_column(Sheet *sheet, const char *label, const char *series, MemoryUse use)
{
    Source source = {{FIELD_SERIES, .scale = 1, .use = use}, 1, .has_units = true};
    snprintf(source.meaning.label, sizeof source.meaning.label, "%s", label);
    snprintf(source.meaning.series, sizeof source.meaning.series, "%s", series);
    size_t count = sheet->run.recording.series_count;
    if (!recording_series_named(&sheet->run.recording, series))
        APPEND(sheet->sources, count, source);
    return recording_find_or_add_series(&sheet->run.recording, series);
}

/* Free memory falls as the page cache fills, and that is no leak. */
static void add_available(Sheet *sheet, size_t free_column)
{
    Samples *samples = &sheet->run.recording.samples;
    const size_t available = add_column(sheet, "free plus cache", "available_bytes", USE_FREE);
    for (size_t row = 0; row < samples->count; row++) {
        double sum = samples_get(samples, row, free_column);
        for (size_t i = 0; i < sheet->run.recording.series_count; i++)
            sum += sheet->sources[i].meaning.use == USE_CACHE ? samples_get(samples, row, i) : 0;
        samples_set(samples, row, available, sum);
    }
}

static bool has_collected(const Sheet *sheet, size_t row)
{
    const Samples *samples = &sheet->run.recording.samples;
    for (size_t i = 0; i < sheet->run.recording.series_count; i++)
        if (sheet->sources[i].meaning.use == USE_COLLECTIONS &&
            samples_get(samples, row, i) > samples_get(samples, row - 1, i))
            return true;
    return false;
}

/* A collection is counted as it starts, so what it leaves is the lowest reading before the next. */
static void add_live_heap(Sheet *sheet, size_t heap)
{
    Samples *samples = &sheet->run.recording.samples;
    const size_t live =
        add_column(sheet, "its lowest after each old collection", "live_heap_bytes", USE_MEMORY);
    for (size_t row = 1, lowest = 0; row < samples->count; row++) {
        const double value = samples_get(samples, row, heap);
        if (!has_collected(sheet, row)) {
            if (!lowest || !(value < samples_get(samples, lowest, heap)))
                continue;
            samples_set(samples, lowest, live, NAN);
        }
        samples_set(samples, lowest = row, live, value);
    }
}

/* The columns of a line from `free`. */
typedef struct {
    size_t total, used, free, cache, last;
} FreeColumns;

/* Before procps 3.3.10, `used` had the cache in it, and the last column was more cache. */
static bool is_old_free(const Samples *samples, FreeColumns at)
{
    bool last_is_available = true;
    for (size_t row = 0; row < samples->count; row++) {
        const double total = samples_get(samples, row, at.total), rounding = total / 40,
                     used = samples_get(samples, row, at.used),
                     unused = samples_get(samples, row, at.free),
                     cache = samples_get(samples, row, at.cache),
                     last = samples_get(samples, row, at.last);
        if (fabs(used + unused - total) > rounding || cache + last > used)
            return false;
        last_is_available = last_is_available && fabs(last - unused) <= cache + 2 * rounding;
    }
    return !last_is_available;
}

static void renew_old_free(Sheet *sheet)
{
    Samples *samples = &sheet->run.recording.samples;
    const FreeColumns at = {
        find_column(sheet, USE_MACHINE, NULL), find_column(sheet, USE_MEMORY, "used"),
        find_column(sheet, USE_FREE, "free"), find_column(sheet, USE_CACHE, NULL),
        find_column(sheet, USE_FREE, "available")};
    if (at.total == SIZE_MAX || at.used == SIZE_MAX || at.free == SIZE_MAX ||
        at.cache == SIZE_MAX || at.last == SIZE_MAX || !is_old_free(samples, at))
        return;
    for (size_t row = 0; row < samples->count; row++) {
        const double cache =
            samples_get(samples, row, at.cache) + samples_get(samples, row, at.last);
        samples_set(samples, row, at.cache, cache);
        samples_set(samples, row, at.used, samples_get(samples, row, at.used) - cache);
        samples_set(samples, row, at.last, samples_get(samples, row, at.free) + cache);
    }
    snprintf(sheet->sources[at.used].meaning.label, sizeof sheet->sources->meaning.label,
             "used less cache");
}

static size_t count_readings(const Sheet *sheet, size_t column)
{
    const Samples *samples = &sheet->run.recording.samples;
    size_t count = 0;
    for (size_t row = 0; (row = samples_next_row(samples, row, column)) < samples->count; row++)
        count++;
    return count;
}

static void derive_columns(Sheet *sheet)
{
    const size_t free_column = find_column(sheet, USE_FREE, NULL);
    const size_t heap = find_column(sheet, USE_GARBAGE, NULL);
    const size_t collections = find_column(sheet, USE_COLLECTIONS, NULL);
    if (free_column != SIZE_MAX && find_column(sheet, USE_CACHE, NULL) != SIZE_MAX &&
        find_column(sheet, USE_MEMORY, NULL) == SIZE_MAX &&
        find_column(sheet, USE_FREE, "available avail") == SIZE_MAX)
        add_available(sheet, free_column);
    if (heap != SIZE_MAX && collections != SIZE_MAX)
        add_live_heap(sheet, heap);
    renew_old_free(sheet);
}

/* Swap and shared memory are only a part of what a machine uses. */
static bool has_memory_in_use(const Sheet *sheet)
{
    for (size_t i = 0; i < sheet->run.recording.series_count; i++)
        if (sheet->sources[i].meaning.use == USE_MEMORY && is_in_use(sheet, i) &&
            count_readings(sheet, i) >= 2 &&
            !meaning_mentions(sheet->run.recording.series[i].name, "swap shared"))
            return true;
    return false;
}

static bool may_hold_cache(const Sheet *sheet, size_t column)
{
    const Samples *samples = &sheet->run.recording.samples;
    const size_t cache = find_column(sheet, USE_CACHE, "cached");
    for (size_t row = 0; cache != SIZE_MAX && row < samples->count; row++)
        if (samples_get(samples, row, column) < samples_get(samples, row, cache))
            return false;
    return true;
}

static SeriesRole role_of(const Sheet *sheet, size_t column, bool has_use)
{
    const size_t available = find_column(sheet, USE_FREE, "available avail");
    const bool has_free = find_column(sheet, USE_FREE, NULL) != SIZE_MAX;
    switch (sheet->sources[column].meaning.use) {
    case USE_MEMORY:
        return sheet->run.recording.series[column].role;
    case USE_FREE:
        return has_use || (available != SIZE_MAX && column != available) ? ROLE_SHOWN : ROLE_DRAINS;
    case USE_CACHE: /* where nothing says that it is the machine's, it is the program's own */
        return has_free || find_column(sheet, USE_CACHE, "buffers buff page file") != SIZE_MAX
                   ? ROLE_SHOWN
                   : ROLE_DECIDES;
    case USE_MAY_HAVE_CACHE:
        return has_free && may_hold_cache(sheet, column) ? ROLE_SHOWN : ROLE_DECIDES;
    case USE_GARBAGE:
        return has_use ? ROLE_SHOWN : ROLE_BOUNDS;
    default:
        return ROLE_SHOWN;
    }
}

void sheet_settle_roles(const Log *log, Sheet *sheet)
{
    if (!log->pass.exact)
        derive_columns(sheet);
    const bool has_use = has_memory_in_use(sheet);
    for (size_t i = 0; i < sheet->run.recording.series_count; i++)
        sheet->run.recording.series[i].role = role_of(sheet, i, has_use);
}
