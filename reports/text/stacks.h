/* A run's growing call stacks, as plain lines. */
#pragma once

#include "base/record/run.h"
#include "base/text.h"

void stacks_frame(Text *out, const Frame *frame); /* remember  cache.c:12 */
/* cache.c:12 or libcache.so+0x4f0. Where it knows neither, not even `before` is added. */
void stacks_place(Text *out, const char *before, const Frame *frame);
/* In bytes, but for a site of threads in threads: their stacks are mostly never touched. For what
 * is retained it is no rate, but the bytes. */
double stacks_per_second(const Site *site);
/* On one line, which is shortened to fit. */
void stacks_write_frame(Text *out, const char *indent, const char *relation, const Frame *frame);
/* A heading, the frames, and a line for those that are left out. */
void stacks_write_site(Text *out, const Run *run, size_t position, const char *indent,
                       size_t most_frames);
/* Adds nothing if there are none. The lines of the fastest few start with `indent`. */
void stacks_write(Text *out, const Run *run, const char *indent, size_t most_sites,
                  size_t most_frames);
/* Every site and frame, innermost first, with nothing shortened and each lead marked. */
void stacks_write_whole(Text *out, const Run *run, const char *indent);
