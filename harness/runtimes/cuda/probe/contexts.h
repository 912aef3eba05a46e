/* Which context each block of device memory belongs to. With the tracker's lock held.
 *
 * The driver frees a context's plain and managed blocks, with no call for each, when the context is
 * destroyed or reset, or a primary one loses its last reference. Memory from cuMemCreate or a
 * stream-ordered pool outlives the context, so it is not listed here. */
#pragma once

#include "harness/runtimes/native/probe/tracker.h"

bool contexts_add_block(const void *context, void *address); /* false if there is no room */
void contexts_remove_block(const void *address);
/* Takes the context's blocks out of the live ones. */
void contexts_destroy(Writer *writer, const void *context);
