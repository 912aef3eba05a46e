/* What Prometheus is given when it scrapes `soak serve`. docs/serve.md lists the names. */
#pragma once

#include "base/record/run.h"
#include "base/text.h"

/* `ended` has runs with their standings, and `running` runs with their last samples. Of those that
 * would have the same labels, the last one is taken. Retired scenarios are left out. */
void scrape_write(Text *out, const Runs *ended, const Runs *running);
