#include "harness/runtimes/jvm/probe/class_name.h"

#include <string.h>

#include "harness/runtimes/jvm/probe/java.h"

static const char *primitive_name(char letter)
{
    static const char LETTERS[] = "ZBCSIJFD";
    static const char *const NAMES[] = {"boolean", "byte", "char",  "short",
                                        "int",     "long", "float", "double"};
    const char *found = letter ? strchr(LETTERS, letter) : NULL;
    return found ? NAMES[found - LETTERS] : NULL;
}

bool class_name_read(jclass class, char name[LONGEST_CLASS])
{
    char *signature = NULL;
    *name = '\0';
    if (!JVMTI(GetClassSignature, class, &signature, NULL))
        return false;
    size_t dimensions = strspn(signature, "[");
    const char *primitive = primitive_name(signature[dimensions]);
    const char *text = primitive ? primitive : signature + dimensions + 1;
    size_t length = 0;
    for (; length + 1 < LONGEST_CLASS && !strchr(".;", text[length]); length++)
        name[length] = text[length] == '/' ? '.' : text[length];
    const bool is_hidden = text[length] == '.';
    for (; dimensions && length + 3 < LONGEST_CLASS; dimensions--)
        name[length++] = '[', name[length++] = ']';
    name[length] = '\0';
    java_release(signature);
    return is_hidden;
}
