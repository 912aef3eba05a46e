/* The kinds of allocator that keep freed memory for reuse. */
#pragma once

#include "engine/allocator.h"

/* Best fit with coalescing, by TensorFlow's rules. It never gives memory back while it is open. */
extern const AllocatorKind ALLOCATOR_BEST_FIT;
/* Like PyTorch's: it keeps each region for requests that fit in it. */
extern const AllocatorKind ALLOCATOR_CACHING;
/* A stream-ordered pool: the driver's where there is one, and otherwise its likeness. */
extern const AllocatorKind ALLOCATOR_ASYNC;
