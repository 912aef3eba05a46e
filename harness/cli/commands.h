/* The table of commands. Help, the man page and shell completion all come from its rows. */
#pragma once

#include "harness/cli/options.h"
#include "os/signals.h"

typedef enum {
    EXIT_HELD = 0,
    EXIT_UNEXPECTED = 1,
    EXIT_USAGE = 2,
    EXIT_WORKLOAD_FAILED = 3,
    EXIT_SOAK_FAILED = 4,
    EXIT_UNDECIDED = 125,
} ExitCode;

/* What a command leaves for main, which prints it and exits. An error decides the exit code. */
typedef struct {
    ExitCode code;
    OsSignal signal; /* to end by, if any */
    Error error;
} Result;

typedef bool CommandFunction(const Options *options, Result *result);

struct Command {
    const char *name, *usage;
    CommandFunction *run;
    unsigned flags;
    size_t most_operands;
    const char *summary;
    const char *examples; /* lines of a command, a tab, and what it does */
};

extern const Command COMMANDS[]; /* ends with a NULL name */

CommandFunction command_list, command_run, command_runs, command_show, command_compare,
    command_upload, command_merge, command_prune, command_call, command_watch, command_doctor,
    command_check, command_import, command_export, command_report, command_accept, command_serve,
    command_retire;

#define HELP_RUN                                                                                   \
    "RUN is an id, a UUID, or a NAME or NAME/VARIANT for its latest run. With none, it is\n"       \
    "what the latest run, watch, import or merge added. For report and compare, it is then\n"      \
    "the latest run of every scenario.\n"
#define HELP_EXIT_CODES                                                                            \
    "0 as expected, 1 not as expected, 2 bad usage or input, 3 the workload failed,\n"             \
    "4 soak could not do its part, 125 inconclusive.\n"

void manual_write_page(Text *out);
void manual_write_completion(Text *out);
void help_write(Text *out, const Command *command); /* NULL for the overview */
