/* The kinds of dashboard, and one place to send to. */
#pragma once

#include "harness/store/deliveries.h"
#include "reports/metrics/dashboard.h"

typedef struct {
    const char *name, *method, *content_type;
    const char *scheme;         /* of the Authorization header */
    const char *token_variable; /* tried before SOAK_TOKEN */
    const char *url_variable;   /* only where the URL is itself the secret, and there is no token */
    const char *unwanted_parameter; /* is taken out of the URL; or NULL */
    void (*write_samples)(Text *out, const Run *run, const Samples *samples,
                          int64_t tick);                 /* or NULL */
    int64_t batch_readings;                              /* in one request of samples */
    void (*write_findings)(Text *out, const Runs *runs); /* if it writes nothing, none is sent */
    /* In one request of findings. Several make a report, for which they get their standings. */
    size_t most_runs;
    bool waits_for_suite;                              /* until its soak has run all of it */
    void (*add_path)(Text *url, const Run *run);       /* or NULL */
    char *(*refusal)(long status, const char *answer); /* see refusal.h; or NULL */
} DestinationKind;

static inline bool destination_takes_reports(const DestinationKind *kind)
{
    return kind->most_runs > 1;
}

typedef struct {
    const DestinationKind *kind;
    char *url, *token; /* the token may be NULL */
    const char *ca_file;
} Destination;

/* A destination as it is stored: the FILE of webhook=FILE gets its whole path. Free it. */
char *destination_name(const char *typed);
/* Checks the delivery's destination, and finds its secret. Close the destination either way. */
bool destination_open(Destination *destination, const Delivery *delivery, Error *error);
void destination_close(Destination *destination);
/* The error for a webhook's URL among the arguments. Returns false. */
bool destination_refuse_typed_url(Error *error);
