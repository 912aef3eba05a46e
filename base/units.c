#include "base/units.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

typedef struct {
    const char *name;
    double factor;
} Suffix;

const char *const UNIT_NAMES[UNIT_KINDS] = {"number", "bytes", "count", "percent"};

static const Suffix COUNTS[] = {{"", 1}, {"k", 1e3}, {"M", 1e6}, {"G", 1e9}, {"B", 1e9}, {0}};
static const Suffix TIMES[] = {
    {"us", 1e-6}, {"ms", 1e-3},    {"s", 1},       {"sec", 1},      {"second", 1}, {"seconds", 1},
    {"m", 60},    {"min", 60},     {"minute", 60}, {"minutes", 60}, {"h", 3600},   {"hour", 3600},
    {"d", 86400}, {"hours", 3600}, {"day", 86400}, {"days", 86400}, {"w", 604800}, {"week", 604800},
    {0}};

static double factor_of(const Suffix *suffixes, const char *name)
{
    for (; suffixes->name; suffixes++)
        if (strcasecmp(suffixes->name, name) == 0)
            return suffixes->factor;
    return 0;
}

double units_size_named(const char *name)
{
    static const char PREFIXES[] = "kmgt";
    static const char *const LONG_NAMES[] = {"kilobytes", "megabytes", "gigabytes", "terabytes"};
    const int first = tolower((unsigned char)*name);
    if (first == 'b')
        return !name[1] || !strcasecmp(name, "byte") || !strcasecmp(name, "bytes") ? 1 : 0;
    const char *prefix = first ? strchr(PREFIXES, first) : NULL;
    if (!prefix)
        return 0;
    const char *rest = name + 1 + (tolower((unsigned char)name[1]) == 'i');
    if (*rest && strcasecmp(rest, "b") != 0 && strcasecmp(rest, "bytes") != 0 &&
        strcasecmp(name, LONG_NAMES[prefix - PREFIXES]) != 0)
        return 0;
    return pow(1024, (double)(prefix - PREFIXES + 1));
}

typedef struct {
    double number;
    char suffix[16];
} Term;

/* Reads a number and the letters after it. Returns what follows, or NULL. */
static const char *read_term(const char *text, Term *term)
{
    char digits[64], *end;
    size_t length = 0;
    for (; *text && length + 1 < sizeof digits; text++) {
        const bool exponent = (*text == 'e' || *text == 'E') && text[1] && !isalpha(text[1] & 255);
        const bool sign = (*text == '-' || *text == '+') && length && isalpha(text[-1] & 255);
        if (isdigit(*text & 255) || *text == '.' || exponent || sign)
            digits[length++] = *text;
        else if (*text != '_' || !length)
            break;
    }
    digits[length] = '\0';
    term->number = strtod(digits, &end);
    text += *text == ' ';
    *term = (Term){.number = term->number};
    size_t letters = 0;
    while (isalpha(*text & 255) && letters + 1 < sizeof term->suffix)
        term->suffix[letters++] = *text++;
    term->suffix[letters] = '\0';
    return length && !*end && term->number < 1e18 ? text : NULL;
}

bool units_read_count(const char *text, double *count, Error *error)
{
    Term term = {0};
    const char *rest = read_term(text, &term);
    const double factor = rest && !*rest ? factor_of(COUNTS, term.suffix) : 0;
    const double exact = term.number * factor;
    *count = round(exact);
    if (factor > 0 && *count < 0x1p62 && fabs(*count - exact) <= 1e-15 * exact)
        return true;
    return error_input(error, "'%s' is not a whole number. Write it as 5000, 5e6 or 5M.", text);
}

bool units_read_size(const char *text, double *bytes, Error *error)
{
    Term term;
    const char *rest = read_term(text, &term);
    const double factor = !rest || *rest ? 0 : term.suffix[0] ? units_size_named(term.suffix) : 1;
    *bytes = term.number * factor;
    return factor > 0 || error_input(error, "'%s' is not a size. Write it as 512MiB or 2G.", text);
}

