#include "harness/runtimes/native/rust.h"

#include <ctype.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "os/file.h"

static bool is_standard_crate(const char *name, size_t length)
{
    static const char *const CRATES[] = {"std", "core", "alloc", "hashbrown", "__rustc"};
    for (size_t i = 0; i < COUNT_OF(CRATES); i++)
        if (strlen(CRATES[i]) == length && string_starts(name, CRATES[i]))
            return true;
    return false;
}

/* The older scheme parts a type's path with two dots. */
bool rust_is_standard(const char *function)
{
    if (!function || strchr(function, '(')) /* C++ may have such namespaces too */
        return false;
    bool has_path = false;
    for (const char *at = function; *at;) {
        size_t length = 0;
        while (isalnum((unsigned char)at[length]) || at[length] == '_')
            length++;
        const bool starts_path =
            length && (at == function || !strchr(":.", at[-1])) &&
            (string_starts(at + length, "::") || string_starts(at + length, ".."));
        if (starts_path && !is_standard_crate(at, length))
            return false;
        has_path = has_path || starts_path;
        at += length ? length : 1;
    }
    return has_path;
}

/* The folder that holds src/, or NULL. */
static char *crate_folder(const char *file)
{
    const char *end = NULL;
    for (const char *at = file && string_ends(file, ".rs") ? file : ""; (at = strstr(at, "/src/"));)
        end = at++;
    return end ? string_printf("%.*s", (int)(end - file), file) : NULL;
}

bool rust_is_vendored(const char *file)
{
    char *folder = crate_folder(file);
    char *sign = folder ? string_printf("%s/.cargo-checksum.json", folder) : NULL;
    const bool found = sign && os_file_facts(sign).kind == OS_FILE;
    free(sign);
    free(folder);
    return found;
}

/* As in tokio-1.24.2, or checkouts/tokio-HASH/REVISION. */
char *rust_crate_of(const char *file)
{
    char *folder = crate_folder(file);
    if (!folder)
        return NULL;
    if (os_name_matches("*/checkouts/*-???????????????\?/???????", folder))
        folder[strlen(folder) - strlen("-0123456789abcdef/0123456")] = '\0';
    const char *name = os_path_name(folder), *end = name;
    while (*end && !(*end == '-' && end[1 + strspn(end + 1, "0123456789")] == '.'))
        end++;
    char *crate = string_printf("%.*s", (int)(end - name), name);
    free(folder);
    return crate;
}
