/* A class's origin follows from where it was loaded. That is read from fields, since calling Java
 * from inside an allocation could run the program's own code. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "harness/runtimes/jvm/probe/agent.h"

static struct {
    jfieldID domain, source, location, protocol, path;
} fields;
static jobject (*get_domain)(JNIEnv *jni, jclass class); /* before JDK 24, there is no such field */

static char main_jar[LONGEST_LOCATION];     /* its name, after a slash; or "" */
static char main_package[LONGEST_LOCATION]; /* with a dot at the end; or "" */

static bool starts(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool ends(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

static const char *last_part(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

/* The command is a jar, a class or MODULE/CLASS, and then the arguments. With -jar, the class path
 * is that jar, whose name may have spaces. */
static void find_main(const char *command, const char *class_path)
{
    if (ends(class_path, ".jar") && starts(command, class_path)) {
        snprintf(main_jar, sizeof main_jar, "/%s", last_part(class_path));
        return;
    }
    char first[LONGEST_LOCATION];
    snprintf(first, sizeof first, "%.*s", (int)strcspn(command, " "), command);
    const char *class = last_part(first), *dot = strrchr(class, '.');
    if (dot)
        memcpy(main_package, class, (size_t)(dot + 1 - class));
}

void origins_start(JNIEnv *jni)
{
    fields.domain =
        java_field(jni, "java/lang/Class", "protectionDomain", "Ljava/security/ProtectionDomain;");
    fields.source = java_field(jni, "java/security/ProtectionDomain", "codesource",
                               "Ljava/security/CodeSource;");
    fields.location = java_field(jni, "java/security/CodeSource", "location", "Ljava/net/URL;");
    fields.protocol = java_field(jni, "java/net/URL", "protocol", "Ljava/lang/String;");
    fields.path = java_field(jni, "java/net/URL", "path", "Ljava/lang/String;");
    get_domain = agent.library ? dlsym(agent.library, "JVM_GetProtectionDomain") : NULL;

    char *command = NULL, *class_path = NULL;
    if (JVMTI(GetSystemProperty, "sun.java.command", &command) &&
        JVMTI(GetSystemProperty, "java.class.path", &class_path))
        find_main(command, class_path);
    java_release(command);
    java_release(class_path);
}

static jobject location_of(JNIEnv *jni, jclass class)
{
    jobject domain = get_domain ? get_domain(jni, class) : java_get(jni, class, fields.domain);
    return java_get(jni, java_get(jni, domain, fields.source), fields.location);
}

/* A folder, a source file that is run as it is, or the classes inside a web application's or Spring
 * Boot's archive. */
static bool holds_loose_classes(const char *path)
{
    return ends(path, ".java") || strstr(path, "-INF/classes") ||
           (ends(path, "/") && !ends(path, "!/"));
}

static bool is_main(const char *name, const char *path)
{
    return (*main_jar && ends(path, main_jar)) || (*main_package && starts(name, main_package));
}

TableOrigin origins_find(JNIEnv *jni, jclass class, const char *name, char jar[LONGEST_LOCATION])
{
    jobject loader = NULL;
    *jar = '\0';
    if (!JVMTI(GetClassLoader, class, &loader) || !loader || starts(name, "jdk."))
        return TABLE_RUNTIMES;
    jobject location = location_of(jni, class);
    char protocol[8], path[LONGEST_LOCATION];
    java_text(jni, java_get(jni, location, fields.protocol), protocol, sizeof protocol);
    java_text(jni, java_get(jni, location, fields.path), path, sizeof path);
    if (strcmp(protocol, "jrt") == 0 && (starts(path, "/java.") || starts(path, "/jdk.")))
        return TABLE_RUNTIMES;
    if (holds_loose_classes(path))
        return TABLE_USERS;
    if (ends(path, "!/"))
        path[strlen(path) - 2] = '\0';
    snprintf(jar, LONGEST_LOCATION, "%s", last_part(path));
    return is_main(name, path) || (*path && !strchr(name, '.')) ? TABLE_USERS : TABLE_PACKAGES;
}