bool units_read_time(const char *text, double *seconds, Error *error)
{
    *seconds = 0;
    const char *rest = text;
    do {
        Term term;
        const bool first = rest == text;
        rest = read_term(rest, &term);
        const bool bare = rest && first && !*rest && !term.suffix[0];
        const double factor = bare ? 1 : rest ? factor_of(TIMES, term.suffix) : 0;
        if (!rest || factor <= 0)
            return error_input(error, "'%s' is not a time. Write it as 200ms, 90s or 6h.", text);
        *seconds += term.number * factor;
    } while (*rest);
    return true;
}

bool units_read_rate(const char *text, Rate *rate, Error *error)
{
    Term term;
    const char *rest = read_term(text, &term);
    if (rest && *rest++ == '/') {
        const bool per_step = !strcmp(rest, "step") || !strcmp(rest, "epoch");
        const double size = term.suffix[0] ? units_size_named(term.suffix) : 1;
        double period = per_step ? 1 : factor_of(TIMES, rest);
        if (size > 0 && (period > 0 || units_read_time(rest, &period, error)) && period > 0) {
            *rate = (Rate){term.number * size / period, per_step, term.suffix[0] != '\0'};
            return true;
        }
    }
    return error_input(error, "'%s' is not a rate. Write it as 1MiB/h, 8B/step or 10/h.", text);
}

PRINTF_LIKE(1, 0) static Phrase phrase_of(const char *format, double first, double second)
{
    Phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, format, first, second);
    return phrase;
}

Phrase units_size(double bytes)
{
    static const char *const NAMES[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
    size_t scale = 0;
    for (; fabs(bytes) >= 999.5 && scale + 1 < COUNT_OF(NAMES); scale++)
        bytes /= 1024;
    Phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%.3g %s", bytes, NAMES[scale]);
    return phrase;
}

Phrase units_count(double count)
{
    if (!(fabs(count) < 1e18))
        return phrase_of("%.3g", count, 0);
    const Phrase digits = phrase_of("%.0f", round(count) + 0.0, 0);
    Phrase phrase = {{0}};
    char *out = phrase.text;
    for (const char *c = digits.text; *c; c++) {
        *out++ = *c;
        if (*c != '-' && c[1] && strlen(c + 1) % 3 == 0)
            *out++ = ',';
    }
    return phrase;
}

static Phrase two_parts(const char *whole, const char *both, double amount, double per_whole)
{
    const double rounded = round(amount), rest = fmod(rounded, per_whole);
    return phrase_of(rest > 0 ? both : whole, floor(rounded / per_whole), rest);
}

Phrase units_counted(double count, const char *noun)
{
    Phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%.26s %.16s%s", units_count(count).text, noun,
             round(count) == 1 ? "" : "s");
    return phrase;
}

Phrase units_time(double seconds)
{
    if (seconds > 0 && seconds < 0.9995)
        return phrase_of("%.3g ms", seconds * 1000, 0);
    if (seconds < 100)
        return phrase_of("%.3g s", round(seconds * 10) / 10, 0);
    if (seconds < 3600)
        return two_parts("%.0f min", "%.0f min %.0f s", seconds, 60);
    if (seconds < 2 * 86400)
        return two_parts("%.0f h", "%.0f h %.0f min", seconds / 60, 60);
    if (seconds < 730 * 86400.0)
        return phrase_of("%.3g days", seconds / 86400, 0);
    return phrase_of("%.3g years", seconds / (365.25 * 86400), 0);
}

Phrase units_amount(double value, Unit unit)
{
    if (unit == UNIT_BYTES)
        return units_size(value);
    if (unit == UNIT_PERCENT)
        return phrase_of("%.0f%%", value, 0);
    return fabs(value) >= 999.5 ? units_count(value) : phrase_of("%.3g", value, 0);
}
