/* How a run ended, and how it failed to do its work, in words. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "reports/text/words.h"

void words_exit(Text *out, const char *subject, Exit exit)
{
    const ExitStatus *status = exit_status_of(exit.code);
    if (status)
        text_printf(out, "%s ended with status 0x%" PRIX32 " (%s)", subject, status->code,
                    status->name);
    else if (exit_is_status(exit.code))
        text_printf(out, "%s ended with status 0x%" PRIX64, subject,
                    (uint64_t)fmin(exit.code, UINT32_MAX));
    else if (exit.signal > 0)
        text_printf(out, "%s died of signal %.0f (%s)", subject, exit.signal,
                    strsignal((int)exit.signal));
    else
        text_printf(out, "%s failed with exit code %.0f", subject, exit.code);
}

static void add_load_failure(Text *out, const Run *run)
{
    if (run->recording.failure.exit.signal > 0)
        text_printf(out, "signal %.0f ended it", run->recording.failure.exit.signal);
    else if (exit_is_status(run->recording.failure.exit.code))
        words_exit(out, "it", run->recording.failure.exit);
    else
        text_printf(out, "it exited with %.0f", run->recording.failure.exit.code);
}

static void add_unready(Text *out, const Run *run)
{
    const Event *check = recording_event(&run->recording, EVENT_NOT_READY);
    if (exit_is_failure(run->recording.failure.exit))
        words_exit(out, "before it was ready, it", run->recording.failure.exit);
    else if (run->recording.failure.exit.code == 0)
        text_add(out, "it exited before it was ready");
    else
        text_printf(out,
                    "it was still not ready (%s). Check the port, URL or line, or allow more time "
                    "with --duration and --ready-timeout",
                    check && check->text ? check->text : "no sign came");
}

static void add_failure(Text *out, const Run *run)
{
    switch (run->recording.failure.kind) {
    case FAILURE_LOAD:
        text_add(out, "the load failed (");
        add_load_failure(out, run);
        text_add(out, "), and an idle server proves nothing");
        break;
    case FAILURE_DAEMON:
        words_exit(out, "a process that it left running", run->recording.failure.exit);
        break;
    case FAILURE_SETUP:
        if (isnan(run->recording.failure.exit.code) && isnan(run->recording.failure.exit.signal))
            text_add(out, "its time was up while it was still in setup");
        else if (run->recording.failure.exit.code == 0)
            text_add(out, "it exited in setup, before its first epoch");
        else
            words_exit(out, "its setup", run->recording.failure.exit);
        break;
    case FAILURE_EPOCH:
        text_add(out, run->recording.failure.exit.code == 0
                          ? "it exited in its first epoch"
                          : "its time was up before its first epoch was over");
        break;
    case FAILURE_READY:
        add_unready(out, run);
        break;
    case FAILURE_PORT:
        text_add(out, "it was not started");
        break;
    case FAILURE_PREPARE:
        if (exit_is_failure(run->recording.failure.exit))
            words_exit(out, "its `prepare` command", run->recording.failure.exit);
        else
            text_add(out, "its `prepare` command did not finish within an hour");
        break;
    case FAILURE_GONE:
        if (exit_is_failure(run->recording.failure.exit))
            words_exit(out, "the service", run->recording.failure.exit);
        else
            text_add(out, "the service ended");
        text_add(out, ", and did not come back");
        break;
    case FAILURE_MEMBER:
        words_exit(out, "one of its processes", run->recording.failure.exit);
        break;
    case FAILURE_GUARD:
        text_add(out, "soak-guard was killed, so soak ended the workload");
        break;
    default:
        words_exit(out, "it", run->recording.exit);
        break;
    }
}

void words_ending(Text *out, const Run *run)
{
    static const char *const ENDINGS[ENDED_COUNT] = {
        [ENDED_NONE] = "its ending is unknown",
        [ENDED_RUNNING] = "it is still running",
        [ENDED_COMPLETED] = "it completed",
        [ENDED_DURATION] = "its time was up",
        [ENDED_VERDICT] =
            "stopped early for growth, though a cache that is still filling looks the same",
        [ENDED_MEMORY_LIMIT] = "stopped at the memory ceiling",
        [ENDED_OOM_KILLED] = "the kernel killed a process for lack of memory",
        [ENDED_OUT_OF_MEMORY] = "its allocator ran out of memory",
        [ENDED_INTERRUPTED] = "it was interrupted",
        [ENDED_LOST] = "soak died while recording it",
        [ENDED_IMPORTED] = "imported from a log",
        [ENDED_SKIPPED] = "it was skipped",
    };
    if (run->recording.steps > 0 && run->plan.workload == WORKLOAD_ATTACHED &&
        run->plan.expects_steps)
        text_printf(out, "Up to %s %s, in ", words_step(run),
                    units_count(run->recording.steps).text);
    else if (run->recording.steps > 0)
        text_printf(out, "%s in ", units_counted(run->recording.steps, words_step(run)).text);
    text_printf(out, "%s; ",
                words_span(run, run->recording.seconds + (run->recording.untimed ? 1 : 0)).text);
    if (run->recording.ended == ENDED_FAILED || run->recording.failure.kind)
        add_failure(out, run);
    else if (run->recording.ended == ENDED_VERDICT && run->plan.workload == WORKLOAD_FUNCTION)
        text_add(out, "stopped once that was sure");
    else if (run->recording.ended == ENDED_MEMORY_LIMIT && isnan(run->plan.ceiling))
        text_add(out, "stopped before it used up the machine's memory");
    else
        text_add(out, ENDINGS[run->recording.ended]);
    text_add_char(out, '.');
}

void words_shortfall(Text *out, const Run *run)
{
    const Recording *recording = &run->recording;
    const char *step = words_step(run);
    switch (run->analysis.shortfall) {
    case SHORTFALL_LOAD_FAILED:
        text_add(out,
                 "Its load failed, so it was not put to work. Run the load by itself to see why.");
        break;
    case SHORTFALL_SERVER_LEFT:
        text_add(out, "The program ended while its load went on. Look at "
                      "the program's output to see why.");
        break;
    case SHORTFALL_WORKERS_CRASHED:
        text_add(out, "Its workers keep crashing, and each crash gives back whatever had leaked. "
                      "Fix the crash first.");
        break;
    case SHORTFALL_EXITED_EARLY:
        text_printf(out, "It exited after %s of its %s. Look for what ends it early.",
                    units_count(fmax(recording->steps, 0)).text,
                    units_counted(recording->announced_steps, step).text);
        break;
    case SHORTFALL_INTERRUPTED:
        text_printf(out,
                    "It was interrupted far short of the %s that were planned. Let it run to the "
                    "end, or plan less.",
                    (run->plan.duration > 0 ? units_time(run->plan.duration)
                                            : units_counted(recording->announced_steps, step))
                        .text);
        break;
    case SHORTFALL_SUSPENDED:
        text_add(out,
                 "soak was suspended for nearly all of the time that was planned. Run it again.");
        break;
    case SHORTFALL_STOPPED:
        text_add(out, "It was stopped for most of the run. Look for what sent it SIGSTOP, or "
                      "whether it reads a terminal from the background.");
        break;
    case SHORTFALL_NO_TEARDOWN:
        text_add(out, "Its teardown never returned, so what it holds afterwards is not known. Look "
                      "for a wait or an exit in it.");
        break;
    case SHORTFALL_STALLED:
        text_printf(out,
                    "Its %ss stood still for most of the run. Look for a deadlock, or check that "
                    "it still reports them.",
                    step);
        break;
    default:
        break;
    }
}
