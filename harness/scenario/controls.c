#include "harness/scenario/controls.h"

#include <ctype.h>
#include <string.h>

#include "base/memory.h"
#include "harness/regex/regex.h"

enum { HTTP_PORT = 80, HTTPS_PORT = 443 };
static const double LEAST_CEILING_BYTES = KIB(64);

#define CONTROL_ROW(field, flag, argument, kind, help)                                             \
    {#field, CONTROL_##kind, offsetof(Controls, field)},
const Control CONTROLS[] = {EACH_CONTROL(CONTROL_ROW){0}};

static bool read_ceiling(void *value, const char *text, Error *error)
{
    const double *bytes = value;
    return units_read_size(text, value, error) &&
           (*bytes == 0 || *bytes >= LEAST_CEILING_BYTES ||
            error_input(error, "no program fits in %s. Add a unit, as in 512MiB.",
                        units_size(*bytes).text));
}

static bool read_time(void *value, const char *text, Error *error)
{
    return units_read_time(text, value, error);
}

static bool read_switch(void *value, const char *text, Error *error)
{
    (void)error;
    *(Switch *)value = string_equal(text, "true") ? SWITCH_ON : SWITCH_OFF;
    return true;
}

static bool read_line(void *value, const char *text, Error *error)
{
    string_replace(value, text);
    return *text || error_input(error, "it cannot be empty.");
}

static bool read_regex(void *value, const char *text, Error *error)
{
    Regex *regex = regex_compile(text, error);
    const bool ok =
        regex ? read_line(value, text, error) : error_append(error, " An example: 'epoch (\\d+)'");
    regex_free(regex);
    return ok;
}

Capture controls_capture_of(const char *group_name)
{
    if (!group_name || string_equal(group_name, "time")) /* a live run has soak's own clock */
        return CAPTURE_NONE;
    if (string_equal(group_name, "phase"))
        return CAPTURE_PHASE;
    if (string_equal(group_name, "unit"))
        return CAPTURE_UNIT;
    return string_equal(group_name, "step") ? CAPTURE_STEP : CAPTURE_SERIES;
}

static bool check_groups(const Regex *regex, Error *error)
{
    bool gives_any = false;
    for (size_t group = 1; group <= regex_group_count(regex); group++) {
        const char *name = regex_group_name(regex, group);
        const Capture capture = controls_capture_of(name);
        if (capture == CAPTURE_SERIES && !series_may_be_reported(name))
            return error_input(error, "soak measures %s itself. Name the group printed_%s%s.", name,
                               name, series_kind_of(name).unit == UNIT_BYTES ? "_bytes" : "");
        gives_any = gives_any || (capture != CAPTURE_NONE && capture != CAPTURE_UNIT);
    }
    return gives_any ||
           error_input(error, "name the group that has the number: 'heap (?<heap_bytes>\\d+)'");
}

static bool read_groups(void *value, const char *text, Error *error)
{
    Regex *regex = regex_compile(text, error);
    const bool ok = regex && check_groups(regex, error);
    regex_free(regex);
    strings_add(value, text);
    return ok;
}

/* As in localhost:80, 10.0.0.7:80 or [::1]:80. "port:80" is a line that a program may print. */
static bool is_address(const char *text)
{
    const char *colon = strrchr(text, ':');
    return colon && string_is_digits(colon + 1) &&
           (string_starts(text, "localhost:") || string_starts(text, "[::") ||
            (strchr(text, '.') && text + strspn(text, "0123456789.") == colon));
}

static double port_of(const char *url)
{
    const char *host = strstr(url, "//") + 2, *end = host + strcspn(host, "/?#"), *digits = end;
    while (isdigit((unsigned char)digits[-1]))
        digits--;
    if (digits < end && digits[-1] == ':')
        return strtod(digits, NULL);
    return string_starts(url, "https") ? HTTPS_PORT : HTTP_PORT;
}

static bool read_sign(void *value, const char *text, Error *error)
{
    ReadySign *sign = value;
    free(sign->url);
    free(sign->line);
    *sign = (ReadySign){.is_port = string_is_digits(text) || is_address(text)};
    if (sign->is_port)
        sign->url = string_printf("http://%s%s", string_is_digits(text) ? "localhost:" : "", text);
    else if (string_starts(text, "http://") || string_starts(text, "https://"))
        sign->url = string_copy(text);
    else
        return read_regex(&sign->line, text, error);
    sign->port = port_of(sign->url);
    return (sign->port >= 1 && sign->port <= UINT16_MAX) ||
           error_input(error, "a port is from 1 to %d, not %.0f.", UINT16_MAX, sign->port);
}

bool controls_set(Controls *controls, const char *field, const char *text, bool allows_zero,
                  Error *error)
{
    static bool (*const READERS[])(void *value, const char *text, Error *error) = {
        [CONTROL_TIME] = read_time, [CONTROL_SIZE] = read_ceiling, [CONTROL_SWITCH] = read_switch,
        [CONTROL_LINE] = read_line, [CONTROL_REGEX] = read_regex,  [CONTROL_GROUPS] = read_groups,
        [CONTROL_SIGN] = read_sign};
    const Control *control = CONTROLS;
    while (control->field && !string_equal(control->field, field))
        control++;
    void *value = (char *)controls + control->offset;
    if (!READERS[control->kind](value, text, error))
        return false;
    if (control->kind <= CONTROL_SIZE && !allows_zero && *(double *)value == 0)
        return error_input(error, "it must be more than 0.");
    APPEND(controls->written.items, controls->written.count,
           (Pair){string_copy(field), string_copy(text)});
    return true;
}

void controls_override(Controls *controls, const Controls *with)
{
    Error unused; /* each was checked when it was first written */
    for (size_t i = 0; i < with->written.count; i++)
        controls_set(controls, with->written.items[i].key, with->written.items[i].value, true,
                     &unused);
}

void controls_free(Controls *controls)
{
    free(controls->load);
    free(controls->step_regex);
    free(controls->log);
    free(controls->ready.url);
    free(controls->ready.line);
    strings_free(&controls->pattern);
    pairs_free(&controls->written);
    *controls = (Controls){0};
}

bool controls_ask_for_heap(const Controls *controls)
{
    return (controls->heap ? controls->heap : controls->sites) == SWITCH_ON;
}

bool controls_read_output(const Controls *controls)
{
    return controls->step_regex || controls->pattern.count || controls->ready.line;
}

bool controls_find_steps(const Controls *controls)
{
    bool finds = controls->step_regex != NULL;
    for (size_t i = 0; i < controls->pattern.count; i++) {
        Error unused;
        Regex *regex = regex_compile(controls->pattern.items[i], &unused);
        for (size_t group = 1; regex && group <= regex_group_count(regex); group++)
            finds = finds || controls_capture_of(regex_group_name(regex, group)) == CAPTURE_STEP;
        regex_free(regex);
    }
    return finds;
}

void controls_require_series(const Controls *controls, Settings *settings)
{
    for (size_t i = 0; i < controls->pattern.count; i++) {
        Error unused;
        Regex *regex = regex_compile(controls->pattern.items[i], &unused);
        for (size_t group = 1; regex && group <= regex_group_count(regex); group++) {
            const char *name = regex_group_name(regex, group);
            if (name && series_kind_of(name).role == ROLE_DECIDES)
                settings_require(settings, name);
        }
        regex_free(regex);
    }
}
