#include "harness/supervise/scribe.h"

#include <stdlib.h>

/* So a run whose soak is killed lacks less than its last second. */
static const double SAVE_SECONDS = 0.7, RETRY_SECONDS = 0.07;

void scribe_copy_output(const Scribe *scribe)
{
    char *lines = output_take_last_lines(scribe->output);
    if (!lines)
        return;
    secrets_redact_output(scribe->secrets, &lines);
    Run *run = recorder_edit(scribe->recorder);
    free(run->recording.output);
    run->recording.output = lines;
    recorder_done(scribe->recorder, true);
}

void scribe_run(void *context)
{
    const Scribe *scribe = context;
    bool saved = true;
    while (!os_wait(&(OsWait){scribe->bell}, 1, saved ? SAVE_SECONDS : RETRY_SECONDS)) {
        Error retried;
        scribe_copy_output(scribe);
        saved = recorder_save(scribe->recorder, &retried);
    }
}
