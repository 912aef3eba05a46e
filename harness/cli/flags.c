/* The table of flags, and how each kind of value is read. */
#include <ctype.h>
#include <string.h>

#include "base/memory.h"
#include "base/record/finding.h"
#include "base/record/settings.h"
#include "base/units.h"
#include "harness/cli/options.h"
#include "harness/history/revision.h"

static bool read_switch(void *field, const char *text, Error *error)
{
    (void)text, (void)error;
    return *(bool *)field = true;
}

static bool read_text(void *field, const char *text, Error *error)
{
    *(const char **)field = text;
    return *text || error_input(error, "it cannot be empty.");
}

static bool read_branch(void *field, const char *text, Error *error)
{
    return read_text(field, revision_short_name(text), error);
}

static bool read_word(void *field, const char *text, Error *error)
{
    Words *words = field;
    APPEND(words->items, words->count, text);
    return *text || error_input(error, "it cannot be empty.");
}

static bool read_string(void *field, const char *text, Error *error)
{
    strings_add(field, text);
    return *text || error_input(error, "it cannot be empty.");
}

static bool above_zero(const double *number, Error *error)
{
    return *number > 0 || error_input(error, "it must be more than 0.");
}

static bool read_count(void *field, const char *text, Error *error)
{
    return units_read_count(text, field, error) && above_zero(field, error);
}

static bool read_seed(void *field, const char *text, Error *error)
{
    return units_read_count(text, field, error);
}

static bool read_no_heap(void *field, const char *text, Error *error)
{
    (void)text;
    return controls_set(field, "heap", "false", false, error);
}

static bool read_time(void *field, const char *text, Error *error)
{
    return units_read_time(text, field, error) && above_zero(field, error);
}

static bool read_pair(void *field, const char *text, Error *error)
{
    const char *equals = strchr(text, '=');
    if (!equals || equals == text)
        return error_input(error, "'%s' is not of the form KEY=VALUE.", text);
    char *key = string_printf("%.*s", (int)(equals - text), text);
    pairs_set(field, key, equals + 1);
    free(key);
    return true;
}

static bool read_choice(void *field, const char *text, const char *const *names, size_t count,
                        Error *error)
{
    Suggestion suggestion = {.typed = text};
    for (size_t i = 0; i < count; i++)
        suggestion_offer(&suggestion, names[i]);
    *(const char **)field = text;
    if (string_equal(suggestion.nearest, text))
        return true;
    error_set(error, ERROR_INPUT, "it cannot be '%s'.", text);
    return suggestion_give(&suggestion, error);
}

static bool read_verdict(void *field, const char *text, Error *error)
{
    return read_choice(field, text, VERDICT_NAMES + 1, VERDICT_COUNT - 1, error);
}

static bool read_device(void *field, const char *text, Error *error)
{
    static const char *const DEVICES[] = {"cpu", "cuda"};
    return read_choice(field, text, DEVICES, COUNT_OF(DEVICES), error);
}

static bool read_age(void *field, const char *text, Error *error)
{
    return units_read_time(text, field, error);
}

static bool read_shard(void *field, const char *text, Error *error)
{
    char *end;
    Shard *shard = field;
    shard->index = strtoul(text, &end, 10);
    shard->count = *end == '/' && end[1] != '-' ? strtoul(end + 1, &end, 10) : 0;
    return (!*end && shard->index >= 1 && shard->index <= shard->count) ||
           error_input(error, "'%s' is not I/N with I from 1 to N, as in 1/4.", text);
}

static bool read_manual(void *field, const char *text, Error *error)
{
    static const char *const KINDS[] = {"man", "bash"};
    return read_choice(field, text, KINDS, COUNT_OF(KINDS), error);
}

static bool read_time_unit(void *field, const char *text, Error *error)
{
    char *amount = string_printf("1%s", text);
    const bool ok = isalpha((unsigned char)*text) && units_read_time(amount, field, error);
    free(amount);
    return ok || error_input(error, "'%s' is no unit of time. Give ms, s, min, h or d.", text);
}

static bool read_decimal(void *field, const char *text, Error *error)
{
    static const char *const MARKS[] = {"point", "comma"};
    return read_choice(field, text, MARKS, COUNT_OF(MARKS), error);
}

static bool read_format(void *field, const char *text, Error *error)
{
    static const char *const FORMATS[] = {"csv", "json", "folded"};
    return read_choice(field, text, FORMATS, COUNT_OF(FORMATS), error);
}

static bool read_unit(void *field, const char *text, Error *error)
{
    const double bytes = *(double *)field = units_size_named(text);
    return bytes > 0 || error_input(error, "'%s' is no unit. Choose from: B, KiB, MiB, GiB.", text);
}

static bool read_tolerance(void *field, const char *text, Error *error)
{
    return settings_add_tolerance(field, text, error);
}

static bool read_runtime(void *field, const char *text, Error *error)
{
    *(Runtime *)field = runtime_named(text);
    return *(Runtime *)field ||
           error_input(error, "give node, jvm, go, dotnet, python or native, not '%s'.", text);
}

