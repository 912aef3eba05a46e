/* The command line, parsed. Text points into argv. Numbers are 0 where they were not given. */
#pragma once

#include "base/error.h"
#include "base/record/run.h"
#include "base/record/runtime.h"
#include "base/record/settings.h"
#include "base/text.h"
#include "harness/scenario/controls.h"

typedef struct {
    const char **items;
    size_t count;
} Words;

/* A flag belongs to one or more groups, and a command takes some groups. */
typedef enum {
    FLAGS_COMMON = 1 << 0,
    FLAGS_SCENARIO = 1 << 1,
    FLAGS_WATCH = 1 << 2,
    FLAGS_LIVE = 1 << 3,
    FLAGS_JUDGE = 1 << 4,
    FLAGS_TAG = 1 << 5,
    FLAGS_IMPORT = 1 << 6,
    FLAGS_REPORT = 1 << 7,
    FLAGS_UPLOAD = 1 << 8,
    FLAGS_NETWORK = 1 << 9,
    FLAGS_PRUNE = 1 << 10,
    FLAGS_ALONE = 1 << 11, /* only with no command */
    FLAGS_EXPORT = 1 << 12,
    FLAGS_RUNTIME = 1 << 13,
    FLAGS_SERVE = 1 << 14,
    FLAGS_FILTER = 1 << 15,
    FLAGS_SHOW = 1 << 16,
    FLAGS_CALL = 1 << 17,
    FLAGS_COMPARE = 1 << 18,
} FlagGroup;

typedef struct {
    size_t index, count; /* the index counts from 1 */
} Shard;

typedef struct Command Command;

typedef struct {
    const Command *command; /* NULL for plain `soak --help` */
    Words operands;
    Strings repeated; /* the flags that a command must have to repeat this run */
    const char *db, *manual;
    bool json, help, version;

    bool all, quick;
    Words variants;
    Pairs set;
    const char *device;
    Shard shard;
    double epochs, jobs, seed;

    const char *name, *save;
    Words pids;
    const char *match, *cgroup;

    Controls controls;
    const char *report;
    Strings own;
    bool frames;

    const char *expect;
    Runtime runtime;
    Settings settings;
    Pairs tags;
    const char *pattern, *decimal, *by;
    Words columns, not_memory;
    double unit_bytes, unit_seconds;

    const char *out, *format, *listen;
    bool compare;
    const char *baseline, *branch, *commit;

    Words destinations;
    const char *token_file, *ca_file, *forget;
    double timeout;
    bool pending;

    double older_than; /* NAN if not given */
    double newer_than;
    const char *verdict;
} Options;

typedef struct {
    const char *name, *argument; /* no argument: a switch */
    unsigned groups;
    bool (*read)(void *field, const char *text, Error *error);
    size_t field;
    bool shapes_run; /* so it is part of the command that repeats a run */
    const char *help;
    const char *control; /* the one that it sets, in place of `read` and `field`; or NULL */
} Flag;

extern const Flag FLAGS[]; /* ends with a NULL name */

bool options_parse(Options *options, int argc, char **argv, Error *error);
Strings options_files(const Options *options); /* the operands, of a command that takes files */
/* How the command that repeats this one begins: soak, its name, and the flags that matter. */
Strings options_repeat_words(const Options *options);
/* Applies --expect, --tag, --baseline and the settings for judging. */
void options_apply(const Options *options, Run *run);
void options_free(Options *options);
