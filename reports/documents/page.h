/* The report's first page, which needs no other file. docs/page.md describes it. */
#pragma once

#include "base/record/run.h"
#include "base/text.h"

/* `runs` and `nights` are as in a Report, and either may be empty. It writes no file and starts no
 * program. A live page keeps itself current, by fetching its own URL; its style and its script are
 * inline. */
void page_write(Text *out, const Runs *runs, const Runs *nights, bool is_live);
