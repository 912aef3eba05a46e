#include "harness/analysis/trend/shape.h"

#include <math.h>

#include "base/memory.h"

enum { SHAPE_CELLS = 48, ACCELERATION_CELLS = 5 };
/* The most of a series that a bend or a rate is taken from. The rest is start-up. */
static const double LONGEST_TAIL = 0.92;
/* Growth accelerates if each cell rises this much faster than the one before. */
static const double LEAST_ACCELERATION = 1.15;
/* With a fall of this share of the whole rise, it is only the floor that rises. */
static const double DEEPEST_STEADY_DROP = 0.1;
/* Growth comes in steps if so many of the cells have so little of a typical one's rise. */
static const double STEPPED_IDLE_SHARE = 0.55, IDLE_RISE = 0.1;
/* An onset is late if the slope before it is this share of the slope after it, or less, and the
 * growth takes no more than this much of the series. */
static const double FLAT_SLOPE_SHARE = 0.2, LATE_SPAN_SHARE = 0.85;
/* A rise that ended is one step, and no warm-up, if a late jump has this much of it. */
static const double ONE_STEP_SHARE = 0.3;

/* The bend near the start of the tail, as a time. Steps are the better axis where they are known:
 * a leak is straight in steps even when the machine's speed varies. */
static Bend find_bend(Readings readings, Readings tail, double *step)
{
    const double share = readings_span(tail) / readings_span(readings);
    const double end = readings.seconds[readings.count - 1];
    Readings window = rise_tail(readings, fmin(3 * share, LONGEST_TAIL));
    while (window.count < tail.count + 3 && window.count < readings.count &&
           readings.count < 4 * (size_t)FEWEST_READINGS) /* so few cannot spare their start-up */
        window = readings_slice(readings, readings.count - window.count - 1, readings.count);

    Cells cells;
    cells_of(window, MOST_CELLS, CELL_LOWEST, &cells);
    cells_lower_to_floor(&cells);
    const Readings points = {cells.seconds, cells.values, cells.steps, cells.count};
    const size_t last =
        MIN_OF(readings_index_at(points, end - readings_span(tail) / 2), cells.count - 1);
    const bool by_step = cells_have_steps(&cells);
    Bend bend = fit_bend(by_step ? cells.steps : cells.seconds, cells.values, cells.count, 0, last);
    *step = by_step ? round(bend.at) : (double)NAN;
    if (by_step && !isnan(bend.at))
        bend.at = fit_interpolate(cells.steps, cells.seconds, cells.count, bend.at);
    return bend;
}

static bool is_accelerating(Readings readings)
{
    Cells cells;
    cells_of(readings, ACCELERATION_CELLS, CELL_MEAN, &cells);
    double before = 0;
    for (size_t i = 1; i < cells.count; i++) {
        const double rate =
            (cells.values[i] - cells.values[i - 1]) / (cells.seconds[i] - cells.seconds[i - 1]);
        if (!(rate > LEAST_ACCELERATION * before))
            return false;
        before = rate;
    }
    return cells.count == ACCELERATION_CELLS;
}

/* Steady, stepped or bursty, by how the rise is spread over time. */
static Shape texture_of(Readings readings)
{
    Cells cells;
    cells_of(readings, SHAPE_CELLS, CELL_LOWEST, &cells);
    const double total = cells.values[cells.count - 1] - cells.values[0];
    if (fit_deepest_drop(readings, 0, CELL_LOWEST) > DEEPEST_STEADY_DROP * total)
        return SHAPE_RISING_FLOOR;
    const double intervals = (double)cells.count - 1, typical = total / intervals;
    double idle = 0, squares = 0;
    for (size_t i = 1; i < cells.count; i++) {
        const double rise = cells.values[i] - cells.values[i - 1];
        idle += rise < IDLE_RISE * typical;
        squares += (rise - typical) * (rise - typical);
    }
    if (idle >= STEPPED_IDLE_SHARE * intervals)
        return SHAPE_STEPPED;
    return sqrt(squares / intervals) > typical ? SHAPE_BURSTY : SHAPE_STEADY;
}

Readings shape_of_growth(Readings readings, Readings tail, Finding *finding)
{
    double step;
    const Bend bend = find_bend(readings, tail, &step);
    const Readings after =
        readings_slice(readings, readings_index_at(readings, bend.at), readings.count);
    const bool bent = !isnan(bend.at) && after.count >= FEWEST_READINGS / 2;
    const bool late = bent && bend.slope_before < FLAT_SLOPE_SHARE * bend.slope_after &&
                      readings_span(after) < LATE_SPAN_SHARE * readings_span(readings);
    const bool warmed_up = bent && bend.slope_before > 2 * bend.slope_after;

    /* Start-up is no part of the rate, even where the tail reaches back into it. */
    Readings growing = late || warmed_up ? after : tail;
    if (growing.count == readings.count && readings.count > 3 * FEWEST_READINGS)
        growing = rise_tail(readings, LONGEST_TAIL);
    finding->onset_second = late ? bend.at : readings.seconds[0];
    finding->onset_step = late ? step : readings.steps ? readings.steps[0] : (double)NAN;
    finding->shape = is_accelerating(growing) ? SHAPE_ACCELERATING
                     : late                   ? SHAPE_LATE_ONSET
                                              : texture_of(growing);
    return growing;
}

Shape shape_of_rest(Readings readings, const TrendLimits *limits)
{
    Cells cells;
    cells_of(readings, SHAPE_CELLS, CELL_MEAN, &cells);
    double ups = 0, downs = 0, jump = 0;
    for (size_t i = 2; i < cells.count; i++) { /* the first cell is start-up */
        const double change = cells.values[i] - cells.values[i - 1];
        ups += fmax(change, 0);
        downs += fmax(-change, 0);
        if (i > cells.count / 5)
            jump = fmax(jump, cells.values[i] - cells.values[i - 2]);
    }
    if (fmax(ups, downs) < 2 * limits->least_rise)
        return fit_deepest_drop(readings, 0, CELL_LOWEST) > 2 * limits->least_rise
                   ? SHAPE_FLUCTUATING
                   : SHAPE_FLAT;
    if (downs > 2 * ups)
        return SHAPE_FALLING;
    if (ups < 2 * downs)
        return SHAPE_FLUCTUATING;
    return jump > ONE_STEP_SHARE * ups ? SHAPE_STEP : SHAPE_WARM_UP;
}

Readings shape_after_step(Readings readings)
{
    double jump;
    const double rise = rise_of_floor(readings, &jump);
    if (!(rise > 0) || jump < rise / 2)
        return readings;
    const double halfway = readings.values[0] + rise / 2;
    size_t from = readings.count - 1;
    while (from > 0 && readings.values[from - 1] >= halfway)
        from--;
    return readings_slice(readings, from, readings.count);
}
