/* What the files of the Linux side share. */
#pragma once

#include <stdbool.h>

#include "base/error.h"
#include "os/process.h"
#include "os/signals.h"

/* The whole of a file in /proc or /sys, or "" if it cannot be read. The caller frees it. */
char *proc_read(const char *format, ...) PRINTF_LIKE(1, 2);
/* The number after `label`, which should include what comes before it, such as "\nVmRSS:". */
double proc_field(const char *text, const char *label);
/* Both at once. */
double proc_read_field(const char *label, const char *format, ...) PRINTF_LIKE(2, 3);

/* PROC_CHILDREN has those of the main thread. */
typedef enum { PROC_STAT, PROC_STATM, PROC_STATUS, PROC_CHILDREN, PROC_FILES } ProcFile;

/* As proc_read, for the files of a process that are read again and again. */
char *proc_read_kept(OsPid pid, ProcFile file);

Exit exit_of_status(int wait_status);
int signal_number(OsSignal signal);

/* Sends the signal to every descendant of `root`. */
void signal_descendants(OsPid root, int signal);
void signal_children(OsPid parent, int signal);
/* Whether it has any, and all have left its session. */
bool descendants_have_detached(OsPid root);
/* Removes a folder with all that is in it, and follows no link. */
void remove_tree(const char *path);

bool program_is_go(OsHandle file);
