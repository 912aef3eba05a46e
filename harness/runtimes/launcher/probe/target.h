/* What kind of program a file is, for the harness and for the launcher alike. It allocates nothing.
 */
#pragma once

#include <stdbool.h>

enum { TARGET_LONGEST_PATH = 4096 };

typedef enum {
    TARGET_CLOSED,  /* it loads no preloaded library, as a static one does; or it cannot be read */
    TARGET_FOREIGN, /* for another processor or C library, whose loader would complain or give up */
    TARGET_PROGRAM, /* it can load a probe */
    TARGET_LAUNCHER, /* the same, and it is Node.js or may well start that, as a shell does */
} Target;

/* A script is of its interpreter's kind. A name without a slash is looked up in `search_path`,
 * unless that is NULL. */
Target target_of(const char *file, const char *search_path);
