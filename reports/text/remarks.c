/* What a reader should know beside the headline. Each remarker writes one remark, or nothing. */
#include <math.h>

#include "base/memory.h"
#include "base/record/series.h"
#include "reports/text/holders.h"
#include "reports/text/stacks.h"
#include "reports/text/words.h"

static const double NEAR_LIMIT_SHARE = 0.8;

typedef void Remarker(Text *out, const Run *run, const Series *series);

/* A refusal takes the headline, but the reader still wants to know what filled the memory. */
static void displaced_finding(Text *out, const Run *run, const Series *series)
{
    if (words_refusal(run) && series == run_lead_series(run) &&
        finding_vote(run_finding(run, series)) >= VERDICT_RETAINED)
        words_finding(out, run, series);
}

/* rss, private and commit mostly move together, and the headline already covers that. */
static void other_finding(Text *out, const Run *run, const Series *series)
{
    const Series *lead = run_lead_series(run);
    const Series *private = recording_series(&run->recording, SERIES_PRIVATE);
    const bool is_covered =
        series_is_process_memory(lead) ||
        (private && private != series &&
         run_finding(run, private)->verdict == run_finding(run, series)->verdict);
    const bool repeats = series_is_process_memory(series) && is_covered;
    /* The cause gives the rate of the live heap or the tensors, and a growing heap maps more pages.
     */
    const Cause cause = run->analysis.cause;
    const bool is_in_cause = (cause == CAUSE_LIVE_HEAP &&
                              (series->id == SERIES_LIVE_HEAP || series->id == SERIES_MAPS)) ||
                             (cause == CAUSE_TENSORS && (series->id == SERIES_TFJS_BYTES ||
                                                         series->id == SERIES_TFJS_TENSORS));
    const bool restates_engine =
        run->plan.variant && series_is_self_reported(series) && !series_is_self_reported(lead);
    if (series != lead && finding_vote(run_finding(run, series)) >= VERDICT_RETAINED && !repeats &&
        !is_in_cause && !restates_engine)
        words_finding(out, run, series);
}

static void growing_process(Text *out, const Run *run, const Series *series)
{
    const Series *processes = recording_series(&run->recording, SERIES_PROCESSES);
    if (series == run_lead_series(run) && run_finding(run, series)->verdict == VERDICT_GROWTH &&
        series->process && processes && run_finding(run, processes)->peak > 1)
        text_printf(out, "It grows most in the process %s.", series->process);
}

static void growing_group(Text *out, const Run *run, const Series *series)
{
    if (series->owner != OWNER_GROUP || run_finding(run, series)->verdict != VERDICT_GROWTH ||
        run->analysis.verdict != VERDICT_GROWTH)
        return;
    text_printf(out, "The group `%s` grows by %s", series->process,
                words_rate(run, run_finding(run, series)->per_second, UNIT_BYTES).text);
    if (series->restarts > 0)
        text_printf(out, ", over %.0f restart%s", series->restarts,
                    series->restarts > 1 ? "s" : "");
    text_add_char(out, '.');
}

static void cause(Text *out, const Run *run, const Series *series)
{
    if (series == run_lead_series(run))
        words_cause(out, run);
}

static void series_without_say(Text *out, const Run *run, const Series *series)
{
    const Reason reason = run_finding(run, series)->reason;
    if (run_finding(run, series)->verdict < VERDICT_RETAINED)
        return;
    if (reason == REASON_WITHIN_COMMIT && series->id == SERIES_PRIVATE)
        text_add(out, "The private Working Set rose only within Private Bytes that were already "
                      "committed, as it does after Windows has trimmed it, so it decides nothing.");
    else if (reason == REASON_FILE_CACHE && recording_is_from_windows(&run->recording))
        text_printf(out, "The Working Set rose only through mapped files%s, so it decides nothing.",
                    run_finding_of(run, SERIES_SHARED)->verdict
                        ? ""
                        : " or shared memory, which this Windows does not tell apart");
    else if (reason == REASON_FILE_CACHE)
        text_add(out, "Resident memory rose only through cached file pages, which the kernel can "
                      "drop, so it decides nothing.");
}

