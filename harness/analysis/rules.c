#include "harness/analysis/rules.h"

#include "base/memory.h"
#include "base/record/run.h"
#include "harness/analysis/collector.h"
#include "harness/analysis/trend/trend.h"

/* Touching one large allocation is a ramp of about this long. */
static const double TOUCHING_SECONDS = 2;
/* Without this many steps to show repeated work, a shorter run is all start-up. */
static const double SHORTEST_RUN_SECONDS = 2.5, FEWEST_STEPS = 20;
/* A program that reads this much more of its code in the last half is still starting. */
static const double LOADING_BYTES = MIB(1);
/* A leak that fills an unread heap from inside has this long to make the heap grow. */
static const double UNSEEN_HEAP_SECONDS = 3600;
/* A series has stopped early if it misses this share of the run, and this many of its readings. */
static const double SILENT_SHARE = 0.25, MISSED_READINGS = 5;
/* The whole GPU must rise this share as fast as Windows' counter for the process, which can show
 * false leaks. */
static const double CONFIRMING_SHARE = 0.5;
/* Memory that only forced collections free matters if it would reach the limit within a day. */
static const double DAY_SECONDS = 86400;

/* One series, with all that a rule may ask about it. */
typedef struct {
    const Evidence *all;
    const Settings *settings;
    const Recording *recording;
    const Sites *sites;
    const Series *series;
    const Finding *trend;
    double held;
} Case;

static const Finding *trend_of(const Case *c, SeriesId id)
{
    return recording_finding_of(c->recording, c->all->trends, id);
}

static bool sees_heap(const Case *c)
{
    return collector_heap_is_seen(c->all);
}

static Accounting accounting(const Case *c)
{
    return collector_accounts_for(c->all, c->series);
}

static bool is_held(const Case *c, SeriesId id)
{
    const Series *series = recording_series(c->recording, id);
    return series && c->all->held[series - c->recording->series] > 0;
}

/* A trimmed series fills again, while the process holds no more. */
static bool outruns_commit(const Case *c)
{
    const Finding *commit = trend_of(c, SERIES_COMMIT);
    return c->series->is_trimmed && commit->verdict && commit->rule != RULE_FEW_READINGS &&
           (c->trend->verdict > commit->verdict || (c->held > 0 && !is_held(c, SERIES_COMMIT)));
}

/* A collector may as well be filling a heap that it committed ahead. */
static bool may_fill_unseen_heap(const Case *c)
{
    return c->series->id == SERIES_PRIVATE && c->trend->verdict > VERDICT_STABLE &&
           outruns_commit(c) && collector_moves(c->all, c->series) && !sees_heap(c);
}

/* The whole device must bear out a counter that may overcount. Where the figure is the driver's
 * own, the whole device is not sampled beside it. */
static bool is_unconfirmed(const Case *c)
{
    const Finding *device = trend_of(c, SERIES_GPU_DEVICE);
    if (!c->series->may_overcount || !(device->count >= c->trend->count))
        return false;
    if (c->trend->verdict != VERDICT_GROWTH)
        return c->held > 0 && !is_held(c, SERIES_GPU_DEVICE);
    return device->verdict == VERDICT_STABLE ||
           !(device->per_second >= CONFIRMING_SHARE * c->trend->per_second);
}

static bool is_retained(const Case *c)
{
    return c->held > 0 && c->trend->verdict != VERDICT_GROWTH;
}

/* The memory was committed at one stroke, and no step was taken meanwhile. */
static bool is_one_allocation(const Case *c)
{
    const Verdict commit = trend_of(c, SERIES_COMMIT)->verdict;
    return (c->series->id == SERIES_RSS || c->series->id == SERIES_PRIVATE) &&
           c->trend->verdict == VERDICT_GROWTH &&
           c->recording->seconds - c->trend->onset_second < TOUCHING_SECONDS &&
           !(c->trend->per_step > 0) && !c->recording->untimed && commit &&
           commit != VERDICT_GROWTH;
}

/* Such a run has shown only start-up, unless it ran out of memory. */
static bool never_stepped(const Case *c)
{
    return (c->all->plan->expects_steps || c->recording->announced_steps > 0 ||
            c->settings->warmup_steps > 0) &&
           !(c->recording->steps > 0) && !ended_for_lack_of_memory(c->recording->ended);
}

