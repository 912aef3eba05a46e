#include "harness/analysis/lives.h"

#include <string.h>

#include "base/memory.h"
#include "base/record/run.h"
#include "harness/analysis/rules.h"
#include "harness/analysis/trend/trend.h"

/* Two lives of one service settle at levels this far apart. */
static const double LEVEL_SLACK = 1.1;
/* Beside a life that has settled, one of this share of its length is brief. */
static const double BRIEF_SHARE = 0.25;
/* One short life may end high by chance. */
enum { FEWEST_HIGH_ENDS = 2 };

static Recording excerpt(const Recording *whole, double ready, size_t first, size_t end)
{
    const Samples *samples = &whole->samples;
    const double start = samples->seconds[first], last = samples->seconds[end - 1];
    Recording part = recording_empty();
    part.seconds = last - start;
    part.steps = whole->steps;
    part.runtime = whole->runtime;
    part.coverage = coverage_copy(&whole->coverage);
    part.ended = ENDED_DURATION;
    part.series = whole->series, part.series_count = whole->series_count;
    for (size_t row = first; row < end; row++) {
        samples_add_copy(&part.samples, samples, row);
        part.samples.seconds[row - first] -= start;
    }
    for (const Phase *phase = whole->phases; phase < whole->phases + whole->phase_count; phase++)
        if (phase->second >= start && phase->second <= last)
            recording_add_phase(&part, phase->name, phase->second - start);
    events_add(&part.events, (Event){EVENT_READY, .second = fmax(ready - start, 0)});
    FOR_EACH_EVENT(gap, &whole->events, EVENT_SUSPENDED)
    events_add(&part.events, (Event){EVENT_SUSPENDED, .second = gap->second - start,
                                     .end_second = gap->end_second - start});
    FOR_EACH_EVENT(dropped, &whole->events, EVENT_SERIES_DROPPED)
    events_add(&part.events, *dropped);
    return part;
}

static void add_life(ServiceLives *lives, const Plan *plan, const Recording *recording, double from,
                     double to)
{
    const Samples *samples = &recording->samples;
    const size_t first = samples_row_at(samples, from);
    size_t end = samples_row_at(samples, to);
    if (first >= end)
        return;
    const size_t number = lives->total++;
    const double start = samples->seconds[first], last = samples->seconds[end - 1];
    if (isfinite(to))
        end = samples_row_at(samples, last - evidence_shutdown_seconds(last - start));
    const double ready = ready_second(plan, recording),
                 warm = fmax(start + plan->settings.warmup_seconds, ready);
    lives->seconds += last - start;
    if (last - warm >= SHORTEST_LIFE_SECONDS &&
        end >= samples_row_at(samples, warm) + FEWEST_READINGS) {
        APPEND(lives->items, lives->count,
               (ServiceLife){number, start, excerpt(recording, ready, first, end)});
    } else {
        APPEND(lives->short_ends, lives->short_count, MAX_OF(end, first + 1) - 1);
        lives->short_seconds += last - start;
    }
}

ServiceLives lives_of(const Plan *plan, const Recording *recording)
{
    ServiceLives lives = {0};
    double born = 0;
    FOR_EACH_EVENT(outage, &recording->events, EVENT_OUTAGE)
    {
        add_life(&lives, plan, recording, born, outage->second);
        born = outage->end_second;
    }
    add_life(&lives, plan, recording, born, INFINITY);
    return lives;
}

void lives_free(ServiceLives *lives)
{
    for (ServiceLife *life = lives->items; life < lives->items + lives->count; life++) {
        life->recording.series = NULL, life->recording.series_count = 0;
        recording_free(&life->recording);
        free(life->findings);
    }
    free(lives->items);
    free(lives->short_ends);
    *lives = (ServiceLives){0};
}

static Finding *finding_in(const ServiceLife *life, size_t position)
{
    return &life->findings[position];
}

static double value_at_age(const ServiceLife *life, size_t position, double age)
{
    const Samples *samples = &life->recording.samples;
    return samples_next_value(samples, samples_row_at(samples, age), position);
}