static void counter_wrap(Text *out, const Run *run, const Series *series)
{
    const Finding *f = run_finding(run, series);
    const double ahead = f->wraps_at_second - run->recording.seconds, year = 365 * 86400.0;
    if (!(ahead < year))
        return;
    /* Where the run has no steps, those of a counter are its framework's epochs. */
    const char *step =
        series->id == SERIES_TFJS_IDS && !(run->recording.steps > 0) ? "epoch" : words_step(run);
    text_printf(out, "%s %s 2^31, where a signed 32-bit counter wraps,", series->name,
                ahead > 0 ? "will pass" : "passed");
    if (!isnan(f->wraps_at_step))
        text_printf(out, " at %s %s,", step, units_count(f->wraps_at_step).text);
    text_printf(out, " %s into the run", words_span(run, f->wraps_at_second).text);
    if (ahead > 0 && !isnan(f->wraps_unsigned_at_step))
        text_printf(out, "; and 2^32 at %s %s", step, units_count(f->wraps_unsigned_at_step).text);
    text_add_char(out, '.');
    if (series->id == SERIES_TFJS_IDS && ahead > 0)
        text_add(out, " As released, tfjs-node 4.22 frees no tensor past 2^31. Save the model and "
                      "go on in a new process before then.");
}

static void rising_peaks(Text *out, const Run *run, const Series *series)
{
    const Finding *f = run_finding(run, series);
    if (f->peaks_per_second > 0 && finding_vote(f) && f->verdict != VERDICT_INCONCLUSIVE)
        text_printf(out, "The peaks of %s rise by %s, although its floor is flat.",
                    run_series_noun(run, series),
                    words_rate(run, f->peaks_per_second, series->unit).text);
}

static void near_limit(Text *out, const Run *run, const Series *series)
{
    const Finding *f = run_finding(run, series);
    const Unit unit = series->unit;
    const bool repeats_private =
        series->id == SERIES_RSS && recording_series(&run->recording, SERIES_PRIVATE);
    if (f->limit > 0 && f->peak >= NEAR_LIMIT_SHARE * f->limit &&
        run->recording.ended != ENDED_MEMORY_LIMIT && !repeats_private)
        text_printf(out, "The peak of %s, %s, is %.0f%% of its limit of %s.",
                    run_series_noun(run, series), units_amount(f->peak, unit).text,
                    100 * f->peak / f->limit, units_amount(f->limit, unit).text);
}

static void unjudged_finish(Text *out, const Run *run, const Series *series)
{
    const Phase *finishing = recording_last_phase(&run->recording, PHASE_FINISHING);
    if (finishing && series == run_lead_series(run))
        text_printf(
            out,
            "The last %s, in which the program was finishing, is not judged. The peak of %s is %s.",
            words_span(run, run->recording.seconds - finishing->second).text,
            run_series_noun(run, series),
            units_amount(run_finding(run, series)->peak, series->unit).text);
}

static bool is_per_time(Rate rate)
{
    return rate.amount > 0 && !rate.per_step;
}

static void rate_without_clock(Text *out, const Run *run, const Series *series)
{
    const SeriesSettings own = settings_of(&run->plan.settings, series);
    if (run->recording.untimed &&
        (is_per_time(own.tolerance) || is_per_time(own.budgets[ASPECT_RATE]) ||
         (is_per_time(run->plan.settings.tolerance) && series == run_lead_series(run))))
        text_printf(
            out,
            "The log has no clock, so the rate that is allowed for %s takes each row for a second.",
            run_series_noun(run, series));
}

