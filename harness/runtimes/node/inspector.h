/* Just enough of a WebSocket to have Node.js's inspector evaluate an expression. */
#pragma once

#include "os/process.h"

OsHandle inspector_connect(const OsProcess *process, uint16_t port); /* or OS_NO_HANDLE */
/* The expression may use `require`. Returns its value if that is a string, for the caller to free;
 * else NULL. */
char *inspector_evaluate(OsHandle line, const char *expression, double seconds);