static const ServiceLife *longest_stable(const ServiceLives *lives, size_t position)
{
    const ServiceLife *longest = NULL;
    for (const ServiceLife *life = lives->items; life < lives->items + lives->count; life++)
        if (finding_in(life, position)->verdict == VERDICT_STABLE &&
            (!longest || life->recording.seconds > longest->recording.seconds))
            longest = life;
    return longest;
}

/* The highest level that still counts as the level of the settled life. */
static double top_of(const ServiceLife *settled, size_t position)
{
    return LEVEL_SLACK * finding_in(settled, position)->level +
           trend_default_limits(settled->recording.series[position].unit).least_rise;
}

/* A life that is cut off in its warm-up looks like a leak. A settled life shows how far
 * warm-up goes and, unless it began before the run, how long that takes. Returns whether `life` was
 * set aside only for being brief. */
static bool weigh_against(const ServiceLife *settled, const ServiceLife *life, size_t position)
{
    Finding *finding = finding_in(life, position);
    const Finding *rest = finding_in(settled, position);
    const double top = top_of(settled, position);
    if ((finding->verdict != VERDICT_GROWTH && finding->verdict != VERDICT_INCONCLUSIVE) ||
        finding->last > top)
        return false;
    const double middle = life->recording.seconds / 2;
    const double rise = finding->last - value_at_age(life, position, middle);
    const bool rose_alike = settled->recording.seconds > life->recording.seconds &&
                            rest->level - value_at_age(settled, position, middle) >= rise / 2;
    const bool is_brief = life->recording.seconds < BRIEF_SHARE * settled->recording.seconds;
    const bool is_unproven = finding->verdict == VERDICT_INCONCLUSIVE || settled->number == 0;
    if (rose_alike || (is_brief && is_unproven)) {
        *finding = NO_FINDING;
    } else if (is_unproven && finding->verdict == VERDICT_GROWTH) {
        const Reason silenced = finding_vote(finding) ? REASON_NONE : finding->reason;
        finding_decide(finding, RULE_REFILLING);
        finding->reason = silenced ? silenced : finding->reason;
        finding->more_seconds = (top - finding->last) / finding->per_second;
        finding->onset_second = finding->onset_step = finding->seconds_to_limit = NAN;
    }
    return !rose_alike && is_brief && is_unproven;
}

/* Weighs each life, and tells whether the settled one speaks for those that are left unjudged. It
 * does not in a crash loop: where they take most of the time, or keep ending above it. */
static bool weigh_all(const ServiceLife *settled, const ServiceLives *lives, const Samples *samples,
                      size_t position)
{
    double unjudged_seconds = lives->short_seconds;
    for (const ServiceLife *life = lives->items; life < lives->items + lives->count; life++)
        unjudged_seconds += weigh_against(settled, life, position) ? life->recording.seconds : 0;
    size_t high_ends = 0;
    for (size_t i = 0; i < lives->short_count; i++)
        high_ends +=
            samples_get(samples, lives->short_ends[i], position) > top_of(settled, position);
    return unjudged_seconds <= lives->seconds / 2 && high_ends < FEWEST_HIGH_ENDS;
}

/* Too few readings in one life take nothing from another that has enough. */
static int weight_of(const Finding *finding)
{
    if (finding->rule == RULE_FEW_READINGS)
        return 1;
    return 2 * ((int)finding_vote(finding) * VERDICT_COUNT + (int)finding->verdict);
}

/* Among lives with the same verdict, the longest. */
static const ServiceLife *worst_life(const ServiceLives *lives, size_t position)
{
    const ServiceLife *best = lives->items;
    for (const ServiceLife *life = best + 1; life < lives->items + lives->count; life++) {
        const int lead =
            weight_of(finding_in(life, position)) - weight_of(finding_in(best, position));
        if (lead > 0 || (lead == 0 && life->recording.seconds > best->recording.seconds))
            best = life;
    }
    return best;
}