/* The driver sees only the pool, and PyTorch knows how much of that is in use. */
static void live_or_pooled(Text *out, const Run *run, const Series *series)
{
    const Series *tensors = recording_series(&run->recording, SERIES_TORCH_LIVE);
    if (series->id != SERIES_TORCH_POOL || !tensors || !(run_finding(run, tensors)->count > 0))
        return;
    const Finding *pool = run_finding(run, series), *live = run_finding(run, tensors);
    if (live->verdict == VERDICT_GROWTH)
        text_add(out, "The GPU memory that grows is live: the program keeps tensors. ");
    else if (pool->verdict >= VERDICT_INCONCLUSIVE && pool->per_second > 0 &&
             live->verdict == VERDICT_STABLE)
        text_add(
            out,
            "The GPU memory that grows is pooled, and not live: only PyTorch's cache is filling. ");
    else if (!(live->last < pool->last / 2))
        return;
    text_printf(out, "At the end, PyTorch holds %s on the GPU, and %s of that is in live tensors.",
                units_size(pool->last).text, units_size(live->last).text);
    if (live->verdict != VERDICT_GROWTH)
        text_add(out, " torch.cuda.empty_cache() gives the rest back.");
}

static void uncollected_memory(Text *out, const Run *run, const Series *series)
{
    const Site *site = run->analysis.sites.items;
    while (site < run->analysis.sites.items + run->analysis.sites.count &&
           site->kind != SITE_UNCOLLECTED)
        site++;
    if (site == run->analysis.sites.items + run->analysis.sites.count ||
        series->id != SERIES_PRIVATE || site->lead >= site->frame_count)
        return;
    text_printf(
        out,
        "Native memory piled up by %s until soak's forced collections freed it. It comes from ",
        words_rate(run, site->per_second, UNIT_BYTES).text);
    stacks_frame(out, &site->frames[site->lead]);
    text_add(out, ". Without soak, it waits for the program's own next collection.");
    if (series->limit > run_finding(run, series)->last)
        text_printf(
            out, " With none, it would reach the limit in %s.",
            units_time((series->limit - run_finding(run, series)->last) / site->per_second).text);
    text_add(out, " Close what holds it, and do not leave that to the collector.");
}

static const struct {
    Remarker *write;
    bool is_warning;
} REMARKERS[] = {
    {displaced_finding, false},
    {growing_process, false},
    {other_finding, false},
    {growing_group, false},
    {cause, false},
    {series_without_say, false},
    {counter_wrap, true},
    {rising_peaks, true},
    {near_limit, true},
    {unjudged_finish, true},
    {rate_without_clock, true},
    {uncollected_memory, true},
    {live_or_pooled, false},
};

/* Takes the text over. */
static void add_remark(Remarks *remarks, char *text, bool is_warning)
{
    if (*text)
        APPEND(remarks->items, remarks->count, (Remark){text, is_warning});
    else
        free(text);
}

Remarks words_remarks(const Run *run)
{
    Remarks remarks = {0};
    if (run->analysis.verdict >= VERDICT_RETAINED) /* else it is the headline */
        add_remark(&remarks, words_of(words_shortfall, run), true);
    add_remark(&remarks, words_of(words_budgets, run), true);
    for (size_t i = 0; i < COUNT_OF(REMARKERS); i++) {
        for (size_t j = 0; j < run->recording.series_count; j++) {
            Text text = {0};
            if (run_finding(run, &run->recording.series[j])->count > 0)
                REMARKERS[i].write(&text, run, &run->recording.series[j]);
            add_remark(&remarks, text_take(&text), REMARKERS[i].is_warning);
        }
    }
    const Events *events = &run->recording.events;
    for (const Event *event = events->items; event < events->items + events->count; event++) {
        Text text = {0};
        words_event(&text, run, event);
        add_remark(&remarks, text_take(&text), EVENT_TOPICS[event->kind] == TOPIC_WARNING);
    }
    const Coverage *coverage = &run->recording.coverage;
    for (const Covered *each = coverage->items; each < coverage->items + coverage->count; each++) {
        Text text = {0};
        if (each->reason)
            words_unseen(&text, each);
        add_remark(&remarks, text_take(&text), run->plan.heap || run->plan.light_heap);
    }
    add_remark(&remarks, words_of(words_lives, run), false);
    add_remark(&remarks, words_of(words_unexplained, run), false);
    add_remark(&remarks, words_of(holders_write_absence, run), false);
    return remarks;
}

void remarks_free(Remarks *remarks)
{
    for (size_t i = 0; i < remarks->count; i++)
        free(remarks->items[i].text);
    free(remarks->items);
}
