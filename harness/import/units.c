/* The unit of sizes that have none. It is taken only where no other unit is likely. */
#include <math.h>

#include "base/memory.h"
#include "harness/import/log.h"

typedef struct {
    double peak, count;
    bool in_pages, in_fours, in_thousands; /* every reading is a multiple of that */
} Spread;

static Spread spread_of(const Samples *samples, size_t column, double scale)
{
    Spread spread = {0, 0, true, true, true};
    for (size_t row = 0; row < samples->count; row++) {
        const double value = samples_get(samples, row, column) / scale;
        if (value > 0)
            spread = (Spread){fmax(spread.peak, value), spread.count + 1,
                              spread.in_pages && fmod(value, 4096) == 0,
                              spread.in_fours && fmod(value, 4) == 0,
                              spread.in_thousands && fmod(value, 1000) == 0};
    }
    return spread;
}

/* Pages are whole multiples of 4,096 bytes, and no process has ten million MiB. Large numbers that
 * are all multiples of 4 may well be pages in KiB, but a heap's are not. */
static bool must_be_bytes(const Sheet *sheet, size_t column)
{
    const Meaning *meaning = &sheet->sources[column].meaning;
    const Spread spread = spread_of(&sheet->samples, column, 1);
    const bool may_be_kib =
        spread.in_fours && !spread.in_thousands && !meaning_mentions(meaning->series, "heap");
    if (meaning->use == USE_FREE) /* which is large in any unit */
        return spread.peak > 2e9;
    return spread.peak >= (spread.in_pages && spread.count > 1 ? MIB(1) : may_be_kib ? 1e9 : 1e7);
}

/* The only unit in which that is a likely size for a machine, or 0. */
static double unit_of_machine(double total)
{
    if (total >= 3e9 || (total >= 2e8 && fmod(total, 4096) == 0))
        return 1;
    return total >= 1.1e6 && total < 9e8 ? KIB(1) : total >= 2100 && total < 2e5 ? MIB(1) : 0;
}

/* One column shows it for all. */
static double find_unit(const Sheet *sheet)
{
    bool in_bytes = false;
    for (size_t i = 0; i < sheet->count; i++) {
        const Source *source = &sheet->sources[i];
        if (source_lacks_unit(source) && source->meaning.use == USE_MACHINE)
            return unit_of_machine(source->climb.last);
        in_bytes = in_bytes || (source_lacks_unit(source) && must_be_bytes(sheet, i));
    }
    return in_bytes ? 1 : 0;
}

/* Sizes that were taken for KiB are whole pages, or else too large to have been MiB. */
static bool may_be_mib(const Sheet *sheet)
{
    bool in_pages = true;
    double peak = 0;
    for (size_t i = 0; i < sheet->count; i++) {
        const Spread spread = spread_of(&sheet->samples, i, KIB(1));
        in_pages = in_pages && spread.in_fours, peak = fmax(peak, spread.peak);
    }
    return !in_pages && peak < MIB(1);
}

static bool is_in_use(const Source *source)
{
    const MemoryUse use = source->meaning.use;
    return use == USE_MEMORY || use == USE_GARBAGE || use == USE_MAY_HAVE_CACHE;
}

/* A series whose unit stays open is set aside, unless nothing as good is left. */
bool sheet_settle_units(const Pass *pass, Sheet *sheet)
{
    const double unit = find_unit(sheet);
    const Source *open = NULL;
    bool knows_use = false, knows_any = false;
    for (size_t i = 0; i < sheet->count; i++) {
        Source *source = &sheet->sources[i];
        for (size_t row = 0; unit > 1 && source_lacks_unit(source) && row < sheet->samples.count;
             row++)
            samples_set(&sheet->samples, row, i,
                        round(samples_get(&sheet->samples, row, i) * unit));
        source->bare_scale = source_lacks_unit(source) ? unit : source->bare_scale;
        if (!source->is_size || !source->climb.count)
            continue;
        if (!source_lacks_unit(source))
            knows_any = true, knows_use = knows_use || is_in_use(source);
        else if (!open || (is_in_use(source) && !is_in_use(open)))
            open = source;
    }
    if (open && !(is_in_use(open) ? knows_use : knows_any))
        return error_input(
            pass->error,
            "'%s' has no unit, and %.10g could be bytes, KiB or MiB. Say which, as in: --unit MiB",
            *open->meaning.label ? open->meaning.label : "that column", open->climb.last);
    if (pass->tool && pass->tool->may_count_mib && pass->hints->unit_bytes <= 0 &&
        may_be_mib(sheet))
        return error_input(
            pass->error,
            "it is from %s, and its numbers could be KiB or MiB. Say which, as in: --unit MiB",
            pass->tool->name);
    return true;
}
