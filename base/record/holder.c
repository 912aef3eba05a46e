#include "base/record/holder.h"

#include <math.h>

#include "base/memory.h"

#define HOLDER_KIND_NAME(id, name) name,
const char *const HOLDER_KIND_NAMES[HOLDER_KINDS] = {EACH_HOLDER_KIND(HOLDER_KIND_NAME)};

double holder_weight(const Holder *holder)
{
    return isnan(holder->per_second) ? holder->retained_bytes : holder->per_second;
}

void holder_free(Holder *holder)
{
    strings_free(&holder->path);
    free(holder->type);
    free(holder->sites);
    *holder = (Holder){0};
}

static Holder holder_copy(const Holder *holder)
{
    Holder copy = *holder;
    copy.path = (Strings){0}, copy.sites = NULL, copy.site_count = 0;
    strings_add_all(&copy.path, &holder->path);
    copy.type = string_copy(holder->type);
    for (size_t i = 0; i < holder->site_count; i++)
        APPEND(copy.sites, copy.site_count, holder->sites[i]);
    return copy;
}

Holders holders_copy(const Holders *holders)
{
    Holders copy = {0};
    for (size_t i = 0; i < holders->count; i++)
        APPEND(copy.items, copy.count, holder_copy(&holders->items[i]));
    return copy;
}

void holders_free(Holders *holders)
{
    for (size_t i = 0; i < holders->count; i++)
        holder_free(&holders->items[i]);
    free(holders->items);
    *holders = (Holders){0};
}

bool holders_have_path(const Holders *holders)
{
    return holders->count && holders->items[0].kind != HOLDER_NOT_FOUND;
}
