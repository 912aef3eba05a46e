#include "harness/runtimes/node/source_words.h"

#include <ctype.h>
#include <string.h>

#include "base/memory.h"
#include "harness/runtimes/dump.h"

enum { LONGEST_WORD = 100 };

void source_words_add(Index *words, const char *word)
{
    index_set(words, index_key_of_text(word, strlen(word)), 1);
}

bool source_words_have(const Index *words, const char *word)
{
    return index_get(words, index_key_of_text(word, strlen(word)));
}

static bool is_quote(uint8_t c)
{
    return c == '"' || c == '\'' || c == '`';
}

static void add_words_of(Index *words, Dump *source)
{
    char word[LONGEST_WORD];
    size_t length = 0;
    for (uint8_t before = 0; !source->is_short;) {
        const uint8_t c = dump_byte(source);
        if (isalnum(c) || c == '_' || c == '$' || c >= 0x80) {
            word[MIN_OF(length, sizeof word - 1)] = (char)c;
            length++;
            continue;
        }
        if (length && length < sizeof word && !isdigit((uint8_t)*word) && !is_quote(before) &&
            !is_quote(c))
            index_set(words, index_key_of_text(word, length), 1);
        length = 0, before = c;
    }
}

void source_words_add_script(Index *words, const char *root, const char *script)
{
    const char *path = script + (string_starts(script, "file://") ? strlen("file://") : 0);
    const uint64_t was_read = ~index_key_of_text(path, strlen(path)); /* a key that is no word's */
    if (index_get(words, was_read))
        return;
    index_set(words, was_read, 1);
    char *whole = string_printf("%s%s", root, path);
    OsHandle file = *path && (*path == '/' || path[1] == ':') ? os_file_open(whole) : OS_NO_HANDLE;
    free(whole);
    if (file == OS_NO_HANDLE)
        return;
    Dump *source = dump_open(file);
    add_words_of(words, source);
    free(source);
    os_close(&file);
}
