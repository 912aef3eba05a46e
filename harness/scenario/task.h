/* What to run, and how closely to watch it. A scenario's variant and a user's own program both
 * become a task, and are treated alike from there on. It owns all that it holds. */
#pragma once

#include "base/record/run.h"
#include "base/secrets.h"
#include "harness/scenario/controls.h"
#include "os/process.h"

/* A shell line, or a program with its arguments. */
typedef struct {
    char *line;
    Strings words;
} ShellCommand;

/* What is running already: one of the three, or none. */
typedef struct {
    OsPid *pids;
    size_t pid_count;
    char *match, *cgroup;
} Attachment;

typedef struct {
    Run run;                          /* as much of its record as is known beforehand */
    Strings words;                    /* the command */
    Attachment attachment;            /* in place of a command */
    char *directory, *load_directory; /* NULL for soak's own */
    Strings required;                 /* programs */
    ShellCommand prepare;
    char *home; /* its scenario's folder, where `prepare` runs */
    char *work; /* the folder that is kept for `prepare`; NULL if there is none */
    Pairs environment;
    Strings repeat;     /* the words of the soak command that repeats it */
    Secrets secrets;    /* those in all of the above */
    bool in_foreground; /* it gets soak's input, output and terminal */
    bool output_to_stderr;
    bool without_gpu;
    Controls controls;
} Task;

typedef struct {
    Task *items;
    size_t count;
} Tasks;

static inline bool task_attaches(const Task *task)
{
    return task->attachment.pid_count || task->attachment.match || task->attachment.cgroup;
}

/* The last step in making one: acts on its controls, finds its secrets, and gives the run a
 * plan that is free of them. */
void task_seal(Task *task);
void task_free(Task *task);
void tasks_free(Tasks *tasks);
