/* What soak itself saw during a run, in words. */
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "reports/text/words.h"

static Phrase to_a_tenth(double seconds)
{
    return units_time(round(seconds * 10) / 10);
}

static bool has_verdict(const Run *run, SeriesId id, Verdict verdict)
{
    return run_finding_of(run, id)->verdict == verdict;
}

/* The share of the growth in host memory that the sites account for. */
static double explained_share(const Sites *sites)
{
    double explained = 0;
    for (size_t i = 0; i < sites->count; i++)
        explained += site_account(sites->items[i].kind) == SITES_ON_HOST
                         ? fmax(sites->items[i].share, 0)
                         : 0;
    return explained;
}

static bool lacks_sites(const Run *run)
{
    const GrowingSeries growing = recording_growing_series(&run->recording, run->analysis.findings);
    return site_explains(SITE_NATIVE, &growing) != SERIES_OTHER &&
           explained_share(&run->analysis.sites) < 0.5 &&
           !recording_event(&run->recording, EVENT_PROBE_OFF) &&
           !coverage_first_unseen(&run->recording.coverage, false);
}

void words_unexplained(Text *out, const Run *run)
{
    const Recording *recording = &run->recording;
    const Cause cause = run->analysis.cause;
    const bool sites_should_show = cause == CAUSE_LIVE_HEAP || cause == CAUSE_NATIVE ||
                                   cause == CAUSE_UNTOUCHED || cause == CAUSE_UNKNOWN;
    if (sites_exceed_growth(recording, &run->analysis)) {
        text_add(out, "The sites add up to more than the growth, so some may only replace older "
                      "memory, as a full cache does. In a longer run those level off.");
        return;
    }
    if (!run->plan.sites || run->plan.workload == WORKLOAD_FUNCTION || !sites_should_show ||
        !lacks_sites(run) || recording->ended == ENDED_RUNNING ||
        recording_event(recording, EVENT_NO_SITES) || recording_event(recording, EVENT_NO_PROBE) ||
        recording_event(recording, EVENT_FEW_SITE_READINGS))
        return;
    const double explained = explained_share(&run->analysis.sites);
    if (explained > 0)
        text_printf(
            out,
            "The sites account for %.0f%% of the growth. They count only the bytes that were "
            "asked for, without the allocator's overhead.",
            100 * explained);
    else if (holders_have_path(&run->analysis.holders))
        return;
    else if (has_verdict(run, SERIES_LIVE_HEAP, VERDICT_GROWTH))
        text_add(out, "The live heap grows, but no one site stands out. A longer run will name "
                      "more of them.");
    else
        text_add(out, "No site accounts for the growth. It may be a runtime warming up, or memory "
                      "that no probe sees, such as that of an allocator built into the program.");
}

static bool is_reason_for_unseen(const Coverage *coverage, const char *clause)
{
    for (size_t i = 0; i < coverage->count; i++)
        if (string_equal(coverage->items[i].reason, clause))
            return true;
    return false;
}

static void add_probe_event(Text *out, const Run *run, const Event *event, const char *text)
{
    switch (event->kind) {
    case EVENT_FORCED:
        text_printf(out, "soak forced %s to read the live heap, which took %s in all.",
                    units_counted(event->count, "collection").text,
                    units_time(event->pause_seconds).text);
        if (run->plan.light_heap && run->analysis.verdict == VERDICT_STABLE)
            text_add(out, " Native memory that only a collection frees shows at about a twelfth of "
                          "its rate then. --heap measures it.");
        break;
    case EVENT_SNAPSHOTS:
    case EVENT_SNAPSHOT_AT_EXIT:
        text_printf(
            out,
            "After the last sample, soak took %s of the heap, which paused the program for %s.",
            units_counted(event->count, "snapshot").text, units_time(event->pause_seconds).text);
        break;
    case EVENT_NO_SNAPSHOT:
        text_printf(out, "No holder was looked for, since %s.", text);
        break;
    case EVENT_FORCING_STOPPED:
        text_printf(
            out,
            "A forced collection paused the program for %s, so soak forced no more, and the "
            "live heap has no later readings of that kind.",
            units_time(event->pause_seconds).text);
        break;
    case EVENT_PROBE_OFF:
        if (!is_reason_for_unseen(&run->recording.coverage, text))
            text_printf(out, "A probe could not do its work in process %.0f: %s.", event->pid,
                        text);
        break;
    case EVENT_NO_PROBE:
        text_add(
            out,
            run->plan.workload == WORKLOAD_ATTACHED
                ? "No probe reported. soak enters a running program only if it is Python, Node.js, "
                  "Java or Go."
                : "No probe reported. The program may be static or setuid, or may have cleared "
                  "its environment.");
        break;
    case EVENT_TABLE_FULL:
        text_add(out, "One of the tracker's tables was full, so some stacks are missing.");
        break;
    case EVENT_FEW_SITE_READINGS:
        text_add(out, lacks_sites(run) ? "The sites have too few readings to judge. Run for longer."
                                       : "");
        break;
    case EVENT_NO_SITES:
        text_add(out, text);
        break;
    default: /* the headline or the ending has it, or another remark */
        break;
    }
}

