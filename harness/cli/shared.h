/* What several commands do alike. */
#pragma once

#include <jansson.h>

#include "harness/cli/commands.h"
#include "harness/run/plan.h"
#include "harness/store/store.h"

/* stored.c: reading runs back. One that is unfinished is judged as it stands. */
bool stored_load(Store *store, int64_t id, bool with_samples, Run *run, Error *error);
bool stored_select(Store *store, const Words *references, RunIds *ids, Error *error);
bool stored_load_all(Store *store, const RunIds *ids, bool with_samples, Runs *runs, Error *error);
/* The runs that the command's operands name, with their samples. */
bool stored_open_and_load(const Options *options, Runs *runs, Error *error);

/* results.c: telling the user. */
void results_print_text(Text *text); /* also frees it */
void results_print_json(json_t *document);
/* Does nothing with --json. Says, once, why there is no plot; `plotting` then turns false. */
void results_print_summary(const Options *options, const Run *run, bool detailed, bool *plotting);
void results_print_runs(const Options *options, const Runs *runs, bool detailed);
bool results_write_report(const Options *options, const Runs *runs, const char *folder,
                          Error *error);
ExitCode results_exit_code(const Runs *runs);
/* Applies --expect, --tag and the settings for judging. */
void results_apply_options(const Options *options, Run *run);

/* soak.c: the path that `run` and `watch` share. */
bool soak_plans(const Options *options, Plans *plans, Result *result);
