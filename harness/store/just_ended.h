/* The runs whose end a reader of the live page may have been waiting for. */
#pragma once

#include "harness/store/store.h"

/* Appends the runs that went on after a Unix time. One is left out once another of its name and
 * variant has begun after its end. */
bool store_list_just_ended(Store *store, double since, RunIds *ids, Error *error);
