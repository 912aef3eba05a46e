/* From one variant of a scenario to a task. */
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "harness/scenario/scenario.h"
#include "os/file.h"
#include "os/self.h"

static const char WORK_MARK[] = "{work}";
static const double DEFAULT_EPOCHS = 1e4;

/* Stores the value in the one spelling that the worker reads. */
static bool set_option(Pairs *options, const ScenarioOption *option, const char *value,
                       Error *error)
{
    const char *name = option->name;
    char text[40], *end;
    double number = strtod(value, &end);
    if (option->type == OPTION_BOOLEAN && !string_equal(value, "true") &&
        !string_equal(value, "false"))
        return error_input(error, "the option %s is true or false, not '%s'.", name, value);
    if (option->type == OPTION_NUMBER) {
        if ((*end || end == value || !isfinite(number)) && !units_read_count(value, &number, error))
            return error_input(error, "the option %s is a number, not '%s'.", name, value);
        snprintf(text, sizeof text, fabs(number) < 1e15 ? "%.15g" : "%.17g", number);
        value = text;
    }
    pairs_set(options, name, value);
    return true;
}

static bool apply_layer(Task *task, double *epochs, const ScenarioLayer *layer, Error *error)
{
    Run *run = &task->run;
    pairs_set_all(&run->plan.options, &layer->options);
    pairs_set_all(&task->environment, &layer->environment);
    run->plan.expect = layer->expect ? layer->expect : run->plan.expect;
    run->plan.expect_ended = layer->expect_ended ? layer->expect_ended : run->plan.expect_ended;
    *epochs = isnan(layer->epochs) ? *epochs : layer->epochs;
    controls_override(&task->controls, &layer->controls);
    strings_add_all(&task->required, &layer->required);
    if (layer->directory) {
        free(task->directory);
        task->directory = os_path_within(task->home, layer->directory);
    }
    if (layer->prepare_line || layer->prepare_words.count) {
        string_replace(&task->prepare.line, layer->prepare_line);
        strings_free(&task->prepare.words);
        strings_add_all(&task->prepare.words, &layer->prepare_words);
    }
    settings_override(&run->plan.settings, &layer->settings);
    return !layer->fault.kind || error_input(error, "%s", layer->fault.message);
}

static void task_variables(Task *task, bool quick)
{
    pairs_set(&task->environment, "SOAK_VARIANT", task->run.plan.variant);
    pairs_set(&task->environment, "SOAK_QUICK", quick ? "1" : "");
    for (size_t i = 0; i < task->run.plan.options.count; i++) {
        char *name = string_printf("SOAK_OPTION_%s", task->run.plan.options.items[i].key);
        for (char *c = name; *c; c++)
            *c = (char)toupper((unsigned char)*c);
        pairs_set(&task->environment, name, task->run.plan.options.items[i].value);
        free(name);
    }
}

static void task_command(Task *task, const Scenario *scenario, const Variant *variant)
{
    strings_add_all(&task->words, variant->command.count ? &variant->command : &scenario->command);
    strings_add_all(&task->words, &variant->arguments);
    task->run.plan.workload = WORKLOAD_SCENARIO;
    if (!task->directory)
        task->directory = string_copy(task->home);
}

/* Two scenarios in different folders may have one name, and a variant's may be any text. */
static char *work_folder_of(const Scenario *scenario, const Variant *variant)
{
    char *path = os_path_real(scenario->path), *key = string_printf("%s\n%s", path, variant->name);
    uint64_t hash = 0;
    for (const char *c = key; *c; c++)
        hash = random_next(&(uint64_t){hash + (unsigned char)*c});
    char *name =
        string_printf("%.60s-%.60s-%08" PRIx32, scenario->name, variant->name, (uint32_t)hash);
    for (char *c = name; *c; c++)
        *c = isalnum((unsigned char)*c) ? *c : '-';
    char *cache = os_cache_folder(), *within = os_path_within(cache, name);
    char *folder = os_path_absolute(within);
    free(within);
    free(cache);
    free(name);
    free(key);
    free(path);
    return folder;
}

