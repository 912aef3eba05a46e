/* What a plot shows, apart from how it is drawn. A chart owns what it holds. */
#pragma once

#include "base/record/run.h"
#include "base/text.h"
#include "base/units.h"

typedef enum { AXIS_SECONDS, AXIS_STEPS, AXIS_ROWS, AXIS_DATES } Axis;

typedef struct {
    double x, y;
    bool is_after_gap; /* no line leads to it */
} Point;

typedef struct {
    char *label;
    Point *points;
    size_t count;
    Strings notes, runs; /* for past runs: each point's commit, and its run's UUID */
} Curve;

/* In the order in which their labels get room. A repeat has none: the first of its name does. */
typedef enum { MARK_FINDING, MARK_FIRST_OF_MANY, MARK_PHASE, MARK_REPEAT } MarkKind;

typedef struct {
    char *label;
    double x;
    MarkKind kind;
} Mark;

/* A straight line to the right. */
typedef struct {
    const char *name;
    Phrase limit;
    Point from; /* an x of NAN is the left edge */
    double slope;
} BudgetLine;

typedef struct {
    char *title;
    Axis axis;
    const char *step_word; /* for AXIS_STEPS */
    Unit unit;
    char *per; /* what the values are per, as in "/s"; or NULL */
    bool from_zero;
    double ceiling; /* or NAN */
    Curve *curves;
    size_t curve_count;
    Mark *marks;
    size_t mark_count;
    BudgetLine budgets[ASPECT_COUNT];
    size_t budget_count;
    double ready;    /* what comes before this x is start-up; or 0 */
    bool is_stacked; /* the curves have the same xs, and each lies on those after it */
} Chart;

typedef struct {
    Chart *items;
    size_t count;
} Charts;

Axis chart_axis(const Run *run, bool by_step);
/* One series of a run, from `from_second` on, with its onset, phases, budgets and ceiling. */
Chart chart_of_series(const Run *run, const Series *series, bool by_step, double from_second);
/* The same by time: all of it, or what follows start-up if that would leave the rest too flat. */
Chart chart_most_telling(const Run *run, const Series *series);
/* Adds a curve, thinned to a few hundred points that keep every spike, dip and gap. */
void chart_add_series(Chart *chart, const Run *run, const Series *series, const char *label,
                      double from_second);
/* Marks the phases from that second on, on a chart by time. */
void chart_add_phases(Chart *chart, const Run *run, double from_second);
/* The private memory of each group of processes. It has no curves if the run has no groups. */
Chart chart_of_groups(const Run *run);
/* Adds that budget of the series, if it has one, as a flat line. Returns it, or NULL. */
BudgetLine *chart_add_budget(Chart *chart, const Run *run, const Series *series, Aspect aspect,
                             bool per_step);
double chart_height(const Chart *chart, size_t curve, size_t point); /* where it is drawn */
/* The next point after a gap, or the count. */
size_t curve_stretch_end(const Curve *curve, size_t from);
void chart_free(Chart *chart);

/* The charts that a report shows for a run, the most telling first. */
Charts charts_of_run(const Run *run);
/* Those for the scenario of `first`: what got worse, and then the series that explains that run. */
Charts charts_of_scenario(const Runs *runs, const Runs *history, const Run *first);
/* The series that got worse, in a run and in the last good one. */
Charts charts_against(const Run *run, const Run *good);
void charts_add(Charts *charts, Chart chart); /* takes it, and drops one that shows nothing */
void charts_free(Charts *charts);
