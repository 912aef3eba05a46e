#include "harness/analysis/trend/doubt.h"

#include <math.h>

#include "base/memory.h"
#include "harness/analysis/trend/rise.h"

/* A tail is held against this many times its length of the series, in this many moves. */
static const double CONTEXT = 4, PAST_START_UP = 0.9;
enum { MOVES = 96, FEWEST_MOVES = 24, FAR_PARTS = 12 };
/* A walk goes down in at least this share of its moves, and over a twelfth of its time strays by at
 * least this share of what single moves would add up to. */
static const double FEWEST_DOWN = 0.2, LEAST_STRAYING = 0.55;
/* On its way up, it also falls back by this share of its rise. */
static const double LEAST_SETBACK = 0.1;
/* A rise is beyond chance at this many standard deviations. It is high, since the tail was chosen
 * from many for its rise. */
static const double BEYOND_CHANCE = 3.6;
static const double MEDIAN_TO_DEVIATION = 1.48;

static const double SHORTEST_CLIMB_SECONDS = 3600;
/* A sudden fall takes this many readings, and is this share of the series' deepest. */
enum { FALL_READINGS = 2 };
static const double SUDDEN_SHARE = 0.4;
/* A climb is judged without its first fifth, which is warm-up. Each half of the rest then gains
 * this share of the deepest fall. */
static const double PAST_WARM_UP = 0.8, LEAST_GAIN = 0.05;

/* The standard deviation of one move, going by the differences between cells `lag` apart. */
static double deviation_at(const Cells *cells, size_t lag)
{
    double changes[MOVES];
    const size_t count = cells->count - lag;
    for (size_t i = 0; i < count; i++)
        changes[i] = cells->values[i + lag] - cells->values[i];
    const double centre = fit_quantile(changes, count, 0.5);
    for (size_t i = 0; i < count; i++)
        changes[i] = fabs(changes[i] - centre);
    return MEDIAN_TO_DEVIATION * fit_quantile(changes, count, 0.5) / sqrt((double)lag);
}

/* A walk strays by the root of its
 * time. Noise around a line, and the teeth of a saw, stray no further in a long time than in a
 * short. */
static bool may_be_chance(Readings context, Readings tail, CellKind kind)
{
    Cells cells;
    cells_of(context, MOVES + 1, kind, &cells);
    const double moves = (double)cells.count - 1;
    double down = 0, jump;
    for (size_t i = 1; i < cells.count; i++)
        down += cells.values[i] < cells.values[i - 1];
    if (moves < FEWEST_MOVES || down < FEWEST_DOWN * moves)
        return false;
    const double near = deviation_at(&cells, 1),
                 far = deviation_at(&cells, cells.count / FAR_PARTS);
    const double rise = rise_of_floor(tail, &jump);
    const double setback = fit_deepest_drop(
        (Readings){cells.seconds, cells.values, NULL, cells.count}, 0, CELL_LOWEST);
    return far > LEAST_STRAYING * near && setback > LEAST_SETBACK * rise &&
           rise < BEYOND_CHANCE * sqrt(near * far) *
                      sqrt(moves * readings_span(tail) / readings_span(context));
}

/* A saw disturbs the median and dips the floor, so a rise that is beyond chance in either is no
 * walk's. */
bool doubt_is_wandering(Readings readings, Readings tail)
{
    const Readings context =
        rise_tail(readings, fmin(CONTEXT * readings_span(tail) / readings_span(readings), 1));
    for (CellKind kind = CELL_LOWEST; kind <= CELL_MEDIAN; kind++)
        if (!may_be_chance(context, tail, kind) ||
            !may_be_chance(readings, rise_tail(readings, PAST_START_UP), kind))
            return false;
    return true;
}

static double fall_into(Readings readings, size_t index)
{
    return readings.values[index - MIN_OF(index, (size_t)FALL_READINGS)] - readings.values[index];
}

static bool climbs(Readings life, double least_gain)
{
    if (readings_span(life) < SHORTEST_CLIMB_SECONDS || life.count < TREND_FEWEST_READINGS)
        return false;
    const Readings warm = rise_tail(life, PAST_WARM_UP);
    Cells cells;
    cells_of(warm, 3, CELL_LOWEST, &cells);
    return cells.count == 3 && cells.values[1] - cells.values[0] > least_gain &&
           cells.values[2] - cells.values[1] > least_gain;
}

bool doubt_has_long_climbs(Readings readings, const TrendLimits *limits, Readings *climb)
{
    double deepest = 0, climbing_seconds = 0;
    for (size_t i = 1; i < readings.count && readings_span(readings) > SHORTEST_CLIMB_SECONDS; i++)
        deepest = fmax(deepest, fall_into(readings, i));
    *climb = (Readings){0};
    for (size_t start = 0, i = 1; deepest > 0 && i <= readings.count; i++) {
        if (i < readings.count && fall_into(readings, i) < SUDDEN_SHARE * deepest)
            continue;
        const Readings life = readings_slice(readings, start, i);
        if (climbs(life, fmax(LEAST_GAIN * deepest, limits->least_rise))) {
            climbing_seconds += readings_span(life);
            *climb = readings_span(life) > readings_span(*climb) ? life : *climb;
        }
        start = i;
    }
    return climbing_seconds > readings_span(readings) / 2;
}
