/* Writes a table from inside a workload. It never allocates, keeps no descriptor, is no
 * cancellation point, and survives a full disk. It takes no lock: that is for its caller. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#include "harness/runtimes/probe/mailbox.h"
#include "harness/runtimes/probe/table.h"

enum { NO_STACK = TABLE_MOST_STACKS, WRITER_MOST_NAMES = 32768, WRITER_BUCKETS = 4096 };

/* Starts as {0}, which is closed. Its arrays fill from the start, and touch few pages. In a chain,
 * an entry goes by its index plus one. */
typedef struct {
    Table *table; /* NULL unless it is open */
    Mailbox mailbox;
    uint32_t name_bytes, name_count, clock_hand;
    uint16_t name_buckets[WRITER_BUCKETS], stack_buckets[WRITER_BUCKETS];
    uint16_t next_stack[TABLE_MOST_STACKS];
    struct {
        uint64_t hash;
        uint32_t offset;
        uint16_t next;
    } names[WRITER_MOST_NAMES];
    char path[PATH_MAX]; /* here, since a stack may be small */
} Writer;

bool writer_is_asked_for(const char *variable); /* the harness has set it to 1 */

/* It needs a descriptor for a moment, so call it where no other thread can close one unawares. If
 * it fails, it leaves the reason for the harness where it can. A fork does not inherit the table.
 */
bool writer_open(Writer *writer, const char *folder, int pid, const char *kind,
                 TableLanguage language);
/* For a probe that leaves. The file is let go of, and whatever is still written goes nowhere. */
void writer_abandon(Writer *writer);
void writer_close(Writer *writer); /* so that it can be opened again */

/* The rest need an open writer. */

uint32_t writer_name(Writer *writer, const ProbeFrame *frame); /* 0 if there is no room */
/* Finds or adds it, and sets its hash. Its number is good until the next call, and then for as long
 * as it has a live sample. NO_STACK, which is counted as dropped, if there is no room. */
uint32_t writer_stack(Writer *writer, TableStack *stack);
/* `samples` is 1 for one that is added and -1 for one that is taken away, as the others' sign. */
void writer_account(Writer *writer, uint32_t stack, double bytes, double variance, double samples);

void writer_gauge(Writer *writer, const char *name, double value);
void writer_trouble(Writer *writer, const char *clause); /* the first one stands */
