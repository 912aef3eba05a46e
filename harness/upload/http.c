#include "harness/upload/http.h"

#include <curl/curl.h>
#include <math.h>
#include <string.h>
#include <time.h>

#include "base/memory.h"
#include "base/patience.h"
#include "base/random.h"
#include "base/secrets.h"
#include "base/units.h"
#include "base/version.h"
#include "harness/upload/url.h"
#include "os/clock.h"
#include "os/machine.h"

_Static_assert(LIBCURL_VERSION_NUM >= 0x073D00,
               "soak needs libcurl 7.61 or later, and this is " LIBCURL_VERSION);

enum { MOST_TRIES = 5, MOST_TIMEOUTS = 2, LONGEST_ANSWER = 1 << 20, LONGEST_WAIT_SECONDS = 60 };
static const double FIRST_WAIT_SECONDS = 0.2;

typedef struct {
    CURLcode result;
    long status;
    double retry_after_seconds;
    Text text;
    char trouble[CURL_ERROR_SIZE];
} Answer;

static size_t keep_answer(char *bytes, size_t size, size_t count, void *context)
{
    Text *text = context;
    text_add_bytes(text, bytes, MIN_OF(size * count, LONGEST_ANSWER - text->length));
    return size * count;
}

/* The header holds seconds or a date. libcurl reads it only from 7.66. */
static size_t keep_retry_after(char *line, size_t size, size_t count, void *context)
{
    static const char NAME[] = "Retry-After:";
    const size_t length = size * count, skipped = strlen(NAME);
    if (length < skipped || strncasecmp(line, NAME, skipped) != 0)
        return length;
    Answer *answer = context;
    char *value = string_printf("%.*s", (int)(length - skipped), line + skipped);
    const time_t date = curl_getdate(value, NULL);
    answer->retry_after_seconds =
        date < 0 ? (double)strtoll(value, NULL, 10) : difftime(date, time(NULL));
    free(value);
    return length;
}

static struct curl_slist *add_header(struct curl_slist *headers, char *header)
{
    headers = curl_slist_append(headers, header);
    free(header);
    return headers;
}

/* Redirects are not followed: they would carry the token to wherever the server says. */
static void ask(Http *http, const Destination *destination, const char *url, const Text *body,
                Answer *answer)
{
    CURL *curl = http->curl = http->curl ? http->curl : curl_easy_init();
    curl_easy_reset(curl);
    struct curl_slist *headers = curl_slist_append(NULL, "Expect:");
    headers =
        add_header(headers, string_printf("Content-Type: %s", destination->kind->content_type));
    if (destination->token && strchr(destination->token, ':'))
        curl_easy_setopt(curl, CURLOPT_USERPWD, destination->token);
    else if (destination->token)
        headers = add_header(headers, string_printf("Authorization: %s %s",
                                                    destination->kind->scheme, destination->token));
    const char *ca_file = destination->ca_file ? destination->ca_file : os_machine_ca_file();
    if (ca_file) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, ca_file);
        /* Only Windows asks for a list of revoked certificates, which few private CAs keep. */
        curl_easy_setopt(curl, CURLOPT_SSL_OPTIONS, (long)CURLSSLOPT_NO_REVOKE);
    }
    if (url_is_loopback(url)) /* a proxy would get the token, and reach its own machine */
        curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, destination->kind->method);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "soak/" SOAK_VERSION);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, text_string(body));
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE, (long)body->length);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS,
                     (long)ceil(fmin(http->timeout_seconds, 86400) * 1000));
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, keep_answer);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &answer->text);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, keep_retry_after);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, answer);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, answer->trouble);
    answer->result = curl_easy_perform(curl);
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &answer->status);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, NULL);
    curl_slist_free_all(headers);
}

static bool may_help_to_retry(const Answer *answer)
{
    switch (answer->result) {
    case CURLE_OK:
        return answer->status == 408 || answer->status == 429 ||
               (answer->status >= 502 && answer->status <= 504);
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
    case CURLE_OPERATION_TIMEDOUT:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
    case CURLE_GOT_NOTHING:
    case CURLE_PARTIAL_FILE:
        return true;
    default:
        return false;
    }
}

/* False if it is told to stop first, or if the wait is too long to sit through. */
static bool wait_until(const Http *http, double until)
{
    if (until - os_seconds() > LONGEST_WAIT_SECONDS)
        return false;
    while (os_seconds() < until) {
        if (http->stop && *http->stop)
            return false;
        os_sleep(0.02);
    }
    return true;
}

