#include "base/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

#include "base/memory.h"

static void reserve(Text *text, size_t more)
{
    if (text->data && text->length + more < text->capacity)
        return;
    text->capacity = (text->length + more) * 2 + 32;
    text->data = memory_resize(text->data, text->capacity, 1);
}

void text_add_bytes(Text *text, const void *bytes, size_t length)
{
    reserve(text, length);
    memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void text_add(Text *text, const char *string)
{
    text_add_bytes(text, string, strlen(string));
}

void text_add_char(Text *text, char c)
{
    text_add_bytes(text, &c, 1);
}

PRINTF_LIKE(2, 0) static void add_formatted(Text *text, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    reserve(text, 64);
    const size_t room = text->capacity - text->length;
    const size_t length = (size_t)vsnprintf(text->data + text->length, room, format, arguments);
    if (length >= room) {
        reserve(text, length);
        vsnprintf(text->data + text->length, length + 1, format, again);
    }
    text->length += length;
    va_end(again);
}

void text_printf(Text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_formatted(text, format, arguments);
    va_end(arguments);
}

void text_add_shell_word(Text *text, const char *word)
{
    bool plain = *word != '\0';
    for (const char *c = word; *c; c++)
        plain = plain && (isalnum((unsigned char)*c) || strchr("_-+=./:,@%", *c));
    if (plain) {
        text_add(text, word);
        return;
    }
    text_add_char(text, '\'');
    for (const char *c = word; *c; c++)
        text_printf(text, *c == '\'' ? "'\\%c'" : "%c", *c);
    text_add_char(text, '\'');
}

void text_clear(Text *text)
{
    text->length = 0;
    if (text->data)
        text->data[0] = '\0';
}

void text_free(Text *text)
{
    free(text->data);
    *text = (Text){0};
}

const char *text_string(const Text *text)
{
    return text->data ? text->data : "";
}

char *text_take(Text *text)
{
    text_add(text, "");
    char *data = text->data;
    *text = (Text){0};
    return data;
}

char *string_copy(const char *string)
{
    if (!string)
        return NULL;
    const size_t size = strlen(string) + 1;
    return memcpy(memory_new(size, 1), string, size);
}

char *string_printf(const char *format, ...)
{
    Text text = {0};
    va_list arguments;
    va_start(arguments, format);
    add_formatted(&text, format, arguments);
    va_end(arguments);
    return text_take(&text);
}

/* The length of the character at `bytes`, or 0 if it is a C1 control, or UTF-8 or XML forbids it.
 */
static size_t character_length(const uint8_t *bytes, size_t left)
{
    utf8proc_int32_t code;
    const utf8proc_ssize_t length = utf8proc_iterate(bytes, (utf8proc_ssize_t)left, &code);
    const bool is_c1_control = code >= 0x80 && code < 0xA0;
    return length < 0 || is_c1_control || code == 0xFFFE || code == 0xFFFF ? 0 : (size_t)length;
}

static size_t escape_length(const uint8_t *bytes, size_t left)
{
    size_t i = 2;
    if (left > 1 && bytes[1] == '[') {
        while (i < left && bytes[i] >= 0x20 && bytes[i] < 0x40)
            i++;
        i++;
    } else if (left > 1 && (bytes[1] == '(' || bytes[1] == ')')) {
        i++;
    }
    return MIN_OF(i, left);
}

char *string_clean(const char *bytes, size_t length)
{
    Text clean = {0};
    for (size_t i = 0; i < length;) {
        const uint8_t *at = (const uint8_t *)bytes + i;
        const size_t size = character_length(at, length - i);
        if (!size)
            text_add(&clean, "\xEF\xBF\xBD");
        else if ((*at >= ' ' && *at != 0x7F) || *at == '\t' || *at == '\n')
            text_add_bytes(&clean, at, size);
        i += *at == 0x1B ? escape_length(at, length - i) : MAX_OF(size, 1);
    }
    return text_take(&clean);
}

void string_replace(char **owner, const char *string)
{
    char *copy = string_copy(string);
    free(*owner);
    *owner = copy;
}

void string_substitute(char **owner, const char *part, const char *with)
{
    Text whole = {0};
    const char *rest = *owner;
    for (const char *found; (found = strstr(rest, part)); rest = found + strlen(part))
        text_printf(&whole, "%.*s%s", (int)(found - rest), rest, with);
    text_add(&whole, rest);
    free(*owner);
    *owner = text_take(&whole);
}

bool string_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool string_starts(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool string_is_digits(const char *string)
{
    return *string && !string[strspn(string, "0123456789")];
}

bool string_ends(const char *string, const char *suffix)
{
    const size_t length = strlen(string), tail = strlen(suffix);
    return length >= tail && strcmp(string + length - tail, suffix) == 0;
}

void strings_take(Strings *strings, char *string)
{
    strings->items = memory_resize(strings->items, strings->count + 2, sizeof *strings->items);
    strings->items[strings->count++] = string;
    strings->items[strings->count] = NULL;
}

void strings_add(Strings *strings, const char *string)
{
    strings_take(strings, string_copy(string));
}

void strings_add_all(Strings *strings, const Strings *more)
{
    for (size_t i = 0; i < more->count; i++)
        strings_add(strings, more->items[i]);
}

bool strings_have(const Strings *strings, const char *string)
{
    for (size_t i = 0; i < strings->count; i++)
        if (string_equal(strings->items[i], string))
            return true;
    return false;
}

void strings_free(Strings *strings)
{
    for (size_t i = 0; i < strings->count; i++)
        free(strings->items[i]);
    free(strings->items);
    *strings = (Strings){0};
}

/* Edits between two names, where swapping neighbours is one edit. */
static size_t edit_distance(const char *a, const char *b)
{
    enum { LONGEST = 63 };
    const size_t rows = strnlen(a, LONGEST), columns = strnlen(b, LONGEST);
    size_t cost[LONGEST + 1][LONGEST + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i && j) {
                best = MIN_OF(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = MIN_OF(best, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN_OF(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

void suggestion_offer(Suggestion *suggestion, const char *name)
{
    size_t distance = edit_distance(suggestion->typed, name);
    if (strlen(suggestion->typed) > 2 && strstr(name, suggestion->typed))
        distance = MIN_OF(distance, 2);
    if (!suggestion->nearest[0] || distance < suggestion->distance) {
        snprintf(suggestion->nearest, sizeof suggestion->nearest, "%s", name);
        suggestion->distance = distance;
    }
    const size_t used = strlen(suggestion->all);
    if (used + strlen(name) + 3 < sizeof suggestion->all)
        snprintf(suggestion->all + used, sizeof suggestion->all - used, used ? ", %s" : "%s", name);
}

bool suggestion_give(const Suggestion *suggestion, Error *error)
{
    if (!suggestion->nearest[0])
        return false;
    if (suggestion->distance <= 2 + strlen(suggestion->typed) / 6)
        return error_append(error, " Did you mean '%s'?", suggestion->nearest);
    return error_append(error, " Choose from: %s.", suggestion->all);
}
