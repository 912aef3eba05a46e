/* A function's name, cut down to what a reader needs. */
#pragma once

#include "base/record/site.h"
#include "base/text.h"

/* std::vector<...>::push_back(int&&). Adds nothing if the frame has no function. */
void functions_add_name(Text *out, const Frame *frame);
/* In at most `width` bytes, which is 3 or more. The parameters go first, and then its start. */
void functions_add_short_name(Text *out, const Frame *frame, size_t width);
