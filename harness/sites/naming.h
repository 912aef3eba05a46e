/* From a stack that grows to a site, with its frames named and folded. */
#pragma once

#include "harness/runtimes/languages.h"
#include "harness/sites/growth.h"

Site naming_make_site(const Candidate *candidate, Resolver *resolver);
