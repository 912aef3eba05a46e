/* Telling code by its names and paths, with the shell's wildcards. A star also matches a slash. */
#pragma once

#include "base/record/site.h"

typedef struct {
    Origin origin;
    const char *patterns[16];
} OriginRule;

/* That of the first rule that fits, or ORIGIN_UNKNOWN. A rule with no origin ends the list. NULL
 * counts as an empty text. */
Origin patterns_origin(const OriginRule *rules, const char *text);
/* Whether the first `length` bytes of `name` fit. Installers take - and _ for the same. */
bool patterns_match_package(const char *pattern, const char *name, size_t length);
