#include "reports/text/holders.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "reports/text/layout.h"
#include "reports/text/stacks.h"
#include "reports/text/words.h"

static const char *const REMEDIES[HOLDER_KINDS] = {
    [HOLDER_TIMERS] = "These are pending timers. Each keeps its callback until it fires, so cancel "
                      "it when its work is done, and see that the queue drops it.",
    [HOLDER_LISTENERS] = "These are an emitter's listeners. Remove each one when its work is done, "
                         "or add it only once.",
    [HOLDER_PROMISE] = "This is a promise that never settles, and it keeps all that waits for it. "
                       "Wait for it once, and not in every race or chain.",
    [HOLDER_SHUTDOWN_HOOKS] = "The JVM keeps these until it shuts down. Remove each hook when its "
                              "owner is closed, and delete files yourself, without deleteOnExit.",
    [HOLDER_CLASS_LOADERS] = "Each item keeps a class loader, with all of its classes. Remove it "
                             "when the loader is done with, or refer to its classes weakly.",
    [HOLDER_AUTOGRAD] =
        "This tensor keeps the autograd graph of all that went into it. Use .item() "
        "or .detach() on what you add to it.",
    [HOLDER_MODULE_HOOKS] = "These are a PyTorch module's hooks. Register each one once, or call "
                            "remove() on its handle.",
    [HOLDER_FUNCTION_CACHE] = "This is a function's cache. It keeps every argument, `self` too, so "
                              "give it a maxsize, or keep the cache in the instance.",
    [HOLDER_EXCEPTIONS] = "These are exceptions, and each keeps the frames that it passed through. "
                          "Keep only the message.",
    [HOLDER_LOG_HANDLERS] = "These are a logger's handlers. Add one only once, or remove and close "
                            "it when its work is done.",
    [HOLDER_LOGGERS] = "A logger is never freed. Use a few fixed names, and put what varies in the "
                       "message.",
    [HOLDER_THREAD_LOCAL] =
        "This is a thread's own value, which lasts as long as the thread. Clear "
        "it when each piece of work is done.",
    [HOLDER_THREADS] =
        "Threads that are still running keep these. Shut each one down when its work "
        "is done.",
    [HOLDER_MODULES] =
        "A module lists all that it has required, even those taken out of the cache. "
        "Remove the old one from `module.children` too.",
    [HOLDER_NATIVE_CODE] = "No variable leads to this memory: only an extension or the runtime "
                           "itself refers to it. Look for a missing release there, or for a fixed "
                           "version of it.",
    [HOLDER_GARBAGE] = "This is garbage in cycles, which Python has not collected yet. Break the "
                       "cycle with a weak reference, and do not switch off the collector.",
};

const char *holders_remedy(const Holder *holder)
{
    return REMEDIES[holder->kind];
}

/* module app.js > cache > [*] */
static void holders_write_path(Text *out, const Holder *holder)
{
    for (size_t i = 0; i < holder->path.count; i++)
        text_printf(out, "%s%s", i ? " > " : "", holder->path.items[i]);
}

static Phrase weight_of(const Run *run, const Holder *holder)
{
    return isnan(holder->per_second) ? units_size(holder->retained_bytes)
                                     : words_rate(run, holder->per_second, UNIT_BYTES);
}

static void add_items(Text *out, double per_second)
{
    const bool is_slow = per_second < 1;
    const double count = round(is_slow ? 60 * per_second : per_second);
    text_printf(out, "%s more item%s a %s", units_count(count).text, count == 1 ? "" : "s",
                is_slow ? "minute" : "second");
}