/* Only of a count that grows. */
static void add_gain(Text *out, const Run *run, const Event *event, SeriesId id, const char *things)
{
    if (!has_verdict(run, id, VERDICT_GROWTH))
        return;
    const char *name = event->text ? event->text : "";
    text_printf(out, "Since %s into the run there are %s more %s, ", to_a_tenth(event->second).text,
                units_count(event->number / event->share).text, things);
    if (event->share < 1)
        text_printf(out, "and %s of them are `%s`.", units_count(event->number).text, name);
    else
        text_printf(out, "all `%s`.", name);
}

static double count_restarts(const Run *run)
{
    double restarts = 0;
    FOR_EACH_EVENT(outage, &run->recording.events, EVENT_OUTAGE)
    restarts += outage->count;
    return restarts;
}

/* One sentence covers all outages, and is written for the first. */
static void add_restarts(Text *out, const Run *run, const Event *first)
{
    const double restarts = count_restarts(run);
    if (first != recording_event(&run->recording, EVENT_OUTAGE) || !(restarts > 0))
        return;
    double outages = 0, last = 0;
    FOR_EACH_EVENT(outage, &run->recording.events, EVENT_OUTAGE)
    outages++, last = outage->second;
    if (restarts == 1)
        text_add(out, "The service was restarted once");
    else
        text_printf(out, "The service was restarted %s times", units_count(restarts).text);
    if (restarts == outages && restarts > 1)
        text_printf(out, ", first after %s and last after %s", to_a_tenth(first->second).text,
                    to_a_tenth(last).text);
    else if (outages == 1)
        text_printf(out, ", after %s", to_a_tenth(first->second).text);
    text_add(out, ". If that was not meant, look at its log.");
}

/* One sentence covers all events of the kind, and is written for the first. */
static void add_pauses(Text *out, const Run *run, const Event *first, const char *what,
                       const char *consequence)
{
    const Events *events = &run->recording.events;
    if (first != events_next(events, first->kind, NULL))
        return;
    text_printf(out, "%s for %s%s %s into the run. %s", what,
                to_a_tenth(events_seconds(events, first->kind, 0, INFINITY)).text,
                events_next(events, first->kind, first) ? " in all, first" : ",",
                to_a_tenth(first->second).text, consequence);
}

static size_t count_fates(const char *fates, LifeFate fate)
{
    size_t count = 0;
    for (; *fates; fates++)
        count += *fates == (char)fate;
    return count;
}

/* "life 2", "lives 1, 2 and 4" or "31 lives". */
static void add_which(Text *out, const char *fates, LifeFate fate, const char *one,
                      const char *many)
{
    enum { MOST_LISTED = 8 };
    size_t left = count_fates(fates, fate);
    if (left > MOST_LISTED) {
        text_printf(out, "%zu %s", left, many);
        return;
    }
    text_printf(out, "%s ", left > 1 ? many : one);
    for (size_t i = 0; left; i++)
        if (fates[i] == (char)fate) {
            left--;
            text_printf(out, "%zu%s", i + 1, left > 1 ? ", " : left ? " and " : "");
        }
}

/* Without a restart they are called parts: the run was split where one of its processes ended. */
void words_lives(Text *out, const Run *run)
{
    static const struct {
        LifeFate fate;
        const char *words;
    } FATES[] = {{LIFE_GROWTH, "grew"},
                 {LIFE_RETAINED, "retained memory"},
                 {LIFE_INCONCLUSIVE, "left it in doubt"},
                 {LIFE_STABLE, "settled"},
                 {LIFE_WARMING, "had not finished warming up"},
                 {LIFE_TOO_SHORT, "did not last long enough to judge"}};
    const char *fates = run->analysis.life_fates;
    if (!fates)
        return;
    const bool are_lives = count_restarts(run) > 0 || strlen(fates) < 2;
    const char *one = are_lives ? "life" : "part", *many = are_lives ? "lives" : "parts";
    if (count_fates(fates, LIFE_TOO_SHORT) == strlen(fates)) {
        text_printf(
            out,
            "No %s was long enough to judge: that takes %s and eight samples, after any "
            "warm-up. Let it run for longer between restarts, or give a shorter --interval.",
            one, units_time(SHORTEST_LIFE_SECONDS).text);
        return;
    }
    if (strlen(fates) < 2)
        return;
    text_printf(out, "Each %s is judged by itself", one);
    const char *joint = ": ";
    for (size_t i = 0; i < COUNT_OF(FATES); i++) {
        if (!count_fates(fates, FATES[i].fate))
            continue;
        text_add(out, joint);
        add_which(out, fates, FATES[i].fate, one, many);
        text_printf(out, " %s", FATES[i].words);
        joint = "; ";
    }
    text_add_char(out, '.');
}

