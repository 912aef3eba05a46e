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

/* An ES module is known by its URL, in which a space is %20. */
static void add_path_of_url(Text *path, const char *url)
{
    const char *at = url + strlen("file://");
    at += at[0] == '/' && at[1] && at[2] == ':'; /* a drive's letter comes first */
    for (; *at; at++) {
        const bool is_escape = *at == '%' && isxdigit((uint8_t)at[1]) && isxdigit((uint8_t)at[2]);
        if (is_escape)
            text_add_char(path, (char)strtoul((char[]){at[1], at[2], '\0'}, NULL, 16));
        else
            text_add_char(path, *at);
        at += is_escape ? 2 : 0;
    }
}

/* OS_NO_HANDLE unless it is in a file. */
static OsHandle open_script(const char *root, const char *script)
{
    Text path = {0};
    text_add(&path, root);
    if (string_starts(script, "file://"))
        add_path_of_url(&path, script);
    else if (*script == '/' || (*script && script[1] == ':'))
        text_add(&path, script);
    const OsHandle file = os_file_open(text_string(&path));
    text_free(&path);
    return file;
}

void source_words_add_script(Index *words, const char *root, const char *script)
{
    const uint64_t was_read = ~index_key_of_text(script, strlen(script)); /* no word's key */
    if (index_get(words, was_read))
        return;
    index_set(words, was_read, 1);
    OsHandle file = open_script(root, script);
    if (file == OS_NO_HANDLE)
        return;
    Dump *source = dump_open(file);
    add_words_of(words, source);
    free(source);
    os_close(&file);
}
