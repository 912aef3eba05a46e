/* The two kinds of allocator that keep freed memory for reuse. */
#pragma once

#include "engine/allocator.h"

/* Best fit with coalescing, by TensorFlow's rules. It never gives memory back while it is open. */
extern const AllocatorKind ALLOCATOR_BEST_FIT;
/* A stream-ordered pool: the driver's where there is one, and otherwise its likeness. */
extern const AllocatorKind ALLOCATOR_ASYNC;
