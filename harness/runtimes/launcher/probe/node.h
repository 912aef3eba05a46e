/* Gets the Node.js probe into this process, before Node.js reads its options. */
#pragma once

#include <stdbool.h>

extern char node_option[]; /* that has been added to NODE_OPTIONS; else empty */

bool node_is_running(void);
/* `arguments` ends with NULL. */
void node_add_probe(char *const *arguments);
