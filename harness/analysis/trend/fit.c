#include "harness/analysis/trend/fit.h"

#include <math.h>

#include "base/memory.h"

/* Neighbouring readings are correlated, so a line is fitted through the means of batches. */
enum { BATCHES = 12 };

/* The index after the readings that come before `second`, and at least one past `from`. */
static size_t end_before(Readings readings, size_t from, double second)
{
    size_t end = from + 1;
    while (end < readings.count && readings.seconds[end] < second)
        end++;
    return end;
}

static size_t extreme_index(Readings readings, size_t from, size_t to, CellKind kind)
{
    const double sign = kind == CELL_HIGHEST ? -1 : 1;
    size_t best = from;
    double least = sign * readings.values[from];
    for (size_t i = from + 1; i < to; i++) {
        if (sign * readings.values[i] < least) {
            least = sign * readings.values[i];
            best = i;
        }
    }
    return best;
}

static double mean_of(const double *values, size_t from, size_t to)
{
    double sum = 0;
    for (size_t i = from; i < to; i++)
        sum += values[i];
    return sum / (double)(to - from);
}

static void add_cell(Readings readings, size_t from, size_t to, CellKind kind, Cells *cells)
{
    if (kind == CELL_LOWEST || kind == CELL_HIGHEST) {
        from = extreme_index(readings, from, to, kind);
        to = from + 1;
    }
    cells->seconds[cells->count] = mean_of(readings.seconds, from, to);
    cells->steps[cells->count] = readings.steps ? mean_of(readings.steps, from, to) : (double)NAN;
    cells->values[cells->count++] = kind == CELL_MEDIAN
                                        ? fit_typical(readings_slice(readings, from, to), 0.5)
                                        : mean_of(readings.values, from, to);
}

void cells_of(Readings readings, size_t wanted, CellKind kind, Cells *cells)
{
    const double width = readings_span(readings) / (double)wanted;
    cells->count = 0;
    for (size_t cell = 1, from = 0; from < readings.count; cell++) {
        const double edge = readings.seconds[0] + (double)cell * width;
        size_t to =
            cell < wanted ? MAX_OF(from, readings_index_at(readings, edge)) : readings.count;
        if (readings.count <= wanted)
            to = from + 1;
        if (to > from)
            add_cell(readings, from, to, kind, cells);
        from = to;
    }
}

void cells_lower_to_floor(Cells *cells)
{
    for (size_t i = cells->count - 1; i-- > 0;)
        cells->values[i] = fmin(cells->values[i], cells->values[i + 1]);
}

bool cells_have_steps(const Cells *cells)
{
    for (size_t i = 1; i < cells->count; i++)
        if (!(cells->steps[i] >= cells->steps[i - 1]))
            return false;
    return cells->count > 1 && cells->steps[cells->count - 1] > cells->steps[0];
}

double fit_deepest_drop(Readings readings, double stretch_seconds, CellKind kind)
{
    double highest = -INFINITY, drop = 0;
    for (size_t from = 0, to; from < readings.count; from = to) {
        to = end_before(readings, from, readings.seconds[from] + stretch_seconds);
        const double value = readings.values[extreme_index(readings, from, to, kind)];
        drop = MAX_OF(drop, highest - value);
        highest = MAX_OF(highest, value);
    }
    return drop;
}

