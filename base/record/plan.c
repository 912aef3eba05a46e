#include "base/record/plan.h"

#include <stdlib.h>

#include "base/text.h"

const char *const WORKLOAD_NAMES[WORKLOAD_KINDS] = {NULL,     "command",  "scenario",
                                                    "engine", "attached", "function"};

Plan plan_copy(const Plan *plan)
{
    Plan copy = *plan;
    copy.name = string_copy(plan->name);
    copy.variant = string_copy(plan->variant);
    copy.command = string_copy(plan->command);
    copy.settings = (Settings){0};
    settings_override(&copy.settings, &plan->settings);
    copy.own = (Strings){0};
    strings_add_all(&copy.own, &plan->own);
    copy.suite = pairs_copy(&plan->suite);
    copy.tags = pairs_copy(&plan->tags);
    copy.options = pairs_copy(&plan->options);
    return copy;
}

void plan_free(Plan *plan)
{
    free(plan->name);
    free(plan->variant);
    free(plan->command);
    settings_free(&plan->settings);
    strings_free(&plan->own);
    pairs_free(&plan->tags);
    pairs_free(&plan->suite);
    pairs_free(&plan->options);
}
