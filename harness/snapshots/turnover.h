/* A cache that replaces its entries holds samples of every age, just as a leak does. Only the
 * history of their stack tells the two apart. */
#pragma once

#include "harness/holders/heap_map.h"
#include "harness/sites/history.h"

/* Takes the weight from each sample of the latest snapshot whose stack has freed about as much old
 * memory as it has made new. Those of the listed sites keep theirs. */
void turnover_discount(HeapMap *map, const SiteHistory *history, const Sites *listed);
