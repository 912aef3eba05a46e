#include "reports/documents/flame.h"

#include <math.h>

#include "base/memory.h"
#include "os/file.h"
#include "reports/documents/template.h"
#include "reports/text/functions.h"
#include "reports/text/stacks.h"
#include "reports/text/words.h"

enum { MOST_FRAMES_IN_A_TIP = 24 };

/* Rates that cannot be added up do not share a graph. */
typedef struct {
    unsigned kinds;
    const char *title;
    Unit unit;
    const char *noun; /* before the rate */
} Graph;

static const Graph GRAPHS[] = {
    {1 << SITE_TENSORS, "Where tensors pile up", UNIT_BYTES, ""},
    {1 << SITE_NATIVE | 1 << SITE_OBJECTS, "Where memory grows", UNIT_BYTES, ""},
    {1 << SITE_GPU, "Where GPU memory grows", UNIT_BYTES, ""},
    {1 << SITE_UNCOLLECTED, "Where native memory piles up between collections", UNIT_BYTES, ""},
    {1 << SITE_THREADS, "Where threads pile up", UNIT_NUMBER, "threads: "},
};

typedef enum { LOOK_LIBRARY, LOOK_CALLER, LOOK_LEAD } Look;
static const char *const LOOK_CLASSES[] = {"library", "caller", "lead"};

/* One frame, or one unbroken stretch of folded ones, that one or more sites pass through. */
typedef struct {
    char *frames; /* a line for each, from the outermost */
    const Frame *first;
    size_t frame_count;
    Look look;
    double rate;
    const Site *only_site; /* NULL if there are several */
    size_t caller, row;
    double taken; /* the rate of all that is drawn to the left of its next callee */
} Box;

typedef struct {
    const Run *run;
    const Graph *graph;
    Box *boxes; /* the first is the unseen root, and each comes after its caller */
    size_t count;
} Drawing;

/* The box that starts with the outermost of the site's `left` innermost frames. */
static Box box_of(const Site *site, size_t left)
{
    const size_t start = left - 1;
    Box box = {.first = &site->frames[start], .frame_count = 1, .only_site = site};
    while (box.first->folded && box.frame_count < left &&
           site->frames[start - box.frame_count].folded)
        box.frame_count++;
    if (!box.first->folded && start >= site->lead)
        box.look = start == site->lead ? LOOK_LEAD : LOOK_CALLER;
    Text lines = {0};
    for (size_t i = 0; i < box.frame_count && i < MOST_FRAMES_IN_A_TIP; i++) {
        stacks_frame(&lines, &site->frames[start - i]);
        text_add_char(&lines, '\n');
    }
    text_add(&lines, box.frame_count > MOST_FRAMES_IN_A_TIP ? "...\n" : "");
    box.frames = text_take(&lines);
    return box;
}

/* Takes `box`, and returns the position of the one that now stands for it. */
static size_t join_callees(Drawing *drawing, size_t caller, Box box)
{
    for (size_t i = caller + 1; i < drawing->count; i++) {
        Box *known = &drawing->boxes[i];
        if (known->caller == caller && known->frame_count == box.frame_count &&
            string_equal(known->frames, box.frames)) {
            known->look = MAX_OF(known->look, box.look);
            known->only_site = NULL;
            free(box.frames);
            return i;
        }
    }
    box.caller = caller;
    box.row = drawing->boxes[caller].row + 1;
    APPEND(drawing->boxes, drawing->count, box);
    return drawing->count - 1;
}

static void add_site(Drawing *drawing, const Site *site)
{
    const double rate = stacks_per_second(site);
    if (!(rate > 0 && isfinite(rate)))
        return;
    drawing->boxes[0].rate += rate;
    for (size_t at = 0, left = site->frame_count; left; left -= drawing->boxes[at].frame_count) {
        at = join_callees(drawing, at, box_of(site, left));
        drawing->boxes[at].rate += rate;
    }
}

static bool is_retained(const Run *run)
{
    return isnan(run->analysis.sites.items->per_second);
}

static Phrase rate_of(const Drawing *drawing, const Box *box)
{
    return is_retained(drawing->run) ? units_size(box->rate)
                                     : words_rate(drawing->run, box->rate, drawing->graph->unit);
}

static char *tip_of(const Drawing *drawing, const Box *box)
{
    Text tip = {0};
    text_printf(&tip, "%s%s%s, %.0f%% of this graph", box->frames, drawing->graph->noun,
                rate_of(drawing, box).text, 100 * box->rate / drawing->boxes[0].rate);
    if (box->only_site)
        text_printf(&tip, "\nSite %td", box->only_site - drawing->run->analysis.sites.items + 1);
    if (box->only_site && box->only_site->what)
        text_printf(&tip, ", most often as %.100s", box->only_site->what);
    return text_take(&tip);
}

/* The folders are left to the tip, so that the line's number has a chance to fit. */
static void write_label(Text *name, Text *rest, const Box *box)
{
    Frame frame = *box->first;
    frame.file = frame.file ? (char *)os_path_name(frame.file) : NULL;
    functions_add_name(name, &frame);
    if (box->frame_count == 1)
        stacks_place(rest, " ", &frame);
    else if (name->length)
        text_printf(rest, " and %zu more", box->frame_count - 1);
    else
        text_printf(rest, "%zu library frames", box->frame_count);
}

static void draw_box(Text *out, const Drawing *drawing, const Box *box)
{
    const double whole = drawing->boxes[0].rate;
    Text name = {0}, rest = {0};
    write_label(&name, &rest, box);
    char *tip = tip_of(drawing, box);
    FILL(out, "frame", {"look", LOOK_CLASSES[box->look]}, {"row", slot_count(box->row).text},
         {"left", slot_share(box->taken / whole).text},
         {"width", slot_share(box->rate / whole).text}, {"tip", tip}, {"name", name.data},
         {"rest", rest.data});
    free(tip);
    text_free(&name);
    text_free(&rest);
}

static void draw(Text *out, Drawing *drawing)
{
    Text frames = {0};
    for (Box *box = drawing->boxes + 1; box < drawing->boxes + drawing->count; box++) {
        box->taken = drawing->boxes[box->caller].taken;
        drawing->boxes[box->caller].taken += box->rate;
        draw_box(&frames, drawing, box);
    }
    FILL(out, is_retained(drawing->run) ? "retained flame" : "flame",
         {"title", drawing->graph->title}, {"rate", rate_of(drawing, drawing->boxes).text},
         {"frames", .markup = &frames});
}

void flame_write(Text *out, const Run *run)
{
    for (const Graph *graph = GRAPHS; graph < GRAPHS + COUNT_OF(GRAPHS); graph++) {
        Drawing drawing = {run, graph};
        APPEND(drawing.boxes, drawing.count, (Box){0});
        for (size_t i = 0; i < run->analysis.sites.count; i++)
            if (graph->kinds & 1U << run->analysis.sites.items[i].kind)
                add_site(&drawing, &run->analysis.sites.items[i]);
        if (drawing.count > 1)
            draw(out, &drawing);
        for (size_t i = 0; i < drawing.count; i++)
            free(drawing.boxes[i].frames);
        free(drawing.boxes);
    }
}
