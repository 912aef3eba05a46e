/* Where the parts of a chart go: its scales, ticks, lines and labels. gnuplot and the page both
 * draw from this. */
#pragma once

#include "reports/plot/chart.h"

enum { MOST_TICKS = 10, MOST_LANES = 3, MOST_LINES = 1 + ASPECT_COUNT };

typedef struct {
    double at;
    Phrase text;
} Tick;

typedef struct {
    double least, most; /* in the chart's own units */
    Phrase label;       /* the unit of the ticks' text */
    Tick ticks[MOST_TICKS];
    size_t tick_count;
} Scale;

/* The ceiling or a budget, cut to the canvas. */
typedef struct {
    char label[96];
    Point from, to;
    bool is_seen; /* one far above the curves is only named */
} LimitLine;

/* A mark's label. Two in one lane never overlap, and a label that finds no room has no flag. */
typedef struct {
    const Mark *mark;
    size_t lane;
    double from, to; /* as shares of the width. The mark is at one of them */
    bool is_on_left;
} MarkFlag;

typedef struct {
    Scale x, y;
    LimitLine lines[MOST_LINES];
    size_t line_count;
    MarkFlag *flags;
    size_t flag_count, lane_count;
    bool is_crowded; /* with so many marks, those with no flag are drawn short */
} Canvas;

/* For a plot that is at least `columns` characters wide. It borrows from the chart. */
Canvas canvas_of(const Chart *chart, size_t columns);
void canvas_free(Canvas *canvas);

double scale_share(const Scale *scale, double value); /* 0 at its least, and 1 at its most */
bool canvas_has_tall_mark(const Canvas *canvas, const Mark *mark);
