/* Whose code a native frame is. */
#pragma once

#include "base/record/site.h"

Origin native_origin(const Frame *frame);
/* Of a library's source that is compiled into a program, by its whole path; or ORIGIN_UNKNOWN. */
Origin native_source_origin(const char *file);
