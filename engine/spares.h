/* Small host memory, kept for the next step, which will ask for the same sizes. That saves malloc
 * from splitting and merging chunks that have left the cache. One thread uses it. */
#pragma once

#include <stddef.h>

void *spares_take(size_t bytes); /* NULL if the system has no room */
void spares_give(void *memory, size_t bytes);
void spares_free(void);
/* From now on, each spare that is taken passes through `on_reuse`, while its size may be leaking.
 * Otherwise a heap profiler would blame the block's first owner for a later one's leak. */
void spares_tell_profiler(void *(*on_reuse)(void *memory, size_t bytes));
