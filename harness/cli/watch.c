#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "harness/cli/shared.h"
#include "harness/scenario/save.h"
#include "harness/supervise/follower.h"
#include "os/file.h"

static bool check_usage(const Options *options, Error *error)
{
    const int ways =
        (options->pids.count > 0) + (options->match != NULL) + (options->cgroup != NULL);
    const bool attaching = ways > 0;
    if (attaching == (options->operands.count > 0))
        return error_input(error, "give either a command or a process: soak watch -- COMMAND, or "
                                  "soak watch with --pid PID, --match PATTERN or --cgroup PATH");
    if (ways > 1)
        return error_input(error, "give only one of --pid, --match and --cgroup.");
    if (attaching && controls_read_output(&options->controls) && !options->controls.log)
        return error_input(error, "--step-regex, --pattern and a --ready line read a command's "
                                  "output, which --pid, --match and --cgroup cannot see. Name its "
                                  "log with --log, or have "
                                  "--load write progress lines.");
    if (attaching && options->save)
        return error_input(error,
                           "--save needs a command, since a scenario starts its own program.");
    return !options->save || scenario_check_new_file(options->save, error) ||
           error_prefix(error, "--save: ");
}

static bool read_attachment(const Options *options, Attachment *attachment, Error *error)
{
    attachment->match = string_copy(options->match);
    attachment->cgroup = string_copy(options->cgroup);
    for (size_t i = 0; i < options->pids.count; i++) {
        char *end;
        const long long pid = strtoll(options->pids.items[i], &end, 10);
        if (*end || pid < 1 || pid > INT32_MAX)
            return error_input(error, "--pid: %s is no process id.", options->pids.items[i]);
        APPEND(attachment->pids, attachment->pid_count, (OsPid)pid);
    }
    return true;
}

/* A unit's name stays from night to night, and a container's id does not. */
static char *name_of_service(const Attachment *attachment, const Follower *follower)
{
    if (attachment->cgroup && string_ends(attachment->cgroup, ".service"))
        return string_copy(os_path_name(attachment->cgroup));
    const char *title = follower->slots[0].title;
    return string_printf("%.*s", (int)strcspn(title, ": "), title);
}

static bool name_run(const Options *options, Task *task, Error *error)
{
    if (options->name || !task_attaches(task)) {
        task->run.plan.name =
            string_copy(options->name ? options->name : os_path_name(options->operands.items[0]));
        return true;
    }
    Follower follower = {0};
    Roster found = {0};
    const bool ok = follower_open(&follower, &task->attachment, &found, error);
    if (ok)
        task->run.plan.name = name_of_service(&task->attachment, &follower);
    roster_free(&found);
    follower_close(&follower);
    return ok;
}

bool command_watch(const Options *options, Result *result)
{
    if (!check_usage(options, &result->error))
        return false;
    Task task = {.run = run_empty(),
                 .in_foreground = options->operands.count > 0,
                 .output_to_stderr = options->json};
    for (size_t i = 0; i < options->operands.count; i++)
        strings_add(&task.words, options->operands.items[i]);
    task.repeat = options_repeat_words(options);
    if (task.words.count)
        strings_add(&task.repeat, "--");
    strings_add_all(&task.repeat, &task.words);
    const bool ok = read_attachment(options, &task.attachment, &result->error) &&
                    name_run(options, &task, &result->error) &&
                    soak_tasks(options, &(Tasks){&task, 1}, result);
    task_free(&task);
    return ok;
}
