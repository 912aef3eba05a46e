#include "reports/text/proof.h"

#include <math.h>
#include <stdio.h>

#include "reports/text/words.h"

/* An uneven leak may rest for long, so a run must do nearly as much work to rule it out. */
static const double LEAST_SHARE_OF_UNEVEN = 0.8;

/* One series, in the run that leaks and in another. */
typedef struct {
    const Run *leaking, *other;
    const Series *leak, *same; /* `same` may be NULL */
    bool per_step;
} Contrast;

/* A finding and its run, counted in steps or in seconds. */
typedef struct {
    double rate, low, high, rules_out, onset, length;
} Measure;

static bool is_latest_variant(const Runs *runs, const Run *run, const char *scenario)
{
    return run->plan.variant && string_equal(run->plan.name, scenario) &&
           runs_is_latest_of_its_kind(runs, run);
}

static const Finding *growth_in(const Run *run, const char *name)
{
    const Series *series = recording_series_named(&run->recording, name);
    return series && finding_vote(run_finding(run, series)) == VERDICT_GROWTH
               ? run_finding(run, series)
               : NULL;
}

static bool leaks_more(const Run *run, const Run *than)
{
    if (run->analysis.verdict != than->analysis.verdict)
        return run->analysis.verdict > than->analysis.verdict;
    const char *name = run_lead_series(than)->name;
    const Finding *a = growth_in(run, name), *b = growth_in(than, name);
    return a && b &&
           (a->per_step > 0 && b->per_step > 0 ? a->per_step > b->per_step
                                               : a->per_second > b->per_second);
}

const Run *proof_leaking_run(const Runs *runs, const char *scenario)
{
    const Run *worst = NULL;
    for (const Run *run = runs->items; run < runs->items + runs->count; run++)
        if (run->analysis.verdict >= VERDICT_RETAINED && run_lead_series(run) &&
            is_latest_variant(runs, run, scenario) && (!worst || leaks_more(run, worst)))
            worst = run;
    return worst;
}

/* Two containers of one log are different programs, and not two versions of one. */
static bool is_other_variant(const Runs *runs, const Run *other, const Run *run)
{
    return !string_equal(other->plan.variant, run->plan.variant) &&
           string_equal(pairs_get(&other->lineage, LINEAGE_SUBJECT),
                        pairs_get(&run->lineage, LINEAGE_SUBJECT)) &&
           other->recording.untimed == run->recording.untimed &&
           is_latest_variant(runs, other, run->plan.name);
}

const Run *proof_other_run(const Runs *runs, const Run *run)
{
    const Run *best = NULL;
    for (const Run *other = runs->items; other < runs->items + runs->count; other++)
        if (other->analysis.verdict && is_other_variant(runs, other, run) &&
            (!best || other->analysis.verdict < best->analysis.verdict))
            best = other;
    return best;
}

static Measure measure(const Run *run, const Series *series, bool per_step)
{
    const Finding *f = run_finding(run, series);
    const double ready = fmin(ready_second(&run->plan, &run->recording), run->recording.seconds);
    return per_step ? (Measure){f->per_step,           f->per_step_low,        f->per_step_high,
                                f->rules_out_per_step, fmax(f->onset_step, 0), run->recording.steps}
                    : (Measure){f->per_second,
                                f->per_second_low,
                                f->per_second_high,
                                f->rules_out_per_second,
                                fmax(f->onset_second - ready, 0),
                                run->recording.seconds - ready};
}

static Phrase rate_of(const Contrast *c, double rate)
{
    return (c->per_step ? words_step_rate : words_rate)(c->leaking, rate, c->leak->unit);
}

static Phrase length_of(const Contrast *c, double length)
{
    return c->per_step ? units_counted(length, words_step(c->leaking))
                       : words_span(c->leaking, length);
}

/* Rounded down to two figures, so that it never claims too much. */
static void add_ratio(Text *out, double ratio)
{
    const double grain = pow(10, floor(log10(ratio)) - 1), rounded = floor(ratio / grain) * grain;
    if (!isfinite(ratio) || ratio < 1.1)
        return;
    if (ratio < 10)
        text_printf(out, ", which is %.1f times less", rounded);
    else
        text_printf(out, ", which is %s times less", units_count(rounded).text);
}

