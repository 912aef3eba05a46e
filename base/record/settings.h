/* How a run is to be judged. Starts as {0}, and owns what it holds. */
#pragma once

#include "base/pairs.h"
#include "base/record/series.h"
#include "base/record/standing.h"

typedef struct {
    char *name;
    Rate tolerance;             /* its amount is 0 if there is none */
    Rate budgets[ASPECT_COUNT]; /* the same */
    bool ignored;
    bool required; /* it is judged, and without its readings the run cannot be stable */
} SeriesSettings;

typedef struct {
    bool has_warmup;
    double warmup_seconds, warmup_steps; /* one of them is 0 */
    Rate tolerance;                      /* for each series in bytes that has none of its own */
    SeriesSettings *series;
    size_t series_count;
    /* The same as the user wrote it, which is how it is stored and shown: "warmup",
     * "tolerance", "tolerance.SERIES", "budget.SERIES.ASPECT", "ignore.SERIES" and
     * "require.SERIES". */
    Pairs written;
} Settings;

/* Each checks what the user wrote, and then sets it. */
bool settings_add_tolerance(Settings *settings, const char *text, Error *error); /* [SERIES=]RATE */
bool settings_add_warmup(Settings *settings, const char *text, Error *error);
bool settings_add_ignore(Settings *settings, const char *series, Error *error);
bool settings_add_budget(Settings *settings, const char *text,
                         Error *error); /* SERIES.ASPECT<LIMIT */
void settings_require(Settings *settings, const char *series);

void settings_override(Settings *settings, const Settings *with);
void settings_free(Settings *settings);

SeriesSettings settings_of(const Settings *settings, const Series *series); /* {0} if it has none */
Rate settings_tolerance(const Settings *settings, const Series *series);
/* A series that is only shown decides once it has a tolerance, and is judged once it has a budget.
 */
SeriesRole settings_role(const Settings *settings, const Series *series);
bool settings_ignores(const Settings *settings, const Series *series);
bool settings_requires(const Settings *settings, const Series *series);
