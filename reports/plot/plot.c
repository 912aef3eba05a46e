#include "reports/plot/plot.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "os/job.h"
#include "os/missing.h"
#include "reports/plot/canvas.h"

static const char INK[] = "#333b47", GRID[] = "#dde1e7", FINDING[] = "#c2372f", PHASE[] = "#77808c";
static const char *const CURVE_COLOURS[] = {"#1f66c1", "#d9800d", "#1d9162",
                                            "#8a52c7", "#77808c", "#b8477f"};
enum { LABEL_HEAD = 40, LABEL_TAIL = 20, MOST_DOTS = 40 /* more would run together */ };

typedef struct {
    const char *terminal;
    size_t columns;
    const char *last_bytes;
} Sheet;

static const Sheet SHEETS[] = {
    [PLOT_TERMINAL] = {"dumb size 78,19 nofeed", 66},
    [PLOT_SVG] = {"svg size 480,330 dynamic font 'sans-serif,14'", 44, "</svg>"},
    [PLOT_PNG] = {"pngcairo size 900,460 font 'sans,12' background 'white'", 76,
                  "IEND\xAE\x42\x60\x82"},
};
/* Most of a PNG's cost is in its pixels, and a point a night needs few. */
static const Sheet SMALL_PNG = {"pngcairo size 480,280 font 'sans,9' background 'white'", 50};

/* gnuplot leaves "&#x" and "]]>" as they are in an SVG, which is then no XML. So these two
 * characters pass through it as control bytes, which no clean text has. */
static const struct {
    const char *character, *stand_in, *entity;
} XML_ESCAPES[] = {{"&", "\001", "&amp;"}, {">", "\002", "&gt;"}};

static size_t whole_character_at(const char *text, size_t at)
{
    while ((text[at] & 0xC0) == 0x80)
        at++;
    return at;
}

/* A long label loses its middle, since names often differ only at their ends. */
static char *shortened(const char *text)
{
    const size_t length = strlen(text);
    if (length <= LABEL_HEAD + LABEL_TAIL + strlen("..."))
        return string_copy(text);
    return string_printf("%.*s...%s", (int)whole_character_at(text, LABEL_HEAD), text,
                         text + whole_character_at(text, length - LABEL_TAIL));
}

/* Every byte in octal: nothing else keeps gnuplot from running a shell for a backtick. */
static void add_quoted(Text *script, const char *text, PlotFormat format)
{
    char *label = shortened(text), *clean = string_clean(label, strlen(label));
    for (size_t i = 0; format == PLOT_SVG && i < COUNT_OF(XML_ESCAPES); i++)
        string_substitute(&clean, XML_ESCAPES[i].character, XML_ESCAPES[i].stand_in);
    text_add_char(script, '"');
    for (const char *c = clean; *c; c++)
        text_printf(script, "\\%03o", *c == '\n' || *c == '\t' ? ' ' : (unsigned char)*c);
    text_add_char(script, '"');
    free(clean);
    free(label);
}

static void escape_stand_ins(Text *svg)
{
    char *whole = text_take(svg);
    for (size_t i = 0; i < COUNT_OF(XML_ESCAPES); i++)
        string_substitute(&whole, XML_ESCAPES[i].stand_in, XML_ESCAPES[i].entity);
    text_add(svg, whole);
    free(whole);
}

static void add_scale(Text *script, char axis, const Scale *scale)
{
    text_printf(script, "set %crange [%.17g:%.17g]; set %ctics (", axis, scale->least, scale->most,
                axis);
    for (size_t i = 0; i < scale->tick_count; i++)
        text_printf(script, "%s'%s' %.17g", i ? ", " : "", scale->ticks[i].text.text,
                    scale->ticks[i].at);
    text_add(script, ")\n");
}

