#include "harness/regex/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <string.h>

#include "base/memory.h"
#include "os/clock.h"

struct Regex {
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *quick; /* it gives up after QUICK_STEPS */
    const char *text;
    double slow_seconds;
};

/* Of backtracking. A fair pattern needs far fewer for a line. */
enum { QUICK_STEPS = 2000 };

Regex *regex_compile(const char *pattern, Error *error)
{
    int failure;
    size_t offset;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, 0, &failure, &offset, NULL);
    if (!code) {
        PCRE2_UCHAR reason[120];
        pcre2_get_error_message(failure, reason, sizeof reason);
        error_set(error, ERROR_INPUT, "'%s': %s at character %zu.", pattern, (const char *)reason,
                  offset);
        return NULL;
    }
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE); /* where that fails, it is only slower */
    Regex *regex = memory_new(1, sizeof *regex);
    *regex = (Regex){code, pcre2_match_data_create_from_pattern(code, NULL),
                     pcre2_match_context_create(NULL)};
    pcre2_set_match_limit(regex->quick, QUICK_STEPS);
    return regex;
}

void regex_free(Regex *regex)
{
    if (!regex)
        return;
    pcre2_match_data_free(regex->match);
    pcre2_match_context_free(regex->quick);
    pcre2_code_free(regex->code);
    free(regex);
}

size_t regex_group_count(const Regex *regex)
{
    return pcre2_get_ovector_count(regex->match) - 1;
}

const char *regex_group_name(const Regex *regex, size_t group)
{
    uint32_t count, entry_size;
    PCRE2_SPTR entry; /* two bytes of number, and then the name */
    pcre2_pattern_info(regex->code, PCRE2_INFO_NAMECOUNT, &count);
    pcre2_pattern_info(regex->code, PCRE2_INFO_NAMEENTRYSIZE, &entry_size);
    pcre2_pattern_info(regex->code, PCRE2_INFO_NAMETABLE, &entry);
    for (; count; count--, entry += entry_size)
        if ((size_t)(entry[0] << 8 | entry[1]) == group)
            return (const char *)entry + 2;
    return NULL;
}

static bool search(Regex *regex, PCRE2_SPTR text, size_t length, size_t from)
{
    const int result = pcre2_match(regex->code, text, length, from, 0, regex->match, regex->quick);
    if (result != PCRE2_ERROR_MATCHLIMIT)
        return result > 0;
    const double started = os_work_seconds();
    const bool found = pcre2_match(regex->code, text, length, from, 0, regex->match, NULL) > 0;
    regex->slow_seconds = os_work_seconds() - started;
    return found;
}

bool regex_find(Regex *regex, const char *text, size_t *at)
{
    const size_t length = strlen(text);
    regex->slow_seconds = 0;
    if (*at >= length || !search(regex, (PCRE2_SPTR)text, length, *at))
        return false;
    regex->text = text;
    *at = MAX_OF(pcre2_get_ovector_pointer(regex->match)[1], *at + 1);
    return true;
}

double regex_slow_seconds(const Regex *regex)
{
    return regex->slow_seconds;
}

bool regex_matches(Regex *regex, const char *text)
{
    size_t at = 0;
    return regex_find(regex, text, &at);
}

Span regex_group(const Regex *regex, size_t group)
{
    const size_t *span = pcre2_get_ovector_pointer(regex->match) + 2 * group;
    return span[0] == PCRE2_UNSET ? (Span){0}
                                  : (Span){regex->text + span[0], regex->text + span[1]};
}