/* Growth began in the first life that grew, and only the last life can still reach a limit. */
static void place_growth(Finding *finding, const ServiceLives *lives, size_t position)
{
    const ServiceLife *first = lives->items, *last = lives->items + lives->count - 1;
    while (finding_in(first, position)->verdict != VERDICT_GROWTH)
        first++;
    finding->onset_second = first->start + finding_in(first, position)->onset_second;
    finding->onset_step = finding_in(first, position)->onset_step;
    finding->seconds_to_limit = last->number + 1 == lives->total
                                    ? finding_in(last, position)->seconds_to_limit
                                    : (double)NAN;
}

/* An ignored series stays ignored. */
static Finding undecided(VerdictRule rule, const Finding *replaced)
{
    Finding finding = NO_FINDING;
    finding_decide(&finding, rule);
    finding.reason = finding_vote(replaced) ? finding.reason : replaced->reason;
    return finding;
}

static Finding finding_over(const ServiceLives *lives, const Samples *samples, size_t position)
{
    const ServiceLife *settled = longest_stable(lives, position);
    const bool is_in_doubt = settled && !weigh_all(settled, lives, samples, position);
    const ServiceLife *worst = worst_life(lives, position);
    Finding finding = *finding_in(worst, position);
    finding.onset_second += worst->start;
    if (finding.verdict == VERDICT_GROWTH)
        place_growth(&finding, lives, position);
    if (finding.verdict == VERDICT_STABLE && is_in_doubt)
        return undecided(RULE_SHORT_LIVES, &finding);
    return finding;
}

/* `whole` is the finding of all the samples together, whose figures stay. */
static Finding conclude_series(const ServiceLives *lives, const Samples *samples, size_t position,
                               Finding whole)
{
    if (!whole.verdict)
        return whole;
    Finding finding = lives->count ? finding_over(lives, samples, position) : NO_FINDING;
    if (!finding.verdict)
        finding = undecided(lives->count ? RULE_FEW_READINGS : RULE_SHORT_LIVES, &whole);
    finding.count = whole.count, finding.peak = whole.peak, finding.limit = whole.limit;
    finding.first = whole.first, finding.last = whole.last;
    return finding;
}

static LifeFate fate_of(const ServiceLife *life)
{
    static const LifeFate FATES[VERDICT_COUNT] = {LIFE_TOO_SHORT, LIFE_STABLE, LIFE_INCONCLUSIVE,
                                                  LIFE_RETAINED, LIFE_GROWTH};
    Verdict verdict = VERDICT_NONE;
    bool was_excused = false;
    for (size_t i = 0; i < life->recording.series_count; i++) {
        const Finding *finding = finding_in(life, i);
        if (finding->rule != RULE_FEW_READINGS)
            verdict = MAX_OF(verdict, finding_vote(finding));
        was_excused =
            was_excused || (!finding->verdict && life->recording.series[i].role == ROLE_DECIDES &&
                            !isnan(value_at_age(life, i, 0)));
    }
    return was_excused && verdict <= VERDICT_STABLE ? LIFE_WARMING : FATES[verdict];
}

char *lives_judge(const Plan *plan, const Recording *recording, Finding *findings)
{
    ServiceLives lives = lives_of(plan, recording);
    for (ServiceLife *life = lives.items; life < lives.items + lives.count; life++) {
        Evidence evidence = evidence_gather(plan, &life->recording, NAN);
        life->findings = rules_decide(&evidence, &(Sites){0});
        evidence_free(&evidence);
    }
    for (size_t i = 0; i < recording->series_count; i++)
        findings[i] = conclude_series(&lives, &recording->samples, i, findings[i]);
    char *fates = memory_new(lives.total + 1, 1);
    memset(fates, LIFE_TOO_SHORT, lives.total);
    for (size_t i = 0; i < lives.count; i++)
        fates[lives.items[i].number] = (char)fate_of(&lives.items[i]);
    lives_free(&lives);
    return fates;
}
