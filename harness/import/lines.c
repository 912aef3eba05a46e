#include "harness/import/lines.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <utf8proc.h>

#include "base/memory.h"
#include "harness/import/cells.h"
#include "harness/import/import.h"

enum { CHUNK = 1 << 16, RING = LINES_AHEAD + 1 };

typedef struct {
    Text text;
    bool is_open;
} SavedLine;

struct Lines {
    FILE *file, *copy;
    long start;
    Error *error;
    iconv_t converter; /* NULL for UTF-8 */
    size_t unit;       /* the bytes to skip where a character is not valid */
    char raw[CHUNK], text[3 * CHUNK];
    size_t raw_length, at, length;
    bool after_return; /* so a newline ends no further line */
    SavedLine ring[RING];
    char separator; /* of CSV, or 0 */
    Row quoted;
    size_t made, taken, filled;
};

/* Text that is not UTF-8 is from a Windows code page, and the Western one is the guess. */
static const char *encoding_of(const char *bytes, size_t length)
{
    if (length >= 2 && (!memcmp(bytes, "\xFF\xFE", 2) || (bytes[0] && !bytes[1])))
        return "UTF-16LE";
    if (length >= 2 && (!memcmp(bytes, "\xFE\xFF", 2) || (!bytes[0] && bytes[1])))
        return "UTF-16BE";
    size_t valid = 0, invalid = 0;
    for (size_t i = 0; i < length;) {
        int32_t code;
        const ssize_t size =
            utf8proc_iterate((const uint8_t *)bytes + i, (ssize_t)(length - i), &code);
        valid += size > 1, invalid += size < 0 && i + 4 < length;
        i += size > 0 ? (size_t)size : 1;
    }
    return invalid > valid ? "CP1252" : NULL;
}

/* Half a character at the end stays in `raw` for the next time. */
static void convert(Lines *lines)
{
    char *in = lines->raw, *out = lines->text;
    size_t room = sizeof lines->text;
    while (iconv(lines->converter, &in, &lines->raw_length, &out, &room) == (size_t)-1 &&
           errno == EILSEQ && lines->raw_length >= lines->unit)
        in += lines->unit, lines->raw_length -= lines->unit;
    memmove(lines->raw, in, lines->raw_length);
    lines->length = (size_t)(out - lines->text);
}

/* Tells whether there is more text. */
static bool refill(Lines *lines)
{
    while (lines->at == lines->length && !lines->error->kind) {
        char *into = lines->converter ? lines->raw + lines->raw_length : lines->text;
        const size_t got = fread(into, 1, CHUNK - lines->raw_length, lines->file);
        if (ferror(lines->file))
            error_set(lines->error, ERROR_INPUT, "it cannot be read: %s.", strerror(errno));
        if (!got)
            return false;
        lines->at = 0;
        lines->length = got;
        if (lines->converter) {
            lines->raw_length += got;
            convert(lines);
        }
    }
    return !lines->error->kind;
}

/* A few NULs are what a crash leaves in a log. */
static bool is_binary(const char *text, size_t length)
{
    size_t controls = 0;
    for (const uint8_t *c = (const uint8_t *)text; c < (const uint8_t *)text + length; c++)
        controls += *c < 7 || (*c > 13 && *c < 26);
    return controls > 16 && controls > length / 50;
}

static bool copy_pipe(Lines *lines)
{
    FILE *pipe = lines->file;
    lines->file = lines->copy = tmpfile();
    lines->start = 0;
    bool ok = lines->copy != NULL;
    for (size_t got; ok && (got = fread(lines->raw, 1, CHUNK, pipe));)
        ok = fwrite(lines->raw, 1, got, lines->copy) == got;
    return (ok && !ferror(pipe) && fflush(lines->copy) == 0) ||
           error_system(lines->error, "cannot keep a copy of it: %s. Save it as a file first.",
                        strerror(errno));
}

Lines *lines_open(FILE *file, Error *error)
{
    Lines *lines = memory_new(1, sizeof *lines);
    lines->file = file;
    lines->error = error;
    lines->start = ftell(file);
    if (lines->start < 0 && !copy_pipe(lines))
        return lines;
    lines_rewind(lines);
    const char *encoding = refill(lines) ? encoding_of(lines->text, lines->length) : NULL;
    if (encoding) {
        lines->converter = iconv_open("UTF-8", encoding);
        lines->unit = string_starts(encoding, "UTF-16") ? 2 : 1;
    }
    if ((intptr_t)lines->converter == -1) {
        lines->converter = NULL;
        error_set(error, ERROR_SYSTEM, "this system cannot read %s. Save it as UTF-8.", encoding);
    }
    lines_rewind(lines);
    if (refill(lines) && is_binary(lines->text, lines->length))
        error_set(error, ERROR_INPUT, "it is binary, not a text log. Unpack or convert it first.");
    return lines;
}

void lines_close(Lines *lines)
{
    for (size_t i = 0; i < RING; i++)
        text_free(&lines->ring[i].text);
    row_free(&lines->quoted);
    if (lines->converter)
        iconv_close(lines->converter);
    if (lines->copy)
        fclose(lines->copy);
    free(lines);
}

