/* Strings: a growing buffer, copies, and help with mistyped names. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

/* Starts as {0}. The data always ends in a NUL that the length leaves out. */
typedef struct {
    char *data;
    size_t length, capacity;
} Text;

void text_add_bytes(Text *text, const void *bytes, size_t length);
void text_add(Text *text, const char *string);
void text_add_char(Text *text, char c);
void text_printf(Text *text, const char *format, ...) PRINTF_LIKE(2, 3);
/* Adds a word, quoted if need be, so that a POSIX shell reads it back unchanged. */
void text_add_shell_word(Text *text, const char *word);
void text_clear(Text *text);
void text_free(Text *text);
const char *text_string(const Text *text); /* never NULL */
char *text_take(Text *text);               /* the caller frees it; the buffer is left empty */

/* The caller frees these. */
char *string_copy(const char *string); /* NULL for NULL */
char *string_printf(const char *format, ...) PRINTF_LIKE(1, 2);
/* Valid UTF-8 with no terminal escapes and no control bytes but tab and newline. */
char *string_clean(const char *bytes, size_t length);

void string_replace(char **owner, const char *string);
void string_substitute(char **owner, const char *part, const char *with); /* wherever it occurs */
bool string_equal(const char *a, const char *b); /* NULL equals only NULL */
bool string_starts(const char *string, const char *prefix);
bool string_ends(const char *string, const char *suffix);
bool string_is_digits(const char *string); /* one or more, and nothing else */

/* A list that owns its strings. Starts as {0}. Once it has any, a NULL follows the last. */
typedef struct {
    char **items;
    size_t count;
} Strings;

void strings_add(Strings *strings, const char *string);
void strings_take(Strings *strings, char *string); /* the list frees it */
void strings_add_all(Strings *strings, const Strings *more);
bool strings_have(const Strings *strings, const char *string);
void strings_free(Strings *strings);

/* Offer it every valid name, then add its advice to an error. Starts as {.typed = name}. */
typedef struct {
    const char *typed;
    char nearest[128], all[400];
    size_t distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *name);
/* Appends " Did you mean 'x'?" or, where nothing is near, the choices. Returns false. */
bool suggestion_give(const Suggestion *suggestion, Error *error);
