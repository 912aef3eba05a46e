/* The thread that follows --log, from where the file ended when the run began. */
#pragma once

#include "harness/supervise/output.h"

/* Starts as {0}, which follows nothing. */
typedef struct {
    Output *output;
    char *path; /* as it was given; it may be a link that is turned to each new file */
    OsHandle file;
    uint64_t id, offset;
    OsThread *thread;
    atomic_bool is_closing;
} Logfile;

/* A file that `may_come_later` need not be there yet. */
bool logfile_open(Logfile *log, const char *path, bool may_come_later, Output *output,
                  Error *error);
void logfile_close(Logfile *log); /* after a last read; it may be called twice */
