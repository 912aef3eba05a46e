/* Lists the runs of one name and variant without loading them, and marks runs as accepted. */
#pragma once

#include "harness/store/store.h"

typedef struct {
    int64_t id;
    char *branch, *system, *device; /* each NULL if unknown. The system is its kind, as in Linux */
} StoredNight;

typedef struct {
    StoredNight *items;
    size_t count;
} StoredNights;

/* All with the run's name and variant, oldest first. The caller frees them either way. */
bool store_list_nights(Store *store, const Run *run, StoredNights *nights, Error *error);
void stored_nights_free(StoredNights *nights);

/* History starts again from these runs. */
bool store_accept(Store *store, const RunIds *ids, Error *error);
