#include "harness/import/lines.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>

#include "base/memory.h"
#include "harness/import/import.h"

enum { CHUNK = 1 << 16 };

typedef struct {
    Lines *lines;
    size_t line_start, count;
    bool plain;        /* the line so far is printable ASCII */
    bool after_return; /* so a newline ends no further line */
    size_t controls;
} Splitter;

static const char *encoding_of(const uint8_t *bytes, size_t length)
{
    size_t zeros[2] = {0, 0};
    const size_t looked = MIN_OF(length, 256);
    for (size_t i = 0; i < looked; i++)
        zeros[i % 2] += bytes[i] ? 0 : 1;
    if (length >= 2 && (!memcmp(bytes, "\xFF\xFE", 2) || (!zeros[0] && zeros[1] > looked / 3)))
        return "UTF-16LE";
    if (length >= 2 && (!memcmp(bytes, "\xFE\xFF", 2) || (!zeros[1] && zeros[0] > looked / 3)))
        return "UTF-16BE";
    return NULL;
}

/* A line that is not UTF-8 is from a legacy Windows code page; the Western one is the guess. */
static char *decoded(const char *line, size_t length)
{
    char *clean = string_clean(line, length);
    if (!strstr(clean, "\xEF\xBF\xBD") || memmem(line, length, "\xEF\xBF\xBD", 3))
        return clean;
    free(clean);
    Text latin = {0};
    for (const uint8_t *c = (const uint8_t *)line; length--; c++) {
        if (*c >= 0xA0)
            text_add_char(&latin, (char)(0xC0 | *c >> 6));
        if (*c < 0x80 || *c >= 0xA0)
            text_add_char(&latin, (char)(*c < 0x80 ? *c : *c & 0xBF));
    }
    clean = string_clean(text_string(&latin), latin.length);
    text_free(&latin);
    return clean;
}

/* Typography that readers should not have to know about. */
static void add_simplified(Text *text, const char *line)
{
    static const char *const SIGNS[][2] = {{"\xEF\xBB\xBF", ""},
                                           {"\xC2\xA0", " "},
                                           {"\xE2\x80\xAF", " "},
                                           {"\xE2\x80\x89", " "},
                                           {"−", "-"},
                                           {"’", "'"},
                                           {"│", "|"},
                                           {"┃", "|"},
                                           {"║", "|"},

                                           {"→", "->"}};
    while (*line) {
        size_t i = *line & 0x80 ? 0 : COUNT_OF(SIGNS);
        while (i < COUNT_OF(SIGNS) && !string_starts(line, SIGNS[i][0]))
            i++;
        const uint8_t *c = (const uint8_t *)line;
        if (c[0] == 0xEF &&
            (c[1] == 0xBC || (c[1] == 0xBD && c[2] < 0x9F))) { /* full-width ASCII */
            text_add_char(text, (char)(' ' + (c[1] & 1) * 64 + (c[2] & 63)));
            line += 3;
        } else if (i == COUNT_OF(SIGNS)) {
            text_add_char(text, *line++);
        } else {
            text_add(text, SIGNS[i][1]);
            line += strlen(SIGNS[i][0]);
        }
    }
}

static void end_line(Splitter *splitter)
{
    Text *text = &splitter->lines->text;
    if (!splitter->plain) {
        char *clean =
            decoded(text->data + splitter->line_start, text->length - splitter->line_start);
        text->length = splitter->line_start;
        add_simplified(text, clean);
        free(clean);
    }
    while (text->length > splitter->line_start && text->data[text->length - 1] == ' ')
        text->length--;
    splitter->lines->filled += text->length > splitter->line_start ? 1 : 0;
    text_add_char(text, '\0');
    splitter->line_start = text->length;
    splitter->plain = true;
    splitter->count++;
}

static bool split(Splitter *splitter, const char *bytes, size_t length, Error *error)
{
    Text *text = &splitter->lines->text;
    for (size_t at = 0, end; at < length; at = end + 1) {
        for (end = at; end < length && bytes[end] != '\n' && bytes[end] != '\r'; end++) {
            const uint8_t c = (uint8_t)bytes[end];
            if ((c < ' ' && c != '\t') || c >= 0x7F) {
                splitter->plain = false;
                splitter->controls += c < 7 || (c > 13 && c < 26) ? 1 : 0;
            }
        }
        text_add_bytes(text, bytes + at, end - at);
        /* A few NULs are what a crash leaves in a log. */
        if (splitter->controls > 16 && splitter->controls > text->length / 50 &&
            text->length <= CHUNK)
            return error_input(error, "it is binary, not a text log. Unpack or convert it first.");
        if (text->length - splitter->line_start > IMPORT_LONGEST_LINE)
            return error_input(error,
                               "line %zu is over the limit of 1 MiB. Put one reading on each line.",
                               splitter->count + 1);
        if (end < length && !(end == at && bytes[end] == '\n' && splitter->after_return))
            end_line(splitter);
        splitter->after_return = end < length && bytes[end] == '\r';
    }
    if (splitter->count > IMPORT_MOST_LINES || text->length > IMPORT_MOST_BYTES)
        return error_input(error, "it is over the limit of 50 million lines or 4 GiB. "
                                  "Thin it first, as with: awk 'NR %% 10 == 1'");
    return true;
}

/* Converts what it can, and leaves half a character at the start of `bytes` for the next call. */
static bool split_converted(Splitter *splitter, iconv_t converter, char *bytes, size_t *left,
                            Error *error)
{
    char *utf8 = memory_new(2, CHUNK), *in = bytes, *out = utf8;
    size_t room = 2 * (size_t)CHUNK;
    while (iconv(converter, &in, left, &out, &room) == (size_t)-1 && errno == EILSEQ && *left >= 2)
        in += 2, *left -= 2;
    memmove(bytes, in, *left);
    const bool ok = split(splitter, utf8, (size_t)(out - utf8), error);
    free(utf8);
    return ok;
}

bool lines_read(Lines *lines, FILE *file, Error *error)
{
    *lines = (Lines){0};
    Splitter splitter = {lines, .plain = true};
    char *chunk = memory_new(CHUNK, 1);
    size_t length = fread(chunk, 1, CHUNK, file);
    const char *encoding = encoding_of((const uint8_t *)chunk, length);
    iconv_t converter = encoding ? iconv_open("UTF-8", encoding) : NULL;
    if ((intptr_t)converter == -1)
        converter = NULL;
    bool ok = true;
    for (size_t got = length; ok && got;) {
        ok = converter ? split_converted(&splitter, converter, chunk, &length, error)
                       : split(&splitter, chunk, length, error);
        length = converter ? length : 0;
        length += got = ok ? fread(chunk + length, 1, CHUNK - length, file) : 0;
    }
    if (converter)
        iconv_close(converter);
    free(chunk);
    if (ok && ferror(file))
        return error_input(error, "it cannot be read: %s.", strerror(errno));
    if (ok && lines->text.length > splitter.line_start) {
        const size_t start = splitter.line_start;
        end_line(&splitter);
        lines->open = lines->text.data + start;
    }
    return ok &&
           (lines->filled || error_input(error, "it is empty. Check the command that wrote it."));
}

void lines_free(Lines *lines)
{
    text_free(&lines->text);
}
