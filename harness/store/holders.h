/* A run's holders, in the database. */
#pragma once

#include "harness/store/store.h"

void store_save_holders(Store *store, const Run *run);
void store_load_holders(Store *store, Run *run); /* after its sites */
