#include "reports/text/words.h"

#include <ctype.h>
#include <math.h>

#include "base/record/budget.h"
#include "base/record/series.h"

/* An onset is mentioned once this much of the run has passed. */
static const double LATE_SHARE = 0.05;
/* A series that peaks lower is not what reached the ceiling. */
static const double AT_CEILING_SHARE = 0.9;

const char *const SERIES_HEADINGS[SERIES_CELLS] = {"first", "last", "peak", "verdict",
                                                   "rate (95% interval)"};

void words_outcome(Text *out, const Run *run)
{
    if (run->absence) {
        text_add(out, run_is_worse(run) ? "missing, and last seen worse than before" : "missing");
        return;
    }
    const Outcome outcome = run_outcome(run);
    const char *verdict =
        run->analysis.verdict ? VERDICT_NAMES[run->analysis.verdict] : "no verdict";
    const bool by_ending =
        !run->plan.expect && run->plan.expect_ended && run->recording.ended != ENDED_RUNNING;
    text_add(out, by_ending || run->recording.ended == ENDED_SKIPPED
                      ? ENDED_NAMES[run->recording.ended]
                      : verdict);
    if (run->recording.ended == ENDED_SKIPPED)
        return;
    if (run->recording.ended == ENDED_RUNNING)
        text_add(out, " so far");
    else if (outcome == OUTCOME_LOST)
        text_add(out, run->recording.ended == ENDED_LOST ? ", but the run was lost"
                                                         : ", but output was lost");
    else if (outcome == OUTCOME_FAILED)
        text_add(out, ", and the workload failed");
    else if (outcome == OUTCOME_UNDECIDED && run->analysis.shortfall)
        text_add(out, ", and it did not do its work");
    else if (run->plan.expect && run->analysis.verdict != run->plan.expect)
        text_printf(out, ", but %s was expected", VERDICT_NAMES[run->plan.expect]);
    else if (run->plan.expect_ended && run->recording.ended != run->plan.expect_ended)
        text_printf(out, ", but the ending %s was expected", ENDED_NAMES[run->plan.expect_ended]);
    else if (budgets_worst(run) == BUDGET_BROKEN)
        text_add(out, ", but over budget");
    else if (run_is_worse(run))
        text_add(out, ", but worse than before");
    else
        text_add(out, outcome == OUTCOME_HELD ? ", as expected" : ", but a budget is in doubt");
}

/* Whether the series had been well above the level from which it then grew. */
static bool fell_first(const Run *run, const Series *series)
{
    const Finding *f = run_finding(run, series);
    const double grown = f->per_second * (run->recording.seconds - f->onset_second);
    return series->role != ROLE_DRAINS &&
           (f->first > f->last - grown / 2 || f->peak > f->last + grown / 2);
}

static void add_growth(Text *out, const Run *run, const Series *series)
{
    const Finding *f = run_finding(run, series);
    const Unit unit = series->unit;
    const bool drains = series->role == ROLE_DRAINS;
    static const char *const MANNERS[SHAPE_COUNT] = {
        [SHAPE_STEADY] = " steadily",
        [SHAPE_STEPPED] = " in steps",
        [SHAPE_BURSTY] = " in bursts",
        [SHAPE_ACCELERATING] = " ever faster, on average",
        [SHAPE_RISING_FLOOR] = " beneath its ups and downs,",
    };
    const Phase *baseline = recording_first_phase(&run->recording, PHASE_BASELINE);
    const bool is_function = run->plan.workload == WORKLOAD_FUNCTION;
    const bool late = !is_function && f->onset_second > (baseline ? baseline->second : 0) +
                                                            LATE_SHARE * run->recording.seconds;
    if (late)
        text_printf(out, " %s for %s, then", fell_first(run, series) ? "did not grow" : "was flat",
                    (f->onset_step > 0 ? units_counted(f->onset_step, words_step(run))
                                       : words_span(run, f->onset_second))
                        .text);
    text_printf(out, " %s%s by ", drains ? "fell" : "grew",
                MANNERS[f->shape] ? MANNERS[f->shape] : "");
    if (f->per_step > 0)
        text_add(out, words_step_rate(run, f->per_step, unit).text);
    if (!(f->per_step > 0 && (run->recording.untimed || is_function)))
        text_printf(out, f->per_step > 0 ? " (%s)" : "%s",
                    words_rate(run, f->per_second, unit).text);

    text_add(out, f->rule == RULE_AROUND_BREAK ? ", leaving out one break" : "");
    if (run->recording.ended == ENDED_MEMORY_LIMIT &&
        f->peak >= AT_CEILING_SHARE * run->plan.ceiling && unit == UNIT_BYTES)
        text_printf(out, " until the %s ceiling", units_size(run->plan.ceiling).text);
    else if (f->seconds_to_limit > 0 && drains)
        text_printf(out, ". At that rate none is left in %s",
                    words_span(run, f->seconds_to_limit).text);
    else if (f->seconds_to_limit > 0 && !words_refusal(run)) /* a nearer limit came first */
        text_printf(out, ". At that rate it reaches its limit of %s in %s",
                    units_amount(f->limit, unit).text, words_span(run, f->seconds_to_limit).text);
}

static void add_stability(Text *out, const Run *run, const Series *series)
{
    const Finding *f = run_finding(run, series);
    const Unit unit = series->unit;
    static const char *const COURSES[SHAPE_COUNT] = {
        [SHAPE_FLAT] = "stayed flat at",
        [SHAPE_WARM_UP] = "warmed up, and settled at",
        [SHAPE_STEP] = "stepped up, and stayed at",
        [SHAPE_FLUCTUATING] = "rose and fell around",
        [SHAPE_FALLING] = "fell to",
    };
    text_printf(out, " %s %s",
                COURSES[f->shape] ? COURSES[f->shape] : "rises within its tolerance, near",
                units_amount(f->level, unit).text);
    if (f->rule == RULE_HEAP_UNSEEN) { /* format 2 passed such a run */
        text_printf(
            out,
            ". A leak could still be filling the collector's heap from inside. %s would show it",
            words_way_to_see_heap(run));
        return;
    }
    text_add(out, ": no ");
    words_bound(out, run, series);
}

