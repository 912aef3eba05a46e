#include "harness/supervise/starter.h"

#include <curl/curl.h>

#include "base/memory.h"
#include "os/clock.h"

static const double SHORTEST_GAP_SECONDS = 0.02, LONGEST_GAP_SECONDS = 0.5, GAP_SHARE = 0.05;
enum { CHECK_MS = 1000, ANSWER_MS = 10000, FIRST_ERROR_STATUS = 400 };

/* Hanging up in mid-answer can crash a server. */
static size_t discard(const char *bytes, size_t size, size_t count, void *context)
{
    (void)bytes, (void)context;
    return size * count;
}

static int stop_if_over(void *board, curl_off_t a, curl_off_t b, curl_off_t c, curl_off_t d)
{
    (void)a, (void)b, (void)c, (void)d;
    return board && board_status(board).stage != STAGE_WATCHING;
}

/* A server on a developer's machine seldom has a trusted certificate, and nothing that it says is
 * used. `board` may be NULL. */
static bool answers(const ReadySign *sign, Board *board, Error *why_not)
{
    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_URL, sign->url);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_CONNECT_ONLY, (long)sign->is_port);
    curl_easy_setopt(curl, CURLOPT_SSL_VERIFYPEER, 0L);
    curl_easy_setopt(curl, CURLOPT_SSL_VERIFYHOST, 0L);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)(board ? ANSWER_MS : CHECK_MS));
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, discard);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, stop_if_over);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, board);
    const CURLcode result = curl_easy_perform(curl);
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_cleanup(curl);
    if (status >= FIRST_ERROR_STATUS)
        return error_input(why_not, "it answered %ld", status);
    if (result == CURLE_ABORTED_BY_CALLBACK) /* the reason before this one stands */
        return false;
    return status > 0 || result == CURLE_OK ||
           error_input(why_not, "%s",
                       result == CURLE_COULDNT_CONNECT ? "nothing listens there"
                                                       : curl_easy_strerror(result));
}

bool starter_port_is_taken(const ReadySign *sign)
{
    Error silent;
    return sign->url && answers(sign, NULL, &silent);
}

bool starter_start_load(Starter *starter, Error *error)
{
    const OsLaunch launch = {
        .shell_line = starter->task->controls.load,
        .directory = starter->task->load_directory,
        .environment = &starter->environment,
        .scratch = starter->scratch,
        .streams = {OS_NO_HANDLE, os_standard(OS_ERRORS), os_standard(OS_ERRORS)},
        .apart = true};
    return !launch.shell_line || (starter->load = os_job_start(&launch, error));
}

/* With a reason, it is not ready yet. */
static void record(const Starter *starter, const Error *why_not)
{
    Recording *recording = &recorder_edit(starter->recorder)->recording;
    events_remove(&recording->events, EVENT_NOT_READY);
    if (why_not) {
        char *reason = string_copy(why_not->message);
        secrets_redact(&starter->task->secrets, &reason);
        events_add(&recording->events, (Event){EVENT_NOT_READY, .text = reason});
        free(reason);
    } else {
        events_add(&recording->events, (Event){EVENT_READY, .second = board_age(starter->board)});
        recording_add_phase(recording, "ready", recording->seconds);
    }
    recorder_done(starter->recorder, true);
}

static bool await_sign(const Starter *starter, Error *why_not)
{
    const ReadySign *sign = &starter->task->controls.ready;
    Board *board = starter->board;
    error_set(why_not, ERROR_INPUT, "%s", sign->url ? "it gave no answer" : "no line matched");
    while (board_status(board).stage == STAGE_WATCHING) {
        if (sign->url ? answers(sign, board, why_not) : output_is_ready(starter->output))
            return true;
        os_sleep(fmin(SHORTEST_GAP_SECONDS + GAP_SHARE * board_age(board), LONGEST_GAP_SECONDS));
    }
    return false;
}

void starter_run(void *context)
{
    Starter *starter = context;
    Error why_not;
    if (!await_sign(starter, &why_not)) {
        record(starter, &why_not);
        return;
    }
    record(starter, NULL);
    const bool started = starter_start_load(starter, &why_not);
    board_post(starter->board, started
                                   ? (Trigger){TRIGGER_READY}
                                   : (Trigger){TRIGGER_LOAD_EXITED, {OS_EXIT_NOT_STARTED, NAN}});
}

void starter_close(Starter *starter)
{
    os_job_close(starter->load);
    pairs_free(&starter->environment);
}
