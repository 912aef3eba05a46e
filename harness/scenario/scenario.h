/* Scenarios, as the worker describes them, and the tasks that their variants make. */
#pragma once

#include <jansson.h>

#include "harness/scenario/task.h"

/* What a scenario, a variant, or a `cuda` or `quick` table sets. Each overrides the one before. */
typedef struct {
    Verdict expect;
    Ended expect_ended;
    double epochs; /* NAN where it does not say */
    Controls controls;
    const char *directory, *prepare_line; /* or NULL */
    Strings prepare_words, required;
    Settings settings;
    Pairs options, environment;
    Error fault; /* in one of its values; that matters only to a run that uses this layer */
} ScenarioLayer;

typedef enum { OPTION_TEXT, OPTION_NUMBER, OPTION_BOOLEAN } OptionType;

typedef struct {
    const char *name, *about, *fallback;
    OptionType type;
} ScenarioOption;

typedef struct {
    const char *name, *about;
    Strings command;   /* in place of the scenario's, if it has any words */
    Strings arguments; /* after the command */
    ScenarioLayer layer;
} Variant;

/* Its const text points into the description. */
typedef struct {
    char *name, *path;
    char *reference;                    /* how to name it in a command */
    json_t *description;                /* as `soak list --json` shows it */
    const char *about, *source, *cause; /* the last two may be NULL */
    Strings command; /* none if it runs in soak-worker, or each variant has its own */
    bool has_teardown;
    ScenarioLayer own, cuda, quick;
    ScenarioOption *options;
    size_t option_count;
    Variant *variants;
    size_t variant_count;
} Scenario;

typedef struct {
    Scenario *items;
    size_t count;
} Scenarios;

/* find.c. `reference` is a bundled name, a file, or a folder of them; NULL means all bundled. */
bool scenarios_add(Scenarios *scenarios, const char *reference, Error *error);
void scenarios_free(Scenarios *scenarios);

/* scenario.c. Fills in all but the names, and takes the description over. */
Scenario scenario_read(json_t *description);
void scenario_free(Scenario *scenario);
bool scenario_has_option(const Scenario *scenario, const char *name);

/* What the user asked for, over and above the scenario's own settings. */
typedef struct {
    bool quick;
    const char *device;
    double epochs; /* or 0 */
    double seed;
    const Pairs *options;
} ScenarioChoices;

/* variant.c. Leaves the task for the caller to free, even on failure. */
bool scenario_task(const Scenario *scenario, const Variant *variant, const ScenarioChoices *choices,
                   Task *task, Error *error);