/* Resident memory that is neither private nor shared is code, which is read as it is first used. */
static bool is_loading_code(const Case *c)
{
    const double *rises = c->all->rises.of;
    return c->all->watched < BRIEF_RUN_SECONDS && rises[SERIES_MAPS] > 0 &&
           rises[SERIES_RSS] - rises[SERIES_PRIVATE] - rises[SERIES_SHARED] > LOADING_BYTES &&
           trend_of(c, SERIES_PROCESSES)->peak <= 1;
}

/* Only a run that was over before anyone chose to end it. A length that the user chose is long
 * enough for a bound, which is true however short it is. */
static bool is_too_short(const Case *c)
{
    const Ended ended = c->recording->ended;
    if (c->recording->steps >= FEWEST_STEPS || c->trend->rule == RULE_FEW_READINGS)
        return false;
    const bool grows = c->trend->verdict == VERDICT_GROWTH;
    if (ended == ENDED_DURATION)
        return c->all->watched < SHORTEST_LIFE_SECONDS &&
               (grows || c->all->watched < c->all->plan->duration / 2);
    const bool was_cut_off =
        ended == ENDED_RUNNING || ended == ENDED_INTERRUPTED || ended == ENDED_LOST;
    /* Running out of memory bears out growth, and nothing else. */
    return (ended_by_itself(ended) || was_cut_off || (ended_for_lack_of_memory(ended) && !grows)) &&
           (c->all->watched < SHORTEST_RUN_SECONDS ||
            (grows && ended == ENDED_COMPLETED && is_loading_code(c)));
}

/* Its readings stopped while the run went on. */
static bool fell_silent(const Case *c)
{
    if (c->trend->verdict != VERDICT_STABLE)
        return false;
    double *owned;
    const Readings readings = recording_readings(c->recording, c->series, &owned);
    const double last = readings.seconds[readings.count - 1];
    const double usual_wait = readings_span(readings) / (double)(readings.count - 1);
    free(owned);
    const double silence = evidence_seconds_of_work_after(c->all, last);
    return silence > SILENT_SHARE * c->all->watched && silence > MISSED_READINGS * usual_wait;
}

/* A series that would have decided was not recorded, so the leading one cannot pass the run. */
static bool lacks_a_series(const Case *c)
{
    FOR_EACH_EVENT(dropped, &c->recording->events, EVENT_SERIES_DROPPED)
    if (dropped->count > 0)
        return c->trend->verdict == VERDICT_STABLE && c->series->id == SERIES_PRIVATE;
    return false;
}

/* What an import did not understand counts against `stable`. */
static bool has_climber_aside(const Case *c)
{
    return c->trend->verdict == VERDICT_STABLE && recording_event(c->recording, EVENT_SET_ASIDE);
}

static bool log_is_in_doubt(const Case *c)
{
    return c->trend->verdict == VERDICT_STABLE && recording_event(c->recording, EVENT_LOG_DOUBT);
}

/* Left alone, the program might have collected in time, or might have run out of memory. */
static bool forcing_hides_it(const Case *c)
{
    double per_second = 0;
    for (size_t i = 0; i < c->sites->count; i++)
        per_second +=
            c->sites->items[i].kind == SITE_UNCOLLECTED ? c->sites->items[i].per_second : 0;
    return c->series->id == SERIES_PRIVATE && per_second > 0 &&
           (c->trend->verdict != VERDICT_GROWTH || accounting(c) != ACCOUNT_NONE) &&
           c->trend->last + per_second * DAY_SECONDS >= c->series->limit;
}

/* With no tracker to say what forced collections free, that shows only in peaks that rise as the
 * collections get further apart. */
static bool piles_up_between_collections(const Case *c)
{
    return c->all->plan->light_heap && c->series->id == SERIES_PRIVATE &&
           c->trend->verdict == VERDICT_STABLE && collector_moves(c->all, c->series) &&
           sees_heap(c) &&
           c->trend->peaks_per_second > fmax(trend_of(c, SERIES_HEAP_SIZE)->per_second, 0);
}

/* A collector leaves dead objects where moving the live ones is not worth it, and they add up. */
static bool may_be_dead_objects(const Case *c)
{
    const Finding *heap = trend_of(c, SERIES_LIVE_HEAP);
    return !c->all->plan->heap && heap->verdict == VERDICT_GROWTH &&
           recording_series(c->recording, SERIES_LIVE_HEAP)->owner == OWNER_PROBE &&
           heap->per_second * (c->recording->seconds - fmax(heap->onset_second, 0)) <
               recording_runtime(c->recording)->dead_share * heap->last;
}

static bool rises_by_dead_objects(const Case *c)
{
    return c->series->id == SERIES_LIVE_HEAP && may_be_dead_objects(c);
}

