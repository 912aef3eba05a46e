/* A small ordered map from text to text: tags, notes, options. Starts as {0}, owns its text. */
#pragma once

#include <stddef.h>

typedef struct {
    char *key, *value;
} Pair;

typedef struct {
    Pair *items;
    size_t count;
} Pairs;

void pairs_set(Pairs *pairs, const char *key, const char *value);
void pairs_take(Pairs *pairs, const char *key, char *value); /* sets it, and frees `value` */
void pairs_set_all(Pairs *pairs, const Pairs *more);
const char *pairs_get(const Pairs *pairs, const char *key); /* NULL if absent */
void pairs_remove(Pairs *pairs, const char *key);
Pairs pairs_copy(const Pairs *pairs);
void pairs_free(Pairs *pairs);
