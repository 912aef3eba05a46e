#include "reports/documents/holder_tree.h"

#include <math.h>

#include "reports/documents/template.h"
#include "reports/text/holders.h"
#include "reports/text/stacks.h"

static bool begin_alike(const Holder *a, const Holder *b, size_t steps)
{
    size_t same = 0;
    while (same < steps && same < a->path.count && same < b->path.count &&
           string_equal(a->path.items[same], b->path.items[same]))
        same++;
    return same == steps;
}

static void add_holder(Text *out, const Run *run, const Holder *holder)
{
    Text facts = {0}, made = {0};
    holders_write_facts(&facts, run, holder);
    const Site *site = holder->site_count ? &run->analysis.sites.items[holder->sites[0]] : NULL;
    if (site && site->lead < site->frame_count) {
        text_add(&made, "Made at ");
        stacks_frame(&made, &site->frames[site->lead]);
        text_add(&made, ". ");
    }
    FILL(out, "holder", {"width", slot_percent(fmax(holder->share, 0)).text}, {"facts", facts.data},
         {"guess", holder->is_guess ? "A guess from the sizes of its objects. " : NULL},
         {"made", made.data}, {"remedy", holders_remedy(holder)});
    text_free(&facts);
    text_free(&made);
}

/* The branches below the first `depth` steps of this holder's path. */
// NOLINTNEXTLINE(misc-no-recursion): a path has a few dozen steps at most
static void add_branches(Text *out, const Run *run, const Holder *above, size_t depth)
{
    const Holder *all = run->analysis.holders.items, *end = all + run->analysis.holders.count;
    for (const Holder *holder = all; holder < end; holder++) {
        const Holder *first = all;
        while (first < holder && !begin_alike(first, holder, depth + 1))
            first++;
        if (first != holder || holder->path.count <= depth || !begin_alike(holder, above, depth))
            continue;
        Text here = {0}, below = {0};
        for (const Holder *each = holder; each < end; each++)
            if (each->path.count == depth + 1 && begin_alike(each, holder, depth + 1))
                add_holder(&here, run, each);
        add_branches(&below, run, holder, depth + 1);
        FILL(out, "holder step", {"look", here.length ? "lead" : "caller"},
             {"name", holder->path.items[depth]}, {"holders", .markup = &here},
             {"branches", .markup = &below});
    }
}

void holder_tree_write(Text *out, const Run *run)
{
    Text branches = {0};
    if (!holders_have_path(&run->analysis.holders))
        return;
    add_branches(&branches, run, run->analysis.holders.items, 0);
    FILL(out, "holder tree", {"branches", .markup = &branches});
}
