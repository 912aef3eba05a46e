#include "harness/analysis/analyse.h"

#include "base/memory.h"
#include "harness/analysis/calls.h"
#include "harness/analysis/cause.h"
#include "harness/analysis/lives.h"
#include "harness/analysis/rules.h"
#include "harness/analysis/shares.h"
#include "harness/analysis/work.h"

/* Cycles explain the growth if they hold this share of it. The rest is allocator overhead. */
static const double GARBAGE_SHARE = 0.7;

static Verdict worst_vote(const Finding *findings, size_t count)
{
    Verdict verdict = VERDICT_NONE;
    for (size_t i = 0; i < count; i++)
        verdict = MAX_OF(verdict, finding_vote(&findings[i]));
    return verdict;
}

/* When the last moments of a program that exited by itself began; NAN if a step or a phase shows
 * that it was at work to the end. */
static double closing_second_of(const Plan *plan, const Recording *recording)
{
    const Samples *samples = &recording->samples;
    const double from = recording->seconds - evidence_shutdown_seconds(recording->seconds);
    const size_t row = samples_row_at(samples, from), phases = recording->phase_count;
    const bool was_closing = recording->ended == ENDED_COMPLETED && !plan->has_load &&
                             row < samples->count &&
                             samples_same(samples->steps[row], recording->steps) &&
                             !(phases && recording->phases[phases - 1].second >= from);
    return was_closing ? samples->seconds[row] : (double)NAN;
}

/* A marginal leak must not get a second chance at `stable` from a slightly shorter run. */
static bool rises_only_after(const Analysis *analysis, double second)
{
    for (size_t i = 0; i < analysis->finding_count; i++) {
        const Finding *finding = &analysis->findings[i];
        if (finding_vote(finding) > VERDICT_STABLE && finding->reason != REASON_RECENT_RISE &&
            !(finding->onset_second >= second))
            return false;
    }
    return worst_vote(analysis->findings, analysis->finding_count) > VERDICT_STABLE;
}

/* Leaves out a program's last moments, if nothing else keeps it from being stable. */
static void exclude_shutdown(const Plan *plan, const Recording *recording, Analysis *analysis)
{
    const double closing = closing_second_of(plan, recording);
    if (isnan(closing) || !rises_only_after(analysis, closing))
        return;
    Evidence evidence = evidence_gather(plan, recording, closing);
    Finding *findings = rules_decide(&evidence, &analysis->sites);
    evidence_free(&evidence);
    if (worst_vote(findings, recording->series_count) != VERDICT_STABLE) {
        free(findings);
        return;
    }
    free(analysis->findings);
    analysis->findings = findings;
    analysis->closing_second = closing;
}

/* A program that did no work leaks nothing. Growth that was seen all the same stands. */
static void withhold_passes(Analysis *analysis)
{
    for (size_t i = 0; i < analysis->finding_count; i++)
        if (finding_vote(&analysis->findings[i]) == VERDICT_STABLE)
            rules_overrule(&analysis->findings[i], RULE_NO_WORK);
}

/* Of the process's own memory, or else of the GPU's; 0 if any of it grows. */
static double retained_bytes_of(const Evidence *evidence, const GrowingSeries *growing)
{
    static const SeriesId KINDS[] = {SERIES_PRIVATE, SERIES_GPU, SERIES_COMMIT};
    for (size_t i = 0; i < COUNT_OF(KINDS) && !growing->grows[KINDS[i]]; i++) {
        const Series *series = recording_series(evidence->recording, KINDS[i]);
        if (series && evidence->held[series - evidence->recording->series] > 0)
            return evidence->held[series - evidence->recording->series];
    }
    return 0;
}

/* Holders are in the live heap. Other memory may have been rising since the start, and in so long
 * a time no container would seem to have grown all along. */
static double onset_of_holders(const Recording *recording, const Analysis *analysis)
{
    const Finding *heap = recording_finding_of(recording, analysis->findings, SERIES_LIVE_HEAP);
    if (finding_vote(heap) == VERDICT_GROWTH)
        return heap->onset_second;
    double onset = INFINITY;
    for (size_t i = 0; i < analysis->finding_count; i++)
        if (finding_vote(&analysis->findings[i]) == VERDICT_GROWTH)
            onset = fmin(onset, analysis->findings[i].onset_second);
    return onset;
}

