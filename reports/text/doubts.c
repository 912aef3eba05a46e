/* Why a series is inconclusive, and what would decide it, in words. Advice names only what can work
 * for this run. */
#include <math.h>

#include <string.h>

#include "reports/text/words.h"

/* Nobody waits longer than this for one verdict, unless the run has already taken as long. */
static const double LONGEST_WAIT_SECONDS = 7 * 86400;
/* A program that ends sooner would be too short to judge. */
static const double SHORTEST_WORK_SECONDS = 3;

static bool was_started(const Run *run)
{
    return run->plan.workload != WORKLOAD_ATTACHED && run->recording.ended != ENDED_IMPORTED;
}

bool words_flags_reach(const Run *run)
{
    return was_started(run) || (run->plan.workload == WORKLOAD_ATTACHED &&
                                RUNTIMES[run->recording.runtime].can_be_entered &&
                                !recording_is_from_windows(&run->recording));
}

bool words_probes_can_load(const Run *run)
{
    const Recording *recording = &run->recording;
    const bool has_probe = !recording->runtime || RUNTIMES[recording->runtime].has_heap_probe;
    const bool was_refused = was_started(run) && (recording_event(recording, EVENT_NO_SITES) ||
                                                  recording_event(recording, EVENT_NO_PROBE));
    return has_probe && !was_refused;
}

/* The JVM's probe is built like the native one, which Windows lacks. */
const char *words_way_to_see_heap(const Run *run)
{
    const Recording *recording = &run->recording;
    const Covered *unseen = coverage_first_unseen(&recording->coverage, false);
    if (unseen && !strstr(unseen->reason, "--heap"))
        return "Reporting live_heap_bytes";
    if (!unseen && (run_finding_of(run, SERIES_LIVE_HEAP)->count > 0 ||
                    recording_event(recording, EVENT_FORCED)))
        return "More readings of the live heap";
    if (recording->ended == ENDED_IMPORTED)
        return "Logging the heap after each full collection";
    if (!words_probes_can_load(run) || (run->plan.heap && words_flags_reach(run)) ||
        (recording->runtime == RUNTIME_JVM && recording_is_from_windows(recording)))
        return "Reporting live_heap_bytes";
    return words_flags_reach(run) ? "--heap" : "Starting it under 'soak watch --heap'";
}

static void add_warm_up(Text *out, const Run *run)
{
    const Series *heap = recording_series(&run->recording, SERIES_LIVE_HEAP);
    text_add(out, " rose, but no more than a collector and a compiler may as they warm up. ");
    if (!heap || !run_finding(run, heap)->verdict ||
        coverage_first_unseen(&run->recording.coverage, true))
        text_printf(out, "%s would tell much sooner", words_way_to_see_heap(run));
    else if (run_finding(run, heap)->verdict == VERDICT_STABLE)
        text_add(out, "The live heap is flat, so a leak would be in native memory");
    else
        text_add(out, "The live heap has not been shown to settle");
}

static void add_more_time(Text *out, const Run *run, double seconds)
{
    const Recording *recording = &run->recording;
    if (!recording->untimed && seconds > fmax(LONGEST_WAIT_SECONDS, 2 * recording->seconds)) {
        text_add(out,
                 ". No run of a practical length would decide it. Allow more with --tolerance");
        return;
    }
    const bool ended_itself = recording->ended == ENDED_COMPLETED && was_started(run);
    const char *how = recording->untimed                   ? "Log"
                      : recording->ended == ENDED_IMPORTED ? "Log for"
                      : !ended_itself                      ? "Run for"
                      : run->plan.has_load                 ? "Make the load last"
                                                           : "Give it work for";
    text_printf(
        out, ". %s about %s more", how,
        words_span(run, ended_itself ? fmax(seconds, SHORTEST_WORK_SECONDS) : seconds).text);
}

static void add_climbers(Text *out, const Run *run)
{
    const Event *first = recording_event(&run->recording, EVENT_SET_ASIDE);
    const char *name = first && first->text ? first->text : "";
    text_printf(out,
                " did not grow, but %s`%s` climbs, and was not judged. If that is memory or holds "
                "any, add --column ",
                string_is_digits(name) ? "the number in place " : "", name);
    text_add_shell_word(out, name);
    text_add(out, ". If not, add");
    FOR_EACH_EVENT(climber, &run->recording.events, EVENT_SET_ASIDE)
    {
        text_add(out, " --not-memory ");
        text_add_shell_word(out, climber->text ? climber->text : "");
    }
}

