/* Gathers what /metrics shows. A run that is over is compared with its history once, and again only
 * if that history changes. */
#pragma once

#include "base/text.h"
#include "harness/store/latest.h"

/* Starts as {0}. Both lists are in the order of the latest runs. */
typedef struct {
    Runs ended;
    Strings fingerprints;
} Metrics;

bool metrics_write(Metrics *metrics, Store *store, const Latest *latest, Text *out, Error *error);
void metrics_free(Metrics *metrics);