static void task_work(Task *task, const Scenario *scenario, const Variant *variant)
{
    task->work = work_folder_of(scenario, variant);
    for (size_t i = 0; i < task->words.count; i++)
        string_substitute(&task->words.items[i], WORK_MARK, task->work);
    for (size_t i = 0; i < task->prepare.words.count; i++)
        string_substitute(&task->prepare.words.items[i], WORK_MARK, task->work);
    for (size_t i = 0; i < task->environment.count; i++)
        string_substitute(&task->environment.items[i].value, WORK_MARK, task->work);
    pairs_set(&task->environment, "SOAK_WORK", task->work);
}

static void task_worker(Task *task, const Scenario *scenario, const ScenarioChoices *choices)
{
    Run *run = &task->run;
    char *worker = os_install_path("soak-worker"), *seed = string_printf("%.0f", choices->seed);
    const char *const words[] = {worker,
                                 "run",
                                 choices->device,
                                 seed,
                                 scenario->path,
                                 run->plan.variant,
                                 pairs_get(&run->plan.options, "epochs")};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        strings_add(&task->words, words[i]);
    for (size_t i = 0; i < run->plan.options.count; i++)
        strings_take(&task->words, string_printf("%s=%s", run->plan.options.items[i].key,
                                                 run->plan.options.items[i].value));
    /* Otherwise OpenBLAS starts a thread, with 136 MiB of commit, for every core. */
    pairs_set(&task->environment, "OPENBLAS_NUM_THREADS", "1");
    pairs_set(&run->recording.environment, "seed", seed);
    run->plan.workload = WORKLOAD_ENGINE;
    run->plan.has_teardown = scenario->has_teardown;
    task->without_gpu = string_equal(choices->device, "cpu");
    free(worker);
    free(seed);
}

static bool settle_options(Pairs *options, const Scenario *scenario, const Pairs *given,
                           Error *error)
{
    for (size_t i = 0; i < scenario->option_count; i++) {
        const ScenarioOption *option = &scenario->options[i];
        const char *name = option->name, *value = pairs_get(given, name);
        value = value ? value : pairs_get(options, name);
        if (!set_option(options, option, value ? value : option->fallback, error))
            return false;
    }
    return true;
}

bool scenario_task(const Scenario *scenario, const Variant *variant, const ScenarioChoices *choices,
                   Task *task, Error *error)
{
    *task = (Task){
        .run = run_empty(), .output_to_stderr = true, .home = os_path_folder(scenario->path)};
    Run *run = &task->run;
    run->plan.name = string_copy(scenario->name);
    run->plan.variant = string_copy(variant->name);
    const bool is_command = scenario->command.count || variant->command.count;
    double epochs = is_command ? 0 : DEFAULT_EPOCHS;
    const ScenarioLayer *const layers[] = {&scenario->own, &variant->layer,
                                           string_equal(choices->device, "cuda") ? &scenario->cuda
                                                                                 : NULL,
                                           choices->quick ? &scenario->quick : NULL};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(layers); i++)
        ok = !layers[i] || apply_layer(task, &epochs, layers[i], error);
    if (!ok || !settle_options(&run->plan.options, scenario, choices->options, error))
        return error_prefix(error, "%s: ", scenario->reference);

    char *count = string_printf("%.0f", choices->epochs > 0 ? choices->epochs : epochs);
    if (!is_command || !string_equal(count, "0"))
        pairs_set(&run->plan.options, "epochs", count);
    free(count);
    if (!is_command || !string_equal(choices->device, "cpu"))
        pairs_set(&run->recording.environment, "device", choices->device);
    task_variables(task, choices->quick);
    if (is_command)
        task_command(task, scenario, variant);
    else
        task_worker(task, scenario, choices);
    task->load_directory = string_copy(task->directory ? task->directory : task->home);
    if (task->prepare.line || task->prepare.words.count)
        task_work(task, scenario, variant);
    return true;
}