void words_event(Text *out, const Run *run, const Event *event)
{
    const char *text = event->text ? event->text : "";
    switch (event->kind) {
    case EVENT_OUTPUT_LOST:
        text_printf(
            out, "%s of the program's output could not be written: %s. The program was not told.",
            units_size(event->number).text, text);
        break;
    case EVENT_ENDED_EARLY:
        text_printf(out,
                    "The process ended after %s, before the %s that were asked for. If it is a "
                    "service, look at its log: it may have crashed or been restarted.",
                    units_time(run->recording.seconds).text, units_time(event->number).text);
        break;
    case EVENT_OUTAGE:
        add_restarts(out, run, event);
        break;
    case EVENT_SUSPENDED:
        add_pauses(out, run, event, "soak was suspended",
                   "That is a gap in the samples, and rates leave out the time in which the "
                   "program stood still.");
        break;
    case EVENT_STOPPED:
        add_pauses(out, run, event, "The program was stopped by a signal",
                   "It did no work in that time.");
        break;
    case EVENT_WORKERS_CRASHED:
    case EVENT_WORKERS_FAILED:
        text_printf(out, "Of %s processes named `%s` that ended, %s %s. Look at the program's log.",
                    units_count(round(event->count / event->share)).text, text,
                    units_count(event->count).text,
                    event->kind == EVENT_WORKERS_CRASHED ? "crashed"
                                                         : "exited with an error or were killed");
        break;
    case EVENT_PATTERN_DROPPED:
        text_printf(
            out,
            "The pattern `%s` was so slow that it held the program up, and was dropped after %s. "
            "It backtracks: take out repeats within repeats.",
            text, to_a_tenth(event->second).text);
        break;
    case EVENT_SERIES_DROPPED:
        text_printf(
            out,
            "The series `%.100s` was not recorded, and others may be missing too. A program "
            "may report 244 series, with names of up to 100 bytes.",
            text);
        break;
    case EVENT_DOWN:
        text_printf(out,
                    "The service went down after %s, and was still down at the end. There are no "
                    "samples of that time. Look at its log.",
                    to_a_tenth(event->second).text);
        break;
    case EVENT_PROCESS_LEFT:
        text_printf(out,
                    "Process %.0f (`%s`) ended after %s, and nothing took its place. The rest was "
                    "watched on.",
                    event->number, text, to_a_tenth(event->second).text);
        break;
    case EVENT_RECYCLED:
        text_printf(out,
                    "Processes of the group `%s` each grow by about %s until they end, and are "
                    "replaced. That hides their growth from the total. Let one live longer to see "
                    "whether it is a leak.",
                    text, words_rate(run, event->number, UNIT_BYTES).text);
        break;
    case EVENT_STRAY_MEMORY:
        text_printf(out,
                    "Shared memory in `%s` grew by %s during the run. No process of the tree holds "
                    "it, so soak cannot tell whose it is. If it is the program's, it is closed and "
                    "never unlinked.",
                    text, units_size(event->number).text);
        break;
    case EVENT_STARTING:
        if (event->second >= 1)
            text_printf(out, "Its imports took %s. That is start-up.",
                        to_a_tenth(event->second).text);
        break;
    case EVENT_READY:
        text_printf(out, "It was ready after %s. What came before is start-up.",
                    units_time(event->second).text);
        break;
    case EVENT_MORE_DESCRIPTORS:
        add_gain(out, run, event, SERIES_FDS,
                 recording_is_from_windows(&run->recording) ? "handles" : "open descriptors");
        break;
    case EVENT_MORE_THREADS:
        add_gain(out, run, event, SERIES_THREADS, "threads");
        break;
    case EVENT_MORE_MAPPINGS:
        if (run->analysis.cause == CAUSE_MAPPINGS || run->analysis.cause == CAUSE_UNKNOWN ||
            run->analysis.cause == CAUSE_SHARED_MEMORY)
            add_gain(out, run, event, SERIES_MAPS, "mappings");
        break;
    case EVENT_ORPHAN_CRASHED:
        words_exit(out, "While the rest of the program ran on, a process in its background",
                   exit_is_status(event->number) ? (Exit){event->number, NAN}
                                                 : (Exit){NAN, event->number});
        text_add_char(out, '.');
        break;
    default:
        add_probe_event(out, run, event, text);
        break;
    }
}
