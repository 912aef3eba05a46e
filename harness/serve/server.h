/* The HTTP server. Each connection has a thread, and carries one request. An answer is whole, and
 * the database closed again, before its first byte is sent. */
#pragma once

#include "harness/serve/access.h"

typedef struct Server Server;

/* It borrows both, and fills in the port if that is 0. NULL on failure. */
Server *server_start(Access *access, const char *db, const char *branch, Error *error);
/* Call it a few times a second: it cuts off the clients that take too long. */
void server_tend(Server *server);
void server_stop(Server *server);
