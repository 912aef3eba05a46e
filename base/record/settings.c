#include "base/record/settings.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

static SeriesSettings *find(const Settings *settings, const char *name)
{
    for (size_t i = 0; i < settings->series_count; i++)
        if (string_equal(settings->series[i].name, name))
            return &settings->series[i];
    return NULL;
}

static SeriesSettings *find_or_add(Settings *settings, const char *name)
{
    if (!find(settings, name))
        APPEND(settings->series, settings->series_count, (SeriesSettings){string_copy(name)});
    return find(settings, name);
}

static bool read_warmup(const char *text, double *seconds, double *steps, Error *error)
{
    static const char *const WORDS[] = {"steps", "step", "epochs", "epoch"};
    *seconds = *steps = 0;
    for (size_t i = 0; i < COUNT_OF(WORDS); i++) {
        if (string_ends(text, WORDS[i])) {
            size_t length = strlen(text) - strlen(WORDS[i]);
            length -= length && text[length - 1] == ' ';
            char *count = string_printf("%.*s", (int)length, text);
            const bool ok = units_read_count(count, steps, error);
            free(count);
            return ok;
        }
    }
    return units_read_time(text, seconds, error);
}

/* `subject` is SERIES.ASPECT. The caller frees `*series`. */
static bool read_budget(const char *subject, const char *text, char **series, Aspect *aspect,
                        Rate *limit, Error *error)
{
    const char *dot = strrchr(subject, '.');
    *series = string_printf("%.*s", dot ? (int)(dot - subject) : 0, subject);
    for (*aspect = 0; *aspect < ASPECT_COUNT; ++*aspect)
        if (dot && string_equal(dot + 1, ASPECT_NAMES[*aspect]))
            break;
    if (*aspect == ASPECT_COUNT || !**series)
        return error_input(error, "'%s' is not SERIES.peak, SERIES.level or SERIES.rate.", subject);
    const bool in_bytes = series_kind_of(*series).unit == UNIT_BYTES;
    *limit = (Rate){.in_bytes = in_bytes};
    char *end;
    if (*aspect == ASPECT_RATE)
        return units_read_rate(text, limit, error) &&
               (in_bytes || !limit->in_bytes || error_input(error, "%s is not in bytes.", *series));
    if (in_bytes)
        return units_read_size(text, &limit->amount, error);
    limit->amount = strtod(text, &end);
    return (end > text && (!*end || string_equal(end, "%"))) ||
           units_read_count(text, &limit->amount, error);
}

static void restore_budget(Settings *settings, const char *subject, const char *text)
{
    char *series;
    Aspect aspect;
    Rate limit;
    Error unused;
    if (read_budget(subject, text, &series, &aspect, &limit, &unused))
        find_or_add(settings, series)->budgets[aspect] = limit;
    free(series);
}

/* Sets a pair that has been checked already. */
static void set_checked(Settings *settings, const char *key, const char *value)
{
    Error unused; /* it was checked when it was first written */
    const char *series = strchr(key, '.') ? strchr(key, '.') + 1 : NULL;
    if (string_equal(key, "warmup"))
        settings->has_warmup =
            read_warmup(value, &settings->warmup_seconds, &settings->warmup_steps, &unused);
    else if (string_equal(key, "tolerance"))
        units_read_rate(value, &settings->tolerance, &unused);
    else if (string_starts(key, "tolerance."))
        units_read_rate(value, &find_or_add(settings, series)->tolerance, &unused);
    else if (string_starts(key, "ignore."))
        find_or_add(settings, series)->ignored = true;
    else if (series && string_starts(key, "budget."))
        restore_budget(settings, series, value);
    else if (string_starts(key, "require."))
        find_or_add(settings, series)->required = true;
    pairs_set(&settings->written, key, value);
}

static void set_for(Settings *settings, const char *setting, const char *series, const char *value)
{
    char *key = string_printf("%s.%s", setting, series);
    set_checked(settings, key, value);
    free(key);
}

static bool is_only_shown(const char *name)
{
    const SeriesKind kind = series_kind_of(name);
    return kind.owner == OWNER_WORKLOAD && kind.role == ROLE_SHOWN;
}

static Suggestion judged_series_like(const char *name)
{
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < SERIES_COUNT; i++)
        if (role_is_judged(BUILT_IN_SERIES[i].role))
            suggestion_offer(&suggestion, BUILT_IN_SERIES[i].name);
    return suggestion;
}

static bool refuse_series(const char *name, Error *error)
{
    const Suggestion suggestion = judged_series_like(name);
    error_set(error, ERROR_INPUT, "'%s' is no series that is judged.", name);
    return suggestion_give(&suggestion, error);
}

