#include "harness/upload/upload.h"

#include "base/memory.h"
#include "harness/history/history.h"
#include "harness/store/identity.h"
#include "harness/store/load_run.h"
#include "os/os.h"

typedef struct {
    Uploader *uploader;
    Peer *peer;
    Destination destination;
    int64_t batch_readings;
} Route;

static bool is_settled(Sent sent)
{
    return sent == SENT_TAKEN || sent == SENT_REFUSED;
}

static void note_refusal(Route *route, const Run *run, const Error *reason)
{
    RunIds *refused = &route->peer->refused;
    if (!refused->count)
        route->peer->refusal = *reason;
    for (size_t i = 0; i < refused->count; i++)
        if (refused->items[i] == run->id)
            return;
    APPEND(refused->items, refused->count, run->id);
}

static Sent send_body(Route *route, const Run *run, const Text *body, Error *error)
{
    if (!body->length)
        return SENT_TAKEN;
    Text url = {0};
    text_add(&url, route->destination.url);
    if (route->destination.kind->add_path)
        route->destination.kind->add_path(&url, run);
    Http *http = &route->uploader->http;
    http->quiet_until = route->peer->quiet_until;
    const Sent sent = http_send(http, &route->destination, url.data, body, error);
    route->peer->quiet_until = http->quiet_until;
    if (sent == SENT_REFUSED)
        note_refusal(route, run, error);
    text_free(&url);
    return sent;
}

/* Sends the next batch, if there is one. Its bounds are stored first, so that a batch that gets
 * no answer, even from a soak that is then killed, is sent again exactly as it was. */
static bool send_batch(Route *route, Delivery *delivery, bool *more, Error *error)
{
    Store *store = route->uploader->store;
    Run run;
    if (!store_load_run(store, delivery->run, &run, error))
        return false;
    const int64_t rows =
        delivery->unanswered
            ? delivery->unanswered - delivery->next_tick
            : route->batch_readings / ((int64_t)run.recording.series_count + 1) + 1;
    Samples samples = {0};
    bool ok = run.recording.untimed ||
              store_load_samples(store, run.id, delivery->next_tick, rows, &samples, error);
    run_free(&run);
    /* Read again, in case these samples brought a new series with them. */
    ok = ok && store_load_run(store, delivery->run, &run, error);
    const int64_t count = (int64_t)samples.count;
    *more = count > 0;
    if (ok && count) {
        delivery->unanswered = delivery->next_tick + count;
        Text body = {0};
        route->destination.kind->write_samples(&body, &run, &samples, delivery->next_tick);
        const Sent sent = store_save_delivery(store, delivery, error)
                              ? send_body(route, &run, &body, error)
                              : SENT_FAILED;
        text_free(&body);
        if (is_settled(sent)) {
            delivery->next_tick += count;
            delivery->refused = delivery->refused || sent == SENT_REFUSED;
            route->uploader->samples_sent += sent == SENT_TAKEN ? samples.count : 0;
        } else if (sent == SENT_TOO_LARGE) {
            route->batch_readings = (count - 1) / 2 * ((int64_t)run.recording.series_count + 1);
        }
        delivery->unanswered = 0;
        ok = (is_settled(sent) || (sent == SENT_TOO_LARGE && count > 1)) &&
             store_save_delivery(store, delivery, error);
        *more = !is_settled(sent) || count == rows || !route->uploader->live;
    }
    samples_free(&samples);
    run_free(&run);
    return ok;
}

static bool load_findings(Route *route, const Delivery *deliveries, size_t count, Runs *runs,
                          Error *error)
{
    Store *store = route->uploader->store;
    for (size_t i = 0; i < count; i++) {
        Run run;
        if (!load_run(store, deliveries[i].run, false, &run, error))
            return false;
        APPEND(runs->items, runs->count, run);
    }
    return !destination_takes_reports(route->destination.kind) ||
           history_assess(store, runs, error);
}

/* All or none, so that a report is never sent again with some of its runs missing. */
static bool save_together(Store *store, const Delivery *deliveries, size_t count, Error *error)
{
    bool ok = store_begin(store, error);
    for (size_t i = 0; ok && i < count; i++)
        ok = store_save_delivery(store, &deliveries[i], error);
    return store_end(store, ok, error);
}

/* Sends the findings of the first deliveries that go into one request, and counts them. */
static bool send_findings(Route *route, Delivery *deliveries, size_t *count, Error *error)
{
    Uploader *uploader = route->uploader;
    const DestinationKind *kind = route->destination.kind;
    const int64_t report = deliveries[0].unanswered;
    size_t taken = 1;
    while (taken < MIN_OF(*count, kind->most_runs) && deliveries[taken].unanswered == report)
        taken++;
    Runs runs = {0};
    bool ok = load_findings(route, deliveries, taken, &runs, error);
    Sent sent = SENT_TOO_LARGE;
    for (size_t size = taken; ok && sent == SENT_TOO_LARGE && size; size /= 2) {
        for (size_t i = 0; destination_takes_reports(kind) && i < taken; i++)
            deliveries[i].unanswered = i < size ? deliveries[0].run : 0;
        ok = !destination_takes_reports(kind) ||
             save_together(uploader->store, deliveries, taken, error);
        Text body = {0};
        kind->write_findings(&body, &(Runs){runs.items, *count = size});
        sent = ok ? send_body(route, runs.items, &body, error) : SENT_FAILED;
        if (sent == SENT_TAKEN)
            *(body.length ? &uploader->runs_sent : &uploader->runs_without_news) += size;
        text_free(&body);
    }
    runs_free(&runs);
    if (!ok || !is_settled(sent))
        return false;
    for (size_t i = 0; i < *count; i++) {
        deliveries[i].done = true;
        deliveries[i].refused = deliveries[i].refused || sent == SENT_REFUSED;
    }
    return save_together(uploader->store, deliveries, *count, error);
}

