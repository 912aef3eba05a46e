#include "reports/documents/figure.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "reports/documents/template.h"
#include "reports/plot/canvas.h"
#include "reports/text/words.h"

enum {
    SIDE = 1000,  /* of the SVG's viewBox */
    COLUMNS = 42, /* the characters across a plot, on a phone */
    COLOURS = 6,
    WIDE_TIPS = 80,
    NARROW_TIPS = 30,
    MOST_MARKS_IN_A_TIP = 3,
};

/* An SVG path. Each step is counted from the one before, which halves its text. */
typedef struct {
    const Canvas *canvas;
    Text steps;
    long x, y;
} Path;

static long place_on(const Scale *scale, double value)
{
    return lround(SIDE * scale_share(scale, value));
}

/* With printf, the paths would take much of a report's time. */
static void add_step(Text *out, char before, long step)
{
    char digits[24], *end = digits + sizeof digits, *at = end;
    for (long rest = labs(step); rest || at == end; rest /= 10)
        *--at = (char)('0' + rest % 10);
    if (step < 0)
        *--at = '-';
    *--at = before;
    text_add_bytes(out, at, (size_t)(end - at));
}

/* `command` is 'm' to move, or 'l' to draw. */
static void go_to(Path *path, char command, Point point)
{
    const long x = place_on(&path->canvas->x, point.x);
    const long y = SIDE - place_on(&path->canvas->y, point.y);
    add_step(&path->steps, command, x - path->x);
    add_step(&path->steps, ' ', y - path->y);
    path->x = x;
    path->y = y;
}

static void add_segment(Path *path, Point from, Point to)
{
    go_to(path, 'm', from);
    go_to(path, 'l', to);
}

static void finish(Text *out, Path *path, const char *look)
{
    if (path->steps.length)
        FILL(out, "path", {"look", look}, {"steps", path->steps.data});
    text_free(&path->steps);
    path->x = path->y = 0;
}

static Phrase look_of(const char *kind, size_t number)
{
    Phrase look;
    snprintf(look.text, sizeof look.text, "%s n%zu", kind, number % COLOURS);
    return look;
}

static const char *kind_of(const Chart *chart)
{
    return chart->is_stacked ? "layer" : "curve";
}

/* A reading with a gap on both sides is a dot. */
static void draw_curve(Text *out, const Chart *chart, const Canvas *canvas, size_t number)
{
    const Curve *curve = &chart->curves[number];
    const Point *points = curve->points;
    Path path = {canvas}, dots = {canvas};
    for (size_t from = 0, to; from < curve->count; from = to) {
        to = curve_stretch_end(curve, from);
        for (size_t i = from; i < to; i++)
            go_to(&path, i > from ? 'l' : 'm',
                  (Point){points[i].x, chart_height(chart, number, i)});
        for (size_t i = to; chart->is_stacked && i-- > from;)
            go_to(&path, 'l', (Point){points[i].x, chart_height(chart, number, i) - points[i].y});
        const Point first = {points[from].x, chart_height(chart, number, from)};
        if (to == from + 1)
            add_segment(&dots, first, first);
    }
    finish(out, &path, look_of(kind_of(chart), number).text);
    finish(out, &dots, look_of("dots", number).text);
}

static const char *look_of_mark(const Mark *mark)
{
    return mark->kind == MARK_FINDING ? "finding" : "phase";
}

static bool shows_start_up(const Chart *chart, const Canvas *canvas)
{
    return chart->ready > fmax(canvas->x.least, 0);
}

static void draw_background(Text *out, const Chart *chart, const Canvas *canvas)
{
    const Scale *x = &canvas->x, *y = &canvas->y;
    Path path = {canvas};
    if (shows_start_up(chart, canvas)) {
        add_segment(&path, (Point){x->least, y->least}, (Point){x->least, y->most});
        go_to(&path, 'l', (Point){chart->ready, y->most});
        go_to(&path, 'l', (Point){chart->ready, y->least});
        finish(out, &path, "start-up");
    }
    for (size_t i = 0; i < y->tick_count; i++)
        add_segment(&path, (Point){x->least, y->ticks[i].at}, (Point){x->most, y->ticks[i].at});
    finish(out, &path, "rule");
}

