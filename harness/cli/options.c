#include "harness/cli/options.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "harness/cli/commands.h"
#include "os/file.h"

static unsigned groups_of(const Command *command)
{
    return FLAGS_COMMON | (command ? command->flags : FLAGS_ALONE);
}

static bool no_such_flag(const Command *command, const char *name, Error *error)
{
    char *typed = string_printf("--%s", name);
    Suggestion suggestion = {.typed = typed};
    unsigned elsewhere = 0;
    for (const Flag *flag = FLAGS; flag->name; flag++) {
        char *offered = string_printf("--%s", flag->name);
        if (flag->groups & groups_of(command))
            suggestion_offer(&suggestion, offered);
        elsewhere |= string_equal(flag->name, name) ? flag->groups : 0;
        free(offered);
    }
    error_set(error, ERROR_INPUT, "'soak%s%s' has no flag %s.", command ? " " : "",
              command ? command->name : "", typed);
    const Command *owner = COMMANDS;
    while (owner->name && !(owner->flags & elsewhere))
        owner++;
    if (owner->name)
        error_append(error, " It is a flag of 'soak %s'.", owner->name);
    else
        suggestion_give(&suggestion, error);
    free(typed);
    return false;
}

static bool set_flag(Options *options, const Flag *flag, const char *value, Error *error)
{
    if (flag->argument && !value)
        return error_input(error, "--%s needs a value: --%s %s", flag->name, flag->name,
                           flag->argument);
    if (!flag->argument && value)
        return error_input(error, "--%s takes no value.", flag->name);
    if (flag->control
            ? !controls_set(&options->controls, flag->control, value ? value : "true", false, error)
            : !flag->read((char *)options + flag->field, value, error))
        return error_prefix(error, "--%s: ", flag->name);
    if (flag->shapes_run)
        strings_take(&options->repeated, string_printf("--%s", flag->name));
    if (flag->shapes_run && value)
        strings_add(&options->repeated, value);
    return true;
}

/* Moves `*words` past the flag's value, if that is a word of its own. */
static bool take_flag(Options *options, char ***words, Error *error)
{
    const char *word = strcmp(**words, "-h") == 0 ? "help" : **words + strspn(**words, "-");
    const char *value = strchr(word, '=') ? strchr(word, '=') + 1 : NULL;
    char *name = string_printf("%.*s", (int)strcspn(word, "="), word);
    const Flag *flag = FLAGS;
    while (flag->name &&
           !(flag->groups & groups_of(options->command) && strcmp(flag->name, name) == 0))
        flag++;
    if (flag->argument && !value && (*words)[1] && !string_starts((*words)[1], "--"))
        value = *++*words;
    const bool ok = flag->name ? set_flag(options, flag, value, error)
                               : no_such_flag(options->command, name, error);
    free(name);
    return ok;
}

static bool take_command(Options *options, const char *name, Error *error)
{
    if (strcmp(name, "help") == 0)
        return options->help = true;
    Suggestion suggestion = {.typed = name};
    for (const Command *command = COMMANDS; command->name; command++) {
        if (strcmp(command->name, name) == 0)
            return (options->command = command) != NULL;
        suggestion_offer(&suggestion, command->name);
    }
    error_set(error, ERROR_INPUT, "there is no command '%s'.", name);
    return suggestion_give(&suggestion, error);
}

bool options_parse(Options *options, int argc, char **argv, Error *error)
{
    *options = (Options){.seed = 1,
                         .jobs = 1,
                         .device = "cpu",
                         .shard = {1, 1},
                         .timeout = 15,
                         .older_than = NAN,
                         .db = getenv("SOAK_DB")};
    if (!options->db || !*options->db)
        options->db = "soak.db";
    bool flags_ended = false, ok = true;
    for (char **word = argv + (argc > 0); ok && *word; word++) {
        if (!flags_ended && strcmp(*word, "--") == 0) {
            flags_ended = true;
        } else if (!flags_ended && **word == '-' && (*word)[1]) {
            ok = take_flag(options, &word, error);
        } else if (!options->command) {
            ok = take_command(options, *word, error);
        } else {
            APPEND(options->operands.items, options->operands.count, *word);
            /* The flags after a watched program's name are that program's. */
            flags_ended = flags_ended || options->command->flags & FLAGS_WATCH;
        }
    }
    const Command *command = options->command;
    if (ok && command && options->operands.count > command->most_operands && !options->help)
        return error_input(error, "'%s' is one word too many. Usage: soak %s %s",
                           options->operands.items[command->most_operands], command->name,
                           command->usage);
    return ok;
}

Strings options_files(const Options *options)
{
    Strings paths = {0};
    for (size_t i = 0; i < options->operands.count; i++)
        os_path_expand(options->operands.items[i], &paths);
    return paths;
}

void options_free(Options *options)
{
    free(options->operands.items);
    free(options->pids.items);
    free(options->columns.items);
    free(options->not_memory.items);
    free(options->variants.items);
    free(options->destinations.items);
    strings_free(&options->repeated);
    strings_free(&options->own);
    pairs_free(&options->set);
    controls_free(&options->controls);
    settings_free(&options->settings);
    pairs_free(&options->tags);
}

Strings options_repeat_words(const Options *options)
{
    Strings words = {0};
    strings_add(&words, "soak");
    strings_add(&words, options->command->name);
    strings_add_all(&words, &options->repeated);
    return words;
}

void options_apply(const Options *options, Run *run)
{
    if (options->expect)
        run->plan.expect = name_index(VERDICT_NAMES, VERDICT_COUNT, options->expect);
    if (!run->plan.expect && !run->plan.expect_ended)
        run->plan.expect = VERDICT_STABLE;
    run->recording.runtime = options->runtime ? options->runtime : run->recording.runtime;
    settings_override(&run->plan.settings, &options->settings);
    strings_add_all(&run->plan.own, &options->own);
    pairs_set_all(&run->plan.tags, &options->tags);
    if (options->baseline)
        pairs_set(&run->lineage, LINEAGE_BASELINE, options->baseline);
}
