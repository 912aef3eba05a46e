/* The grammar is that of "v0 Symbol Format", in the rustc book. Each reader takes an `out` of NULL
 * to pass over its part. */
#include "harness/runtimes/native/rust_names.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

/* A reference to an earlier part can make a loop, and a file is not to be trusted. */
enum { MOST_DEPTH = 200, MOST_STEPS = 20000 };

typedef struct {
    const char *start, *at;
    int depth, steps;
    bool has_failed;
} Reader;

static void read_part(Reader *reader, Text *out);

static void say(Text *out, const char *text)
{
    if (out)
        text_add(out, text);
}

static char next(Reader *reader)
{
    reader->has_failed = reader->has_failed || !*reader->at;
    return *(reader->has_failed ? "" : reader->at++);
}

static bool take(Reader *reader, char tag)
{
    return *reader->at == tag && next(reader);
}

/* In base 62, up to an underscore. */
static size_t read_number(Reader *reader)
{
    static const char DIGITS[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    if (take(reader, '_'))
        return 0;
    size_t number = 0;
    for (char digit; (digit = next(reader)) && digit != '_';)
        number = 62 * number + strcspn(DIGITS, (char[]){digit, '\0'});
    return number + 1;
}

static void skip_tagged_number(Reader *reader, char tag)
{
    if (take(reader, tag))
        read_number(reader);
}

/* One that is not ASCII is left in Punycode. */
static void read_identifier(Reader *reader, Text *out)
{
    skip_tagged_number(reader, 's');
    take(reader, 'u');
    size_t length = 0;
    if (!take(reader, '0'))
        while (isdigit((unsigned char)*reader->at) && !reader->has_failed)
            length = 10 * length + (size_t)(next(reader) - '0');
    take(reader, '_');
    reader->has_failed = reader->has_failed || length > strlen(reader->at);
    if (reader->has_failed)
        return;
    if (out)
        text_add_bytes(out, reader->at, length);
    reader->at += length;
}

// NOLINTBEGIN(misc-no-recursion): the grammar nests, and read_part bounds the depth
static void skip_list(Reader *reader)
{
    while (!reader->has_failed && !take(reader, 'E'))
        read_part(reader, NULL);
}

static void read_reference(Reader *reader, Text *out)
{
    const size_t offset = read_number(reader);
    const char *resume = reader->at;
    reader->has_failed = reader->has_failed || offset >= (size_t)(resume - reader->start);
    if (!out || reader->has_failed)
        return;
    reader->at = reader->start + offset;
    read_part(reader, out);
    reader->at = resume;
}

static void skip_constant(Reader *reader)
{
    if (take(reader, 'B'))
        read_reference(reader, NULL);
    else if (next(reader) != 'p')
        read_number(reader);
}

static void read_nested(Reader *reader, Text *out)
{
    const char space = next(reader);
    read_part(reader, out);
    const bool is_named = islower((unsigned char)space);
    say(out, is_named ? "::" : space == 'C' ? "::{closure}" : "::{shim}");
    read_identifier(reader, is_named ? out : NULL);
}

static void read_implementation(Reader *reader, char tag, Text *out)
{
    if (tag != 'Y') {
        skip_tagged_number(reader, 's');
        read_part(reader, NULL);
    }
    say(out, "<");
    read_part(reader, out);
    if (tag != 'M') {
        say(out, " as ");
        read_part(reader, out);
    }
    say(out, ">");
}

static void read_function_type(Reader *reader, Text *out)
{
    say(out, "fn");
    skip_tagged_number(reader, 'G');
    take(reader, 'U');
    if (take(reader, 'K') && !take(reader, 'C'))
        read_identifier(reader, NULL);
    skip_list(reader);
    read_part(reader, NULL);
}

static void read_trait_object(Reader *reader, Text *out)
{
    say(out, "dyn ");
    skip_tagged_number(reader, 'G');
    for (; !reader->has_failed && !take(reader, 'E'); out = NULL) {
        read_part(reader, out);
        while (take(reader, 'p')) {
            read_identifier(reader, NULL);
            read_part(reader, NULL);
        }
    }
    skip_tagged_number(reader, 'L');
}

static void read_basic_type(Reader *reader, char tag, Text *out)
{
    static const char *const NAMES['z' - 'a' + 1] = {
        "i8",    "bool", "char", "f64", "str",  "f32",  NULL,  "u8", "isize",
        "usize", NULL,   "i32",  "u32", "i128", "u128", "_",   NULL, NULL,
        "i16",   "u16",  "()",   "...", NULL,   "i64",  "u64", "!"};
    if (tag >= 'a' && tag <= 'z' && NAMES[tag - 'a'])
        say(out, NAMES[tag - 'a']);
    else
        reader->has_failed = true;
}

/* A path, a type or a generic argument. No two of them share a tag. */
static void read_part(Reader *reader, Text *out)
{
    reader->has_failed =
        reader->has_failed || reader->depth >= MOST_DEPTH || ++reader->steps > MOST_STEPS;
    reader->depth++;
    const char tag = next(reader);
    switch (tag) {
    case 'C':
        read_identifier(reader, out);
        break;
    case 'N':
        read_nested(reader, out);
        break;
    case 'M':
    case 'X':
    case 'Y':
        read_implementation(reader, tag, out);
        break;
    case 'I':
        read_part(reader, out);
        skip_list(reader);
        break;
    case 'B':
        read_reference(reader, out);
        break;
    case 'A':
    case 'S':
        say(out, "[");
        read_part(reader, out);
        if (tag == 'A')
            skip_constant(reader);
        say(out, "]");
        break;
    case 'R':
    case 'Q':
    case 'P':
    case 'O':
        say(out, tag == 'R' ? "&" : tag == 'Q' ? "&mut " : tag == 'P' ? "*const " : "*mut ");
        skip_tagged_number(reader, 'L');
        read_part(reader, out);
        break;
    case 'T':
        say(out, "{tuple}");
        skip_list(reader);
        break;
    case 'F':
        read_function_type(reader, out);
        break;
    case 'D':
        read_trait_object(reader, out);
        break;
    case 'L':
        read_number(reader);
        break;
    case 'K':
        skip_constant(reader);
        break;
    default:
        read_basic_type(reader, tag, out);
    }
    reader->depth--;
}
// NOLINTEND(misc-no-recursion)

char *rust_demangle(const char *symbol)
{
    if (!string_starts(symbol, "_R") || !symbol[2] || !strchr("NI", symbol[2]))
        return NULL;
    Reader reader = {symbol + 2, symbol + 2};
    Text name = {0};
    read_part(&reader, &name);
    if (reader.has_failed)
        text_free(&name);
    return reader.has_failed ? NULL : text_take(&name);
}
