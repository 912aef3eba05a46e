#include "base/pairs.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"

static Pair *find(const Pairs *pairs, const char *key)
{
    for (size_t i = 0; i < pairs->count; i++)
        if (string_equal(pairs->items[i].key, key))
            return &pairs->items[i];
    return NULL;
}

void pairs_set(Pairs *pairs, const char *key, const char *value)
{
    Pair *pair = find(pairs, key);
    if (pair)
        string_replace(&pair->value, value);
    else
        APPEND(pairs->items, pairs->count, (Pair){string_copy(key), string_copy(value)});
}

void pairs_take(Pairs *pairs, const char *key, char *value)
{
    pairs_set(pairs, key, value);
    free(value);
}

void pairs_set_all(Pairs *pairs, const Pairs *more)
{
    for (size_t i = 0; i < more->count; i++)
        pairs_set(pairs, more->items[i].key, more->items[i].value);
}

const char *pairs_get(const Pairs *pairs, const char *key)
{
    const Pair *pair = find(pairs, key);
    return pair ? pair->value : NULL;
}

void pairs_remove(Pairs *pairs, const char *key)
{
    Pair *pair = find(pairs, key);
    if (!pair)
        return;
    free(pair->key);
    free(pair->value);
    pairs->count--;
    memmove(pair, pair + 1, (size_t)(pairs->items + pairs->count - pair) * sizeof *pair);
}

Pairs pairs_copy(const Pairs *pairs)
{
    Pairs copy = {0};
    for (const Pair *pair = pairs->items; pair < pairs->items + pairs->count; pair++)
        APPEND(copy.items, copy.count, (Pair){string_copy(pair->key), string_copy(pair->value)});
    return copy;
}

void pairs_free(Pairs *pairs)
{
    for (size_t i = 0; i < pairs->count; i++) {
        free(pairs->items[i].key);
        free(pairs->items[i].value);
    }
    free(pairs->items);
    *pairs = (Pairs){0};
}
