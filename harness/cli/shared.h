/* What several commands do alike. */
#pragma once

#include <jansson.h>

#include "harness/cli/commands.h"
#include "harness/scenario/task.h"
#include "harness/store/deliveries.h"
#include "harness/store/load_run.h"
#include "harness/upload/upload.h"

/* stored.c: reading runs back. With no references, the latest batch is meant. */
bool stored_select(Store *store, const Words *references, RunIds *ids, Error *error);
/* The runs that the command's operands name, with their samples. */
bool stored_open_and_load(const Options *options, Runs *runs, Error *error);
/* The same, but with no operands the latest run of every scenario. It applies --baseline. */
bool stored_load_covered(const Options *options, Store *store, bool with_samples, Runs *runs,
                         Error *error);
/* Gives the runs their standings, and applies --compare. */
void stored_assess(const Options *options, Runs *runs);
/* The same, with as much as can be read of their nights, for a report. */
void stored_load_history(const Options *options, Runs *runs, Runs *nights);

/* upload.c */
bool upload_read_destinations(const Options *options, Deliveries *patterns, Error *error);
/* Learns the destinations' tokens, so that a workload that prints one does not get it stored. */
void upload_learn_secrets(const Deliveries *patterns, Secrets *secrets);
/* Stops the feed, and sends what it has not. */
bool upload_the_rest(const Options *options, Store *store, Feed *feed, const Runs *runs,
                     Error *error);

/* results.c: printing results, and the exit code. */
void results_print_text(Text *text); /* also frees it */
void results_print_json(json_t *document);
/* Does nothing with --json. Says, once, why there is no plot; `plotting` then turns false. */
void results_describe(const Options *options, const Run *run, bool detailed, bool *plotting,
                      Text *summary, Text *warnings);
void results_print_runs(const Options *options, Runs *runs, bool detailed);
/* "Added 2 runs.", and a line for each. */
void results_print_list(const Options *options, Runs *runs, const char *verb);
bool results_write_report(const Options *options, Runs *runs, const char *folder, Error *error);
ExitCode results_exit_code(const Runs *runs);
ExitCode results_gate_code(const Runs *runs); /* only by what is worse, or missing */

/* soak.c: the path that `run`, `watch` and `call` share. */
bool soak_tasks(const Options *options, Tasks *tasks, Result *result);
