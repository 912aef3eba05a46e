/* One request to a destination, tried again where that may help. */
#pragma once

#include <stdatomic.h>

#include "harness/upload/destination.h"

typedef enum {
    SENT_TAKEN,
    SENT_TAKEN_IN_PART, /* the rest is refused for good */
    SENT_TOO_LARGE,
    SENT_FAILED,
} Sent;

/* Starts as {.timeout_seconds = n}, and keeps its connection between requests. */
typedef struct {
    double timeout_seconds;
    const atomic_bool *stop; /* ends the waiting between tries; or NULL */
    void *curl;
} Http;

/* Unless all was taken, the error has the server's reason. */
Sent http_send(Http *http, const Destination *destination, const char *url, const Text *body,
               Error *error);
void http_close(Http *http);