static void add_no_drain(Text *out, const Run *run, const Series *series)
{
    const Finding *f = run_finding(run, series);
    const Unit unit = series->unit;
    text_printf(out, " does not keep falling, and stands near %s: no ",
                units_amount(f->level, unit).text);
    words_bound(out, run, series);
}

static void add_retention(Text *out, const Finding *f, Unit unit)
{
    text_printf(out, " does not grow, but %s %s still held after teardown",
                units_amount(f->retained, unit).text, unit == UNIT_BYTES ? "is" : "are");
    if (f->retained_in_use > 0)
        text_printf(out, ", of which %s is in use",
                    units_size(fmin(f->retained_in_use, f->retained)).text);
    else if (!isnan(f->retained_in_use))
        text_add(out, ", and none of it is in use");
}

void words_finding(Text *out, const Run *run, const Series *series)
{
    const Finding *f = run_finding(run, series);
    const Unit unit = series->unit;
    const size_t start = out->length;
    text_add(out, run_series_noun(run, series));
    if (run_series_noun(run, series) != series->name)
        out->data[start] = (char)toupper((unsigned char)out->data[start]);
    switch (f->verdict) {
    case VERDICT_GROWTH:
        add_growth(out, run, series);
        break;
    case VERDICT_RETAINED:
        add_retention(out, f, unit);
        break;
    case VERDICT_STABLE:
        (series->role == ROLE_DRAINS ? add_no_drain : add_stability)(out, run, series);
        break;
    case VERDICT_INCONCLUSIVE:
        words_doubt(out, run, series);
        break;
    default:
        text_add(out, " is not judged");
        break;
    }
    text_add_char(out, '.');
}

void words_headline(Text *out, const Run *run)
{
    const Series *lead = run_lead_series(run);
    const char *refusal = words_refusal(run);
    const Event *missing = recording_event(&run->recording, EVENT_MISSING_PROGRAM);
    if (run->absence)
        words_absence(out, run);
    else if (refusal)
        text_add(out, refusal);
    else if (run->recording.failure.kind == FAILURE_SETUP)
        text_add(out, "It never reached its first epoch, so its memory is not judged.");
    else if (run->recording.failure.kind == FAILURE_PORT)
        text_add(out, "Its port answered before it had started, so another program has that port. "
                      "Stop that one, or watch it with --pid.");
    else if (isinf(ready_second(&run->plan, &run->recording)) &&
             run->recording.ended == ENDED_RUNNING)
        text_add(out, "It is not ready yet.");
    else if (isinf(ready_second(&run->plan, &run->recording)))
        text_add(out, "It never got ready, so its memory is not judged.");
    else if (run->recording.failure.kind == FAILURE_PREPARE)
        text_add(out, "It could not be prepared, so it never started.");
    else if (missing)
        text_printf(out, "It requires what is not on the PATH: %s. Install that, and run it again.",
                    missing->text);
    else if (run->plan.workload == WORKLOAD_FUNCTION && run->recording.ended == ENDED_FAILED &&
             run->analysis.verdict != VERDICT_GROWTH)
        text_add(out, "It could not be loaded, or a call failed, so it is not judged.");
    else if (run->analysis.shortfall && run->analysis.verdict < VERDICT_RETAINED)
        words_shortfall(out, run);
    else if (lead && finding_vote(run_finding(run, lead)))
        words_finding(out, run, lead);
    else
        text_add(out, lead ? "No series is left to judge."
                      : run->recording.ended == ENDED_RUNNING
                          ? "It has not been sampled yet."
                          : "It ended before it could be sampled.");
}

static void add_rate_cell(Text *out, const Run *run, const Finding *f, Unit unit)
{
    if (f->rule == RULE_HEAP_UNSEEN || f->rule == RULE_NO_WORK || f->rule == RULE_TOO_SHORT) {
        text_add(out, "no bound");
    } else if (run->plan.workload == WORKLOAD_FUNCTION && f->verdict) {
        const bool is_stable = f->verdict == VERDICT_STABLE;
        text_printf(
            out, "%s%s", is_stable ? "under " : "",
            words_step_rate(run, is_stable ? f->rules_out_per_step : f->per_step, unit).text);
    } else if (f->verdict == VERDICT_STABLE) {
        text_printf(out, "under %s", words_rate(run, f->rules_out_per_second, unit).text);
    } else if (f->verdict == VERDICT_RETAINED) {
        text_printf(out, "%s held", units_amount(f->retained, unit).text);
    } else if (!isnan(f->per_second)) {
        text_add(out, words_rate(run, f->per_second, unit).text);
        if (!isnan(f->per_second_low) && f->verdict)
            text_printf(out, " (%s to %s)", units_amount(f->per_second_low, unit).text,
                        units_amount(f->per_second_high, unit).text);
    }
}

void words_cell(Text *out, const Run *run, const Series *series, int cell)
{
    const Finding *f = run_finding(run, series);
    const double amounts[] = {f->first, f->last, f->peak};
    if (cell <= CELL_PEAK)
        text_add(out, units_amount(amounts[cell], series->unit).text);
    else if (cell == CELL_RATE)
        add_rate_cell(out, run, f, series->unit);
    else if (f->verdict)
        text_printf(out, finding_vote(f) ? "%s" : "(%s)", VERDICT_NAMES[f->verdict]);
}