/* The sentences of the rules that need no figure. */
// NOLINTBEGIN(bugprone-suspicious-missing-comma): these are long sentences
static const char *const DOUBTS[VERDICT_RULES] = {
    [RULE_FEW_CALLS] =
        "cannot be judged, since there were too few calls. A minute must hold 2,000, or "
        "7,500 to tell a leak from a cache. Give the function less to do, or loop it under 'soak "
        "watch --sites'",
    [RULE_SHORT_LIVES] = "cannot be judged, since too many lives between restarts were too short",
    [RULE_GARBAGE] = "rises, but that may be garbage which no full collection has met yet. Log "
                     "until there have been a few",
    [RULE_CYCLES] = "rises, but by garbage in cycles that Python has not collected yet. Break the "
                    "cycles, or call gc.collect() now and then, and run it again",
    [RULE_DEAD_OBJECTS] = "rises, but only by what a full collection may leave of dead objects. "
                          "Run it under 'soak watch --heap', whose collections leave none",
    [RULE_UNCONFIRMED] = "rises by Windows' counter for the process, but the whole GPU's memory "
                         "does not rise with it. That counter is known to show false leaks, so run "
                         "again on an otherwise idle GPU, or pass --ignore gpu",
    [RULE_REFILLING] = "still rises, but is below where it had settled before the restart",
    [RULE_UNCOLLECTED] =
        "may only be flat because soak forced collections. Run again with --no-heap to see",
    [RULE_FELL_SILENT] = "stopped being reported long before the end. Check that the program was "
                         "still at work, and what it printed then",
    [RULE_NO_WORK] = "did not grow, but the run did not do its work",
    [RULE_SERIES_DROPPED] =
        "did not grow, but a series that might have was not recorded. Report fewer series",
    [RULE_LONG_CLIMBS] =
        "climbs for hours, and only ever falls at once, as it would if a leak were cut short by "
        "restarts. If they are restarts, judge one life by itself, or let it live longer",
};
// NOLINTEND(bugprone-suspicious-missing-comma)

void words_doubt(Text *out, const Run *run, const Series *series)
{
    const Finding *f = run_finding(run, series);
    const char *rise = series->role == ROLE_DRAINS ? "fall" : "rise";
    const Phrase rate = words_rate(run, f->per_second, series->unit);
    if (DOUBTS[f->rule]) {
        text_printf(out, " %s", DOUBTS[f->rule]);
    } else if (f->rule == RULE_SET_ASIDE) {
        add_climbers(out, run);
    } else if (f->rule == RULE_LOG_DOUBT) {
        const Event *doubt = recording_event(&run->recording, EVENT_LOG_DOUBT);
        text_printf(out, " did not grow, but %s",
                    doubt && doubt->text ? doubt->text : "the log is in doubt");
    } else if (f->reason == REASON_TOO_SHORT) {
        text_printf(out, " shows only start-up, since the run %s after %s. %s",
                    run->recording.ended == ENDED_RUNNING ? "is judged" : "was over",
                    words_span(run, run->recording.seconds).text,
                    run->recording.ended != ENDED_COMPLETED ? "Watch it for longer"
                    : run->plan.has_load
                        ? "Check that the load did its work, and make it last longer"
                        : "Make the program repeat its work in a loop");
    } else if (f->rule == RULE_HEAP_UNSEEN) {
        text_printf(out,
                    " stays near %s, but a leak could be filling the collector's heap from inside. "
                    "%s would tell",
                    units_amount(f->level, series->unit).text, words_way_to_see_heap(run));
        if (f->more_seconds > 0)
            text_add(out, ", and so would a run of an hour");
        return;
    } else if (f->reason == REASON_SLOWING) {
        text_printf(out, " still %ss by %s, but less and less, as a cache does when it fills", rise,
                    rate.text);
    } else if (f->reason == REASON_RECENT_RISE) {
        text_add(out, " rose only at the very end, too briefly to tell a leak from one step");
    } else if (f->reason == REASON_WARM_UP) {
        add_warm_up(out, run);
    } else if (f->rule == RULE_WANDERS) {
        text_printf(out, " wanders up and down, and its %s of %s is no more than chance would give",
                    rise, rate.text);
    } else if (f->reason == REASON_NOISY && !(f->per_second > 0)) {
        text_printf(out, " seems to %s at the end, but too unevenly to be sure", rise);
    } else if (f->reason == REASON_NOISY) {
        text_printf(out, " seems to %s by %s, but too unevenly to be sure", rise, rate.text);
    } else if (f->rule == RULE_NEVER_STEPPED) {
        text_printf(out,
                    " shows only start-up, since the run reported no %s. Check that it got to its "
                    "work, and how it reports that",
                    words_step(run));
    } else if (f->reason == REASON_NO_STEPS) {
        text_add(out,
                 " has a tolerance per step, but the run reported no steps. Give one per hour");
    } else if (f->reason == REASON_TOLERANCE && isnan(f->rules_out_per_second)) {
        text_printf(out, " rises by %s, which is too near the tolerance to call", rate.text);
    } else if (f->reason == REASON_TOLERANCE) {
        text_add(out, " is not yet shown to be within the tolerance: this run rules out only ");
        words_bound(out, run, series);
    } else if (!(f->count > 0)) {
        text_add(out,
                 " was never reported. Check its name, and that the pattern matches the output");
    } else {
        const Settings *settings = &run->plan.settings;
        text_printf(out, " has too few readings to judge (%.0f in all%s)", f->count,
                    settings->warmup_seconds > 0 || settings->warmup_steps > 0
                        ? ", with those of the warm-up"
                        : "");
    }
    if (f->more_seconds > 0)
        add_more_time(out, run, f->more_seconds);
}

void words_unseen(Text *out, const Covered *unseen)
{
    text_printf(out, "The heap of `%s` was not read: %s.", unseen->process, unseen->reason);
    if (!RUNTIMES[unseen->runtime].has_collector)
        text_add(out, " Its memory is still judged from outside.");
    else if (!strstr(unseen->reason, "--heap")) /* which is its remedy */
        text_add(out, " Reporting live_heap_bytes would show what is live in it.");
}
