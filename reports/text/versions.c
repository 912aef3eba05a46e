#include "reports/text/versions.h"

#include <string.h>

#include "base/memory.h"
#include "base/record/versions.h"

static const struct {
    const char *key, *label;
} PLATFORM[] = {
    {VERSION_OF_PYTHON, "Python "},
    {VERSION_OF_NODE, "Node.js "},
    {VERSION_OF_JAVA, "Java "},
    {VERSION_OF_GLIBC, "glibc "},
    {VERSION_OF_DISTRIBUTION, ""},
    {"system", ""},
    {"soak", "soak "},
};

void versions_write(Text *out, const Run *run, const Run *other)
{
    const Pairs *known = &run->recording.environment;
    const char *separator = "";
    for (const Pair *pair = known->items; pair < known->items + known->count; pair++) {
        if (!string_starts(pair->key, VERSION_OF_LIBRARY))
            continue;
        text_printf(out, "%s%s %s", separator, pair->key + strlen(VERSION_OF_LIBRARY), pair->value);
        separator = "; ";
    }
    for (size_t i = 0; i < COUNT_OF(PLATFORM); i++) {
        const char *version = pairs_get(known, PLATFORM[i].key);
        const char *others =
            other ? pairs_get(&other->recording.environment, PLATFORM[i].key) : NULL;
        if (!version)
            continue;
        text_printf(out, "%s%s%s", separator, PLATFORM[i].label, version);
        if (others && !string_equal(version, others))
            text_printf(out, " (%s in variant %s)", others, other->plan.variant);
        separator = "; ";
    }
}
