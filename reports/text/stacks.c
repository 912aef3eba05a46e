#include "reports/text/stacks.h"

#include <math.h>

#include "reports/text/functions.h"
#include "reports/text/layout.h"
#include "reports/text/words.h"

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
    stacks_place(out, frame->function ? "  " : "", frame);
}

double stacks_per_second(const Site *site)
{
    return site->kind == SITE_THREADS ? site->per_second * site->count / site->live_bytes
                                      : site->per_second;
}

static void add_frame(Text *out, const char *indent, const char *relation, const Frame *frame)
{
    Text line = {0};
    text_printf(&line, "    %s", relation);
    stacks_frame(&line, frame);
    layout_sentence(out, indent, line.data);
    text_free(&line);
}

static void add_frames(Text *out, const Site *site, const char *indent, size_t most)
{
    if (site->lead >= site->frame_count)
        return;
    add_frame(out, indent, "", &site->frames[site->lead]);
    size_t shown = 1;
    if (site->lead) {
        add_frame(out, indent, "  calls ", &site->frames[site->lead - 1]);
        shown++;
    }
    for (size_t i = site->lead + 1; i < site->frame_count && shown < most; i++) {
        if (!site->frames[i].folded) {
            add_frame(out, indent, "  from ", &site->frames[i]);
            shown++;
        }
    }
    if (shown < site->frame_count)
        text_printf(out, "%s      (and %zu more frame%s)\n", indent, site->frame_count - shown,
                    site->frame_count - shown > 1 ? "s" : "");
}

static void add_heading(Text *out, const Run *run, const Site *site)
{
    const Phrase rate = words_rate(run, site->per_second, UNIT_BYTES);
    if (site->kind == SITE_UNCOLLECTED) {
        text_printf(out, "piles up %s of native memory until a collection frees it", rate.text);
        return;
    }
    if (site->kind == SITE_THREADS) {
        text_printf(out, "starts threads that stay or are never joined, %s, and reached %s",
                    words_rate(run, stacks_per_second(site), UNIT_NUMBER).text,
                    units_count(site->count).text);
        return;
    }
    text_printf(out, "grows by %s%s", rate.text, site->kind == SITE_GPU ? " on the GPU" : "");
    if (!isnan(site->share))
        text_printf(out, ", %.0f%% of the growth,", 100 * site->share);
    text_printf(out, " and reached %s", units_size(site->live_bytes).text);
    if (site->what)
        text_printf(out, ", most often as %.100s", site->what);
}

void stacks_write_site(Text *out, const Run *run, size_t position, const char *indent,
                       size_t most_frames)
{
    Text heading = {0};
    text_printf(&heading, "Site %zu ", position + 1);
    add_heading(&heading, run, &run->analysis.sites.items[position]);
    text_add_char(&heading, ':');
    layout_sentence(out, indent, heading.data);
    text_free(&heading);
    add_frames(out, &run->analysis.sites.items[position], indent, most_frames);
}

void stacks_write(Text *out, const Run *run, const char *indent, size_t most_sites,
                  size_t most_frames)
{
    for (size_t i = 0; i < run->analysis.sites.count && i < most_sites; i++)
        stacks_write_site(out, run, i, indent, most_frames);
    if (run->analysis.sites.count > most_sites)
        text_printf(out, "%sThe JSON has %zu more, and every frame.\n", indent,
                    run->analysis.sites.count - most_sites);
}