static bool is_uneven(Shape shape)
{
    return shape == SHAPE_STEPPED || shape == SHAPE_BURSTY || shape == SHAPE_ACCELERATING;
}

/* A bound is for growth from the start. A leak that begins late has less time to show. */
static void add_bound(Text *out, const Contrast *c)
{
    const Measure leak = measure(c->leaking, c->leak, c->per_step);
    const Measure same = measure(c->other, c->same, c->per_step);
    const Phrase bound = rate_of(c, same.rules_out), length = length_of(c, same.length);
    if (!(same.rules_out < leak.low)) {
        text_printf(out,
                    "was too short or too noisy to rule that out: it rules out only growth above "
                    "%s. Run it for longer",
                    bound.text);
    } else if (!(leak.low * (same.length - leak.onset) > same.rules_out * same.length)) {
        text_printf(out,
                    "was too short to rule that out: it ran for %s, and the growth began only "
                    "after %s. Run it for longer",
                    length.text, length_of(c, leak.onset).text);
    } else if (is_uneven(run_finding(c->leaking, c->leak)->shape) &&
               same.length < LEAST_SHARE_OF_UNEVEN * leak.length) {
        text_printf(out,
                    "was too short to rule that out: it ran for %s, and the growth came unevenly "
                    "over %s. Run it for as long",
                    length.text, length_of(c, leak.length).text);
    } else {
        text_printf(out, "rules out any growth above %s", bound.text);
        add_ratio(out, leak.rate / same.rules_out);
    }
}

static bool add_growth(Text *out, const Contrast *c)
{
    const Measure leak = measure(c->leaking, c->leak, c->per_step);
    const Measure same = measure(c->other, c->same, c->per_step);
    const bool differs = same.high < leak.low;
    text_printf(out, "grows too, by %s", rate_of(c, same.rate).text);
    if (differs)
        add_ratio(out, leak.rate / same.rate);
    return differs;
}

/* Why the other run cannot be held against the leak, or NULL. */
static const char *obstacle(const Contrast *c)
{
    const Run *run = c->other;
    if (run->recording.ended == ENDED_RUNNING)
        return "is still running";
    if (run->recording.ended == ENDED_FAILED || run_outcome(run) == OUTCOME_FAILED)
        return "failed";
    if (!run->analysis.verdict)
        return "has no verdict";
    if (!c->same || !finding_vote(run_finding(c->other, c->same)))
        return "was not judged on that";
    if (run->analysis.shortfall)
        return "did not do its work";
    if (run_finding(c->other, c->same)->rule == RULE_HEAP_UNSEEN)
        return "could be hiding a leak inside its collector's heap";
    if (run_finding(c->other, c->same)->verdict == VERDICT_INCONCLUSIVE)
        return "is inconclusive";
    if (c->leaking->analysis.verdict == VERDICT_RETAINED &&
        !recording_last_phase(&run->recording, PHASE_RELEASED))
        return "never finished its teardown";
    return NULL;
}

static void add_other_trouble(Text *out, const Contrast *c)
{
    const Series *lead = run_lead_series(c->other);
    if (c->other->analysis.verdict > run_finding(c->other, c->same)->verdict && lead != c->same)
        text_printf(out, ". But its verdict is %s, because of %s",
                    VERDICT_NAMES[c->other->analysis.verdict], run_series_noun(c->other, lead));
}

static bool add_retention(Text *out, const Contrast *c)
{
    const Finding *same = run_finding(c->other, c->same);
    if (same->verdict == VERDICT_RETAINED)
        text_printf(out, "still holds %s after teardown",
                    units_amount(same->retained, c->leak->unit).text);
    else
        text_add(out, "gives it back");
    return same->verdict != c->leaking->analysis.verdict;
}

/* Returns whether the two variants differ. */
static bool add_other(Text *out, const Contrast *c)
{
    text_printf(out, " Variant %s ", c->other->plan.variant);
    const char *why = obstacle(c);
    if (why && !(c->same && finding_vote(run_finding(c->other, c->same)) == VERDICT_GROWTH)) {
        text_printf(out, "%s, so it proves no fix.", why);
        return true;
    }
    bool differs = true;
    if (run_finding(c->other, c->same)->verdict == VERDICT_GROWTH)
        differs = add_growth(out, c);
    else if (c->leaking->analysis.verdict == VERDICT_RETAINED ||
             run_finding(c->other, c->same)->verdict == VERDICT_RETAINED)
        differs = add_retention(out, c);
    else
        add_bound(out, c);
    add_other_trouble(out, c);
    text_add_char(out, '.');
    return differs;
}