/* Exponential, with jitter, so that a cluster's nodes do not all come back at once. */
static bool back_off(const Http *http, int tries)
{
    uint64_t seed = (uint64_t)(os_seconds() * 1e9);
    const double wait =
        ldexp(patience(FIRST_WAIT_SECONDS), tries - 1) * (0.75 + random_uniform(&seed) / 2);
    return wait_until(http, fmax(os_seconds() + wait, http->quiet_until));
}

static char *one_line(char *text)
{
    for (char *c = text; (c = strchr(c, '\n'));)
        *c = c[1] ? ' ' : '\0';
    return text;
}

/* libcurl's details name the host, and a server may quote the path in any encoding. So of a secret
 * URL's failure only a code is shown, such as Slack's channel_is_archived. */
static void explain_discreetly(const Destination *destination, const Answer *answer,
                               const char *reason, Error *error)
{
    const bool is_code =
        !reason[strspn(reason, "abcdefghijklmnopqrstuvwxyz_")] && !strstr(destination->url, reason);
    if (answer->result != CURLE_OK)
        error_set(error, ERROR_SYSTEM, "%s", curl_easy_strerror(answer->result));
    else
        error_set(error, ERROR_SYSTEM, "the server answered %ld%s%.40s%s", answer->status,
                  is_code ? ": " : "", is_code ? reason : "",
                  may_help_to_retry(answer) ? "" : " (check the webhook's URL)");
}

static void explain(const Destination *destination, const Answer *answer, const char *reason,
                    Error *error)
{
    if (destination->kind->url_variable)
        explain_discreetly(destination, answer, reason, error);
    else if (answer->result != CURLE_OK)
        error_set(error, ERROR_SYSTEM, "%s",
                  answer->trouble[0] ? answer->trouble : curl_easy_strerror(answer->result));
    else
        error_set(error, ERROR_SYSTEM, "the server answered %ld: %.300s%s", answer->status,
                  *reason ? reason : "no reason given",
                  answer->status == 401 || answer->status == 403
                      ? " (check SOAK_TOKEN or --token-file)"
                      : "");
    if (answer->result == CURLE_SSL_CACERT)
        error_append(error, " (for a private CA, give --ca-file)");
}

static Sent judge_answer(const Destination *destination, const Answer *answer, Error *error)
{
    const DestinationKind *kind = destination->kind;
    char *reason = string_clean(text_string(&answer->text), answer->text.length);
    if (destination->token) /* some servers quote what they refuse */
        secrets_mask(&reason, destination->token);
    /* A page in answer to metrics is some proxy's, and neither takes nor refuses them. */
    const bool is_page = reason[strspn(reason, " \n")] == '<' && !destination_takes_reports(kind);
    const bool is_answer = answer->result == CURLE_OK && !is_page;
    char *refusal = is_answer && kind->refusal ? kind->refusal(answer->status, reason) : NULL;
    Sent sent = answer->status == 413 ? SENT_TOO_LARGE : SENT_FAILED;
    if (refusal) {
        sent = SENT_REFUSED;
        error_set(error, ERROR_SYSTEM, "%.300s", one_line(refusal));
    } else if (is_answer && answer->status / 100 == 2) {
        sent = SENT_TAKEN;
    } else {
        explain(destination, answer, one_line(reason), error);
    }
    free(refusal);
    free(reason);
    return sent;
}

Sent http_send(Http *http, const Destination *destination, const char *url, const Text *body,
               Error *error)
{
    if (!wait_until(http, http->quiet_until)) {
        error_set(error, ERROR_SYSTEM, "the server asked for a wait, of which %s is left",
                  units_time(http->quiet_until - os_seconds()).text);
        return SENT_FAILED;
    }
    for (int tries = 1, timeouts = 0;; tries++) {
        Answer answer = {0};
        ask(http, destination, url, body, &answer);
        const Sent sent = judge_answer(destination, &answer, error);
        text_free(&answer.text);
        if (sent == SENT_FAILED)
            http->quiet_until = os_seconds() + answer.retry_after_seconds;
        timeouts += answer.result == CURLE_OPERATION_TIMEDOUT;
        if (tries == MOST_TRIES || timeouts == MOST_TIMEOUTS || !may_help_to_retry(&answer) ||
            !back_off(http, tries))
            return sent;
    }
}

void http_close(Http *http)
{
    curl_easy_cleanup(http->curl);
    http->curl = NULL;
}
