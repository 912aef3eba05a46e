/* What a run ran on, as a list for a bug report. */
#pragma once

#include "base/record/run.h"
#include "base/text.h"

/* pandas 2.2.0; Python 3.12.3; glibc 2.36; Linux 6.1.0; soak 1.0. It also says where the runtime
 * of `other`, which may be NULL, is not the same. */
void versions_write(Text *out, const Run *run, const Run *other);
