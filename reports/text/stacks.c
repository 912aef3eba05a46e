#include "reports/text/stacks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "reports/text/functions.h"
#include "reports/text/layout.h"
#include "reports/text/words.h"

/* On a line that is too long, a name gives way down to the first width, then the file's folders,
 * and then the name again. */
enum { USUAL_NAME_WIDTH = 40, LEAST_NAME_WIDTH = 20 };
static const char GAP[] = "  ", CUT[] = "...";

void stacks_place(Text *out, const char *before, const Frame *frame)
{
    if (frame->file && frame->line)
        text_printf(out, "%s%s:%lld", before, frame->file, (long long)frame->line);
    else if (frame->file)
        text_printf(out, "%s%s", before, frame->file);
    else if (frame->language == LANGUAGE_NATIVE && frame->module)
        text_printf(out, "%s%s+0x%llx", before, frame->module, (unsigned long long)frame->offset);
    else if (!frame->function)
        text_printf(out, "%s(generated code)", before);
}

void stacks_frame(Text *out, const Frame *frame)
{
    functions_add_name(out, frame);
    stacks_place(out, frame->function ? GAP : "", frame);
}

double stacks_per_second(const Site *site)
{
    return site->kind == SITE_THREADS ? site->per_second * site->count / site->live_bytes
                                      : site_weight(site);
}

static void add_line(Text *out, const char *indent, const char *line)
{
    char *safe = layout_line(line);
    text_printf(out, "%s%s\n", indent, safe);
    free(safe);
}

/* Drops its leading folders, as far as it has any. */
static void shorten_place(Text *place, size_t width)
{
    const char *rest = text_string(place);
    for (const char *slash; strlen(rest) + (rest > place->data ? strlen(CUT) : 0) > width &&
                            *rest && (slash = strchr(rest + 1, '/'));)
        rest = slash;
    if (place->length <= strlen(CUT) + strlen(rest))
        return;
    Text shorter = {0};
    text_printf(&shorter, "%s%s", CUT, rest);
    text_free(place);
    *place = shorter;
}

static size_t left_of(size_t room, size_t taken, size_t least)
{
    return room > taken + least ? room - taken : least;
}

/* Widths are in bytes, which are never fewer than the columns. */
void stacks_write_frame(Text *out, const char *indent, const char *relation, const Frame *frame)
{
    Text line = {0}, name = {0}, place = {0};
    text_add(&line, relation);
    const size_t room = left_of(LAYOUT_COLUMNS, strlen(indent) + line.length + strlen(GAP), 0);
    stacks_place(&place, "", frame);
    functions_add_short_name(&name, frame, left_of(room, place.length, USUAL_NAME_WIDTH));
    shorten_place(&place, left_of(room, name.length, 0));
    functions_add_short_name(&line, frame, left_of(room, place.length, LEAST_NAME_WIDTH));
    text_printf(&line, "%s%s", name.length && place.length ? GAP : "", text_string(&place));
    add_line(out, indent, line.data);
    text_free(&line);
    text_free(&name);
    text_free(&place);
}

static void add_frames(Text *out, const Site *site, const char *indent, size_t most)
{
    if (site->lead >= site->frame_count)
        return;
    stacks_write_frame(out, indent, "    ", &site->frames[site->lead]);
    size_t shown = 1, innermost = 0;
    while (innermost < site->lead && site->frames[innermost].folded)
        innermost++;
    for (size_t i = site->lead; i-- > 0;) {
        const bool is_call = i + 1 == site->lead;
        if (is_call || i == innermost || (!site->frames[i].folded && shown + 1 < most)) {
            stacks_write_frame(out, indent,
                               is_call          ? "      calls "
                               : i == innermost ? "      down to "
                                                : "      through ",
                               &site->frames[i]);
            shown++;
        }
    }
    for (size_t i = site->lead + 1; i < site->frame_count && shown < most; i++) {
        if (!site->frames[i].folded) {
            stacks_write_frame(out, indent, "      from ", &site->frames[i]);
            shown++;
        }
    }
    if (shown < site->frame_count)
        text_printf(out, "%s      (and %zu more frame%s)\n", indent, site->frame_count - shown,
                    site->frame_count - shown > 1 ? "s" : "");
}

static void add_heading(Text *out, const Run *run, const Site *site)
{
    const Phrase rate = run->plan.workload == WORKLOAD_FUNCTION
                            ? words_step_rate(run, site->per_step, UNIT_BYTES)
                            : words_rate(run, site->per_second, UNIT_BYTES);
    const char *place = site->kind == SITE_GPU       ? " on the GPU"
                        : site->kind == SITE_TENSORS ? " in tensors"
                                                     : "";
    if (site->kind == SITE_UNCOLLECTED) {
        text_printf(out, "piles up %s of native memory until a collection frees it", rate.text);
        return;
    }
    if (site->kind == SITE_THREADS) {
        text_printf(out, "starts %s, %s, and reached %s",
                    site->frame_count && site->frames[0].language == LANGUAGE_GO
                        ? "goroutines that do not end"
                        : "threads that stay or are never joined",
                    words_rate(run, stacks_per_second(site), UNIT_NUMBER).text,
                    units_count(site->count).text);
        return;
    }
    if (isnan(site->per_second)) {
        text_printf(out, "still holds %s%s after teardown, %.0f%% of what is retained",
                    units_size(site->live_bytes).text, place, 100 * site->share);
        return;
    }
    text_printf(out, "grows by %s%s", rate.text, place);
    if (!isnan(site->share))
        text_printf(out, ", %.0f%% of the growth,", 100 * site->share);
    text_printf(out, " and reached %s", units_size(site->live_bytes).text);
    if (site->what)
        text_printf(out, ", most often as %.100s", site->what);
}

static void add_title(Text *out, const Run *run, size_t position, const char *indent)
{
    Text heading = {0};
    text_printf(&heading, "Site %zu ", position + 1);
    add_heading(&heading, run, &run->analysis.sites.items[position]);
    text_add_char(&heading, ':');
    layout_sentence(out, indent, heading.data);
    text_free(&heading);
}

void stacks_write_site(Text *out, const Run *run, size_t position, const char *indent,
                       size_t most_frames)
{
    add_title(out, run, position, indent);
    add_frames(out, &run->analysis.sites.items[position], indent, most_frames);
}

void stacks_write_whole(Text *out, const Run *run, const char *indent)
{
    for (size_t position = 0; position < run->analysis.sites.count; position++) {
        const Site *site = &run->analysis.sites.items[position];
        add_title(out, run, position, indent);
        for (size_t i = 0; i < site->frame_count; i++) {
            Text line = {0};
            text_add(&line, i == site->lead ? "  > " : "    ");
            stacks_frame(&line, &site->frames[i]);
            add_line(out, indent, line.data);
            text_free(&line);
        }
    }
}

void stacks_write(Text *out, const Run *run, const char *indent, size_t most_sites,
                  size_t most_frames)
{
    for (size_t i = 0; i < run->analysis.sites.count && i < most_sites; i++)
        stacks_write_site(out, run, i, indent, most_frames);
    if (run->analysis.sites.count > most_sites)
        text_printf(out, "%s'soak show --frames' has %zu more, and every frame.\n", indent,
                    run->analysis.sites.count - most_sites);
}
