/* Which of a sheet's series tell how much memory is in use, and so decide. */
#include <math.h>

#include "base/memory.h"
#include "harness/import/log.h"

enum { NONE = -1 };

/* The first size with this use and, unless that is NULL, one of these words in its name. */
static long find(const Sheet *sheet, MemoryUse use, const char *words)
{
    for (size_t i = 0; i < sheet->count; i++) {
        const Source *source = &sheet->sources[i];
        if (source->meaning.use == use && source->climb.count && !source_lacks_unit(source) &&
            (source->is_size || use == USE_COLLECTIONS) &&
            (!words || meaning_mentions(source->meaning.series, words)))
            return (long)i;
    }
    return NONE;
}

static double value_at(const Sheet *sheet, size_t row, long column)
{
    return column == NONE ? (double)NAN : samples_get(&sheet->samples, row, (size_t)column);
}

static double sum_at(const Sheet *sheet, size_t row, MemoryUse use)
{
    double sum = 0;
    for (size_t i = 0; i < sheet->count; i++)
        if (sheet->sources[i].meaning.use == use &&
            (use == USE_CACHE || !isnan(value_at(sheet, row, (long)i))))
            sum += value_at(sheet, row, (long)i);
    return sum;
}

static size_t add_derived(Sheet *sheet, const char *label, const char *series, MemoryUse use)
{
    Meaning meaning = {FIELD_SERIES, .scale = 1, .use = use};
    snprintf(meaning.label, sizeof meaning.label, "%s", label);
    snprintf(meaning.series, sizeof meaning.series, "%s", series);
    return sheet_add_source(sheet, &meaning);
}

static void set_derived(Sheet *sheet, size_t row, size_t column, double value)
{
    samples_set(&sheet->samples, row, column, value);
    if (!isnan(value))
        climb_add(&sheet->sources[column].climb, value);
}

/* Free memory falls as the page cache fills, and that is no leak. */
static void add_available(Sheet *sheet, long unused)
{
    const size_t available = add_derived(sheet, "free plus cache", "available_bytes", USE_FREE);
    for (size_t row = 0; row < sheet->samples.count; row++)
        set_derived(sheet, row, available,
                    value_at(sheet, row, unused) + sum_at(sheet, row, USE_CACHE));
}

/* A collection is counted as it starts, so what it leaves is the lowest reading before the next. */
static void add_live_heap(Sheet *sheet, long heap)
{
    const size_t live =
        add_derived(sheet, "its lowest after each old collection", "live_heap_bytes", USE_MEMORY);
    size_t lowest = 0;
    for (size_t row = 1; row <= sheet->samples.count; row++) {
        const bool has_collected =
            row == sheet->samples.count ||
            sum_at(sheet, row, USE_COLLECTIONS) > sum_at(sheet, row - 1, USE_COLLECTIONS);
        if (has_collected && lowest)
            set_derived(sheet, lowest, live, value_at(sheet, lowest, heap));
        if (has_collected || (lowest && value_at(sheet, row, heap) < value_at(sheet, lowest, heap)))
            lowest = row;
    }
}

/* Before procps 3.3.10, `used` had the cache in it, and the last column was more cache. */
static bool is_old_free(const Sheet *sheet)
{
    const double total = value_at(sheet, 0, find(sheet, USE_MACHINE, NULL)), rounding = total / 40,
                 used = value_at(sheet, 0, find(sheet, USE_MEMORY, "used")),
                 unused = value_at(sheet, 0, find(sheet, USE_FREE, "free")),
                 cache = sum_at(sheet, 0, USE_CACHE),
                 last = value_at(sheet, 0, find(sheet, USE_FREE, "available"));
    return fabs(used + unused - total) < rounding && fabs(last - unused) > cache + 2 * rounding;
}

/* Swap and shared memory are only a part of what a machine uses. */
static bool has_memory_in_use(const Sheet *sheet)
{
    for (const Source *source = sheet->sources; source < sheet->sources + sheet->count; source++)
        if (source->meaning.use == USE_MEMORY && source->is_size && source->climb.count >= 2 &&
            !source_lacks_unit(source) && !meaning_mentions(source->meaning.series, "swap shared"))
            return true;
    return false;
}

static bool may_hold_cache(const Sheet *sheet, long column)
{
    const long cache = find(sheet, USE_CACHE, "cached");
    for (size_t row = 0; row < sheet->samples.count; row++)
        if (value_at(sheet, row, column) < value_at(sheet, row, cache))
            return false;
    return true;
}

/* "Buffers" are a machine's only beside its cache or its memory in use. */
static bool names_page_cache(const Sheet *sheet)
{
    const bool is_of_machine =
        find(sheet, USE_CACHE, "cache cached") != NONE || find(sheet, USE_MEMORY, "used") != NONE;
    return find(sheet, USE_CACHE, is_of_machine ? "buffers buff page file" : "buff page file") !=
           NONE;
}

static SeriesRole role_of(const Sheet *sheet, long column, bool has_use)
{
    const Source *source = &sheet->sources[column];
    const long available = find(sheet, USE_FREE, "available avail");
    const bool has_free = find(sheet, USE_FREE, NULL) != NONE;
    switch (source_lacks_unit(source) ? USE_ASIDE : source->meaning.use) {
    case USE_MEMORY: /* a heap's size only explains, if the live heap is there to decide */
        return source->role == ROLE_EXPLAINS && !string_starts(source->meaning.series, "cgroup") &&
                       find(sheet, USE_MEMORY, "live") == NONE
                   ? ROLE_DECIDES
                   : source->role;
    case USE_FREE:
        return has_use || (available != NONE && column != available) ? ROLE_SHOWN : ROLE_DRAINS;
    case USE_CACHE: /* where nothing says that it is the machine's, it is the program's own */
        return has_free || names_page_cache(sheet) ? ROLE_SHOWN : ROLE_DECIDES;
    case USE_MAY_HAVE_CACHE:
        return has_free && may_hold_cache(sheet, column) ? ROLE_SHOWN : ROLE_DECIDES;
    case USE_GARBAGE:
        return has_use ? ROLE_SHOWN : ROLE_BOUNDS;
    default:
        return ROLE_SHOWN;
    }
}

bool sheet_settle_roles(const Pass *pass, Sheet *sheet)
{
    const long unused = find(sheet, USE_FREE, NULL), heap = find(sheet, USE_GARBAGE, NULL);
    if (pass->tool && is_old_free(sheet))
        return error_input(pass->error, "it is from free, and its 'used' has the page cache in it. "
                                        "Log the line '-/+ buffers/cache' too.");
    if (!pass->exact && unused != NONE && find(sheet, USE_CACHE, NULL) != NONE &&
        find(sheet, USE_MEMORY, NULL) == NONE && find(sheet, USE_FREE, "available avail") == NONE)
        add_available(sheet, unused);
    if (heap != NONE && find(sheet, USE_COLLECTIONS, NULL) != NONE)
        add_live_heap(sheet, heap);
    const bool has_use = has_memory_in_use(sheet);
    for (size_t i = 0; i < sheet->count; i++)
        sheet->sources[i].role = role_of(sheet, (long)i, has_use);
    return true;
}
