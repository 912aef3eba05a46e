/* A class's origin follows from where it was loaded. That is read from fields, since calling Java
 * from inside an allocation could run the program's own code. */
#include "harness/runtimes/jvm/probe/origins.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "harness/runtimes/jvm/probe/class_name.h"
#include "harness/runtimes/jvm/probe/java.h"

enum { MOST_LOADERS = 4 }; /* in a chain of loaders that loaded each other */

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

/* How sure it is that the user wrote a class. The main jar may be only a launcher. */
typedef enum { OF_RUNTIME, OF_PACKAGE, IN_MAIN_JAR, OF_USER } Owner;

/* `path` is where the class was loaded from, or "" if its loader did not say. */
static Owner owner_by_location(JNIEnv *jni, jclass class, const char *name, jobject *loader,
                               char path[LONGEST_LOCATION])
{
    *path = '\0';
    if (!JVMTI(GetClassLoader, class, loader) || !*loader || starts(name, "jdk."))
        return OF_RUNTIME;
    jobject location = location_of(jni, class);
    char protocol[8];
    java_text(jni, java_get(jni, location, fields.protocol), protocol, sizeof protocol);
    java_text(jni, java_get(jni, location, fields.path), path, LONGEST_LOCATION);
    if (strcmp(protocol, "jrt") == 0 && (starts(path, "/java.") || starts(path, "/jdk.")))
        return OF_RUNTIME;
    const bool is_loose = holds_loose_classes(path);
    if (!is_loose && ends(path, "!/"))
        path[strlen(path) - 2] = '\0';
    if (is_loose || (*main_package && starts(name, main_package)) || (*path && !strchr(name, '.')))
        return OF_USER;
    return *main_jar && ends(path, main_jar) ? IN_MAIN_JAR : OF_PACKAGE;
}

/* A launcher, such as Spring Boot's or Jetty's, loads libraries from jars. So a loader in the main
 * jar vouches only for classes that come from no jar, and none vouches for an archive's libraries.
 */
static bool is_from_users_loader(JNIEnv *jni, jobject loader, const char *path)
{
    if (strstr(path, "-INF/lib"))
        return false;
    char name[LONGEST_CLASS], loader_path[LONGEST_LOCATION] = "";
    Owner owner = OF_PACKAGE;
    for (int i = 0; i < MOST_LOADERS && owner == OF_PACKAGE && !*loader_path; i++) {
        jclass class = (*jni)->GetObjectClass(jni, loader);
        class_name_read(class, name);
        owner = owner_by_location(jni, class, name, &loader, loader_path);
    }
    return owner == OF_USER || (owner == IN_MAIN_JAR && !*path);
}

TableOrigin origins_find(JNIEnv *jni, jclass class, const char *name, char jar[LONGEST_LOCATION])
{
    jobject loader = NULL;
    char path[LONGEST_LOCATION];
    const Owner owner = owner_by_location(jni, class, name, &loader, path);
    *jar = '\0';
    if (owner == OF_RUNTIME)
        return TABLE_RUNTIMES;
    if (!holds_loose_classes(path))
        snprintf(jar, LONGEST_LOCATION, "%s", last_part(path));
    return owner != OF_PACKAGE || is_from_users_loader(jni, loader, path) ? TABLE_USERS
                                                                          : TABLE_PACKAGES;
}
