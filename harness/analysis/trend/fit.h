/* Summaries of a series: cells of equal time, and lines through them. */
#pragma once

#include <stdbool.h>

#include "base/record/readings.h"

typedef enum { CELL_LOWEST, CELL_MEDIAN, CELL_MEAN, CELL_HIGHEST } CellKind;
enum { MOST_CELLS = 256 };

/* One point for each cell that has readings. Equal spans of time weigh the same, however densely
 * each was sampled. */
typedef struct {
    double seconds[MOST_CELLS], steps[MOST_CELLS], values[MOST_CELLS];
    size_t count;
} Cells;

/* With no more readings than `wanted`, each is a cell of its own. */
void cells_of(Readings readings, size_t wanted, CellKind kind, Cells *cells);
void cells_lower_to_floor(Cells *cells); /* so that none is above a later one */
bool cells_have_steps(const Cells *cells);

/* The deepest fall from one stretch's lowest (or highest) reading to a later stretch's. */
double fit_deepest_drop(Readings readings, double stretch_seconds, CellKind kind);

double fit_quantile(double *values, size_t count, double share); /* it sorts them */
double fit_typical(Readings readings, double share); /* that quantile, of a few hundred of them */
/* The median change from one reading to the next. */
double fit_typical_change(Readings readings);

typedef struct {
    double value, low, high; /* a 95% interval that allows for correlated noise */
} Estimate;

typedef struct {
    Estimate per_second, per_step;
} Slopes;

Slopes fit_slopes(Readings readings);
Estimate fit_level(Readings readings);

/* The best pair of lines that meet at one of the points from `first` to `last`. */
typedef struct {
    double at, slope_before, slope_after;
} Bend;

Bend fit_bend(const double *x, const double *y, size_t count, size_t first, size_t last);
/* The y at which the ascending x reaches `at`. */
double fit_interpolate(const double *x, const double *y, size_t count, double at);