/* Steps are the fairer measure, since a fix may change the speed. */
static bool all_count_steps(const Runs *runs, const Run *leaking, const Series *leak)
{
    for (const Run *run = runs->items; run < runs->items + runs->count; run++) {
        const Series *same = recording_series_named(&run->recording, leak->name);
        if (!same || !is_other_variant(runs, run, leaking))
            continue;
        const Finding *f = run_finding(run, same);
        if ((f->verdict == VERDICT_GROWTH && isnan(f->per_step)) ||
            (f->rules_out_per_second > 0 && !isfinite(f->rules_out_per_step)))
            return false;
    }
    return run_finding(leaking, leak)->per_step > 0;
}

static void add_leak(Text *out, const Contrast *c)
{
    text_printf(out, "In variant %s, %s ", c->leaking->plan.variant,
                run_series_noun(c->leaking, c->leak));
    if (c->leaking->analysis.verdict == VERDICT_RETAINED)
        text_printf(out, "is %s higher after teardown than before setup.",
                    units_amount(run_finding(c->leaking, c->leak)->retained, c->leak->unit).text);
    else
        text_printf(out, "grows by %s.",
                    rate_of(c, measure(c->leaking, c->leak, c->per_step).rate).text);
}

/* Where a variant's memory only shows its collector's heap filling, the live heap is the judge. */
static const Series *series_to_compare(const Runs *runs, const Run *leaking)
{
    const Series *lead = run_lead_series(leaking),
                 *heap = recording_series(&leaking->recording, SERIES_LIVE_HEAP);
    if (!heap || finding_vote(run_finding(leaking, heap)) != VERDICT_GROWTH)
        return lead;
    for (const Run *run = runs->items; run < runs->items + runs->count; run++) {
        const Series *same = recording_series_named(&run->recording, lead->name);
        if (same && run_finding(run, same)->reason == REASON_IN_HEAP &&
            is_other_variant(runs, run, leaking))
            return heap;
    }
    return lead;
}

static bool write_leak(Text *out, const Runs *runs, const Run *leaking)
{
    const Series *leak = series_to_compare(runs, leaking);
    Contrast c = {leaking, .leak = leak, .per_step = all_count_steps(runs, leaking, leak)};
    add_leak(out, &c);
    bool differ = false;
    for (c.other = runs->items; c.other < runs->items + runs->count; c.other++) {
        c.same = recording_series_named(&c.other->recording, leak->name);
        if (is_other_variant(runs, c.other, leaking))
            differ = add_other(out, &c) || differ;
    }
    return differ;
}

static void add_length(Text *out, const Run *run)
{
    if (run->recording.steps > 0)
        text_add(out, units_counted(run->recording.steps, words_step(run)).text);
    else
        text_add(out, words_span(run, run->recording.seconds).text);
}

/* With no leak to measure, they may still differ in whether memory was enough. */
static bool write_endings(Text *out, const Runs *runs, const char *scenario)
{
    bool any_ran_out = false, any_lasted = false;
    for (const Run *run = runs->items; run < runs->items + runs->count; run++) {
        const bool lasted = ended_as_planned(run->recording.ended);
        if (!(lasted || ended_for_lack_of_memory(run->recording.ended)) ||
            !is_latest_variant(runs, run, scenario))
            continue;
        text_printf(out, "%sVariant %s %s ", out->length ? " " : "", run->plan.variant,
                    lasted ? "had enough memory for" : "ran out of memory after");
        add_length(out, run);
        text_add_char(out, '.');
        any_lasted = any_lasted || lasted;
        any_ran_out = any_ran_out || !lasted;
    }
    return any_ran_out && any_lasted;
}

void proof_write(Text *out, const Runs *runs, const char *scenario)
{
    const Run *leaking = proof_leaking_run(runs, scenario);
    Text proof = {0};
    if (leaking ? write_leak(&proof, runs, leaking) : write_endings(&proof, runs, scenario))
        text_add(out, proof.data);
    text_free(&proof);
}
