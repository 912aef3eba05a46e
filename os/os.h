/* All that soak asks of the operating system. Each system has a folder that implements these
 * headers, and no code outside os/ and harness/runtimes/probe/ includes a system's own.
 *
 * A function that fails without an Error leaves the cause in errno. A figure that cannot be read
 * is NAN. */
#pragma once

#include "os/clock.h"
#include "os/file.h"
#include "os/holdings.h"
#include "os/job.h"
#include "os/machine.h"
#include "os/missing.h"
#include "os/process.h"
#include "os/scratch.h"
#include "os/self.h"
#include "os/signals.h"
#include "os/stream.h"
#include "os/thread.h"
