/* Java's frames. The probe tells whose code they are, by where their class was loaded from. */
#include <ctype.h>

#include "base/text.h"
#include "harness/runtimes/jvm/packages.h"
#include "harness/runtimes/languages.h"
#include "harness/runtimes/patterns.h"

/* As com.acme.shop, or as its jar with or without the version. */
static bool is_in_package(const Frame *frame, const char *name)
{
    for (const char *at = frame->function; at && *at; at++)
        if (*at == '.' &&
            patterns_match_package(name, frame->function, (size_t)(at - frame->function)))
            return true;
    for (const char *at = frame->module; at && *at; at++)
        if ((string_equal(at, ".jar") || (*at == '-' && isdigit((unsigned char)at[1]))) &&
            patterns_match_package(name, frame->module, (size_t)(at - frame->module)))
            return true;
    return false;
}

const LanguageKind JAVA_LANGUAGE = {NULL, is_in_package, jvm_find_package, .dump = &JAVA_DUMP};
