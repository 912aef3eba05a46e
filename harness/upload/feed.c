#include <curl/curl.h>
#include <math.h>

#include "base/memory.h"
#include "harness/store/identity.h"
#include "harness/upload/upload.h"
#include "os/thread.h"

static const double ROUND_SECONDS = 1, LONGEST_ROUND_SECONDS = 60;

struct Feed {
    OsThread *thread;
    OsHandle bell;
    atomic_bool stop;
    const char *db;
    double timeout_seconds;
    Peers peers; /* once it has stopped */
};

/* Failures are not reported here: the delivery after the runs either mends them or reports them. */
static void deliver_until_stopped(void *context)
{
    Feed *feed = context;
    Uploader uploader = {.http = {feed->timeout_seconds, &feed->stop}, .live = true};
    char *recorder = identity_recorder();
    Error ignored;
    double pause = ROUND_SECONDS;
    while (!feed->stop) {
        os_bell_wait(feed->bell, pause);
        Deliveries pending = {0};
        const bool ok =
            feed->stop ||
            ((uploader.store || store_open(&uploader.store, feed->db, STORE_UPDATE, &ignored)) &&
             store_list_deliveries(uploader.store, (DeliveryFilter){.recorder = recorder}, &pending,
                                   &ignored) &&
             upload_deliver(&uploader, &pending, &ignored));
        deliveries_free(&pending);
        pause = ok ? ROUND_SECONDS : fmin(2 * pause, LONGEST_ROUND_SECONDS);
    }
    feed->peers = uploader.peers;
    http_close(&uploader.http);
    store_close(uploader.store);
    free(recorder);
}

Feed *feed_start(const char *db, double timeout_seconds)
{
    Feed *feed = memory_new(1, sizeof *feed);
    feed->db = db;
    feed->timeout_seconds = timeout_seconds;
    curl_global_init(CURL_GLOBAL_DEFAULT);
    Error ignored;
    if (os_bell_open(&feed->bell, &ignored))
        feed->thread = os_thread_start(deliver_until_stopped, feed, &ignored);
    return feed;
}

Peers feed_stop(Feed *feed)
{
    if (!feed)
        return (Peers){0};
    feed->stop = true;
    os_bell_ring(feed->bell);
    os_thread_join(&feed->thread);
    os_close(&feed->bell);
    const Peers peers = feed->peers;
    free(feed);
    return peers;
}
