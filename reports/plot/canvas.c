#include "reports/plot/canvas.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "reports/text/words.h"

enum { X_TICKS = 7, Y_TICKS = 6, MOST_TALL_MARKS = 16, DAY = 86400 };
/* A line at more than this many times the peak would flatten the curves. */
static const double FARTHEST_LINE = 4;

double scale_share(const Scale *scale, double value)
{
    return (value - scale->least) / (scale->most - scale->least);
}

static void stretch(Scale *scale, double value)
{
    scale->least = fmin(scale->least, value);
    scale->most = fmax(scale->most, value);
}

/* The least of 1, 2, 5, 10, 20 and so on that is no less than `rough`. */
static double round_step(double rough)
{
    const double power = pow(10, floor(log10(rough)));
    return power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : rough > power ? 2 : 1);
}

static double round_time(double rough)
{
    static const double STEPS[] = {1, 2, 5, 15, 30, 60, 300, 900, 1800, 3600, 10800, 21600, 43200};
    for (size_t i = 0; i < COUNT_OF(STEPS); i++)
        if (STEPS[i] >= rough)
            return STEPS[i];
    return DAY * ceil(rough / DAY);
}

/* A `unit` of 0 stands for dates. Returns the length of the longest text. */
static size_t set_ticks(Scale *scale, double unit, size_t wanted)
{
    const double rough = (scale->most - scale->least) / (double)wanted;
    const double step = unit > 0 ? unit * round_step(rough / unit) : round_time(rough);
    const double first = ceil(scale->least / step);
    size_t longest = 0;
    for (scale->tick_count = 0; scale->tick_count < MOST_TICKS; scale->tick_count++) {
        Tick *tick = &scale->ticks[scale->tick_count];
        tick->at = (first + (double)scale->tick_count) * step;
        if (!(tick->at <= scale->most))
            break;
        if (unit > 0)
            snprintf(tick->text.text, sizeof tick->text.text, "%.10g", tick->at / unit);
        else
            tick->text = words_moment(tick->at, step >= DAY  ? MOMENT_DAY
                                                : step >= 60 ? MOMENT_MINUTE
                                                             : MOMENT_SECOND);
        longest = MAX_OF(longest, strlen(tick->text.text));
    }
    return longest;
}

/* Returns the unit of its ticks. */
static double name_x(Scale *x, const Chart *chart)
{
    static const struct {
        double from, unit;
        const char *label;
    } TIMES[] = {{3 * DAY, DAY, "days"},
                 {3 * 3600, 3600, "hours"},
                 {300, 60, "minutes"},
                 {-INFINITY, 1, "seconds"}};
    const double span = x->most - x->least;
    size_t time = 0;
    while (span < TIMES[time].from)
        time++;
    if (chart->axis == AXIS_STEPS) {
        snprintf(x->label.text, sizeof x->label.text, "%s%ss", span >= 1e6 ? "million " : "",
                 chart->step_word);
        return span >= 1e6 ? 1e6 : 1;
    }
    snprintf(x->label.text, sizeof x->label.text, "%s",
             chart->axis == AXIS_DATES  ? "UTC"
             : chart->axis == AXIS_ROWS ? "rows"
                                        : TIMES[time].label);
    return chart->axis == AXIS_DATES ? 0 : chart->axis == AXIS_ROWS ? 1 : TIMES[time].unit;
}

static Scale x_scale(const Chart *chart, size_t columns)
{
    Scale x = {INFINITY, -INFINITY};
    for (const Curve *curve = chart->curves; curve < chart->curves + chart->curve_count; curve++)
        for (size_t i = 0; i < curve->count; i++)
            stretch(&x, curve->points[i].x);
    for (size_t i = 0; i < chart->mark_count; i++)
        stretch(&x, chart->marks[i].x);
    const double unit = name_x(&x, chart);
    const double margin = x.most > x.least ? 0.02 * (x.most - x.least) : 1;
    x.most += margin;
    x.least = x.least >= 0 && x.least < 2 * margin ? 0 : x.least - margin;
    size_t wanted = X_TICKS;
    while ((set_ticks(&x, unit, wanted) + 2) * wanted > columns && wanted > 2)
        wanted--;
    return x;
}

