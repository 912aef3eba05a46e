/* A run that is worse, laid over its last good one, with the sites and holders that are new. */
#pragma once

#include "reports/documents/card.h"

void against_write(Text *out, Page *page, const Run *run, const Run *good); /* both with samples */
