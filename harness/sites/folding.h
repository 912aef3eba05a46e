/* Whose code each frame of a stack is, and so which frames a reader needs. Pure. */
#pragma once

#include "base/record/site.h"
#include "harness/runtimes/probe/table.h"

/* From the least to the most the user's own. */
typedef enum { ORIGIN_RUNTIME, ORIGIN_PACKAGE, ORIGIN_USER } Origin;

/* `module` is a whole path. Any of the texts may be NULL. */
Origin folding_origin(const ProbeFrame *frame);

/* The lead is the innermost frame of the origin that is most the user's own. Shown are the frames
 * of that origin, and the call that the lead made. Returns the lead. */
size_t folding_choose(const Origin *origins, size_t count, bool *shown);
