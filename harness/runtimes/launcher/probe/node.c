#include "harness/runtimes/launcher/probe/node.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/runtimes/launcher/probe/launcher.h"
#include "harness/runtimes/launcher/probe/variables.h"

char node_option[PATH_MAX + sizeof "--require="];

const void *node_find_code(void)
{
    return dlsym(RTLD_DEFAULT, "node_module_register");
}

/* What follows the name in a word that starts with it, or NULL. Node.js takes '_' for '-'. */
static const char *after_option(const char *word, const char *name)
{
    for (; *name; word++, name++)
        if (*word != *name && !(*word == '_' && *name == '-'))
            return NULL;
    return strchr(" =\"", *word) ? word : NULL;
}

/* Under a permission model or a policy, Node.js would end sooner than read the probe. A file of
 * settings may have either, and its options would give way to ours. */
static bool has_restriction(const char *options)
{
    static const char *const NAMES[] = {"--permission", "--experimental-permission",
                                        "--experimental-policy", "--experimental-config-file",
                                        "--experimental-default-config-file"};
    for (const char *at = options; (at = strstr(at, "--")); at++)
        for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES; i++)
            if ((at == options || strchr(" \"", at[-1])) && after_option(at, NAMES[i]))
                return true;
    return false;
}

/* What follows the script is the script's. A word after an option may be that option's value. */
static bool is_past_options(char *const *word)
{
    return !strcmp(*word, "--") || (**word != '-' && (*word[-1] != '-' || strchr(word[-1], '=')));
}

/* Cuts the value out of what follows NODE_OPTIONS in a line. NULL unless it is plain. */
static char *value_in(char *rest)
{
    rest += strspn(rest, " \t");
    if (*rest++ != '=')
        return NULL;
    rest += strspn(rest, " \t");
    char *end =
        *rest && strchr("'\"`", *rest) ? strchr(rest + 1, *rest) : rest + strcspn(rest, "#\r\n");
    if (!end || strchr(rest, '\\'))
        return NULL;
    const bool is_quoted = end > rest && *end == *rest;
    *end = '\0';
    return rest + is_quoted;
}

/* Replaces `*options` with the file's NODE_OPTIONS, if it has any. False if that cannot be told. */
static bool read_env_file(const char *path, char **options)
{
    struct stat about;
    if (stat(path, &about) != 0)
        return true;
    FILE *file = S_ISREG(about.st_mode) ? fopen(path, "re") : NULL; /* a pipe is read only once */
    bool is_clear = file != NULL;
    char *line = NULL;
    for (size_t room = 0; is_clear && getline(&line, &room, file) > 0;) {
        char *name = line + strspn(line, " \t");
        name += strncmp(name, "export ", strlen("export ")) == 0 ? strlen("export ") : 0;
        if (strncmp(name, "NODE_OPTIONS", strlen("NODE_OPTIONS")) != 0)
            continue;
        const char *value = value_in(name + strlen("NODE_OPTIONS"));
        free(*options);
        *options = value ? strdup(value) : NULL;
        is_clear = *options != NULL;
    }
    free(line);
    if (file)
        fclose(file);
    return is_clear;
}

static const char *env_file_named_by(char *const *word)
{
    const char *rest = after_option(*word, "--env-file");
    rest = rest ? rest : after_option(*word, "--env-file-if-exists");
    return !rest ? NULL : *rest ? rest + 1 : word[1];
}

/* Gives the options that Node.js would have had. Those of an --env-file count only while the
 * environment has none, so ours would hide them. Returns why the probe must stay out, or NULL. */
static const char *find_options(char *const *arguments, char **options)
{
    const char *given = getenv("NODE_OPTIONS");
    *options = given ? strdup(given) : NULL;
    bool is_restricted = false;
    for (char *const *word = arguments + 1; *word && !is_past_options(word); word++) {
        const char *file = given ? NULL : env_file_named_by(word);
        if (file && !read_env_file(file, options))
            return "its --env-file may set NODE_OPTIONS, in a way that soak cannot add to";
        is_restricted = is_restricted || has_restriction(*word);
    }
    return is_restricted || (*options && has_restriction(*options))
               ? "it runs under Node.js's permission model, a policy or a file of settings"
               : NULL;
}

/* Each new worker reads the probe again. So the installed one is better than the copy, which goes
 * when a program empties its temporary folder. */
static bool find_probe(char path[PATH_MAX])
{
    FILE *note = launcher_find(NODE_INSTALLED_NOTE, path) ? fopen(path, "re") : NULL;
    const bool is_usable =
        note && fgets(path, PATH_MAX, note) && !strpbrk(path, " \"\\\n") && access(path, R_OK) == 0;
    if (note)
        fclose(note);
    return is_usable || launcher_find("preload.cjs", path);
}

/* Bun has Node.js's interface for add-ons, under a version of its own. */
static bool is_bun(void)
{
    return dlvsym(RTLD_DEFAULT, "node_module_register", "BUN_1.2") != NULL;
}

static void add_to_bun(const char *probe)
{
    const char *given = getenv("BUN_OPTIONS");
    char *joined;
    if (!(given && strstr(given, probe)) &&
        asprintf(&joined, "--preload=%s%s%s", probe, given ? " " : "", given ? given : "") > 0) {
        setenv("BUN_OPTIONS", joined, 1);
        free(joined);
    }
}

void node_add_probe(char *const *arguments)
{
    char probe[PATH_MAX], *options, *joined;
    if (!find_probe(probe))
        return;
    if (is_bun()) {
        add_to_bun(probe);
        return;
    }
    const char *obstacle = find_options(arguments, &options);
    snprintf(node_option, sizeof node_option, "--require=%s", probe);
    if (obstacle) {
        launcher_stand_aside(obstacle);
        char *given = getenv("NODE_OPTIONS"); /* a parent may have spelt its own out in a command */
        if (given && !variable_remove_item(given, node_option))
            *given = '\0';
    } else if (!(options && strstr(options, node_option)) &&
               asprintf(&joined, "%s%s%s", node_option, options ? " " : "",
                        options ? options : "") > 0) {
        setenv("NODE_OPTIONS", joined, 1);
        free(joined);
    }
    free(options);
}