static bool live_heap_grows(const Case *c)
{
    return trend_of(c, SERIES_LIVE_HEAP)->verdict == VERDICT_GROWTH && !may_be_dead_objects(c);
}

/* Where the live heap grows too, the two agree, and there is no doubt to raise. */
static bool may_be_warm_up(const Case *c)
{
    if (ended_for_lack_of_memory(c->recording->ended) ||
        recording_event(c->recording, EVENT_RAN_OUT))
        return false;
    if (may_fill_unseen_heap(c))
        return true;
    if (c->trend->verdict == VERDICT_STABLE)
        return collector_is_unsettled(c->all, c->series);
    return c->trend->verdict == VERDICT_GROWTH && accounting(c) == ACCOUNT_MAYBE &&
           !live_heap_grows(c);
}

static bool may_be_garbage(const Case *c)
{
    return c->series->role == ROLE_BOUNDS && c->trend->verdict == VERDICT_GROWTH;
}

/* A heap that is logged with its garbage shows a leak as surely as the live heap does. */
static bool has_heap_with_garbage(const Case *c)
{
    for (size_t i = 0; i < c->recording->series_count; i++)
        if (c->recording->series[i].role == ROLE_BOUNDS &&
            c->all->trends[i].verdict == VERDICT_STABLE)
            return true;
    return false;
}

static double hidden_per_second(const Case *c)
{
    return !sees_heap(c) && has_heap_with_garbage(c)
               ? 0
               : collector_may_hide(c->all, c->series, c->trend->level);
}

/* A live heap that leaves out a process of weight cannot be called flat. */
static bool is_partial(const Case *c)
{
    return c->series->id == SERIES_LIVE_HEAP && c->series->owner == OWNER_PROBE &&
           c->trend->verdict == VERDICT_STABLE &&
           coverage_first_unseen(&c->recording->coverage, false);
}

/* Only a tolerance that covers all that could hide there makes up for a short run. */
static bool heap_is_unseen(const Case *c)
{
    if (c->trend->verdict != VERDICT_STABLE || sees_heap(c) || !(hidden_per_second(c) > 0))
        return false;
    const Rate tolerance = settings_tolerance(c->settings, c->series);
    const double steps_a_second = c->recording->steps / c->all->watched;
    if (tolerance.amount > 0)
        return !(tolerance.amount * (tolerance.per_step ? steps_a_second : 1) >=
                 hidden_per_second(c));
    return c->recording->untimed || c->recording->seconds < UNSEEN_HEAP_SECONDS;
}

/* The first that applies takes the place of the rule that the trend was judged by. */
static const struct {
    VerdictRule rule;
    bool (*applies)(const Case *c);
} OVERRULING[] = {
    {RULE_UNCONFIRMED, is_unconfirmed},
    {RULE_RETAINED, is_retained},
    {RULE_HEAP_UNSEEN, is_partial},
    {RULE_NEVER_STEPPED, never_stepped},
    {RULE_TOO_SHORT, is_too_short},
    {RULE_FELL_SILENT, fell_silent},
    {RULE_SERIES_DROPPED, lacks_a_series},
    {RULE_SET_ASIDE, has_climber_aside},
    {RULE_LOG_DOUBT, log_is_in_doubt},
    {RULE_ONE_ALLOCATION, is_one_allocation},
    {RULE_UNCOLLECTED, forcing_hides_it},
    {RULE_UNCOLLECTED, piles_up_between_collections},
    {RULE_COLLECTOR_WARM_UP, may_be_warm_up},
    {RULE_GARBAGE, may_be_garbage},
    {RULE_DEAD_OBJECTS, rises_by_dead_objects},
    {RULE_HEAP_UNSEEN, heap_is_unseen},
};

static bool is_ignored(const Case *c)
{
    return settings_role(c->settings, c->series) == ROLE_EXPLAINS ||
           settings_ignores(c->settings, c->series);
}

/* A workload may report a figure only once or twice, and no longer run would change that. */
static bool is_sparse(const Case *c)
{
    for (size_t i = 0; c->trend->rule == RULE_FEW_READINGS && series_is_self_reported(c->series) &&
                       !settings_requires(c->settings, c->series) && i < c->recording->series_count;
         i++)
        if (c->all->trends[i].verdict && c->all->trends[i].rule != RULE_FEW_READINGS)
            return true;
    return false;
}

static bool is_in_the_heap(const Case *c)
{
    return c->trend->verdict > VERDICT_STABLE && accounting(c) == ACCOUNT_FULL &&
           !forcing_hides_it(c) && !live_heap_grows(c);
}

