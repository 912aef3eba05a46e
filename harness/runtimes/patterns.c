#include "harness/runtimes/patterns.h"

#include "base/memory.h"
#include "base/text.h"
#include "os/file.h"

Origin patterns_origin(const OriginRule *rules, const char *text)
{
    for (const OriginRule *rule = rules; rule->origin; rule++)
        for (size_t i = 0; i < COUNT_OF(rule->patterns) && rule->patterns[i]; i++)
            if (os_name_matches(rule->patterns[i], text ? text : ""))
                return rule->origin;
    return ORIGIN_UNKNOWN;
}

bool patterns_match_package(const char *pattern, const char *name, size_t length)
{
    char *spelling = string_printf("%.*s", (int)length, name);
    bool matches = os_name_matches(pattern, spelling);
    string_substitute(&spelling, "-", "_");
    matches = matches || os_name_matches(pattern, spelling);
    string_substitute(&spelling, "_", "-");
    matches = matches || os_name_matches(pattern, spelling);
    free(spelling);
    return matches;
}
