#include "harness/scenario/worker.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/patience.h"
#include "os/os.h"

static const double LOOK_SECONDS = 0.02, LONGEST_TEXT_BYTES = MIB(16);

typedef struct {
    const char *verb;
    double seconds, bytes;
    const char *advice; /* for a worker that exceeds either bound */
} Question;

typedef struct {
    OsJob *job;
    OsPipe pipes[2];
    Text texts[2]; /* the answer, and any complaint */
    bool exited;
    Exit exit;
} Inquiry;

static bool start(Inquiry *inquiry, const char *verb, const char *argument, Error *error)
{
    if (!os_pipe_open(&inquiry->pipes[0]) || !os_pipe_open(&inquiry->pipes[1]))
        return error_system(error, "cannot make a pipe: %s", strerror(errno));
    char *worker = os_install_path("soak-worker");
    const char *const words[] = {worker, verb, argument, NULL};
    const OsLaunch launch = {
        words, .streams = {OS_NO_HANDLE, inquiry->pipes[0].writer, inquiry->pipes[1].writer}};
    if (os_can_read(worker))
        inquiry->job = os_job_start(&launch, error);
    else
        error_set(error, ERROR_SYSTEM, "cannot start %s: %s. Build or install soak again.", worker,
                  strerror(errno));
    free(worker);
    return inquiry->job != NULL;
}

/* Returns whether there was anything to read. */
static bool listen(Inquiry *inquiry)
{
    OsWait waits[] = {
        {inquiry->pipes[0].reader}, {inquiry->pipes[1].reader}, {os_job_handle(inquiry->job)}};
    os_wait(waits, 3, inquiry->exited ? 0 : LOOK_SECONDS);
    OsJobNews news;
    if (!inquiry->exited && os_job_next_news(inquiry->job, &news)) {
        inquiry->exited = news.topic != OS_JOB_ORPHAN_CRASHED && news.topic != OS_JOB_DAEMON_KILLED;
        inquiry->exit = news.exit;
    }
    bool heard = false;
    for (size_t i = 0; i < 2; i++) {
        char buffer[4096];
        const int64_t length = os_read(inquiry->pipes[i].reader, buffer, sizeof buffer);
        if (length > 0)
            text_add_bytes(&inquiry->texts[i], buffer, (size_t)length);
        heard = heard || length > 0;
    }
    return heard;
}

static bool await_answer(Inquiry *inquiry, const Question *question, const char *argument,
                         Error *error)
{
    const double seconds = patience(question->seconds), until = os_seconds() + seconds;
    while (listen(inquiry) || !inquiry->exited) {
        OsProcess worker;
        if (os_seconds() > until)
            return error_input(error, "%s did not load within %s. %s", argument,
                               units_time(seconds).text, question->advice);
        if ((double)(inquiry->texts[0].length + inquiry->texts[1].length) > LONGEST_TEXT_BYTES ||
            (os_process_find(os_job_command(inquiry->job), &worker) &&
             os_process_resident_bytes(&worker) > question->bytes))
            return error_input(error, "%s took too much memory while it loaded. %s", argument,
                               question->advice);
    }
    const Text *complaint = &inquiry->texts[1];
    return inquiry->exit.code == 0 ||
           error_input(error, "%.*s", (int)complaint->length - 1,
                       complaint->length ? complaint->data : "soak-worker crashed");
}

static bool ask(const Question *question, const char *argument, Text *answer, Error *error)
{
    const OsPipe none = {OS_NO_HANDLE, OS_NO_HANDLE};
    Inquiry inquiry = {.pipes = {none, none}};
    const bool ok = start(&inquiry, question->verb, argument, error) &&
                    await_answer(&inquiry, question, argument, error);
    os_job_close(inquiry.job);
    text_add(answer, ok ? text_string(&inquiry.texts[0]) : "");
    for (size_t i = 0; i < 2; i++) {
        os_close(&inquiry.pipes[i].reader);
        os_close(&inquiry.pipes[i].writer);
        text_free(&inquiry.texts[i]);
    }
    return ok;
}

bool worker_describe(const char *path, Text *answer, Error *error)
{
    static const Question DESCRIBE = {"describe", 20, GIB(2),
                                      "Look for an endless loop, and move slow work into 'setup'."};
    return ask(&DESCRIBE, path, answer, error);
}

bool worker_probe(const char *device, Text *answer, Error *error)
{
    static const Question PROBE = {"probe", 300, INFINITY, "Check its driver with nvidia-smi"};
    return ask(&PROBE, device, answer, error);
}
