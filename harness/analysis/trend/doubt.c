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
/* A wave or a curve strays further than that many times. */
static const double MOST_STRAYING = 1.7;
/* On its way up, it also falls back by this share of its rise. */
static const double LEAST_SETBACK = 0.1;
/* A rise is beyond chance at this many standard deviations. It is high, since the tail was chosen
 * from many for its rise. */
static const double BEYOND_CHANCE = 3.6;
static const double MEDIAN_TO_DEVIATION = 1.48;

/* Climbs are looked for in the floor of cells of this time, and this many readings at least. */
static const double SHORTEST_CLIMB_SECONDS = 3000, CLIMB_CELL_SECONDS = 300;
enum { CLIMB_CELL_READINGS = 3, FEWEST_CLIMB_CELLS = 6 };
/* A sudden fall takes two cells, is this many times the noise, and gives back this share of the
 * climb. */
static const double FALL_NOISES = 5, GIVEN_BACK = 0.5;
/* A climb is judged without its first fifth, which is warm-up. */
static const double WARM_UP_SHARE = 0.2;

/* The median distance from their median of the changes between values that are `lag` apart. */
static double spread_of_changes(const double *values, size_t value_count, size_t lag)
{
    const size_t count = value_count - lag;
    double *changes = memory_new(count, sizeof *changes);
    for (size_t i = 0; i < count; i++)
        changes[i] = values[i + lag] - values[i];
    const double centre = fit_quantile(changes, count, 0.5);
    for (size_t i = 0; i < count; i++)
        changes[i] = fabs(changes[i] - centre);
    const double spread = fit_quantile(changes, count, 0.5);
    free(changes);
    return spread;
}

/* The standard deviation of one move, going by the differences between cells `lag` apart. */
static double deviation_at(const Cells *cells, size_t lag)
{
    return MEDIAN_TO_DEVIATION * spread_of_changes(cells->values, cells->count, lag) /
           sqrt((double)lag);
}

/* A walk strays by the root of its time. Noise around a line, and the teeth of a saw, stray no
 * further in a long time than in a short. */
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
    return far > LEAST_STRAYING * near && far < MOST_STRAYING * near &&
           setback > LEAST_SETBACK * rise &&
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

/* The lowest reading of each cell. The caller frees `seconds`, which holds the values too. */
static Readings floor_of(Readings readings)
{
    double *seconds = memory_new(2 * readings.count, sizeof *seconds),
           *values = seconds + readings.count;
    size_t count = 0;
    for (size_t i = 0, first = 0; i < readings.count; i++) {
        if (!count || (i - first >= CLIMB_CELL_READINGS &&
                       readings.seconds[i] - readings.seconds[first] >= CLIMB_CELL_SECONDS))
            first = i, seconds[count] = readings.seconds[i], values[count++] = INFINITY;
        values[count - 1] = fmin(values[count - 1], readings.values[i]);
    }
    return (Readings){seconds, values, NULL, count};
}

static Readings past_warm_up(Readings life)
{
    return readings_slice(life, (size_t)(WARM_UP_SHARE * (double)life.count), life.count);
}

static bool climbs(Readings life, double least_gain)
{
    if (readings_span(life) < SHORTEST_CLIMB_SECONDS || life.count < FEWEST_CLIMB_CELLS)
        return false;
    Cells thirds;
    cells_of(past_warm_up(life), 3, CELL_MEDIAN, &thirds);
    return thirds.count == 3 && thirds.values[1] - thirds.values[0] > least_gain &&
           thirds.values[2] - thirds.values[1] > least_gain;
}

/* Whether the life's last cell is followed by a sudden fall. */
static bool falls_after(Readings floor, size_t start, size_t end, double least)
{
    const Readings warm = past_warm_up(readings_slice(floor, start, end));
    const double top = floor.values[end - 1],
                 next = fmin(floor.values[end], floor.values[MIN_OF(end + 1, floor.count - 1)]);
    if (!(floor.values[end] < top && top - next > least))
        return false;
    double lowest = top, highest = top;
    for (size_t i = 0; i < warm.count; i++)
        lowest = fmin(lowest, warm.values[i]), highest = fmax(highest, warm.values[i]);
    return top - next > GIVEN_BACK * (highest - lowest);
}

bool doubt_has_long_climbs(Readings readings, const TrendLimits *limits, Readings *climb)
{
    *climb = (Readings){0};
    if (readings_span(readings) < SHORTEST_CLIMB_SECONDS)
        return false;
    const Readings floor = floor_of(readings);
    const double noise = floor.count > FEWEST_CLIMB_CELLS
                             ? spread_of_changes(floor.values, floor.count, 1)
                             : (double)INFINITY;
    double climbing_seconds = 0;
    bool has_fallen = false;
    for (size_t start = 0, end = 1; end <= floor.count; end++) {
        if (end < floor.count &&
            !falls_after(floor, start, end, fmax(FALL_NOISES * noise, 2 * limits->least_rise)))
            continue;
        const Readings life = readings_slice(floor, start, end), warm = past_warm_up(life);
        if (climbs(life, fmax(noise, limits->least_rise))) {
            climbing_seconds += readings_span(life);
            has_fallen = has_fallen || end < floor.count;
            if (readings_span(warm) > readings_span(*climb))
                *climb = readings_slice(readings, readings_index_at(readings, warm.seconds[0]),
                                        readings_index_at(readings, warm.seconds[warm.count - 1]));
        }
        start = end;
    }
    free((void *)floor.seconds);
    return has_fallen && climbing_seconds > readings_span(readings) / 2;
}