static bool read_warmup(void *field, const char *text, Error *error)
{
    return settings_add_warmup(field, text, error);
}

static bool read_budget(void *field, const char *text, Error *error)
{
    return settings_add_budget(field, text, error);
}

static bool read_ignore(void *field, const char *text, Error *error)
{
    return settings_add_ignore(field, text, error);
}

#define INTO(reader, field) reader, offsetof(Options, field), false
#define SHAPES(reader, field) reader, offsetof(Options, field), true
#define CONTROL_FLAG(field, flag, argument, kind, help)                                            \
    {flag, argument, FLAGS_LIVE, NULL, 0, true, help, #field},

/* clang-format off */
const Flag FLAGS[] = {
    {"all", NULL, FLAGS_SCENARIO, INTO(read_switch, all),
     "Run every bundled scenario"},
    {"variant", "NAME", FLAGS_SCENARIO, INTO(read_word, variants),
     "Run only this variant; may be repeated"},
    {"set", "KEY=VALUE", FLAGS_SCENARIO, INTO(read_pair, set),
     "Set one of the scenario's options"},
    {"epochs", "N", FLAGS_SCENARIO, SHAPES(read_count, epochs),
     "How many epochs to run, as in 50M"},
    {"quick", NULL, FLAGS_SCENARIO, SHAPES(read_switch, quick),
     "Reach the problem in seconds"},
    {"device", "cpu|cuda", FLAGS_SCENARIO, SHAPES(read_device, device),
     "Where to train (default: cpu)"},
    {"seed", "N", FLAGS_SCENARIO, SHAPES(read_seed, seed),
     "The seed of all random numbers (default: 1)"},
    {"jobs", "N", FLAGS_SCENARIO, INTO(read_count, jobs),
     "How many variants to run at once (default: 1)"},
    {"shard", "I/N", FLAGS_SCENARIO, INTO(read_shard, shard),
     "Run only the Ith of N equal shares of the variants"},

    {"name", "NAME", FLAGS_WATCH | FLAGS_CALL | FLAGS_IMPORT, SHAPES(read_text, name),
     "The run's name (default: the program's or the file's)"},
    {"pid", "PID", FLAGS_WATCH, SHAPES(read_word, pids),
     "Watch this running process, and never stop it; may be repeated"},
    {"match", "PATTERN", FLAGS_WATCH, SHAPES(read_text, match),
     "Watch the processes whose command line matches, across restarts"},
    {"cgroup", "PATH", FLAGS_WATCH, SHAPES(read_text, cgroup),
     "Watch a container's or a systemd unit's processes, across restarts"},
    {"save", "FILE.lua", FLAGS_WATCH, INTO(read_text, save),
     "Afterwards, write the scenario that repeats this"},
    {"column", "NAME|N", FLAGS_IMPORT, SHAPES(read_word, columns),
     "Read this column or label as memory, and no other; may be repeated"},
    {"not-memory", "NAME", FLAGS_IMPORT, SHAPES(read_word, not_memory),
     "A number that may climb, since it is no memory. It may be repeated"},
    {"by", "NAME|N", FLAGS_IMPORT, SHAPES(read_text, by),
     "The column that names each row's subject, or the word before that name"},
    {"pattern", "PATTERN", FLAGS_IMPORT, SHAPES(read_text, pattern),
     "A regular expression whose groups are the numbers to read"},
    {"unit", "UNIT", FLAGS_IMPORT, SHAPES(read_unit, unit_bytes),
     "The unit of numbers that have none: B, KiB, MiB or GiB"},
    {"time-unit", "UNIT", FLAGS_IMPORT, SHAPES(read_time_unit, unit_seconds),
     "The unit of times that have none, or of the 05 in 14:05: ms, s, min, h or d"},
    {"decimal", "point|comma", FLAGS_IMPORT, SHAPES(read_decimal, decimal),
     "The decimal mark, where 1,234 could be read either way"},

    EACH_CONTROL(CONTROL_FLAG)
    {"no-heap", NULL, FLAGS_LIVE, SHAPES(read_no_heap, controls),
     "Read no live heap, and force no collection"},
    {"own", "PATTERN", FLAGS_LIVE | FLAGS_CALL | FLAGS_SHOW | FLAGS_REPORT, SHAPES(read_string, own),
     "In sites, count this package or path as your own code; may be repeated"},
    {"frames", NULL, FLAGS_SHOW, INTO(read_switch, frames),
     "Print every frame of each site"},
    {"report", "DIR", FLAGS_LIVE | FLAGS_CALL, INTO(read_text, report),
     "Write a report into this folder afterwards"},
    {"upload", "KIND=URL", FLAGS_LIVE, INTO(read_word, destinations),
     "Feed a dashboard during the run; see soak upload"},

    {"expect", "VERDICT", FLAGS_JUDGE, SHAPES(read_verdict, expect),
     "growth, retained, stable or inconclusive"},
    {"tolerance", "[SERIES=]RATE", FLAGS_JUDGE, SHAPES(read_tolerance, settings),
     "The growth to accept, as in 1MiB/h, 8B/step or fds=10/h"},
    {"budget", "SERIES.peak<SIZE", FLAGS_JUDGE, SHAPES(read_budget, settings),
     "Fail beyond this; also .level, and .rate<1MiB/h"},
    {"compare", NULL, FLAGS_JUDGE | FLAGS_REPORT, INTO(read_switch, compare),
     "Fail if a run is worse than its history"},
    {"baseline", "BRANCH", FLAGS_JUDGE | FLAGS_REPORT | FLAGS_COMPARE, INTO(read_branch, baseline),
     "Hold the run against this branch's history, without joining it"},
    {"branch", "BRANCH", FLAGS_REPORT | FLAGS_COMPARE | FLAGS_SERVE, INTO(read_branch, branch),
     "Cover this branch's latest runs, and not the default branch's"},
    {"warmup", "TIME|STEPS", FLAGS_JUDGE, SHAPES(read_warmup, settings),
     "Leave this much of the start out, as in 5m or 100steps"},
    {"runtime", "RUNTIME", FLAGS_RUNTIME, SHAPES(read_runtime, runtime),
     "What made the samples: node, jvm, go, dotnet, python or native"},
    {"ignore", "SERIES", FLAGS_JUDGE, SHAPES(read_ignore, settings),
     "Show this series, but let it decide nothing"},
    {"tag", "KEY=VALUE", FLAGS_TAG, INTO(read_pair, tags),
     "Store a label with the run"},

    {"out", "DIR", FLAGS_REPORT, INTO(read_text, out),
     "The folder to write"},
    {"format", "csv|json|folded", FLAGS_EXPORT, INTO(read_format, format),
     "folded: the sites, in bytes per hour (default: csv)"},
    {"to", "KIND=URL", FLAGS_UPLOAD, INTO(read_word, destinations),
     "influx, pushgateway, otlp or http, and its URL; or webhook"},
    {"all", NULL, FLAGS_UPLOAD, INTO(read_switch, all),
     "Send every stored run"},
    {"pending", NULL, FLAGS_UPLOAD, INTO(read_switch, pending),
     "Send what earlier uploads left unsent"},
    {"forget", "KIND=URL", FLAGS_UPLOAD, INTO(read_text, forget),
     "Give up on a destination, such as a mistyped one"},
    {"token-file", "PATH", FLAGS_NETWORK, INTO(read_text, token_file),
     "Holds the token, or USER:PASSWORD (default: $SOAK_TOKEN)"},
    {"ca-file", "PATH", FLAGS_NETWORK, INTO(read_text, ca_file),
     "Trust this private certificate authority"},
    {"timeout", "TIME", FLAGS_NETWORK, INTO(read_time, timeout),
     "The time limit for one request (default: 15s)"},
    {"listen", "ADDRESS", FLAGS_SERVE, INTO(read_text, listen),
     "A port, or HOST:PORT (default: 127.0.0.1:7625)"},
    {"token-file", "PATH", FLAGS_SERVE, INTO(read_text, token_file),
     "Holds the token that clients must give (default: $SOAK_SERVE_TOKEN)"},
    {"name", "NAME", FLAGS_FILTER, INTO(read_text, name),
     "Only runs of this NAME or NAME/VARIANT, which may have * and ?"},
    {"tag", "KEY=VALUE", FLAGS_FILTER, INTO(read_pair, tags),
     "Only those with this label; may be repeated"},
    {"branch", "BRANCH", FLAGS_FILTER, INTO(read_branch, branch),
     "Only those of this branch"},
    {"commit", "COMMIT", FLAGS_FILTER, INTO(read_text, commit),
     "Only those whose commit begins with this"},
    {"verdict", "VERDICT", FLAGS_FILTER, INTO(read_verdict, verdict),
     "Only those with this verdict"},
    {"newer-than", "TIME", FLAGS_FILTER, INTO(read_time, newer_than),
     "Only those that ended within this time"},
    {"older-than", "TIME", FLAGS_FILTER, INTO(read_age, older_than),
     "Only those that ended longer ago"},
    {"older-than", "TIME", FLAGS_PRUNE, INTO(read_age, older_than),
     "Delete the runs that ended longer ago than this"},

    {"db", "PATH", FLAGS_COMMON, INTO(read_text, db),
     "The database (default: $SOAK_DB, else ./soak.db)"},
    {"json", NULL, FLAGS_COMMON, INTO(read_switch, json),
     "Print one JSON document, and nothing else"},
    {"help", NULL, FLAGS_COMMON, INTO(read_switch, help),
     "Show this help"},
    {"version", NULL, FLAGS_COMMON, INTO(read_switch, version),
     "Show the version"},
    {"manual", "man|bash", FLAGS_ALONE, INTO(read_manual, manual),
     "Print the man page or the completion script"},
    {0},
};
/* clang-format on */
