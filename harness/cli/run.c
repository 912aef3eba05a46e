#include "base/memory.h"
#include "base/units.h"
#include "harness/cli/shared.h"
#include "harness/scenario/scenario.h"
#include "harness/scenario/worker.h"
#include "os/missing.h"

static bool find_scenarios(const Options *options, Scenarios *scenarios, Error *error)
{
    if (!options->all && !options->operands.count)
        return error_input(error, "name a scenario, or give --all. 'soak list' shows them.");
    bool ok = !options->all || scenarios_add(scenarios, NULL, error);
    for (size_t i = 0; ok && i < options->operands.count; i++)
        ok = scenarios_add(scenarios, options->operands.items[i], error);
    return ok;
}

static Strings names_in(const Scenarios *scenarios, bool of_options)
{
    Strings names = {0};
    if (of_options)
        strings_add(&names, "epochs");
    for (const Scenario *each = scenarios->items; each < scenarios->items + scenarios->count;
         each++)
        for (size_t i = 0; i < (of_options ? each->option_count : each->variant_count); i++)
            strings_add(&names, of_options ? each->options[i].name : each->variants[i].name);
    return names;
}

/* Some scenario must have the option, or the variant. */
static bool check_name(const Scenarios *scenarios, bool is_option, const char *name, Error *error)
{
    Suggestion suggestion = {.typed = name};
    Strings names = names_in(scenarios, is_option);
    bool found = false;
    for (size_t i = 0; i < names.count; i++) {
        suggestion_offer(&suggestion, names.items[i]);
        found = found || string_equal(names.items[i], name);
    }
    strings_free(&names);
    if (found)
        return true;
    error_set(error, ERROR_INPUT, "%s has no %s '%s'.",
              scenarios->count == 1 ? scenarios->items[0].name : "this suite",
              is_option ? "option" : "variant", name);
    return suggestion_give(&suggestion, error);
}

static bool check_names(const Options *options, const Scenarios *scenarios, Error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < options->variants.count; i++)
        ok = check_name(scenarios, false, options->variants.items[i], error);
    for (size_t i = 0; ok && i < options->set.count; i++)
        ok = check_name(scenarios, true, options->set.items[i].key, error);
    return ok;
}

static bool check_device(const char *device, Error *error)
{
    if (string_equal(device, "cuda") && os_lacks(OS_FEATURE_CUDA))
        return error_input(error, "%s", os_lacks(OS_FEATURE_CUDA));
    Text answer = {0};
    const bool ok = string_equal(device, "cpu") || worker_probe(device, &answer, error);
    text_free(&answer);
    if (ok)
        return true;
    error_prefix(error, "--device %s cannot be used: ", device);
    return error_append(error, ". Leave it out to run on the CPU.");
}

static bool is_chosen(const Words *variants, const char *name)
{
    for (size_t i = 0; i < variants->count; i++)
        if (string_equal(variants->items[i], name))
            return true;
    return !variants->count;
}

static Strings repeat_words(const Options *options, const Scenario *scenario, const char *variant)
{
    const char *const first[] = {"soak", "run", scenario->reference, "--variant", variant};
    Strings words = {0};
    for (size_t i = 0; i < COUNT_OF(first); i++)
        strings_add(&words, first[i]);
    strings_add_all(&words, &options->repeated);
    for (size_t i = 0; i < options->set.count; i++) {
        const Pair *pair = &options->set.items[i];
        if (scenario_has_option(scenario, pair->key) || string_equal(pair->key, "epochs")) {
            strings_add(&words, "--set");
            strings_take(&words, string_printf("%s=%s", pair->key, pair->value));
        }
    }
    return words;
}

static bool make_tasks(const Options *options, const Scenarios *scenarios, Tasks *tasks,
                       Error *error)
{
    ScenarioChoices choices = {options->quick, options->device, options->epochs, options->seed,
                               &options->set};
    const char *epochs = pairs_get(&options->set, "epochs");
    if (epochs && !units_read_count(epochs, &choices.epochs, error))
        return error_prefix(error, "--set epochs: ");
    size_t position = 0; /* shards take turns, so that a slow scenario's variants are spread out */
    for (size_t i = 0; i < scenarios->count; i++) {
        const Scenario *scenario = &scenarios->items[i];
        for (size_t j = 0; j < scenario->variant_count; j++) {
            const Variant *variant = &scenario->variants[j];
            if (!is_chosen(&options->variants, variant->name) ||
                position++ % options->shard.count + 1 != options->shard.index)
                continue;
            Task task;
            const bool ok = scenario_task(scenario, variant, &choices, &task, error);
            task.repeat = repeat_words(options, scenario, task.run.plan.variant);
            APPEND(tasks->items, tasks->count, task);
            if (!ok)
                return false;
        }
    }
    return true;
}

bool command_run(const Options *options, Result *result)
{
    Scenarios scenarios = {0};
    Tasks tasks = {0};
    Error *error = &result->error;
    const bool ok = find_scenarios(options, &scenarios, error) &&
                    check_names(options, &scenarios, error) &&
                    make_tasks(options, &scenarios, &tasks, error) &&
                    check_device(options->device, error) && soak_tasks(options, &tasks, result);
    tasks_free(&tasks);
    scenarios_free(&scenarios);
    return ok;
}