/* rss counts a shared page once for each process, and a compiler's code as it is first read. */
static bool is_summed(const Case *c)
{
    return c->series->id == SERIES_RSS && trend_of(c, SERIES_PRIVATE)->verdict &&
           trend_of(c, SERIES_SHARED)->verdict &&
           (trend_of(c, SERIES_PROCESSES)->peak > 1 || collector_moves(c->all, c->series));
}

/* Resident memory is private, shared or cached file pages, and the kernel can drop the last. */
static bool is_file_cache(const Case *c)
{
    const Finding *private = trend_of(c, SERIES_PRIVATE), *shared = trend_of(c, SERIES_SHARED);
    return c->series->id == SERIES_RSS && private->verdict && private->rule != RULE_FEW_READINGS &&
           (c->trend->verdict > MAX_OF(private->verdict, shared->verdict) ||
            (c->held > 0 && !is_held(c, SERIES_PRIVATE) && !is_held(c, SERIES_SHARED)));
}

/* Whatever else a trimmed rss has is shown by private and shared, or is of files. */
static bool is_within_commit(const Case *c)
{
    return outruns_commit(c) && !may_fill_unseen_heap(c) && !forcing_hides_it(c);
}

/* The first that applies leaves the series its verdict, and takes away its say in the run's. */
static const struct {
    Reason reason;
    bool (*applies)(const Case *c);
} SILENCING[] = {
    {REASON_IGNORED, is_ignored},
    {REASON_PARTIAL, is_partial},
    {REASON_SPARSE, is_sparse},
    {REASON_SUMMED, is_summed},
    {REASON_IN_HEAP, is_in_the_heap},
    {REASON_FILE_CACHE, is_file_cache},
    {REASON_WITHIN_COMMIT, is_within_commit},
};

void rules_overrule(Finding *finding, VerdictRule rule)
{
    finding_decide(finding, rule);
    finding->onset_second = finding->onset_step = finding->seconds_to_limit = NAN;
    finding->more_seconds = NAN;
    if (rule != RULE_RETAINED)
        finding->rules_out_per_second = finding->rules_out_per_step = NAN;
}

/* How much longer the run needs for this rule to give way; NAN if time would not help. */
static double seconds_to_decide(const Case *c, VerdictRule rule)
{
    if (rule == RULE_ONE_ALLOCATION)
        return TOUCHING_SECONDS;
    if (rule == RULE_COLLECTOR_WARM_UP)
        return collector_seconds_to_decide(c->all, c->trend->per_second);
    if (rule == RULE_HEAP_UNSEEN && !(settings_tolerance(c->settings, c->series).amount > 0) &&
        !c->recording->untimed)
        return UNSEEN_HEAP_SECONDS - c->recording->seconds;
    return NAN;
}

/* The bound of a trend knows nothing of a collector. */
static void widen_bound(Finding *finding, const Case *c)
{
    const double factor = 1 + hidden_per_second(c) / finding->rules_out_per_second;
    finding->rules_out_per_second *= factor;
    finding->rules_out_per_step *= factor;
}

static Finding decide(const Case *c)
{
    Finding finding = *c->trend;
    if (!finding.verdict)
        return finding;
    if (finding.rule == RULE_SETTLED)
        widen_bound(&finding, c);
    for (size_t i = 0; i < COUNT_OF(OVERRULING); i++) {
        if (OVERRULING[i].applies(c)) {
            rules_overrule(&finding, OVERRULING[i].rule);
            finding.more_seconds = seconds_to_decide(c, OVERRULING[i].rule);
            break;
        }
    }
    if (finding.verdict == VERDICT_RETAINED) {
        finding.retained = c->held;
        if (c->series->unit == UNIT_BYTES)
            finding.retained_in_use = MAX_OF(0, c->all->still_in_use);
    }
    for (size_t i = 0; i < COUNT_OF(SILENCING); i++) {
        if (SILENCING[i].applies(c)) {
            finding.reason = SILENCING[i].reason;
            break;
        }
    }
    return finding;
}

Finding *rules_decide(const Evidence *evidence, const Sites *sites)
{
    const Recording *recording = evidence->recording;
    Finding *findings = memory_new(recording->series_count, sizeof *findings);
    for (size_t i = 0; i < recording->series_count; i++)
        findings[i] =
            decide(&(Case){evidence, &evidence->plan->settings, recording, sites,
                           &recording->series[i], &evidence->trends[i], evidence->held[i]});
    return findings;
}
