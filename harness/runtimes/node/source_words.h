/* The names in a program's source. An object's property may be a key, and so the program's data.
 * Its name is kept only if it is one of these. The set is an Index, and holds only hashes. */
#pragma once

#include <stdbool.h>

#include "base/index.h"

void source_words_add(Index *words, const char *word);
/* By its path or its URL. A word that touches a quotation mark is a value, and is left out. */
void source_words_add_script(Index *words, const char *root, const char *script);
bool source_words_have(const Index *words, const char *word);