static HolderQuestion question_of(const Plan *plan, const Recording *recording,
                                  const Analysis *analysis, double retained_bytes)
{
    if (retained_bytes > 0)
        return (HolderQuestion){
            &analysis->sites, recording_first_phase(recording, PHASE_BASELINE)->second,
            recording_last_phase(recording, PHASE_RELEASED)->second, 0, retained_bytes};
    const Phase *finishing = recording_last_phase(recording, PHASE_FINISHING);
    const double end = finishing ? finishing->second : recording_sampled_seconds(recording);
    const double onset = onset_of_holders(recording, analysis);
    const double from = fmax(evidence_warm_second(plan, recording), isfinite(onset) ? onset : 0);
    return (HolderQuestion){&analysis->sites,
                            from < end ? from : 0,
                            end,
                            shares_growth(analysis, recording),
                            0,
                            sites_exceed_growth(recording, analysis)};
}

/* Memory that only waits for Python's collector is no leak. */
static void excuse_garbage(const Recording *recording, Analysis *analysis)
{
    const Holders *holders = &analysis->holders;
    if (holders->count != 1 || holders->items->kind != HOLDER_GARBAGE ||
        !(holders->items->share >= GARBAGE_SHARE))
        return;
    for (size_t i = 0; i < analysis->finding_count; i++)
        if (analysis->findings[i].verdict == VERDICT_GROWTH &&
            recording->series[i].unit == UNIT_BYTES && finding_vote(&analysis->findings[i]))
            rules_overrule(&analysis->findings[i], RULE_CYCLES);
}

/* Gives the findings and the sites. Returns the bytes that are retained. */
static double judge_over_time(const Plan *plan, const Recording *recording, const Insight *insight,
                              Analysis *analysis)
{
    Evidence evidence = evidence_gather(plan, recording, NAN);
    GrowingSeries growing = recording_growing_series(recording, evidence.trends);
    growing.retained_bytes = retained_bytes_of(&evidence, &growing);
    analysis->sites = insight ? insight->find_sites(insight->context, &growing) : (Sites){0};
    analysis->findings = rules_decide(&evidence, &analysis->sites);
    evidence_free(&evidence);
    if (failure_is_early(recording->failure.kind))
        return 0;
    if (recording_event(recording, EVENT_OUTAGE))
        analysis->life_fates = lives_judge(plan, recording, analysis->findings);
    else
        exclude_shutdown(plan, recording, analysis);
    return growing.retained_bytes;
}

static void judge_over_calls(const Recording *recording, const Insight *insight, Analysis *analysis)
{
    analysis->findings = calls_judge(recording);
    GrowingSeries growing = recording_growing_series(recording, analysis->findings);
    for (const Finding *each = analysis->findings;
         each < analysis->findings + analysis->finding_count; each++) {
        if (each->verdict != VERDICT_GROWTH)
            continue;
        growing.exact_from_second = each->onset_second;
        growing.calls_a_second = each->per_second / each->per_step;
    }
    if (insight && growing.exact_from_second > 0)
        analysis->sites = insight->find_sites(insight->context, &growing);
}

Analysis analyse(const Plan *plan, const Recording *recording, const Insight *insight)
{
    if (recording->ended == ENDED_SKIPPED)
        return (Analysis){0};
    Analysis analysis = {.shortfall = work_shortfall(plan, recording),
                         .finding_count = recording->series_count};
    double retained_bytes = 0;
    if (plan->workload == WORKLOAD_FUNCTION)
        judge_over_calls(recording, insight, &analysis);
    else
        retained_bytes = judge_over_time(plan, recording, insight, &analysis);
    if (failure_is_early(recording->failure.kind))
        return analysis;
    if (analysis.shortfall)
        withhold_passes(&analysis);
    if (insight && insight->find_holders) {
        const HolderQuestion question = question_of(plan, recording, &analysis, retained_bytes);
        analysis.holders = insight->find_holders(insight->context, &question);
    }
    shares_give(&analysis, recording, retained_bytes);
    if (plan->workload != WORKLOAD_FUNCTION) /* whose garbage was collected */
        excuse_garbage(recording, &analysis);
    analysis.verdict = worst_vote(analysis.findings, analysis.finding_count);
    if (!analysis.verdict)
        analysis.verdict = VERDICT_INCONCLUSIVE;
    analysis.cause = cause_of(plan, recording, &analysis);
    if (analysis.cause == CAUSE_TENSORS) /* the others only say where their memory comes from */
        shares_put_first(&analysis, SITE_TENSORS);
    return analysis;
}

static Sites copy_known_sites(void *former, const GrowingSeries *growing)
{
    (void)growing;
    return sites_copy(&((const Analysis *)former)->sites);
}

static Holders copy_known_holders(void *former, const HolderQuestion *question)
{
    (void)question;
    return holders_copy(&((const Analysis *)former)->holders);
}

void analyse_again(Run *run)
{
    Analysis former = run->analysis;
    run->analysis = analyse(&run->plan, &run->recording,
                            &(Insight){copy_known_sites, copy_known_holders, &former});
    analysis_free(&former);
}