void settings_require(Settings *settings, const char *series)
{
    set_for(settings, "require", series, "yes");
}

/* A workload's own number is judged once it has a tolerance, unless its name looks like a slip. */
static bool check_tolerated(const char *series, Rate rate, Error *error)
{
    if (is_only_shown(series) &&
        (!*series || rate.in_bytes || judged_series_like(series).distance <= 1))
        return refuse_series(series, error);
    return !rate.in_bytes || series_kind_of(series).unit == UNIT_BYTES ||
           error_input(error, "%s is a count, so write its rate as %s=10/h.", series, series);
}

bool settings_add_tolerance(Settings *settings, const char *text, Error *error)
{
    const char *equals = strchr(text, '='), *value = equals ? equals + 1 : text;
    Rate rate;
    if (!units_read_rate(value, &rate, error))
        return false;
    if (!(rate.amount > 0))
        return error_input(error, "no run can rule out a rate of 0. Give a small one: 1KiB/h.");
    if (!equals) {
        if (!rate.in_bytes)
            return error_input(error, "'%s' needs a size, as in 1MiB/h, or a series, as in fds=%s.",
                               text, text);
        set_checked(settings, "tolerance", value);
        return true;
    }
    char *series = string_printf("%.*s", (int)(equals - text), text);
    const bool ok = check_tolerated(series, rate, error);
    if (ok)
        set_for(settings, "tolerance", series, value);
    if (ok && is_only_shown(series))
        settings_require(settings, series);
    free(series);
    return ok;
}

bool settings_add_warmup(Settings *settings, const char *text, Error *error)
{
    double seconds, steps;
    if (!read_warmup(text, &seconds, &steps, error))
        return false;
    set_checked(settings, "warmup", text);
    return true;
}

bool settings_add_ignore(Settings *settings, const char *series, Error *error)
{
    if (is_only_shown(series))
        return refuse_series(series, error);
    set_for(settings, "ignore", series, "yes");
    return true;
}

static char *without_spaces(const char *text, size_t length)
{
    Text kept = {0};
    text_add(&kept, "");
    for (size_t i = 0; i < length; i++)
        if (text[i] != ' ')
            text_add_char(&kept, text[i]);
    return text_take(&kept);
}

bool settings_add_budget(Settings *settings, const char *text, Error *error)
{
    const char *sign = strchr(text, '<');
    if (!sign)
        return error_input(error, "write it as 'private.peak<512MiB', in quotes, and not as '%s'.",
                           text);
    char *subject = without_spaces(text, (size_t)(sign - text)), *series;
    char *value = without_spaces(sign + 1, strlen(sign + 1));
    Aspect aspect;
    Rate limit;
    bool ok = read_budget(subject, value, &series, &aspect, &limit, error) &&
              ((limit.amount > 0 && isfinite(limit.amount)) ||
               error_input(error, "it must be more than 0."));
    if (series_kind_of(series).id == SERIES_OTHER && *series &&
        judged_series_like(series).distance <= 1)
        ok = refuse_series(series, error);
    if (ok)
        set_for(settings, "budget", subject, value);
    free(series);
    free(value);
    free(subject);
    return ok;
}

void settings_override(Settings *settings, const Settings *with)
{
    for (size_t i = 0; i < with->written.count; i++)
        set_checked(settings, with->written.items[i].key, with->written.items[i].value);
}

void settings_free(Settings *settings)
{
    for (size_t i = 0; i < settings->series_count; i++)
        free(settings->series[i].name);
    free(settings->series);
    pairs_free(&settings->written);
    *settings = (Settings){0};
}

SeriesSettings settings_of(const Settings *settings, const Series *series)
{
    const SeriesSettings *own = find(settings, series->name);
    return own ? *own : (SeriesSettings){0};
}

Rate settings_tolerance(const Settings *settings, const Series *series)
{
    const Rate own = settings_of(settings, series).tolerance;
    if (own.amount > 0)
        return own;
    return series->unit == UNIT_BYTES ? settings->tolerance : (Rate){0};
}

SeriesRole settings_role(const Settings *settings, const Series *series)
{
    const SeriesSettings *own = find(settings, series->name);
    if (own && own->required)
        return ROLE_DECIDES;
    return own && series->role == ROLE_SHOWN ? ROLE_EXPLAINS : series->role;
}

bool settings_ignores(const Settings *settings, const Series *series)
{
    return settings_of(settings, series).ignored;
}

bool settings_requires(const Settings *settings, const Series *series)
{
    return settings_of(settings, series).required;
}
