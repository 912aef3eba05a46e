/* A hash table from 64-bit keys to numbers above 0. Starts as {0}. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t *keys;
    uint32_t *values;
    size_t count, capacity;
} Index;

uint32_t index_get(const Index *index, uint64_t key); /* 0 if the key is not there */
void index_set(Index *index, uint64_t key, uint32_t value);
void index_free(Index *index);

uint64_t index_key_of_text(const char *text, size_t length);
uint64_t index_key_of_pair(uint64_t first, uint64_t second);
