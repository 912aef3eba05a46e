#include "harness/supervise/printed.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"

/* The workload waits while a pattern is matched. One is dropped once it has taken this long in all,
 * beyond what any fair pattern takes for each byte. */
static const double MOST_DEBT_SECONDS = 1, FAIR_SECONDS_A_BYTE = 2e-6;
enum { MOST_WAITING_PHASES = 1000 };

static Pattern compile(const char *text)
{
    Error unused; /* the controls have checked it */
    return (Pattern){text ? regex_compile(text, &unused) : NULL, text};
}

void printed_open(Printed *printed, const Controls *controls)
{
    printed->step_pattern = compile(controls->step_regex);
    printed->ready_pattern = compile(controls->ready.line);
    for (size_t i = 0; i < controls->pattern.count; i++)
        APPEND(printed->patterns, printed->pattern_count, compile(controls->pattern.items[i]));
}

void printed_close(Printed *printed)
{
    regex_free(printed->step_pattern.regex);
    regex_free(printed->ready_pattern.regex);
    for (size_t i = 0; i < printed->pattern_count; i++)
        regex_free(printed->patterns[i].regex);
    free(printed->patterns);
    free(printed->readings);
    strings_free(&printed->phases);
    strings_free(&printed->dropped);
}

/* As regex_find. Only a search that had to backtrack far is timed, so the usual one costs nothing.
 */
static bool find(Printed *printed, Pattern *pattern, const char *text, size_t *at)
{
    if (!pattern->regex || pattern->is_dropped)
        return false;
    const size_t from = *at;
    const bool found = regex_find(pattern->regex, text, at);
    pattern->debt_seconds = fmax(pattern->debt_seconds + regex_slow_seconds(pattern->regex) -
                                     FAIR_SECONDS_A_BYTE * (double)strlen(text + from),
                                 0);
    if (pattern->debt_seconds > MOST_DEBT_SECONDS) {
        pattern->is_dropped = true;
        strings_add(&printed->dropped, pattern->text);
    }
    return found;
}

/* The first whole number in it, with any thousands separators; else NAN. */
static double step_in(Span span)
{
    const char *at = span.start;
    while (at < span.end && !isdigit((unsigned char)*at))
        at++;
    double step = at < span.end ? 0 : (double)NAN;
    for (; at < span.end && strchr("0123456789,_", *at); at++)
        if (isdigit((unsigned char)*at))
            step = step * 10 + (*at - '0');
    return step;
}

static void take_step(Printed *printed, const char *line, Span span)
{
    const double step = step_in(span);
    if (!isnan(step))
        printed->step = bars_count(&printed->bars, line, span.start, span.end, step);
}

/* The first that took part, or else the whole match. */
static Span first_group(const Regex *regex)
{
    for (size_t group = 1; group <= regex_group_count(regex); group++)
        if (regex_group(regex, group).start)
            return regex_group(regex, group);
    return regex_group(regex, 0);
}

/* The last match on the line counts. A number at the end of an open line may yet get more digits.
 */
static void find_step(Printed *printed, const char *line, bool is_whole)
{
    Span last = {0};
    for (size_t at = 0; find(printed, &printed->step_pattern, line, &at);) {
        const Span span = first_group(printed->step_pattern.regex);
        const bool is_complete = is_whole || span.end[strspn(span.end, "/0123456789")];
        last = is_complete && !isnan(step_in(span)) ? span : last;
    }
    take_step(printed, line, last);
}

static char *text_of(Span span)
{
    return string_printf("%.*s", (int)(span.end - span.start), span.start);
}

/* In bytes: that of the group `unit`, else the one that follows the number, else 1. */
static double unit_of(const Regex *regex, const char *digits)
{
    for (size_t group = 1; group <= regex_group_count(regex); group++) {
        if (controls_capture_of(regex_group_name(regex, group)) == CAPTURE_UNIT &&
            regex_group(regex, group).start) {
            char *name = text_of(regex_group(regex, group));
            const double bytes = units_size_named(name);
            free(name);
            return bytes > 0 ? bytes : (double)NAN;
        }
    }
    Number number;
    return number_read(digits, false, &(NumberStyle){'.'}, &number) ? fmax(number.unit_bytes, 1)
                                                                    : 1;
}

static double value_in(const Regex *regex, Span span, const char *name)
{
    span.start += MIN_OF(strspn(span.start, " \t"), (size_t)(span.end - span.start));
    char *text = text_of(span);
    Number number;
    const bool is_number = number_read(text, true, &(NumberStyle){'.'}, &number);
    free(text);
    if (!is_number)
        return NAN;
    if (series_kind_of(name).unit != UNIT_BYTES)
        return number.value;
    return number.value * (number.unit_bytes > 0 ? number.unit_bytes : unit_of(regex, span.start));
}

static void take_reading(Printed *printed, const char *name, double value)
{
    if (!isfinite(value))
        return;
    for (size_t i = 0; i < printed->reading_count; i++) {
        if (string_equal(printed->readings[i].name, name)) {
            printed->readings[i].value = value;
            return;
        }
    }
    APPEND(printed->readings, printed->reading_count, (PrintedReading){name, value});
}

static void take_match(Printed *printed, const Regex *regex, const char *line)
{
    for (size_t group = 1; group <= regex_group_count(regex); group++) {
        const char *name = regex_group_name(regex, group);
        const Span span = regex_group(regex, group);
        const Capture capture = span.start ? controls_capture_of(name) : CAPTURE_NONE;
        if (capture == CAPTURE_SERIES)
            take_reading(printed, name, value_in(regex, span, name));
        else if (capture == CAPTURE_STEP && !printed->step_pattern.regex)
            take_step(printed, line, span);
        else if (capture == CAPTURE_PHASE && span.end > span.start &&
                 printed->phases.count < MOST_WAITING_PHASES)
            strings_take(&printed->phases, text_of(span));
    }
}

void printed_read(Printed *printed, const Text *line, bool is_whole)
{
    const bool awaits_ready = printed->ready_pattern.regex && !printed->ready;
    if (!line->length || !(printed->step_pattern.regex || printed->pattern_count || awaits_ready))
        return;
    char *text = string_clean(line->data, line->length);
    find_step(printed, text, is_whole);
    if (awaits_ready)
        printed->ready = find(printed, &printed->ready_pattern, text, &(size_t){0});
    for (size_t i = 0; is_whole && i < printed->pattern_count; i++)
        for (size_t at = 0; find(printed, &printed->patterns[i], text, &at);)
            take_match(printed, printed->patterns[i].regex, text);
    free(text);
}
