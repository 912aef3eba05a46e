#include "reports/text/functions.h"

#include <ctype.h>
#include <string.h>

#include "base/memory.h"

enum { LONGEST_NAME = 160, RUST_HASH_DIGITS = 16 };

/* Where "::h" and a hash end the name, or NULL. C++'s demangler leaves that much of Rust's. */
static const char *rust_hash_of(const char *name)
{
    const char *colon = strrchr(name, ':');
    const bool found = colon && colon > name && string_starts(colon - 1, "::h") &&
                       strspn(colon + 2, "0123456789abcdef") == RUST_HASH_DIGITS &&
                       !colon[2 + RUST_HASH_DIGITS];
    return found ? colon - 1 : NULL;
}

/* Adds one character or escape, and returns how much of `at` that took. */
static size_t add_rust_piece(Text *out, const char *at)
{
    static const char *const ESCAPES[][2] = {
        {"$LT$", "<"},  {"$GT$", ">"},  {"$LP$", "("},  {"$RP$", ")"},  {"$RF$", "&"},
        {"$BP$", "*"},  {"$C$", ","},   {"$u20$", " "}, {"$u27$", "'"}, {"$u2b$", "+"},
        {"$u3b$", ";"}, {"$u3d$", "="}, {"$u5b$", "["}, {"$u5d$", "]"}, {"$u7b$", "{"},
        {"$u7d$", "}"}, {"..", "::"}};
    for (size_t i = 0; i < COUNT_OF(ESCAPES); i++) {
        if (string_starts(at, ESCAPES[i][0])) {
            text_add(out, ESCAPES[i][1]);
            return strlen(ESCAPES[i][0]);
        }
    }
    text_add_char(out, *at);
    return 1;
}

static char *in_source_spelling(const char *name)
{
    const char *hash = rust_hash_of(name);
    if (!hash)
        return string_copy(name);
    Text text = {0};
    for (const char *at = name; at < hash;) {
        /* A part of a mangled path may not begin with an escape, so it was given an underscore. */
        at += string_starts(at, "_$") && (at == name || at[-1] == ':');
        at += add_rust_piece(&text, at);
    }
    return text_take(&text);
}

/* The length of what starts at `at`, where an operator or an arrow counts as one piece. */
static size_t piece_length(const char *name, const char *at)
{
    static const char *const SIGNS[] = {"<=>", "<<=", ">>=", "<<", ">>",
                                        "<=",  ">=",  "->",  "<",  ">"};
    const size_t word = strlen("operator");
    const bool starts_word = at == name || !(isalnum((unsigned char)at[-1]) || at[-1] == '_');
    for (size_t i = 0; starts_word && string_starts(at, "operator") && i < COUNT_OF(SIGNS); i++)
        if (string_starts(at + word, SIGNS[i]))
            return word + strlen(SIGNS[i]);
    return string_starts(at, "->") ? 2 : 1;
}

/* Not Rust's <T as Trait>, GCC's <lambda()>, or the comparison in (1)<(2). */
static bool opens_arguments(const char *name, const char *at)
{
    return *at == '<' && at > name && !string_starts(at, "<lambda") &&
           !(at[-1] == ')' && at[1] == '(');
}

/* Returns what follows the list that opens at `at`. Within parentheses, < and > may compare. */
static const char *skip_arguments(const char *name, const char *at)
{
    int lists = 0, parentheses = 0;
    do {
        parentheses += (*at == '(') - (*at == ')');
        if (parentheses <= 0)
            lists += (*at == '<' && !(at[-1] == ')' && at[1] == '(')) - (*at == '>');
        at += piece_length(name, at);
    } while (*at && lists);
    return at;
}

/* The arguments of templates can run to pages. */
static void add_without_arguments(Text *out, const char *name)
{
    for (const char *at = name; *at;) {
        if (opens_arguments(name, at)) {
            text_add(out, "<...>");
            at = skip_arguments(name, at);
        } else {
            const size_t length = piece_length(name, at);
            text_add_bytes(out, at, length);
            at += length;
        }
    }
}

static void add_cut(Text *out, const char *name)
{
    size_t length = strnlen(name, LONGEST_NAME);
    while (length && (name[length] & 0xC0) == 0x80) /* the middle of a character */
        length--;
    text_add_bytes(out, name, length);
    text_add(out, name[length] ? "..." : "");
}

static char *plain_name(const Frame *frame)
{
    if (!frame->function || frame->language != LANGUAGE_NATIVE)
        return string_copy(frame->function ? frame->function : "");
    char *name = in_source_spelling(frame->function);
    Text shortened = {0};
    add_without_arguments(&shortened, name);
    free(name);
    return text_take(&shortened);
}

void functions_add_name(Text *out, const Frame *frame)
{
    char *name = plain_name(frame);
    if (*name)
        add_cut(out, name);
    free(name);
}

/* Where the last list in parentheses opens, or NULL. */
static const char *parameters_of(const char *name)
{
    int depth = 0;
    for (const char *at = strrchr(name, ')'); at && at > name; at--) {
        depth += (*at == ')') - (*at == '(');
        if (!depth)
            return at;
    }
    return NULL;
}

void functions_add_short_name(Text *out, const Frame *frame, size_t width)
{
    char *name = plain_name(frame);
    const char *parameters = strlen(name) > width ? parameters_of(name) : NULL;
    char *bare =
        parameters ? string_printf("%.*s(...)", (int)(parameters - name), name) : string_copy(name);
    const char *rest = strlen(bare) > width ? bare + strlen(bare) - width + strlen("...") : bare;
    while (rest > bare && ((*rest & 0xC0) == 0x80 || *rest == '.'))
        rest++;
    text_printf(out, "%s%s", rest > bare ? "..." : "", rest);
    free(bare);
    free(name);
}
