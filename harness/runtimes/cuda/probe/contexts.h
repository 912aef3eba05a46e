/* Which context each block of device memory belongs to. With the tracker's lock held. */
#pragma once

#include "harness/runtimes/native/probe/tracker.h"

bool contexts_add_block(const void *context, void *address); /* false if there is no room */
void contexts_remove_block(const void *address);
/* Takes the context's blocks out of the live ones. */
void contexts_destroy(Writer *writer, const void *context);
