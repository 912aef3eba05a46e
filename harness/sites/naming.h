/* From the stacks that grow to a run's sites, with their frames named and folded. */
#pragma once

#include "harness/sites/growth.h"
#include "harness/sites/libraries.h"

/* The fastest first, and those that show the same frames as one. */
Sites naming_make_sites(Candidates *candidates, Libraries *libraries);
