#include "harness/upload/upload.h"

#include <string.h>

#include "base/memory.h"
#include "base/units.h"
#include "harness/cli/shared.h"
#include "os/file.h"
#include "os/signals.h"
#include "reports/documents/json.h"

/* In `--to webhook URL`, the URL is taken for a run or a program, which an error would quote. */
static bool has_stray_url(const Options *options)
{
    const bool is_watch = options->command->flags & FLAGS_WATCH;
    bool to_webhook = false, has_url = options->token_file && strstr(options->token_file, "://");
    for (size_t i = 0; i < options->destinations.count; i++)
        to_webhook = to_webhook || string_starts(options->destinations.items[i], "webhook");
    for (size_t i = 0; i < options->operands.count && !(is_watch && i); i++)
        has_url = has_url || strstr(options->operands.items[i], "://");
    return to_webhook && has_url;
}

/* Paths are made absolute, since `--pending` may be run from another folder. */
bool upload_read_destinations(const Options *options, Deliveries *patterns, Error *error)
{
    bool ok = !has_stray_url(options) || destination_refuse_typed_url(error);
    for (size_t i = 0; ok && i < options->destinations.count; i++) {
        const Delivery pattern = {0, destination_name(options->destinations.items[i]),
                                  os_path_absolute(options->token_file),
                                  os_path_absolute(options->ca_file)};
        APPEND(patterns->items, patterns->count, pattern);
        Destination destination;
        ok = destination_open(&destination, &pattern, error);
        destination_close(&destination);
    }
    return ok;
}

static bool mark_run_pending(const Options *options, Store *store, int64_t run,
                             const Deliveries *patterns, Error *error)
{
    const bool is_named = options->operands.count > 0;
    bool ok = patterns->count || !is_named || store_mark_refused_pending(store, run, NULL, error);
    for (size_t i = 0; ok && i < patterns->count; i++) {
        Delivery delivery = patterns->items[i];
        delivery.run = run;
        ok = (options->pending || store_mark_pending(store, &delivery, error)) &&
             (!is_named || store_mark_refused_pending(store, run, delivery.destination, error));
    }
    return ok;
}

static bool mark_pending(const Options *options, Store *store, const RunIds *ids,
                         const Deliveries *patterns, Error *error)
{
    bool ok = store_begin(store, error);
    for (size_t i = 0; ok && i < ids->count; i++)
        ok = mark_run_pending(options, store, ids->items[i], patterns, error);
    return store_end(store, ok, error);
}

static bool is_wanted(const Options *options, const RunIds *ids, const Delivery *delivery)
{
    bool run_wanted = !ids->count, destination_wanted = !options->destinations.count;
    for (size_t i = 0; i < ids->count; i++)
        run_wanted = run_wanted || ids->items[i] == delivery->run;
    for (size_t i = 0; i < options->destinations.count; i++) {
        char *name = destination_name(options->destinations.items[i]);
        destination_wanted = destination_wanted || string_equal(name, delivery->destination);
        free(name);
    }
    return run_wanted && destination_wanted;
}

/* A run that is still going is being fed by its own soak, and two senders would repeat a batch. */
static bool is_being_fed(const Options *options, Store *store, const Delivery *delivery)
{
    Run run;
    Error unused;
    if (!options->pending || !load_record(store, delivery->run, &run, &unused))
        return false;
    const bool running = run.recording.ended == ENDED_RUNNING;
    run_free(&run);
    return running;
}

static bool deliver(const Options *options, Uploader *uploader, const RunIds *ids, Error *error)
{
    Store *store = uploader->store;
    Deliveries all = {0}, wanted = {0};
    bool ok = store_list_deliveries(store, (DeliveryFilter){0}, &all, error);
    for (size_t i = 0; i < all.count; i++) {
        Delivery *delivery = &all.items[i];
        if (options->token_file)
            string_replace(&delivery->token_file, options->token_file);
        if (options->ca_file)
            string_replace(&delivery->ca_file, options->ca_file);
        if (!is_wanted(options, ids, delivery))
            uploader->runs_unasked++;
        else if (is_being_fed(options, store, delivery))
            uploader->runs_waiting++;
        else
            APPEND(wanted.items, wanted.count, *delivery);
    }
    os_signals_ignore_broken_pipes();
    ok = ok && upload_deliver(uploader, &wanted, error);
    free(wanted.items);
    deliveries_free(&all);
    return ok;
}

