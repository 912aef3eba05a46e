#include "harness/scenario/save.h"

#include <errno.h>
#include <string.h>

#include "base/memory.h"
#include "os/file.h"

bool scenario_check_new_file(const char *path, Error *error)
{
    if (!string_ends(path, ".lua"))
        return error_input(error, "a scenario's name ends in .lua, as in %s.lua.", path);
    if (os_file_facts(path).kind != OS_ABSENT)
        return error_input(error, "%s exists. Remove it, or choose another name.", path);
    char *folder = os_path_folder(path);
    const bool ok = (os_folder_make(folder) && os_can_write(folder)) ||
                    error_input(error, "cannot write in %s: %s.", folder, strerror(errno));
    free(folder);
    return ok;
}

static bool has_control_character(const char *text)
{
    while ((unsigned char)*text >= ' ')
        text++;
    return *text;
}

/* A pattern reads best in long brackets, where a backslash is only itself. */
static void add_string(Text *out, const char *text)
{
    if (strpbrk(text, "\\\"") && !strstr(text, "]]") && !string_ends(text, "]") &&
        !has_control_character(text)) {
        text_printf(out, "[[%s]]", text);
        return;
    }
    text_add_char(out, '"');
    for (; *text; text++) {
        if (*text == '\n')
            text_add(out, "\\n");
        else if ((unsigned char)*text < ' ')
            text_printf(out, "\\%03d", *text);
        else
            text_printf(out, "%s%c", strchr("\\\"", *text) ? "\\" : "", *text);
    }
    text_add_char(out, '"');
}

static void add_field(Text *out, const char *field, const char *text)
{
    if (!text)
        return;
    text_printf(out, "  %s = ", field);
    add_string(out, text);
    text_add(out, ",\n");
}

/* Frees the list. */
static void add_list(Text *out, const char *field, Strings list)
{
    for (size_t i = 0; i < list.count; i++) {
        if (!i)
            text_printf(out, "  %s = { ", field);
        add_string(out, list.items[i]);
        text_add(out, i + 1 < list.count ? ", " : " },\n");
    }
    strings_free(&list);
}

static void add_control(Text *out, const Control *control, const Task *task, bool *redacted)
{
    const Pairs *written = &task->controls.written;
    Strings values = {0};
    for (const Pair *pair = written->items; pair < written->items + written->count; pair++) {
        if (!string_equal(pair->key, control->field))
            continue;
        char *value = string_copy(pair->value);
        if (control->kind == CONTROL_LINE || control->kind == CONTROL_SIGN)
            secrets_redact(&task->secrets, &value);
        *redacted = *redacted || !string_equal(value, pair->value);
        strings_take(&values, value);
    }
    const char *last = values.count ? values.items[values.count - 1] : NULL;
    if (control->kind == CONTROL_GROUPS) {
        add_list(out, control->field, values);
        return;
    }
    if (last && control->kind == CONTROL_SWITCH)
        text_printf(out, "  %s = %s,\n", control->field, last);
    else
        add_field(out, control->field, last);
    strings_free(&values);
}

static void add_settings(Text *out, const Settings *settings)
{
    Strings tolerances = {0}, ignored = {0}, budgets = {0};
    for (size_t i = 0; i < settings->written.count; i++) {
        const Pair *pair = &settings->written.items[i];
        const char *series = pair->key + strcspn(pair->key, ".") + 1;
        if (string_equal(pair->key, "tolerance"))
            strings_add(&tolerances, pair->value);
        else if (string_starts(pair->key, "tolerance."))
            strings_take(&tolerances, string_printf("%s=%s", series, pair->value));
        else if (string_starts(pair->key, "budget."))
            strings_take(&budgets, string_printf("%s<%s", series, pair->value));
        else if (string_starts(pair->key, "ignore."))
            strings_add(&ignored, series);
    }
    add_field(out, "warmup", pairs_get(&settings->written, "warmup"));
    add_list(out, "tolerance", tolerances);
    add_list(out, "ignore", ignored);
    add_list(out, "budget", budgets);
}

/* The current folder, as seen from another: relative if that one lies below it. */
static char *way_back_from(const char *folder)
{
    char *here = os_path_real("."), *there = os_path_real(folder);
    const char *below = string_starts(there, here) ? there + strlen(here) : NULL;
    Text path = {0};
    if (below && *below == '/')
        for (; below; below = strchr(below + 1, '/'))
            text_add(&path, path.length ? "/.." : "..");
    else
        text_add(&path, string_equal(here, there) ? "." : here);
    free(here);
    free(there);
    return text_take(&path);
}

static void add_command(Text *out, const Task *task, const char *path, bool *redacted)
{
    Strings words = secrets_redact_words(&task->secrets, &task->words);
    for (size_t i = 0; i < words.count; i++)
        *redacted = *redacted || !string_equal(words.items[i], task->words.items[i]);
    add_list(out, "command", words);
    char *folder = os_path_folder(path), *way_back = way_back_from(folder);
    add_field(out, "directory", string_equal(way_back, ".") ? NULL : way_back);
    free(way_back);
    free(folder);
}

bool scenario_save(const Task *task, const Run *run, const char *path, bool *redacted, Error *error)
{
    Text out = {0};
    *redacted = false;
    text_add(&out, "return soak.scenario {\n");
    add_command(&out, task, path, redacted);
    if (run->recording.ended == ENDED_INTERRUPTED &&
        !(task->controls.duration > 0)) /* or it never ends */
        text_printf(&out, "  duration = \"%.0fs\",\n", ceil(run->recording.seconds));
    for (const Control *control = CONTROLS; control->field; control++)
        add_control(&out, control, task, redacted);
    add_settings(&out, &run->plan.settings);
    add_field(&out, "expect", VERDICT_NAMES[run->plan.expect]);
    text_add(&out, "}\n");
    const bool ok = scenario_check_new_file(path, error) &&
                    (os_file_replace(path, &out) ||
                     error_system(error, "cannot write %s: %s", path, strerror(errno)));
    text_free(&out);
    return ok;
}
