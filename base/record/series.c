#include "base/record/series.h"

#include <math.h>

#include "base/text.h"

#define SERIES_ROW(...) {__VA_ARGS__},
const SeriesKind BUILT_IN_SERIES[SERIES_COUNT] = {EACH_BUILT_IN_SERIES(SERIES_ROW)};
const char *const OWNER_NAMES[OWNER_COUNT] = {"workload", "tree", "machine", "probe", "group"};
const char *const ROLE_NAMES[ROLE_COUNT] = {"shown",  "decides", "explains",
                                            "counts", "drains",  "bounds"};

SeriesKind series_kind_of(const char *name)
{
    for (size_t i = 0; i < SERIES_COUNT; i++)
        if (string_equal(BUILT_IN_SERIES[i].name, name))
            return BUILT_IN_SERIES[i];
    SeriesKind kind = {SERIES_OTHER, name, UNIT_NUMBER, OWNER_WORKLOAD, ROLE_SHOWN};
    if (string_ends(name, "_bytes")) {
        kind.unit = UNIT_BYTES;
        kind.role = ROLE_DECIDES;
    } else if (string_ends(name, "_total")) {
        kind.unit = string_ends(name, "_bytes_total") ? UNIT_BYTES : UNIT_COUNT;
        kind.role = ROLE_COUNTS;
    }
    return kind;
}

bool series_may_be_reported(const char *name)
{
    return series_kind_of(name).owner == OWNER_WORKLOAD && !string_equal(name, "seconds");
}

Series series_new(const SeriesKind *kind)
{
    return (Series){.id = kind->id,
                    .name = string_copy(kind->name),
                    .unit = kind->unit,
                    .owner = kind->owner,
                    .role = kind->role,
                    .restarts = NAN,
                    .limit = NAN};
}

static const struct {
    const char *noun, *label;
} ON_WINDOWS[SERIES_COUNT] = {
    [SERIES_RSS] = {"the Working Set", "Working Set (rss)"},
    [SERIES_PRIVATE] = {"the private Working Set", "Private WS (private)"},
    [SERIES_COMMIT] = {"Private Bytes", "Private Bytes (commit)"},
    [SERIES_SHARED] = {"shared commit"},
    [SERIES_FDS] = {"the handle count", "handles (fds)"},
    [SERIES_GPU] = {"dedicated GPU memory"},
};

const char *series_windows_noun(SeriesId id)
{
    return ON_WINDOWS[id].noun ? ON_WINDOWS[id].noun : BUILT_IN_SERIES[id].noun;
}

const char *series_windows_label(SeriesId id)
{
    return ON_WINDOWS[id].label;
}
