/* A probe's side of the exchange in snapshot.h. Nothing here allocates or takes a lock, so a signal
 * handler may call it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "harness/runtimes/probe/snapshot.h"

typedef struct {
    char text[512];
} MailPath;

/* Its files' names without their endings. Starts as {0}, which has no mail. */
typedef MailPath Mailbox;

Mailbox mailbox_of_table(const char *table_path);
MailPath mailbox_path(const Mailbox *mailbox, const char *ending);
bool mailbox_has(const Mailbox *mailbox, const char *ending);
bool mailbox_take_request(const Mailbox *mailbox); /* true for one caller, if there is one */
/* A new file that only this user can read; or -1. */
int mailbox_create(const Mailbox *mailbox, const char *ending);
bool mailbox_write(int file, const void *bytes, size_t size);
void mailbox_answer(const Mailbox *mailbox, double pause_seconds);
void mailbox_refuse(const Mailbox *mailbox, const char *clause);
/* For a process that is about to exit. If the harness wants to hear of that, this waits until it
 * has no more to ask. It calls `serve`, unless that is NULL, for each request that it takes. */
void mailbox_wait_at_exit(const Mailbox *mailbox, void (*serve)(void));
