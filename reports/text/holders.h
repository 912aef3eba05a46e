/* What holds a run's leak, as plain lines. */
#pragma once

#include "base/record/run.h"
#include "base/text.h"

void holders_write_path(Text *out, const Holder *holder); /* module app.js > cache > [*] */
/* Array, 200 more items a second, 93% of the growth */
void holders_write_facts(Text *out, const Run *run, const Holder *holder);
const char *
holders_remedy(const Holder *holder); /* what such a holder is, and what to do; or NULL */
/* Its path, the lines that made what it holds, and its remedy. */
void holders_write_one(Text *out, const Run *run, size_t position, const char *indent);
/* Adds nothing if there are none. */
void holders_write(Text *out, const Run *run, const char *indent, size_t most);
/* A sentence for a run in which none was found, though one was looked for. It may be empty. */
void holders_write_absence(Text *out, const Run *run);
