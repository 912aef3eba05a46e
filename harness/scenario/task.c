#include "harness/scenario/task.h"

#include "base/memory.h"
#include "os/self.h"

void task_seal(Task *task)
{
    const Controls *controls = &task->controls;
    Plan *plan = &task->run.plan;
    if (!plan->workload)
        plan->workload = task_attaches(task) ? WORKLOAD_ATTACHED : WORKLOAD_COMMAND;
    plan->duration = controls->duration;
    plan->ceiling = controls->max_memory > 0 ? controls->max_memory : (double)NAN;
    plan->expects_steps = controls_find_steps(controls);
    plan->awaits_ready = controls->ready.url || controls->ready.line;
    plan->has_load = controls->load != NULL;
    plan->sites = controls->sites == SWITCH_ON;
    plan->heap = controls_ask_for_heap(controls);
    plan->light_heap = !plan->sites && controls->heap == SWITCH_UNSAID && !task_attaches(task) &&
                       plan->workload != WORKLOAD_ENGINE;
    controls_require_series(controls, &plan->settings);

    Secrets *secrets = &task->secrets;
    secrets_learn_variables(secrets, os_self_environment());
    secrets_learn_pairs(secrets, &task->environment);
    secrets_learn_pairs(secrets, &plan->options);
    secrets_learn_pairs(secrets, &plan->tags);
    Strings others = {0}; /* a scenario's own commands may have more */
    strings_add_all(&others, &task->words);
    strings_add_all(&others, &task->prepare.words);
    strings_add(&others, task->prepare.line ? task->prepare.line : "");
    strings_add(&others, controls->load ? controls->load : "");
    free(secrets_quote_command(secrets, &others));
    strings_free(&others);
    plan->command = secrets_quote_command(secrets, &task->repeat);
    secrets_redact(secrets, &plan->name);
    secrets_redact(secrets, &plan->variant);
    secrets_redact_pairs(secrets, &plan->options);
    secrets_redact_pairs(secrets, &plan->tags);
}

void task_free(Task *task)
{
    run_free(&task->run);
    strings_free(&task->words);
    strings_free(&task->repeat);
    secrets_free(&task->secrets);
    free(task->attachment.pids);
    free(task->attachment.match);
    free(task->attachment.cgroup);
    free(task->directory);
    free(task->load_directory);
    strings_free(&task->required);
    free(task->prepare.line);
    strings_free(&task->prepare.words);
    free(task->home);
    free(task->work);
    controls_free(&task->controls);
    pairs_free(&task->environment);
}

void tasks_free(Tasks *tasks)
{
    for (size_t i = 0; i < tasks->count; i++)
        task_free(&tasks->items[i]);
    free(tasks->items);
    *tasks = (Tasks){0};
}
