#include "harness/store/upgrade.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* The note is "it exited with 7" or "signal 9 ended it". */
static void upgrade_failed_load(Run *run)
{
    const char *how = pairs_get(&run->recording.notes, "load_failed");
    if (!how || run->recording.ended != ENDED_FAILED)
        return;
    const double number = strtod(how + strcspn(how, "0123456789"), NULL);
    const Exit exit = string_starts(how, "signal") ? (Exit){NAN, number} : (Exit){number, NAN};
    run->recording.failure = (Failure){FAILURE_LOAD, exit};
}

void upgrade_notes(Run *run)
{
    Recording *recording = &run->recording;
    upgrade_failed_load(run);
    const char *no_sites = pairs_get(&recording->notes, "sites");
    if (no_sites)
        events_add(&recording->events, (Event){EVENT_NO_SITES, .text = (char *)no_sites});
}

void upgrade_restore_notes(Recording *recording)
{
    const Exit exit = recording->failure.exit;
    const Event *no_sites = recording_event(recording, EVENT_NO_SITES);
    if (no_sites && no_sites->text)
        pairs_set(&recording->notes, "sites", no_sites->text);
    if (recording->failure.kind == FAILURE_LOAD)
        pairs_take(&recording->notes, "load_failed",
                   exit.signal > 0 ? string_printf("signal %.0f ended it", exit.signal)
                                   : string_printf("it exited with %.0f", exit.code));
}

/* The text has two times for each gap, and the number counts the restarts of them all. */
static void add_outages(Events *events, Event restarted)
{
    double latest = 0, restarts = fmax(restarted.count, 0);
    for (char *rest = restarted.text; rest;) {
        const char *start = rest;
        const double from = strtod(rest, &rest), to = strtod(rest, &rest);
        if (rest == start || !(latest <= from && from <= to))
            break;
        const double count = *rest ? fmin(restarts, 1) : restarts;
        events_add(events, (Event){EVENT_OUTAGE, .count = count, .second = from, .end_second = to});
        latest = to, restarts -= count;
    }
}

bool upgrade_notice(Run *run, const char *kind, Event notice)
{
    Events *events = &run->recording.events;
    if (notice.kind == EVENT_READY) {
        run->plan.awaits_ready = true;
        notice.kind = isnan(notice.second) ? EVENT_NOT_READY : EVENT_READY;
        events_add(events, notice);
    } else if (string_equal(kind, "restarted")) {
        add_outages(events, notice);
    } else if (string_equal(kind, "lives")) {
        string_replace(&run->analysis.life_fates, notice.text);
    } else if (string_equal(kind, "unexplained")) {
        run->plan.sites = true;
    } else {
        return notice.kind == EVENT_STRAY_MEMORY && !(notice.bytes > 0); /* it was taken back */
    }
    return true;
}

VerdictRule upgrade_rule_named(const char *name)
{
    return name && string_starts(name, "around-")
               ? RULE_AROUND_BREAK
               : name_index(VERDICT_RULE_NAMES, VERDICT_RULES, name);
}

void upgrade_probes(Run *run)
{
    Plan *plan = &run->plan;
    const char *command = plan->command ? plan->command : "";
    const Series *heap = recording_series(&run->recording, SERIES_LIVE_HEAP);
    const bool was_probed = heap && heap->owner == OWNER_PROBE &&
                            (!RUNTIMES[run->recording.runtime].has_collector ||
                             recording_event(&run->recording, EVENT_FORCED));
    plan->sites = plan->sites || strstr(command, " --sites");
    plan->heap =
        was_probed || strstr(command, " --heap") || (plan->sites && !strstr(command, " --no-heap"));
}