static void add_axes(Text *script, const Chart *chart, const Canvas *canvas, PlotFormat format)
{
    const bool terminal = format == PLOT_TERMINAL;
    const char *unit = canvas->y.label.text;
    add_scale(script, 'x', &canvas->x);
    add_scale(script, 'y', &canvas->y);
    text_printf(script, "set border 3 lc rgb '%s'; set tics nomirror out scale 0.5 tc rgb '%s'\n",
                INK, INK);
    char *title = string_printf(terminal && *unit ? "%s (%s)" : "%s", chart->title, unit);
    const bool has_key = chart->curve_count > 1 || (canvas->line_count && !terminal);
    /* A key takes the place of a title that only names the first curve. */
    const bool key_is_title = has_key && string_equal(chart->title, chart->curves[0].label);
    const char *const labels[][2] = {{"title", key_is_title ? "" : title},
                                     {"xlabel", canvas->x.label.text},
                                     {"ylabel", terminal ? "" : unit}};
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        text_printf(script, "set %s ", labels[i][0]);
        add_quoted(script, labels[i][1], format);
        text_printf(script, " tc rgb '%s'\n", INK);
    }
    free(title);
    if (!terminal)
        text_printf(script, "set grid ytics lt 1 lc rgb '%s'; set rmargin 4\n", GRID);
    text_printf(script, "set key %s %s Left reverse samplen 1.5 width -1 tc rgb '%s'\n",
                has_key ? "on" : "off", key_is_title ? "above" : "below height 1", INK);
}

static const char *colour_of(const Mark *mark)
{
    return mark->kind == MARK_FINDING ? FINDING : PHASE;
}

static void add_marks(Text *script, const Chart *chart, const Canvas *canvas, PlotFormat format)
{
    for (const Mark *mark = chart->marks; mark < chart->marks + chart->mark_count; mark++)
        text_printf(
            script, "set arrow from %.17g, graph 0 to %.17g, graph %g nohead dt 2 lc rgb '%s'\n",
            mark->x, mark->x, canvas_has_tall_mark(canvas, mark) ? 1 : 0.05, colour_of(mark));
    for (const MarkFlag *flag = canvas->flags; flag < canvas->flags + canvas->flag_count; flag++) {
        text_add(script, "set label ");
        add_quoted(script, flag->mark->label, format);
        text_printf(script, " at %.17g, graph 1 %s offset %g,%g tc rgb '%s' front\n", flag->mark->x,
                    flag->is_on_left ? "right" : "left", flag->is_on_left ? -0.7 : 0.7,
                    -0.6 - (double)flag->lane, colour_of(flag->mark));
    }
}

/* Each row has x, the height, and the height of what it is stacked on. A blank line is a gap. */
static void add_data(Text *script, const Chart *chart, const Canvas *canvas)
{
    for (size_t i = 0; i < chart->curve_count; i++) {
        text_printf(script, "$curve%zu << EOD\n", i);
        for (size_t j = 0; j < chart->curves[i].count; j++) {
            const Point point = chart->curves[i].points[j];
            const double height = chart_height(chart, i, j);
            text_printf(script, "%s%.15g %.15g %.15g\n", point.is_after_gap ? "\n" : "", point.x,
                        height, height - point.y);
        }
        text_add(script, "EOD\n");
    }
    for (size_t i = 0; i < canvas->line_count; i++) {
        const LimitLine *line = &canvas->lines[i];
        text_printf(script, "$line%zu << EOD\n%.15g %.15g\n%.15g %.15g\nEOD\n", i, line->from.x,
                    line->from.y, line->to.x, line->to.y);
    }
}

static bool has_lone_point(const Curve *curve)
{
    for (size_t from = 0; from < curve->count; from = curve_stretch_end(curve, from))
        if (curve_stretch_end(curve, from) == from + 1)
            return true;
    return false;
}

static const char *style_of(const Chart *chart, const Curve *curve, PlotFormat format)
{
    if (chart->is_stacked)
        return "1:2:3 with filledcurves fs solid 0.7 noborder";
    return format != PLOT_TERMINAL && curve->count < (chart->axis == AXIS_DATES ? MOST_DOTS : 3)
               ? "1:2 with linespoints pt 7 ps 0.6"
           : format != PLOT_TERMINAL && has_lone_point(curve) ? "1:2 with linespoints pt 7 ps 0.2"
                                                              : "1:2 with lines";
}

