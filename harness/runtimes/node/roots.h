/* V8's own roots mean nothing to a reader. These are the ones that the source has: each module's
 * outermost scope, the global object, and the variables of running and suspended functions. */
#pragma once

#include "harness/runtimes/node/heapsnapshot.h"

/* The graph has all of its edges. It also adds the names in the scripts to `words`. */
void v8_add_roots(const V8Snapshot *snapshot, Graph *graph, Index *words);
