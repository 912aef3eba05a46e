#include "harness/runtimes/launcher/probe/target.h"

/* This system preloads nothing. */
Target target_of(const char *file, const char *search_path)
{
    (void)file, (void)search_path;
    return TARGET_CLOSED;
}
