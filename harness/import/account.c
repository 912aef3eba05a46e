#include <math.h>

#include "base/memory.h"
#include "base/record/series.h"
#include "harness/import/settle.h"

static const char *unit_name(double scale)
{
    return scale < KIB(1) ? "bytes" : scale < MIB(1) ? "KiB" : scale < GIB(1) ? "MiB" : "GiB";
}

static void add_source(Text *text, const Log *log, const Source *source)
{
    const Meaning *meaning = &source->meaning;
    text_add(text, *meaning->label ? meaning->label : "the column");
    if (source->bare_scale <= 0 && !source->has_units) {
        text_add(text, " left out, as it has no unit (--unit gives it one)");
        return;
    }
    if (strcmp(meaning->label, meaning->series) != 0)
        text_printf(text, " as %s", meaning->series);
    if (series_kind_of(meaning->series).unit == UNIT_BYTES && source->has_bare &&
        source->bare_scale > 0 && meaning->scale <= 0)
        text_printf(text, " (%s %s)", unit_name(source->bare_scale),
                    log->pass.hints->unit_bytes > 0 ? "by --unit" : "assumed");
}

static bool is_set_aside(const Sheet *sheet, const Run *run, size_t column)
{
    return sheet->sources[column].meaning.use != USE_MEMORY &&
           run->recording.series[column].role == ROLE_SHOWN;
}

static void add_unused(Text *text, const Log *log, const Sheet *sheet, const Run *run)
{
    Text labels = {0};
    for (size_t i = 0; i < sheet->run.recording.series_count; i++)
        if (is_set_aside(sheet, run, i))
            text_printf(&labels, ", %s", sheet->sources[i].meaning.label);
    for (size_t i = 0; i < log->unused.count; i++)
        text_printf(&labels, ", %s", log->unused.items[i].key);
    if (labels.length)
        text_printf(text, "; not memory in use:%s", labels.data + 1);
    text_free(&labels);
}

char *log_account(const Log *log, const Sheet *sheet, const Run *run)
{
    Text text = {0};
    text_printf(&text, "%s, %s", log->pass.format,
                units_counted((double)run->recording.samples.count, "row").text);
    const char *separator = ": ";
    for (size_t i = 0; i < sheet->run.recording.series_count; i++) {
        if (isnan(sheet->sources[i].latest) || is_set_aside(sheet, run, i))
            continue;
        text_add(&text, separator);
        add_source(&text, log, &sheet->sources[i]);
        text_add(&text, run->recording.series[i].role == ROLE_DRAINS ? ", judged by its fall" : "");
        separator = ", ";
    }
    add_unused(&text, log, sheet, run);
    if (run->recording.untimed)
        text_printf(&text, "; no clock, so rates are per %s",
                    isnan(run->recording.steps) ? "row" : "step");
    else if (log->pass.time_assumed)
        text_printf(&text, "; times taken as %s", log->pass.time_assumed);
    if (log->pass.style.depended && log->pass.style.decimal == ',')
        text_add(&text, "; decimal commas");
    if (log->pass.clock.chose_order)
        text_add(&text, "; day and month taken in the order that keeps the dates close");
    const size_t skipped = log->filled_lines - MIN_OF(log->pass.used_lines, log->filled_lines);
    text_printf(&text, "; %s skipped", units_counted((double)skipped, "line").text);
    return text_take(&text);
}