static bool has_ended(const Route *route, int64_t id, bool *ended, Error *error)
{
    Run run;
    if (!load_record(route->uploader->store, id, &run, error))
        return false;
    *ended = run.recording.ended != ENDED_RUNNING &&
             !(route->destination.kind->waits_for_suite && identity_is_of_another_live_soak(&run));
    run_free(&run);
    return true;
}

static bool load_group_path(const Route *route, int64_t id, Text *path, Error *error)
{
    Run run;
    if (!store_load_run(route->uploader->store, id, &run, error))
        return false;
    text_clear(path);
    route->destination.kind->add_path(path, &run);
    run_free(&run);
    return true;
}

/* A group holds one run, so sending an older run would undo the latest verdict. */
static bool settle_if_outdated(const Route *route, Delivery *delivery, Error *error)
{
    Store *store = route->uploader->store;
    RunIds later = {0};
    Text own = {0}, other = {0};
    bool ok = store_list_later_taken(store, delivery, &later, error) &&
              load_group_path(route, delivery->run, &own, error);
    for (size_t i = 0; ok && !delivery->done && i < later.count; i++) {
        ok = load_group_path(route, later.items[i], &other, error);
        delivery->done = ok && string_equal(own.data, other.data);
    }
    text_free(&own);
    text_free(&other);
    free(later.items);
    return ok && (!delivery->done || store_save_delivery(store, delivery, error));
}

/* Whether a run has ended is asked before its samples are read, so that none can come after. */
static bool deliver_runs(Route *route, Delivery *deliveries, size_t count, Error *error)
{
    Uploader *uploader = route->uploader;
    const DestinationKind *kind = route->destination.kind;
    Delivery *ended = memory_new(count, sizeof *ended);
    size_t ended_count = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        bool is_over = false;
        ok = has_ended(route, deliveries[i].run, &is_over, error);
        uploader->runs_waiting += is_over ? 0 : 1;
        bool more = kind->write_samples != NULL;
        while (ok && more && !(uploader->http.stop && *uploader->http.stop))
            ok = send_batch(route, &deliveries[i], &more, error);
        if (ok && is_over && kind->add_path && !uploader->sends_outdated)
            ok = settle_if_outdated(route, &deliveries[i], error);
        if (is_over && !more && !deliveries[i].done &&
            !(uploader->live && destination_takes_reports(kind)))
            ended[ended_count++] = deliveries[i];
    }
    for (size_t at = 0, sent; ok && at < ended_count; at += sent) {
        sent = ended_count - at;
        ok = send_findings(route, ended + at, &sent, error);
    }
    free(ended);
    return ok || error_append(error, ". Nothing is lost: 'soak upload --pending' sends the rest.");
}

static Peer *peer_of(Peers *peers, const char *destination)
{
    for (size_t i = 0; i < peers->count; i++)
        if (string_equal(peers->items[i].destination, destination))
            return &peers->items[i];
    APPEND(peers->items, peers->count, (Peer){string_copy(destination)});
    return &peers->items[peers->count - 1];
}

/* The latest of the deliveries says where the token is now. */
static bool deliver_to_one(Uploader *uploader, Delivery *deliveries, size_t count, Error *error)
{
    Route route = {uploader, peer_of(&uploader->peers, deliveries->destination)};
    bool ok = destination_open(&route.destination, &deliveries[count - 1], error);
    if (ok) {
        route.batch_readings = route.destination.kind->batch_readings;
        ok = deliver_runs(&route, deliveries, count, error);
    }
    destination_close(&route.destination);
    return ok;
}

static void add_refusal(Text *failures, const Peer *peer)
{
    enum { MOST_NAMED = 10 };
    const RunIds *runs = &peer->refused;
    text_printf(failures, "%s%s refused points of run%s", failures->length ? "\nsoak: " : "",
                peer->destination, runs->count > 1 ? "s" : "");
    for (size_t i = 0; i < MIN_OF(runs->count, MOST_NAMED); i++)
        text_printf(failures, " %lld", (long long)runs->items[i]);
    if (runs->count > MOST_NAMED)
        text_printf(failures, " and %zu more", runs->count - MOST_NAMED);
    text_printf(failures,
                " for good: %s. They are not sent again, unless you name the run: "
                "'soak upload %lld --pending'.",
                peer->refusal.message, (long long)runs->items[0]);
}

bool upload_deliver(Uploader *uploader, Deliveries *deliveries, Error *error)
{
    Text failures = {0};
    for (size_t from = 0, to = 0; from < deliveries->count; from = to) {
        Delivery *first = &deliveries->items[from];
        while (to < deliveries->count &&
               string_equal(deliveries->items[to].destination, first->destination))
            to++;
        Error failure;
        if (!deliver_to_one(uploader, first, to - from, &failure))
            text_printf(&failures, "%scannot upload to %s: %s", failures.length ? "\nsoak: " : "",
                        first->destination, failure.message);
    }
    for (size_t i = 0; !uploader->live && i < uploader->peers.count; i++)
        if (uploader->peers.items[i].refused.count)
            add_refusal(&failures, &uploader->peers.items[i]);
    const bool ok = !failures.length || error_system(error, "%s", failures.data);
    text_free(&failures);
    return ok;
}

void upload_close(Uploader *uploader)
{
    http_close(&uploader->http);
    for (size_t i = 0; i < uploader->peers.count; i++) {
        free(uploader->peers.items[i].destination);
        free(uploader->peers.items[i].refused.items);
    }
    free(uploader->peers.items);
}
