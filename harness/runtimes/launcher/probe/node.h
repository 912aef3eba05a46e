/* Gets the Node.js probe into this process, before Node.js reads its options. */
#pragma once

#define NODE_INSTALLED_NOTE                                                                        \
    "preload.path" /* a file beside the launcher, with that of the probe                           \
                    */

extern char node_option[]; /* that has been added to NODE_OPTIONS; else empty */

const void *node_find_code(void); /* an address in Node.js; NULL in any other program */
/* `arguments` ends with NULL. */
void node_add_probe(char *const *arguments);