static void add_plot(Text *script, const Chart *chart, const Canvas *canvas, PlotFormat format)
{
    /* The first curve matters most, so it is drawn last, on top. */
    for (size_t i = chart->curve_count; i-- > 0;) {
        text_printf(script, "%s $curve%zu using %s lt 1 lw %g lc rgb '%s' title ",
                    i + 1 == chart->curve_count ? "plot" : ",", i,
                    style_of(chart, &chart->curves[i], format), i ? 1.5 : 2.0,
                    CURVE_COLOURS[i % COUNT_OF(CURVE_COLOURS)]);
        add_quoted(script, chart->curves[i].label, format);
    }
    for (size_t i = 0; format != PLOT_TERMINAL && i < canvas->line_count; i++) {
        text_printf(script, ", $line%zu with lines dt %zu lc rgb '%s' title ", i, 2 + i, FINDING);
        add_quoted(script, canvas->lines[i].label, format);
    }
    text_add_char(script, '\n');
}

static void write_script(Text *script, const Chart *chart, PlotFormat format)
{
    const Sheet *sheet =
        format == PLOT_PNG && chart->axis == AXIS_DATES ? &SMALL_PNG : &SHEETS[format];
    Canvas canvas = canvas_of(chart, sheet->columns);
    if (format == PLOT_TERMINAL) /* the axis takes a whole row, and would hide a line at zero */
        canvas.y.least -= 0.05 * (canvas.y.most - canvas.y.least);
    text_printf(script, "reset; set encoding utf8; set terminal %s noenhanced\n", sheet->terminal);
    add_axes(script, chart, &canvas, format);
    if (format != PLOT_TERMINAL)
        add_marks(script, chart, &canvas, format);
    add_data(script, chart, &canvas);
    add_plot(script, chart, &canvas, format);
    canvas_free(&canvas);
}

static bool fail_to_draw(Error *error)
{
    return error_system(error, "gnuplot could not draw a plot. 'soak doctor' checks it.");
}

static bool run_gnuplot(const Text *script, Text *out, Error *error)
{
    const char *const words[] = {"gnuplot", "-d", OS_FILTER_INPUT,
                                 NULL}; /* -d: no start-up files */
    Exit exit;
    if (os_filter(words, script, out, &exit))
        return exit.code == 0 || fail_to_draw(error);
    if (errno != ENOENT)
        return error_system(error, "cannot start gnuplot: %s", strerror(errno));
    return error_system(error,
                        "gnuplot is not installed, so there are no plots. "
                        "Install it with: %s",
                        OS_GET_GNUPLOT);
}

bool plot_draw(const Chart *chart, PlotFormat format, Text *out, Error *error)
{
    Text script = {0};
    write_script(&script, chart, format);
    const bool ok = run_gnuplot(&script, out, error);
    text_free(&script);
    return ok;
}

/* Takes the picture that starts at `*at`, after any white space that the one before it left. */
static bool take_picture(const Text *all, size_t *at, PlotFormat format, Text *picture)
{
    const char *last_bytes = SHEETS[format].last_bytes;
    const char *start = text_string(all) + *at + strspn(text_string(all) + *at, " \r\n");
    const char *end = memmem(start, all->length - (size_t)(start - text_string(all)), last_bytes,
                             strlen(last_bytes));
    if (!end)
        return false;
    text_add_bytes(picture, start, (size_t)(end - start) + strlen(last_bytes));
    *at = (size_t)(start - all->data) + picture->length;
    if (format == PLOT_SVG)
        escape_stand_ins(picture);
    return true;
}

bool plot_draw_files(const Charts *charts, PlotFiles *files, Error *error)
{
    Text script = {0}, all = {0};
    for (PlotFormat format = PLOT_SVG; format <= PLOT_PNG; format++)
        for (size_t i = 0; i < charts->count; i++)
            write_script(&script, &charts->items[i], format);
    bool ok = !charts->count || run_gnuplot(&script, &all, error);
    size_t at = 0;
    for (PlotFormat format = PLOT_SVG; format <= PLOT_PNG; format++)
        for (size_t i = 0; ok && i < charts->count; i++)
            ok = take_picture(&all, &at, format,
                              format == PLOT_SVG ? &files[i].svg : &files[i].png) ||
                 fail_to_draw(error);
    text_free(&script);
    text_free(&all);
    return ok;
}
