/* Linked in place of ../symbols.c where there is no native probe, and no libdw. */
#include "harness/runtimes/native/symbols.h"

#include "base/memory.h"

void symbols_stay_local(Pairs *for_workloads)
{
    (void)for_workloads;
}

Symbols *symbols_open(void)
{
    return NULL;
}

void symbols_close(Symbols *symbols)
{
    (void)symbols;
}

/* Only a script's frame whose name found no room in the table comes here. */
void symbols_add_frames(Symbols *symbols, const Frame *raw, Site *site)
{
    (void)symbols;
    APPEND(site->frames, site->frame_count, (Frame){.offset = raw->offset});
}