static Scale y_scale(const Chart *chart)
{
    static const char *const SIZES[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    Scale y = {INFINITY, -INFINITY};
    for (size_t i = 0; i < chart->curve_count; i++)
        for (size_t j = 0; j < chart->curves[i].count; j++)
            stretch(&y, chart_height(chart, i, j));
    const double peak = y.most;
    if (chart->ceiling <= FARTHEST_LINE * peak)
        stretch(&y, chart->ceiling);
    for (size_t i = 0; i < chart->budget_count; i++)
        if (chart->budgets[i].from.y <= FARTHEST_LINE * peak)
            stretch(&y, chart->budgets[i].from.y);
    if (chart->from_zero || y.least < 0.3 * y.most)
        y.least = fmin(y.least, 0);
    double unit = 1;
    size_t size = 0;
    for (; chart->unit == UNIT_BYTES && size + 1 < COUNT_OF(SIZES) &&
           fmax(y.most, -y.least) >= 2048 * unit;
         size++)
        unit *= 1024;
    snprintf(y.label.text, sizeof y.label.text, "%s%s",
             chart->unit == UNIT_BYTES    ? SIZES[size]
             : chart->unit == UNIT_NUMBER ? ""
                                          : UNIT_NAMES[chart->unit],
             chart->per ? chart->per : "");
    const double span = y.most > y.least ? y.most - y.least : fmax(fabs(y.most) / 10, 1);
    y.most += span * (chart->mark_count ? 0.14 : 0.08);
    y.least -= y.least > 0 || y.least < 0 ? 0.05 * span : 0;
    set_ticks(&y, unit, Y_TICKS);
    return y;
}

static void add_line(Canvas *canvas, const char *name, BudgetLine budget)
{
    LimitLine *line = &canvas->lines[canvas->line_count++];
    const Point from = {fmax(budget.from.x, canvas->x.least), budget.from.y};
    const double room = canvas->x.most - from.x;
    const double edge = budget.slope > 0 ? canvas->y.most : canvas->y.least;
    const double length =
        fabs(budget.slope) > 0 ? fmin(room, (edge - from.y) / budget.slope) : room;
    *line = (LimitLine){.from = from,
                        .to = {from.x + length, from.y + length * budget.slope},
                        .is_seen = from.y <= canvas->y.most};
    snprintf(line->label, sizeof line->label, "%s: %s%s", name, budget.limit.text,
             line->is_seen ? "" : " (far above)");
}

static bool has_room(const Canvas *canvas, const MarkFlag *flag)
{
    for (const MarkFlag *other = canvas->flags; other < canvas->flags + canvas->flag_count; other++)
        if (other->lane == flag->lane && other->from < flag->to && flag->from < other->to)
            return false;
    return true;
}

static void add_flag(Canvas *canvas, const Mark *mark, size_t columns)
{
    const double at = scale_share(&canvas->x, mark->x);
    const double wanted = (double)(strlen(mark->label) + 2) / (double)columns;
    MarkFlag flag = {mark, .is_on_left = at + wanted > 1 && at > 0.5};
    flag.from = flag.is_on_left ? fmax(at - wanted, 0) : at;
    flag.to = flag.is_on_left ? at : fmin(at + wanted, 1);
    while (flag.lane < MOST_LANES && !has_room(canvas, &flag))
        flag.lane++;
    if (flag.lane == MOST_LANES)
        return;
    APPEND(canvas->flags, canvas->flag_count, flag);
    canvas->lane_count = MAX_OF(canvas->lane_count, flag.lane + 1);
}

Canvas canvas_of(const Chart *chart, size_t columns)
{
    Canvas canvas = {x_scale(chart, columns), .is_crowded = chart->mark_count > MOST_TALL_MARKS};
    canvas.y = y_scale(chart);
    if (!isnan(chart->ceiling))
        add_line(
            &canvas, "ceiling",
            (BudgetLine){NULL, units_amount(chart->ceiling, chart->unit), {NAN, chart->ceiling}});
    for (size_t i = 0; i < chart->budget_count; i++)
        add_line(&canvas, chart->budgets[i].name, chart->budgets[i]);
    /* One label that stands for many marks says the most, so those choose before the phases. */
    for (MarkKind kind = MARK_FINDING; kind < MARK_REPEAT; kind++)
        for (size_t i = 0; i < chart->mark_count; i++)
            if (chart->marks[i].kind == kind)
                add_flag(&canvas, &chart->marks[i], columns);
    return canvas;
}

void canvas_free(Canvas *canvas)
{
    free(canvas->flags);
}

bool canvas_has_tall_mark(const Canvas *canvas, const Mark *mark)
{
    for (size_t i = 0; i < canvas->flag_count; i++)
        if (canvas->flags[i].mark == mark)
            return true;
    return !canvas->is_crowded;
}
