/* The parts that sentences are made of: a run's title, its rates, times and bounds. */
#include <math.h>
#include <stdio.h>
#include <time.h>

#include "reports/text/words.h"

char *words_of(void (*write)(Text *, const Run *), const Run *run)
{
    Text text = {0};
    write(&text, run);
    return text_take(&text);
}

const char *words_step(const Run *run)
{
    if (run->plan.workload == WORKLOAD_FUNCTION)
        return "call";
    return pairs_get(&run->plan.options, "epochs") ? "epoch" : "step";
}

Phrase words_rate(const Run *run, double per_second, Unit unit)
{
    Phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%.30s/%s", units_amount(per_second, unit).text,
             run->recording.untimed ? "row" : "s");
    return phrase;
}

Phrase words_step_rate(const Run *run, double per_step, Unit unit)
{
    Phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%.30s per %s", units_amount(per_step, unit).text,
             words_step(run));
    return phrase;
}

Phrase words_span(const Run *run, double seconds)
{
    return run->recording.untimed ? units_counted(ceil(seconds), "row") : units_time(seconds);
}

Phrase words_moment(double unix_seconds, Moment moment)
{
    static const char *const FORMATS[] = {"%b %d", "%H:%M", "%H:%M:%S", "%Y-%m-%d %H:%M UTC",
                                          "%Y-%m-%dT%H:%M:%SZ"};
    const time_t seconds = unix_seconds > 0 && unix_seconds < 1e12 ? (time_t)unix_seconds : 0;
    struct tm parts = {0};
    Phrase phrase = {{0}};
    gmtime_r(&seconds, &parts);
    strftime(phrase.text, sizeof phrase.text, FORMATS[moment], &parts);
    return phrase;
}

void words_title(Text *out, const Run *run)
{
    text_printf(out, "%s%s%s", run->plan.name, run->plan.variant ? "/" : "",
                run->plan.variant ? run->plan.variant : "");
}

void words_bound(Text *out, const Run *run, const Series *series)
{
    const Finding *f = run_finding(run, series);
    const Unit unit = series->unit;
    if (run->plan.workload == WORKLOAD_FUNCTION) {
        text_printf(out, "growth above %s", words_step_rate(run, f->rules_out_per_step, unit).text);
        return;
    }
    text_printf(out, "growth above %s", words_rate(run, f->rules_out_per_second, unit).text);
    if (!run->recording.untimed)
        text_printf(out, " (%s a day)", units_amount(f->rules_out_per_second * 86400, unit).text);
    if (f->rules_out_per_step > 0)
        text_printf(out, ", or %s", words_step_rate(run, f->rules_out_per_step, unit).text);
}

const char *words_refusal(const Run *run)
{
    return run->recording.ended == ENDED_OUT_OF_MEMORY
               ? pairs_get(&run->recording.notes, "out_of_memory")
               : NULL;
}
