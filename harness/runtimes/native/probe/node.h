/* What the tracker does for the Node.js probe, before any script can run. */
#pragma once

#include <stdbool.h>

bool node_is_running(void);
/* Keeps the probe out of a Node.js that would refuse to start with it. Call it before main, once
 * the tracker has started. `arguments` ends with NULL. */
void node_check_options(char *const *arguments);