void holders_write_facts(Text *out, const Run *run, const Holder *holder)
{
    if (holder->type)
        text_printf(out, "%s, ", holder->type);
    const Finding *heap = run_finding_of(run, SERIES_LIVE_HEAP);
    if (run->plan.workload == WORKLOAD_FUNCTION && heap->verdict == VERDICT_GROWTH)
        text_printf(
            out, "about %s",
            words_step_rate(run, holder->per_second * heap->per_step / heap->per_second, UNIT_BYTES)
                .text);
    else if (holder->items_per_second >= 1.0 / 60)
        add_items(out, holder->items_per_second);
    else
        text_add(out, weight_of(run, holder).text);
    if (holder->share >= 0)
        text_printf(out, ", %s%.0f%% of %s", holder->share < 0.01 ? "under " : "",
                    fmax(100 * holder->share, 1),
                    isnan(holder->per_second) ? "what is retained" : "the growth");
}

/* The path stays on one line, to be searched for. */
static void add_heading(Text *out, const Run *run, const Holder *holder, const char *indent)
{
    Text heading = {0}, facts = {0};
    const bool is_garbage = holder->kind == HOLDER_GARBAGE;
    text_printf(&heading, "%s%s  ", indent, holder->is_guess ? "Probably held by" : "Held by");
    if (is_garbage)
        text_add(&heading, "nothing");
    else
        holders_write_path(&heading, holder);
    holders_write_facts(&facts, run, holder);
    char *line = layout_line(heading.data), *more = layout_line(facts.data);
    const bool fits = strlen(line) + strlen(more) + strlen("  ()") <= LAYOUT_COLUMNS;
    text_printf(out, "%s%s%s  (%s)\n", line, fits ? "" : "\n", fits ? "" : indent, more);
    free(line);
    free(more);
    text_free(&heading);
    text_free(&facts);
}

void holders_write_one(Text *out, const Run *run, size_t position, const char *indent)
{
    const Holder *holder = &run->analysis.holders.items[position];
    char *deeper = string_printf("%s  ", indent);
    add_heading(out, run, holder, indent);
    const Site *site = holder->site_count ? &run->analysis.sites.items[holder->sites[0]] : NULL;
    if (site && site->lead < site->frame_count) {
        size_t innermost = 0;
        while (innermost < site->lead && site->frames[innermost].folded)
            innermost++;
        stacks_write_frame(out, deeper, "made at  ", &site->frames[innermost]);
        if (innermost != site->lead)
            stacks_write_frame(out, deeper, "   from  ", &site->frames[site->lead]);
    }
    if (holders_remedy(holder))
        layout_sentence(out, deeper, holders_remedy(holder));
    free(deeper);
}

void holders_write(Text *out, const Run *run, const char *indent, size_t most)
{
    const Holders *holders = &run->analysis.holders;
    if (!holders_have_path(holders))
        return;
    for (size_t i = 0; i < holders->count && i < most; i++)
        holders_write_one(out, run, i, indent);
    if (holders->count > most)
        text_printf(out, "%s'soak show --frames' has %s.\n", indent,
                    units_counted((double)(holders->count - most), "more holder").text);
    if (holders->items->is_guess)
        layout_sentence(
            out, indent,
            holders->items->language == LANGUAGE_JAVASCRIPT
                ? "That is a guess from the sizes of the objects. To be sure, end the run "
                  "with --duration while the program is at work."
                : "Some of these may only replace their items. A longer run, ended by --duration, "
                  "tells them apart.");
}

void holders_write_absence(Text *out, const Run *run)
{
    const Holders *holders = &run->analysis.holders;
    const bool had_ended = recording_event(&run->recording, EVENT_SNAPSHOT_AT_EXIT);
    if (holders_have_path(holders) || run->analysis.verdict < VERDICT_RETAINED ||
        !(had_ended || recording_event(&run->recording, EVENT_SNAPSHOTS)))
        return;
    text_add(out, "A snapshot of the heap showed no one container that holds it.");
    for (size_t i = 0; i < holders->count; i++)
        text_printf(out, "%s%s (%s)", i ? ", " : " The types that pile up are ",
                    holders->items[i].type, weight_of(run, &holders->items[i]).text);
    text_add(out, holders->count ? "." : "");
    if (had_ended)
        text_add(out, " The program was exiting by then, so what only local variables held "
                      "was gone. End the run with --duration while it is at work.");
}
