/* Which processes a --match or a --cgroup means, at this moment. It may wait for any process whose
 * command line it reads. */
#pragma once

#include "harness/regex/regex.h"
#include "harness/scenario/task.h"
#include "harness/tree/tree.h"
#include "os/machine.h"

/* Starts as {0}. */
typedef struct {
    Regex *pattern;
    Regex *soak_line;
    OsContainer *cgroup;
    Strings own_lines;    /* the command lines of soak and its ancestors */
    bool takes_launchers; /* nothing else matched at the start, so the service is a script */
} Finder;

/* Gives those that there are now. To find none is an error. Close it either way. */
bool finder_open(Finder *finder, const Attachment *attachment, Roster *found, Error *error);
void finder_close(Finder *finder);

/* A pattern is tried only on these programs, which keeps strangers out and the search cheap. */
Roster finder_find(Finder *finder, const Strings *programs);

/* Its program's name, without the numbers that a new release may change. The caller frees it. */
char *finder_program_of(OsPid pid);
/* Whether it is a shell, an editor or the like. */
bool finder_is_tool(OsPid pid);