static int ascending(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

double fit_quantile(double *values, size_t count, double share)
{
    qsort(values, count, sizeof *values, ascending);
    return values[(size_t)(share * (double)(count - 1))];
}

double fit_typical(Readings readings, double share)
{
    enum { MOST = 512 };
    double picked[MOST];
    const size_t count = MIN_OF(readings.count, MOST);
    for (size_t i = 0; i < count; i++)
        picked[i] = readings.values[i * readings.count / count];
    return fit_quantile(picked, count, share);
}

double fit_typical_change(Readings readings)
{
    double changes[MOST_CELLS];
    const size_t count = MIN_OF(readings.count - 1, MOST_CELLS);
    for (size_t i = 0; i < count; i++) {
        const size_t at = i * (readings.count - 1) / count;
        changes[i] = fabs(readings.values[at + 1] - readings.values[at]);
    }
    qsort(changes, count, sizeof *changes, ascending);
    return count ? changes[count / 2] : 0;
}

/* Student's t for a two-sided 95% interval, to within 5% from two degrees of freedom up. */
static double student_t(double freedom)
{
    return 1.96 + 2.37 / freedom + 4.4 / (freedom * freedom);
}

/* Batches are far less correlated than readings. What correlation is left widens the interval as
 * for an AR(1) process; so few batches understate it, which the added 0.45 makes up for. */
static Estimate with_interval(double value, const double *residuals, size_t count, double weight)
{
    if (count < 4)
        return (Estimate){value, NAN, NAN};
    double squares = 0, lagged = 0;
    for (size_t i = 0; i < count; i++) {
        squares += residuals[i] * residuals[i];
        lagged += i ? residuals[i] * residuals[i - 1] : 0;
    }
    const double freedom = (double)count - 2;
    const double correlation = squares > 0 ? fmin(fmax(lagged / squares + 0.45, 0), 0.9) : 0;
    const double variance = squares / freedom / weight * (1 + correlation) / (1 - correlation);
    const double margin = student_t(freedom) * sqrt(variance);
    return (Estimate){value, value - margin, value + margin};
}

static Estimate slope_of(const double *x, const double *y, size_t count)
{
    const double mean_x = mean_of(x, 0, count), mean_y = mean_of(y, 0, count);
    double xx = 0, xy = 0, residuals[BATCHES];
    for (size_t i = 0; i < count; i++) {
        xx += (x[i] - mean_x) * (x[i] - mean_x);
        xy += (x[i] - mean_x) * (y[i] - mean_y);
    }
    if (!(xx > 0))
        return (Estimate){NAN, NAN, NAN};
    for (size_t i = 0; i < count; i++)
        residuals[i] = y[i] - mean_y - xy / xx * (x[i] - mean_x);
    return with_interval(xy / xx, residuals, count, xx);
}

static Slopes slopes_through(Readings readings, CellKind kind)
{
    Cells cells;
    cells_of(readings, BATCHES, kind, &cells);
    Slopes slopes = {slope_of(cells.seconds, cells.values, cells.count), {NAN, NAN, NAN}};
    if (cells_have_steps(&cells))
        slopes.per_step = slope_of(cells.steps, cells.values, cells.count);
    return slopes;
}

Slopes fit_slopes(Readings readings)
{
    /* Means suit ordinary noise. Under large transients the floor is much the cleaner line. */
    const Slopes mean = slopes_through(readings, CELL_MEAN);
    const Slopes floor = slopes_through(readings, CELL_LOWEST);
    const double floor_width = floor.per_second.high - floor.per_second.low;
    return 3 * floor_width < mean.per_second.high - mean.per_second.low ? floor : mean;
}

Estimate fit_level(Readings readings)
{
    Cells cells;
    cells_of(readings, BATCHES, CELL_MEAN, &cells);
    const double mean = mean_of(cells.values, 0, cells.count);
    for (size_t i = 0; i < cells.count; i++)
        cells.values[i] -= mean;
    return with_interval(mean, cells.values, cells.count, (double)cells.count);
}

/* Least squares for y = level + before * min(x - at, 0) + after * max(x - at, 0).
 * Returns the sum of squares that the two slopes explain. */
static double try_bend(const double *x, const double *y, size_t count, Bend *bend)
{
    const double n = (double)count, mean_y = mean_of(y, 0, count);
    double u = 0, v = 0, uu = 0, vv = 0, uy = 0, vy = 0;
    for (size_t i = 0; i < count; i++) {
        const double left = fmin(x[i] - bend->at, 0), right = fmax(x[i] - bend->at, 0);
        u += left, uu += left * left, uy += left * (y[i] - mean_y);
        v += right, vv += right * right, vy += right * (y[i] - mean_y);
    }
    uu -= u * u / n, vv -= v * v / n;
    const double uv = -u * v / n, determinant = uu * vv - uv * uv;
    if (!(determinant > 0))
        return -1;
    bend->slope_before = (uy * vv - vy * uv) / determinant;
    bend->slope_after = (vy * uu - uy * uv) / determinant;
    return bend->slope_before * uy + bend->slope_after * vy;
}

Bend fit_bend(const double *x, const double *y, size_t count, size_t first, size_t last)
{
    enum { TRIES = 200, ROUNDS = 2 };
    Bend best = {NAN, NAN, NAN};
    double most = 0, low = x[first], high = x[last];
    for (int round = 0; round < ROUNDS && high > low; round++) {
        const double spacing = (high - low) / TRIES;
        for (int i = 0; i <= TRIES; i++) {
            Bend bend = {.at = low + i * spacing};
            const double explained = try_bend(x, y, count, &bend);
            if (explained > most)
                most = explained, best = bend;
        }
        low = best.at - spacing, high = best.at + spacing;
    }
    return best;
}

double fit_interpolate(const double *x, const double *y, size_t count, double at)
{
    size_t i = 0;
    while (i + 1 < count && !(x[i] >= at))
        i++;
    if (i == 0 || !(x[i] > x[i - 1]))
        return y[i];
    return y[i - 1] + (y[i] - y[i - 1]) * (at - x[i - 1]) / (x[i] - x[i - 1]);
}