static void draw(Text *out, const Chart *chart, const Canvas *canvas)
{
    const Scale *y = &canvas->y;
    Path path = {canvas};
    draw_background(out, chart, canvas);
    for (size_t i = chart->curve_count; i-- > 0;) /* the first matters most, so it is on top */
        draw_curve(out, chart, canvas, i);
    for (const Mark *mark = chart->marks; mark < chart->marks + chart->mark_count; mark++) {
        const double height = canvas_has_tall_mark(canvas, mark) ? 1 : 0.05;
        add_segment(&path, (Point){mark->x, y->least},
                    (Point){mark->x, y->least + height * (y->most - y->least)});
        finish(out, &path, look_of_mark(mark));
    }
    for (size_t i = 0; i < canvas->line_count; i++) {
        if (canvas->lines[i].is_seen)
            add_segment(&path, canvas->lines[i].from, canvas->lines[i].to);
        finish(out, &path, look_of("limit", i).text);
    }
}

static void add_key(Text *out, const Chart *chart, const Canvas *canvas)
{
    for (size_t i = 0; i < chart->curve_count && chart->curve_count > 1; i++)
        FILL(out, "plot key", {"look", look_of(kind_of(chart), i).text},
             {"label", chart->curves[i].label});
    for (size_t i = 0; i < canvas->line_count; i++)
        FILL(out, "plot key", {"look", look_of("limit", i).text},
             {"label", canvas->lines[i].label});
    if (shows_start_up(chart, canvas))
        FILL(out, "plot key", {"look", "start-up"}, {"label", "start-up"});
}

/* Returns the length of the longest. */
static size_t add_ticks(Text *out, const char *part, const Scale *scale)
{
    size_t longest = 0;
    for (const Tick *tick = scale->ticks; tick < scale->ticks + scale->tick_count; tick++) {
        FILL(out, part, {"at", slot_percent(scale_share(scale, tick->at)).text},
             {"text", tick->text.text});
        longest = MAX_OF(longest, strlen(tick->text.text));
    }
    return longest;
}

static void add_flags(Text *out, const Canvas *canvas)
{
    for (const MarkFlag *flag = canvas->flags; flag < canvas->flags + canvas->flag_count; flag++)
        FILL(out, "flag", {"look", look_of_mark(flag->mark)}, {"lane", slot_count(flag->lane).text},
             {"side", flag->is_on_left ? "right" : "left"},
             {"at", slot_percent(flag->is_on_left ? 1 - flag->to : flag->from).text},
             {"width", slot_percent(flag->to - flag->from).text}, {"text", flag->mark->label});
}

/* For each of `count` slices of the width, the x of the highest point in it of the first curve that
 * has one, so that a spike can be read. It is NAN where none has. */
static double *anchors_of(const Chart *chart, const Scale *x, size_t count)
{
    double *anchors = memory_new(count, sizeof *anchors);
    double *heights = memory_new(count, sizeof *heights);
    size_t *owners = memory_new(count, sizeof *owners);
    for (size_t slice = 0; slice < count; slice++)
        anchors[slice] = NAN;
    for (size_t i = 0; i < chart->curve_count; i++) {
        for (size_t j = 0; j < chart->curves[i].count; j++) {
            const double at = chart->curves[i].points[j].x, height = chart_height(chart, i, j);
            const size_t slice =
                (size_t)fmin(fmax(scale_share(x, at) * (double)count, 0), (double)count - 1);
            if (isnan(anchors[slice]) || (owners[slice] == i && height >= heights[slice]))
                anchors[slice] = at, heights[slice] = height, owners[slice] = i;
        }
    }
    free(heights);
    free(owners);
    return anchors;
}

/* A stretch of the x axis that has one tip. */
typedef struct {
    double from, anchor, to;
} Band;

static void add_place(Text *tip, const Chart *chart, double x)
{
    if (chart->axis == AXIS_SECONDS)
        text_add(tip, units_time(x).text);
    else
        text_printf(tip, "%s %s", chart->axis == AXIS_ROWS ? "row" : chart->step_word,
                    units_count(x).text);
}

