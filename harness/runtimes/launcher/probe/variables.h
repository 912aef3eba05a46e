/* Lists of NAME=VALUE, as `environ` and execve have them. Nothing here allocates, or calls libc's
 * getenv: bash has its own, and a child of vfork may call neither. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Set on a program whose parent did not mean it to have soak's variables, so that it hides them. */
#define HIDE_VARIABLE "SOAK_PROBE_HIDE"
/* The tracker comes before a sanitizer's library, which would otherwise refuse to start. */
#define SANITIZER_OPTION "verify_asan_link_order=0"

char *variables_get(char *const *variables, const char *name); /* its value, or NULL */
bool variable_is(const char *variable, const char *name);
bool variable_is_soaks(const char *variable); /* one of those that tell the probes what to do */

/* Takes an item, and a separator beside it, out of a list. Tells whether any other is left. */
bool variable_remove_item(char *list, const char *item);
