#include "base/index.h"

#include "base/memory.h"
#include "base/random.h"

enum { LEAST_CAPACITY = 64 };

/* The key's place, or the empty one that it would take. */
static size_t place_of(const Index *index, uint64_t key)
{
    size_t at = (size_t)random_next(&(uint64_t){key}) & (index->capacity - 1);
    while (index->values[at] && index->keys[at] != key)
        at = (at + 1) & (index->capacity - 1);
    return at;
}

static void put(Index *index, uint64_t key, uint32_t value)
{
    const size_t at = place_of(index, key);
    index->count += !index->values[at];
    index->keys[at] = key;
    index->values[at] = value;
}

static void enlarge(Index *index)
{
    const size_t capacity = MAX_OF(2 * index->capacity, (size_t)LEAST_CAPACITY);
    Index larger = {memory_new(capacity, sizeof *larger.keys),
                    memory_new(capacity, sizeof *larger.values), .capacity = capacity};
    for (size_t i = 0; i < index->capacity; i++)
        if (index->values[i])
            put(&larger, index->keys[i], index->values[i]);
    Index smaller = *index;
    *index = larger;
    index_free(&smaller);
}

uint32_t index_get(const Index *index, uint64_t key)
{
    return index->capacity ? index->values[place_of(index, key)] : 0;
}

void index_set(Index *index, uint64_t key, uint32_t value)
{
    if (3 * index->count >= 2 * index->capacity)
        enlarge(index);
    put(index, key, value);
}

void index_free(Index *index)
{
    free(index->keys);
    free(index->values);
    *index = (Index){0};
}

uint64_t index_key_of_text(const char *text, size_t length)
{
    uint64_t key = 0xCBF29CE484222325u; /* FNV-1a */
    for (size_t i = 0; i < length; i++)
        key = (key ^ (uint8_t)text[i]) * 0x100000001B3u;
    return key;
}

uint64_t index_key_of_pair(uint64_t first, uint64_t second)
{
    return random_next(&first) ^ second;
}
