#include "reports/documents/folded.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "reports/text/functions.h"
#include "reports/text/layout.h"
#include "reports/text/stacks.h"

/* Weights are whole numbers, and a week's run can find a leak of under a byte a second. */
static const double SECONDS_PER_WEIGHT = 3600;

/* Bytes that are not growth of the process's memory get a root of their own. */
static const char *const ROOTS[SITE_KINDS] = {[SITE_THREADS] = "[thread stacks];",
                                              [SITE_GPU] = "[GPU];",
                                              [SITE_TENSORS] = "[tensors];",
                                              [SITE_UNCOLLECTED] = "[uncollected];"};

/* The format has no escapes. Semicolons part frames, and some readers also end a line at Unicode's
 * line breaks, or skip one that starts with "# ". */
static void add_harmless(Text *out, const char *text)
{
    static const char *const SWAPS[][2] = {
        {";", ","}, {"\xC2\x85", "_"}, {"\xE2\x80\xA8", "_"}, {"\xE2\x80\xA9", "_"}, {"# ", "#_"}};
    char *line = layout_line(text);
    for (const char *at = line + strspn(line, " "); *at;) {
        size_t i = 0;
        while (i < COUNT_OF(SWAPS) && !string_starts(at, SWAPS[i][0]))
            i++;
        text_add_bytes(out, i < COUNT_OF(SWAPS) ? SWAPS[i][1] : at,
                       i < COUNT_OF(SWAPS) ? strlen(SWAPS[i][1]) : 1);
        at += i < COUNT_OF(SWAPS) ? strlen(SWAPS[i][0]) : 1;
    }
    free(line);
}

/* It always ends in a parenthesis, since a number there would be read as a second weight. */
static void add_frame(Text *out, const Frame *frame)
{
    Text name = {0}, place = {0};
    functions_add_name(&name, frame);
    if (frame->function || frame->file || frame->module)
        stacks_place(&place, "", frame);
    text_add(&name, name.length ? " (" : "(");
    add_harmless(out, name.data);
    add_harmless(out, place.length ? place.data : "unknown");
    text_add_char(out, ')');
    text_free(&name);
    text_free(&place);
}

void folded_write(Text *out, const Run *run)
{
    for (const Site *site = run->analysis.sites.items;
         site < run->analysis.sites.items + run->analysis.sites.count; site++) {
        text_add(out, ROOTS[site->kind] ? ROOTS[site->kind] : "");
        if (!site->frame_count)
            add_frame(out, &(Frame){0});
        for (size_t i = site->frame_count; i-- > 0;) {
            add_frame(out, &site->frames[i]);
            text_add(out, i ? ";" : "");
        }
        const double weight =
            isnan(site->per_second) ? site->live_bytes : site->per_second * SECONDS_PER_WEIGHT;
        text_printf(out, " %.0f\n", fmax(1, weight));
    }
}
