/* A run's temporary folder, and the channels in it that carry lines to and from the workload.
 *
 * A workload may change its user, so what is in the folder is open to all. Other users are kept
 * out by its name: that cannot be guessed or listed, and only the workload's environment has it. */
#pragma once

#include "base/error.h"
#include "os/process.h"

/* Starts as {0}. */
typedef struct {
    char *root;   /* what to remove afterwards; no secret */
    char *folder; /* inside it */
    char *inside; /* the same folder, as a process with another /tmp knows it; else NULL */
    OsHandle tmp; /* then, that /tmp */
} OsScratch;

bool os_scratch_open(OsScratch *scratch, Error *error);
/* A folder that this running process can reach, whatever its root. */
bool os_scratch_open_for(OsScratch *scratch, const OsProcess *process, Error *error);
/* One of its paths, as that process knows it. The caller frees it. */
char *os_scratch_inside(const OsScratch *scratch, const char *path);
/* For a guard: takes over another process's folder, so that it can close it when that has died. */
OsScratch os_scratch_adopt(const char *root);
void os_scratch_close(OsScratch *scratch); /* removes it */

/* Each gives the path of what it made, for the caller to free, or NULL. */
/* A folder in which any of the workload's processes can make files. */
char *os_scratch_add_folder(const OsScratch *scratch, const char *name);
/* One of soak's own files, under a path that any of them can read. */
char *os_scratch_add_file(const OsScratch *scratch, const char *original);
/* soak's end neither keeps a workload from opening the channel nor ends when one closes it. */
char *os_scratch_add_channel(const OsScratch *scratch, const char *name, OsHandle *channel);

/* The workload's end of a channel. A line of up to OS_LONGEST_LINE bytes arrives in one piece. */
enum { OS_LONGEST_LINE = 4096 };
OsHandle os_channel_connect(const char *path, bool to_write);
bool os_channel_send(OsHandle channel, const char *line, size_t length); /* waits for room */
