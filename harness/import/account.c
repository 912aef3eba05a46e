/* The note `read`, which tells the user what was understood. */
#include <math.h>

#include "base/memory.h"
#include "harness/import/parts.h"

enum { LONGEST_LIST = 300 };

static const char *unit_name(double scale)
{
    return scale < KIB(1) ? "bytes" : scale < MIB(1) ? "KiB" : scale < GIB(1) ? "MiB" : "GiB";
}

static void add_source(Text *text, const Pass *pass, const Source *source)
{
    const Meaning *meaning = &source->meaning;
    text_add(text, *meaning->label ? meaning->label : "the column");
    if (source_lacks_unit(source))
        text_add(text, " left out, as it has no unit (--unit gives it one)");
    else if (strcmp(meaning->label, meaning->series) != 0)
        text_printf(text, " as %s", meaning->series);
    if (source->is_size && source->has_bare && source->bare_scale > 0 && meaning->scale <= 0)
        text_printf(text, " (%s %s)", unit_name(source->bare_scale),
                    pass->hints->unit_bytes > 0 ? "by --unit" : "assumed");
    text_add(text, source->role == ROLE_DRAINS ? ", judged by its fall" : "");
}

char *log_account(const Log *log, const Sheet *sheet, const Recording *recording)
{
    const Pass *pass = &log->pass;
    Text text = {0}, unused = {0};
    text_printf(&text, "%s, %s", pass->format,
                units_counted((double)recording->samples.count, "row").text);
    const char *separator = ": ";
    for (const Source *source = sheet->sources; source < sheet->sources + sheet->count; source++) {
        if (source->meaning.use != USE_MEMORY && source->role == ROLE_SHOWN) {
            text_printf(&unused, ", %s", source->meaning.label);
        } else if (source->climb.count) {
            text_add(&text, separator);
            add_source(&text, pass, source);
            separator = ", ";
        }
    }
    for (size_t i = 0; i < log->others.count && unused.length < LONGEST_LIST; i++)
        if (log->others.items[i].meaning.role == FIELD_NOT_USE)
            text_printf(&unused, ", %s", log->others.items[i].meaning.label);
    if (unused.length)
        text_printf(&text, "; not memory in use:%s", unused.data + 1);
    text_free(&unused);
    if (recording->untimed)
        text_printf(&text, "; no clock, so rates are per %s",
                    isnan(recording->steps) ? "row" : "step");
    else if (pass->clock.assumed_seconds && !pass->exact && !pass->tool)
        text_add(&text, "; times taken as seconds");
    if (pass->style.depended && pass->style.decimal == ',')
        text_add(&text, "; decimal commas");
    if (pass->clock.chose_order)
        text_add(&text, "; day and month taken in the order that keeps the dates close");
    const size_t skipped = log->filled_lines - MIN_OF(pass->used_lines, log->filled_lines);
    text_printf(&text, "; %s skipped", units_counted((double)skipped, "line").text);
    return text_take(&text);
}