/* Only a real reading is shown, so a curve with none in the band is left out. */
static void add_reading(Text *tip, const Chart *chart, const Curve *curve, Band band)
{
    const Point *nearest = NULL;
    for (const Point *p = curve->points; p < curve->points + curve->count; p++)
        if (p->x >= band.from && p->x <= band.to &&
            (!nearest || fabs(p->x - band.anchor) < fabs(nearest->x - band.anchor)))
            nearest = p;
    if (!nearest)
        return;
    text_printf(tip, "\n%s%s", units_amount(nearest->y, chart->unit).text,
                chart->per ? chart->per : "");
    if (chart->curve_count > 1)
        text_printf(tip, "  %s", curve->label);
}

static void add_tip(Text *out, const Chart *chart, const Scale *x, Band band)
{
    Text tip = {0};
    add_place(&tip, chart, band.anchor);
    for (size_t i = 0; i < chart->curve_count; i++)
        add_reading(&tip, chart, &chart->curves[i], band);
    for (size_t i = 0, told = 0; i < chart->mark_count && told < MOST_MARKS_IN_A_TIP; i++) {
        if (chart->marks[i].x >= band.from && chart->marks[i].x < band.to) {
            text_printf(&tip, "\n%.60s", chart->marks[i].label);
            told++;
        }
    }
    const long width = place_on(x, band.to) - place_on(x, band.from);
    FILL(out, "tip", {"side", scale_share(x, band.anchor) < 0.5 ? "l" : "r"},
         {"width", slot_count((size_t)MAX_OF(width, 1)).text}, {"text", tip.data});
    text_free(&tip);
}

static void add_tips(Text *out, const Chart *chart, const Scale *x, size_t count)
{
    double *anchors = anchors_of(chart, x, count);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(anchors[i]))
            anchors[kept++] = anchors[i];
    for (size_t i = 0; i < kept; i++)
        add_tip(out, chart, x,
                (Band){i ? (anchors[i - 1] + anchors[i]) / 2 : x->least, anchors[i],
                       i + 1 < kept ? (anchors[i] + anchors[i + 1]) / 2 : x->most});
    free(anchors);
}

/* Each past run is a link. */
static void add_dots(Text *out, const Chart *chart, const Canvas *canvas, const char *root)
{
    for (size_t i = 0; i < chart->curve_count; i++) {
        const Curve *curve = &chart->curves[i];
        for (size_t j = 0; j < curve->count; j++) {
            const Point point = curve->points[j];
            char *tip = string_printf(
                "%s, %s: %s%s%s%s", words_moment(point.x, MOMENT_WHOLE).text, curve->notes.items[j],
                units_amount(point.y, chart->unit).text, chart->per ? chart->per : "",
                chart->curve_count > 1 ? ", " : "", chart->curve_count > 1 ? curve->label : "");
            FILL(out, "dot", {"colour", slot_count(i % COLOURS).text}, {"root", root},
                 {"uuid", curve->runs.items[j]},
                 {"x", slot_percent(scale_share(&canvas->x, point.x)).text},
                 {"y", slot_percent(scale_share(&canvas->y, point.y)).text}, {"tip", tip});
            free(tip);
        }
    }
}

void figure_write(Text *out, const Chart *chart, bool is_wide, const char *root)
{
    Canvas canvas = canvas_of(chart, COLUMNS);
    Text key = {0}, paths = {0}, labels = {0}, tips = {0};
    add_key(&key, chart, &canvas);
    draw(&paths, chart, &canvas);
    add_ticks(&labels, "x tick", &canvas.x);
    const size_t digits = add_ticks(&labels, "y tick", &canvas.y);
    add_flags(&labels, &canvas);
    if (chart->axis == AXIS_DATES)
        add_dots(&tips, chart, &canvas, root);
    else
        add_tips(&tips, chart, &canvas.x, is_wide ? WIDE_TIPS : NARROW_TIPS);
    FILL(out, "plot", {"readings", chart->axis == AXIS_DATES ? "past" : "tips"},
         {"title", chart->title}, {"unit", canvas.y.label.text}, {"key", .markup = &key},
         {"lanes", slot_count(canvas.lane_count).text}, {"digits", slot_count(digits).text},
         {"paths", .markup = &paths}, {"labels", .markup = &labels}, {"tips", .markup = &tips},
         {"axis", canvas.x.label.text});
    canvas_free(&canvas);
}