bool upload_the_rest(const Options *options, Store *store, Feed *feed, const Runs *runs,
                     Error *error)
{
    Uploader uploader = {store, {options->timeout}, .peers = feed_stop(feed)};
    RunIds ids = {0};
    for (size_t i = 0; i < runs->count; i++)
        APPEND(ids.items, ids.count, runs->items[i].id);
    const bool ok = !ids.count || deliver(options, &uploader, &ids, error);
    upload_close(&uploader);
    free(ids.items);
    return ok;
}

void upload_learn_secrets(const Deliveries *patterns, Secrets *secrets)
{
    for (size_t i = 0; i < patterns->count; i++) {
        Destination destination;
        Error unused;
        if (destination_open(&destination, &patterns->items[i], &unused))
            secrets_learn(secrets,
                          destination.kind->url_variable ? destination.url : destination.token);
        destination_close(&destination);
    }
}

static void print_tally(const Options *options, const Uploader *uploader, bool ok)
{
    const size_t samples = uploader->samples_sent, runs = uploader->runs_sent;
    if (options->json)
        results_print_json(
            json_document("sent", json_pack("{sI sI}", "samples", (json_int_t)samples, "runs",
                                            (json_int_t)runs)));
    else if (samples || runs)
        printf("Sent %s, and the findings of %s.\n", units_counted((double)samples, "sample").text,
               units_counted((double)runs, "run").text);
    else if (ok && uploader->runs_waiting)
        puts("The runs are still going. Afterwards, 'soak upload --pending' sends the rest.");
    else if (ok && uploader->runs_without_news)
        puts("Nothing needs attention, so no message was sent.");
    else if (ok && uploader->runs_unasked)
        puts("Nothing to send for those. Others are pending: 'soak upload --pending' sends them.");
    else if (ok)
        puts("Nothing to send: every destination is up to date.");
}

static bool forget(const Options *options, Error *error)
{
    Store *store;
    char *name = destination_name(options->forget);
    const bool ok = store_open(&store, options->db, STORE_UPDATE, error) &&
                    store_forget_destination(store, name, error);
    free(name);
    store_close(store);
    if (ok && options->json)
        print_tally(options, &(Uploader){0}, true);
    else if (ok)
        puts("Nothing is pending for it any more.");
    return ok;
}

/* A bare --pending selects none, which stands for any. */
static bool select_runs(const Options *options, Store *store, RunIds *ids, Error *error)
{
    if (options->all)
        return store_list_all(store, ids, error);
    return (options->pending && !options->operands.count) ||
           stored_select(store, &options->operands, ids, error);
}

bool command_upload(const Options *options, Result *result)
{
    Error *error = &result->error;
    if (options->forget && (options->operands.count || options->destinations.count))
        return error_input(
            error,
            "--forget gives up on all of a destination's runs. Give it with no run and no --to.");
    if (options->forget)
        return forget(options, error);
    if (!options->pending && !options->destinations.count)
        return error_input(error,
                           "say where: --to KIND=URL, or --pending for what earlier uploads left.");
    if (options->all && options->operands.count)
        return error_input(error, "give --all or name the runs, but not both.");
    Store *store = NULL;
    RunIds ids = {0};
    Deliveries patterns = {0};
    bool ok = upload_read_destinations(options, &patterns, error) &&
              store_open(&store, options->db, STORE_UPDATE, error) &&
              select_runs(options, store, &ids, error) &&
              (!ids.count || mark_pending(options, store, &ids, &patterns, error));
    if (ok) {
        Uploader uploader = {
            store, {options->timeout}, .sends_outdated = options->operands.count > 0};
        ok = deliver(options, &uploader, &ids, error);
        print_tally(options, &uploader, ok);
        upload_close(&uploader);
    }
    deliveries_free(&patterns);
    free(ids.items);
    store_close(store);
    return ok;
}
