/* Names for addresses, from a module's file and its debugging information. */
#pragma once

#include "base/pairs.h"
#include "base/record/site.h"

typedef struct Symbols Symbols;

/* Call it before any thread starts. libdw would ask the servers in DEBUGINFOD_URLS, which many
 * systems set unasked: that tells them what is being run, and can take minutes. So unless
 * SOAK_DEBUGINFOD is 1, the variable is moved from soak's own environment to `for_workloads`. */
void symbols_stay_local(Pairs *for_workloads);

Symbols *symbols_open(void);
void symbols_close(Symbols *symbols);
/* Adds the frames of one return address: several where calls were inlined, innermost first. The
 * raw frame's file is its module's build ID, or NULL. With no symbols, or if the module is now
 * another build, the frame has only its module and offset. */
void symbols_add_frames(Symbols *symbols, const Frame *raw, Site *site);
