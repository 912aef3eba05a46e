#include "harness/analysis/analyse.h"

#include "base/memory.h"
#include "harness/analysis/cause.h"
#include "harness/analysis/lives.h"
#include "harness/analysis/rules.h"
#include "harness/analysis/shares.h"
#include "harness/analysis/work.h"

/* A program may save its results in its last moments. */
static const double LONGEST_CLOSING_SECONDS = 2, LONGEST_CLOSING_SHARE = 0.05;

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
    const double from = recording->seconds -
                        fmin(LONGEST_CLOSING_SECONDS, LONGEST_CLOSING_SHARE * recording->seconds);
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

Analysis analyse(const Plan *plan, const Recording *recording, const SiteSource *sites)
{
    if (recording->ended == ENDED_SKIPPED)
        return (Analysis){0};
    Analysis analysis = {.shortfall = work_shortfall(plan, recording),
                         .finding_count = recording->series_count};

    Evidence evidence = evidence_gather(plan, recording, NAN);
    const GrowingSeries growing = recording_growing_series(recording, evidence.trends);
    analysis.sites = sites ? sites->find(sites->context, &growing) : (Sites){0};
    analysis.findings = rules_decide(&evidence, &analysis.sites);
    evidence_free(&evidence);
    if (failure_is_early(recording->failure.kind))
        return analysis;

    if (recording_event(recording, EVENT_OUTAGE))
        analysis.life_fates = lives_judge(plan, recording, analysis.findings);
    else
        exclude_shutdown(plan, recording, &analysis);
    if (analysis.shortfall)
        withhold_passes(&analysis);
    analysis.verdict = worst_vote(analysis.findings, analysis.finding_count);
    if (!analysis.verdict)
        analysis.verdict = VERDICT_INCONCLUSIVE;

    shares_give(&analysis.sites, recording, analysis.findings);
    analysis.cause = cause_of(plan, recording, &analysis);
    return analysis;
}

static Sites copy_known_sites(void *sites, const GrowingSeries *growing)
{
    (void)growing;
    return sites_copy(sites);
}

void analyse_again(Run *run)
{
    Analysis former = run->analysis;
    run->analysis =
        analyse(&run->plan, &run->recording, &(SiteSource){copy_known_sites, &former.sites});
    analysis_free(&former);
}
