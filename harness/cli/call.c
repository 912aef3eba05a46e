/* soak call: a driver, call.py or call.cjs, runs the function, and the rest is a run like any
 * other. */
#include <string.h>

#include "base/memory.h"
#include "harness/cli/shared.h"
#include "os/os.h"

/* A function that is still not judged by then is too slow, or too uneven. */
static const char LONGEST_TIME[] = "1m";

static bool has_script_ending(const char *place)
{
    return os_name_matches("*.[jt]s", place) || os_name_matches("*.[cm][jt]s", place);
}

static bool is_javascript(const char *place)
{
    char *package = os_path_within("node_modules", place);
    const bool is_installed = os_file_facts(package).kind == OS_FOLDER;
    free(package);
    return has_script_ending(place) || (is_installed && os_file_facts(place).kind != OS_FILE);
}

static bool add_driver(Task *task, const char *place, const char *function, Error *error)
{
    const bool is_script = is_javascript(place);
    const char *variable = is_script ? "SOAK_NODE" : "SOAK_PYTHON", *given = getenv(variable),
               *program = given && *given ? given
                          : is_script     ? "node"
                                          : "python3";
    if ((string_ends(place, ".py") || has_script_ending(place)) &&
        os_file_facts(place).kind != OS_FILE)
        return error_input(error, "there is no file %s.", place);
    if (!os_program_exists(program, NULL, NULL))
        return error_input(error, "%s is not on the PATH. Install it, or name one in %s.", program,
                           variable);
    char *driver = os_install_path(is_script ? "node/call.cjs" : "call/call.py");
    strings_add(&task->words, program);
    if (is_script) { /* or V8 would drop code and compile it while the heap is read */
        strings_add(&task->words, "--no-flush-bytecode");
        strings_add(&task->words, "--no-concurrent-recompilation");
    }
    strings_add(&task->words, driver);
    strings_add(&task->words, place);
    strings_add(&task->words, function);
    free(driver);
    return true;
}

/* More than one operand is a test framework's own command, which loads the driver. */
static bool read_operands(const Options *options, Task *task, Error *error)
{
    const char *target = options->operands.count ? options->operands.items[0] : "",
               *colon = strrchr(target, ':');
    for (size_t i = 1; i < options->operands.count; i++)
        strings_add(&task->words, options->operands.items[i]);
    pairs_take(&task->environment, "SOAK_CALL_DRIVER", os_install_path("call/call.py"));
    if (task->words.count)
        return true;
    if (!colon || colon == target || !colon[1])
        return error_input(error,
                           "name a file or a module, and a function: soak call shop.py:checkout");
    char *place = string_printf("%.*s", (int)(colon - target), target);
    const bool ok = add_driver(task, place, colon + 1, error);
    free(place);
    return ok;
}

bool command_call(const Options *options, Result *result)
{
    Task task = {
        .run = run_empty(), .output_to_stderr = true, .repeat = options_repeat_words(options)};
    Error *error = &result->error;
    bool ok = read_operands(options, &task, error) &&
              controls_set(&task.controls, "sites", "true", false, error) &&
              controls_set(&task.controls, "heap", "false", false, error) &&
              controls_set(&task.controls, "duration", LONGEST_TIME, false, error);
    for (size_t i = 0; ok && i < options->operands.count; i++) {
        if (i == 1)
            strings_add(&task.repeat, "--");
        strings_add(&task.repeat, options->operands.items[i]);
    }
    task.run.plan.workload = WORKLOAD_FUNCTION;
    task.run.plan.name =
        ok ? string_copy(options->name ? options->name : options->operands.items[0]) : NULL;
    ok = ok && soak_tasks(options, &(Tasks){&task, 1}, result);
    task_free(&task);
    return ok;
}
