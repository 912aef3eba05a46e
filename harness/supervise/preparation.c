#include "harness/supervise/preparation.h"

#include <errno.h>
#include <string.h>

#include "base/memory.h"
#include "base/patience.h"
#include "harness/store/identity.h"
#include "harness/supervise/starter.h"
#include "os/clock.h"
#include "os/file.h"

/* A command that hangs must not take the rest of the night. */
static const double LONGEST_SECONDS = 3600;
static const double GRACE_SECONDS = 5;

static void end_unstarted(Run *run, Ended ended)
{
    identity_stamp(run);
    identity_claim(run);
    run->recording.ended = ended;
    run->recording.seconds = 0;
}

static bool find_required(Task *task)
{
    Text missing = {0};
    for (size_t i = 0; i < task->required.count; i++)
        if (!os_program_exists(task->required.items[i], task->directory,
                               pairs_get(&task->environment, "PATH")))
            text_printf(&missing, "%s%s", missing.length ? ", " : "", task->required.items[i]);
    if (missing.length) {
        end_unstarted(&task->run, ENDED_SKIPPED);
        events_add(&task->run.recording.events,
                   (Event){EVENT_MISSING_PROGRAM, .text = missing.data});
    }
    text_free(&missing);
    return !task->run.recording.ended;
}

static bool start_command(Preparation *preparation, Error *error)
{
    const Task *task = preparation->task;
    const OutputRoute route = {{os_standard(OS_ERRORS), os_standard(OS_ERRORS)}};
    OsLaunch launch = {.words = (const char *const *)task->prepare.words.items,
                       .shell_line = task->prepare.line,
                       .directory = task->home,
                       .environment = &task->environment,
                       .streams = {OS_NO_HANDLE},
                       .apart = true};
    if (!os_folder_make(task->work))
        return error_system(error, "cannot make %s: %s. Set SOAK_CACHE to a writable folder.",
                            task->work, strerror(errno));
    return output_open(&preparation->output, &route, launch.streams + OS_OUTPUT, error) &&
           (preparation->job = os_job_start(&launch, error)) &&
           output_start(&preparation->output, error);
}

static void fail(Task *task, Failure failure, char *output)
{
    end_unstarted(&task->run, ENDED_FAILED);
    task->run.recording.failure = failure;
    if (output)
        secrets_redact_output(&task->secrets, &output);
    task->run.recording.output = output;
}

Preparation *preparation_start(Task *task, Console *console)
{
    Preparation *preparation = memory_new(1, sizeof *preparation);
    *preparation =
        (Preparation){task, .due = os_seconds() + patience(LONGEST_SECONDS), .exit = UNKNOWN_EXIT};
    output_init(&preparation->output, console);
    Error error;
    if (find_required(task) && task->work && !start_command(preparation, &error)) {
        console_say(console, "%s", error.message);
        fail(task, (Failure){FAILURE_PREPARE, {OS_EXIT_NOT_STARTED, NAN}},
             string_copy(error.message));
    }
    return preparation;
}

void preparation_interrupt(Preparation *preparation)
{
    if (preparation->interrupted)
        return;
    preparation->interrupted = true;
    preparation->due = os_seconds() + patience(GRACE_SECONDS);
    os_job_ask_to_end(preparation->job);
}

bool preparation_is_over(Preparation *preparation)
{
    for (OsJobNews news; os_job_next_news(preparation->job, &news);)
        if (news.topic == OS_JOB_COMMAND_EXITED)
            preparation->exit = news.exit;
    return os_job_handle(preparation->job) == OS_NO_HANDLE || preparation->exit.code >= 0 ||
           preparation->exit.signal > 0 || os_seconds() > preparation->due;
}

void preparation_finish(Preparation *preparation)
{
    Task *task = preparation->task;
    const bool ran = preparation->job && !task->run.recording.ended;
    os_job_close(preparation->job);
    output_hurry(&preparation->output);
    output_finish(&preparation->output);
    if (ran && !preparation->interrupted && preparation->exit.code != 0)
        fail(task, (Failure){FAILURE_PREPARE, preparation->exit},
             output_take_last_lines(&preparation->output));
    if (!task->run.recording.ended && !task_attaches(task) && !preparation->interrupted &&
        starter_port_is_taken(&task->controls.ready))
        fail(task, (Failure){FAILURE_PORT, UNKNOWN_EXIT}, NULL);
    output_close(&preparation->output);
    free(preparation);
}