void lines_rewind(Lines *lines)
{
    if (lines->file)
        fseek(lines->file, lines->start, SEEK_SET);
    lines->raw_length = lines->at = lines->length = 0;
    lines->made = lines->taken = lines->filled = 0;
    lines->after_return = false;
}

void lines_join_quoted(Lines *lines, char separator)
{
    lines->separator = separator;
}

/* Takes out escapes, and typography that readers should not have to know about. Unicode's
 * compatibility form covers wide digits and the kinds of space. */
static void simplify(Text *line)
{
    static const char *const SIGNS[][2] = {{"\uFEFF", ""}, {"−", "-"}, {"’", "'"}, {"│", "|"},
                                           {"┃", "|"},     {"║", "|"}, {"→", "->"}};
    char *clean = string_clean(line->data, line->length);
    char *simple = memory_or_abort(utf8proc_NFKC((const uint8_t *)clean));
    for (size_t i = 0; i < COUNT_OF(SIGNS); i++)
        if (strstr(simple, SIGNS[i][0]))
            string_substitute(&simple, SIGNS[i][0], SIGNS[i][1]);
    text_clear(line);
    text_add(line, simple);
    free(clean), free(simple);
}

/* Past printable ASCII, eight bytes at a time. Any other byte sets its top bit in one of the sums.
 */
static const char *skip_printable(const char *text, const char *limit)
{
    const uint64_t ones = UINT64_MAX / 0xFF;
    for (uint64_t word; limit - text >= (long)sizeof word; text += sizeof word) {
        memcpy(&word, text, sizeof word);
        if (((word - ' ' * ones) | (word + ones) | word) & 0x80 * ones)
            break;
    }
    return text;
}

/* Takes text as far as the line's end, and tells whether that came. */
static bool add_text(Lines *lines, Text *line, bool *is_plain)
{
    const char *start = lines->text + lines->at, *limit = lines->text + lines->length;
    const char *end = skip_printable(start, limit);
    for (; end < limit; end++) {
        if ((uint8_t)(*end - ' ') < 0x7F - ' ') /* printable ASCII */
            continue;
        if (*end == '\n' || *end == '\r')
            break;
        *is_plain = *is_plain && *end == '\t';
    }
    text_add_bytes(line, start, (size_t)(end - start));
    const bool follows_return = lines->after_return && end == start && *end == '\n';
    lines->after_return = end < limit && *end == '\r';
    lines->at = (size_t)(end - lines->text) + (end < limit);
    if (line->length > IMPORT_LONGEST_LINE)
        error_set(lines->error, ERROR_INPUT,
                  "line %zu is over the limit of %s. Put one reading on each line.",
                  lines->made + 1, units_size(IMPORT_LONGEST_LINE).text);
    return end < limit && !follows_return;
}

/* For the text that has just been added to a line, from `from` on. */
static bool ends_inside_quotes(Lines *lines, const Text *line, size_t from)
{
    const char *text = text_string(line) + from;
    return lines->separator && (from || strchr(text, '"')) &&
           !row_feed(&lines->quoted, text, lines->separator);
}

static bool make_line(Lines *lines)
{
    SavedLine *line = &lines->ring[lines->made % RING];
    Text *text = &line->text;
    bool is_plain = true, has_ended = false;
    text_clear(text);
    for (size_t from = 0; !has_ended && refill(lines);) {
        has_ended = add_text(lines, text, &is_plain);
        if (has_ended && ends_inside_quotes(lines, text, from)) {
            text_add_char(text, ' ');
            from = text->length, has_ended = false;
        }
    }
    if (lines->quoted.is_open)
        row_split(&lines->quoted, "\"", lines->separator);
    if (lines->error->kind || (!has_ended && !text->length))
        return false;
    if (!is_plain)
        simplify(text);
    while (text->length && text->data[text->length - 1] == ' ')
        text->data[--text->length] = '\0';
    line->is_open = !has_ended;
    lines->made++;
    return true;
}

const char *lines_peek(Lines *lines, size_t ahead)
{
    while (lines->made < lines->taken + ahead)
        if (!make_line(lines))
            return NULL;
    return text_string(&lines->ring[(lines->taken + ahead - 1) % RING].text);
}

const char *lines_next(Lines *lines)
{
    const char *line = lines->error->kind ? NULL : lines_peek(lines, 1);
    lines->taken += line != NULL;
    lines->filled += line && *line;
    return line;
}

bool lines_is_open(const Lines *lines)
{
    return lines->ring[(lines->taken - 1) % RING].is_open;
}

size_t lines_filled(const Lines *lines)
{
    return lines->filled;
}

size_t lines_read_text(Lines *lines, char *text, size_t size)
{
    if (!refill(lines))
        return 0;
    size = MIN_OF(size, lines->length - lines->at);
    memcpy(text, lines->text + lines->at, size);
    lines->at += size;
    return size;
}
