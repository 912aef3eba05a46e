#include <errno.h>
#include <string.h>

#include "base/secrets.h"
#include "base/units.h"
#include "harness/analysis/analyse.h"
#include "harness/cli/shared.h"
#include "harness/history/revision.h"
#include "harness/import/import.h"
#include "harness/store/identity.h"
#include "os/file.h"
#include "os/self.h"

static char *name_of(const Options *options, const char *path)
{
    const char *file = os_path_name(path), *dot = strrchr(file, '.');
    if (options->name || strcmp(path, "-") == 0)
        return string_copy(options->name ? options->name : "stdin");
    return string_clean(file, dot && dot > file ? (size_t)(dot - file) : strlen(file));
}

static void describe_safely(const Options *options, const char *path, Run *run)
{
    Secrets secrets = {0};
    secrets_learn_variables(&secrets, os_self_environment());
    Strings words = options_repeat_words(options);
    strings_add(&words, path);
    run->plan.command = secrets_quote_command(&secrets, &words);
    secrets_redact(&secrets, &run->plan.name);
    secrets_redact(&secrets, &run->plan.variant);
    secrets_redact_pairs(&secrets, &run->plan.tags);
    strings_free(&words);
    secrets_free(&secrets);
}

static void complete(const Options *options, const char *path, Run *run)
{
    run->recording.ended = ENDED_IMPORTED;
    identity_stamp(run);
    /* A log ends as it is imported, so a dashboard gets no sample from the future. */
    run->recording.started -= run->recording.untimed ? 0 : run->recording.seconds;
    options_apply(options, run);
    describe_safely(options, path, run);
    revision_record(run, NULL);
    recording_add_required_series(&run->recording, &run->plan.settings);
    run->analysis = analyse(&run->plan, &run->recording, NULL);
}

static bool read_file(const Options *options, const char *path, Runs *runs, Error *error)
{
    const ImportHints hints = {options->pattern,
                               options->unit_bytes,
                               options->unit_seconds,
                               (char)(!options->decimal          ? 0
                                      : *options->decimal == 'c' ? ','
                                                                 : '.'),
                               options->columns.items,
                               options->columns.count,
                               options->by,
                               options->not_memory.items,
                               options->not_memory.count,
                               options->settings};
    const bool piped = strcmp(path, "-") == 0;
    FILE *file = piped ? stdin : fopen(path, "rb");
    if (!file)
        return error_input(error, "cannot open %s: %s. Check the path.", path, strerror(errno));
    char *name = name_of(options, path);
    const size_t first = runs->count;
    const bool ok = import_log(file, name, &hints, runs, error);
    free(name);
    if (!piped)
        fclose(file);
    for (size_t i = first; ok && i < runs->count; i++)
        complete(options, path, &runs->items[i]);
    return ok || error_prefix(error, "cannot import %s: ", piped ? "standard input" : path);
}

static bool store_all(const char *db, Runs *runs, Error *error)
{
    Store *store;
    bool ok = store_open(&store, db, STORE_CREATE, error) && store_begin(store, error);
    for (size_t i = 0; ok && i < runs->count; i++) {
        Run *run = &runs->items[i];
        ok = store_save_run(store, run, error) &&
             store_save_samples(store, run, &run->recording.samples, 0, error);
    }
    ok = store && store_end(store, ok, error);
    store_close(store);
    return ok;
}

bool command_import(const Options *options, Result *result)
{
    Runs runs = {0};
    bool ok =
        options->operands.count ||
        error_input(&result->error, "name a log, or - for standard input: soak import memory.log");
    if (options->pattern && options->columns.count)
        ok = error_input(&result->error, "give --pattern or --column, but not both.");
    Strings paths = options_files(options);
    for (size_t i = 0; ok && i < paths.count; i++)
        ok = read_file(options, paths.items[i], &runs, &result->error);
    strings_free(&paths);
    ok = ok && store_all(options->db, &runs, &result->error);
    if (ok)
        results_print_runs(options, &runs, false);
    result->code = results_exit_code(&runs);
    runs_free(&runs);
    return ok;
}
