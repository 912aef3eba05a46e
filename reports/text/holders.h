/* What holds a run's leak, as plain lines. */
#pragma once

#include "base/record/run.h"
#include "base/text.h"

/* Array, 200 more items a second, 93% of the growth */
void holders_write_facts(Text *out, const Run *run, const Holder *holder);
/* What such a holder is, and what to do; or NULL. */
const char *holders_remedy(const Holder *holder);
/* Its path, the lines that made what it holds, and its remedy. */
void holders_write_one(Text *out, const Run *run, size_t position, const char *indent);
/* Adds nothing if there are none. */
void holders_write(Text *out, const Run *run, const char *indent, size_t most);
/* A sentence for a run in which none was found, though one was looked for. It may be empty. */
void holders_write_absence(Text *out, const Run *run);
