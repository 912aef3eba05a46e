#include "harness/runtimes/jvm/packages.h"
#include "harness/runtimes/native/packages.h"
#include "harness/runtimes/node/packages.h"
#include "harness/runtimes/python/packages.h"
#include "harness/sample/runtime_versions.h"
#include "os/file.h"
#include "os/missing.h"
#include "tests/unit/test.h"

static void put_text(const char *name, const Text *text)
{
    char *folder = os_path_folder(test_path(name));
    assert_true(os_folder_make(folder) && os_file_replace(test_path(name), text));
    free(folder);
}

static void put(const char *name, const char *content)
{
    Text text = {0};
    text_add(&text, content);
    put_text(name, &text);
    text_free(&text);
}

/* "NAME VERSION", or "". Valid until the next call. */
static const char *told(bool found, OsPackage *package)
{
    static char text[200];
    snprintf(text, sizeof text, "%s %s", found ? package->name : "", found ? package->version : "");
    free(package->name);
    free(package->version);
    return found ? text : "";
}

static const char *found_at(double loaded, bool (*find)(Packages *, const char *, OsPackage *),
                            const char *name)
{
    Packages packages = {.loaded = loaded};
    OsPackage package = {0};
    const bool found = find(&packages, test_path(name), &package);
    packages_free(&packages);
    return told(found, &package);
}

#define FOUND(kind, name) found_at(INFINITY, kind##_find_package, name)

static const char *jar(const char *name)
{
    OsPackage package = {0};
    return told(jvm_find_package(NULL, name, &package), &package);
}

/* Only that probe gives such files. */
static void needs_native_probe(void)
{
    if (os_lacks(OS_FEATURE_NATIVE_PROBE))
        skip();
}

TEST(a_python_file_belongs_to_the_one_package_that_lists_it)
{
    needs_native_probe();
    put("lib/PyYAML-6.0.dist-info/RECORD", "yaml/a.py,sha256=x,1\r\nyaml/b.py,,\r\n");
    put("lib/PyYAML-6.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: PyYAML\nVersion: 6.0\n");
    assert_string_equal(FOUND(python, "lib/yaml/a.py"), "PyYAML 6.0");
    assert_string_equal(FOUND(python, "lib/yaml/mine.py"), "");
    assert_string_equal(found_at(1, python_find_package, "lib/yaml/a.py"), "");
    put("lib/PyYAML-5.1.dist-info/RECORD", "yaml/a.py,,\n");
    put("lib/PyYAML-5.1.dist-info/METADATA", "Name: PyYAML\nVersion: 5.1\n");
    assert_string_equal(FOUND(python, "lib/yaml/a.py"), "");
}

TEST(top_level_names_count_only_among_installed_packages)
{
    needs_native_probe();
    put("dist-packages/six.egg-info/top_level.txt", "six\n");
    put("dist-packages/six.egg-info/PKG-INFO", "Name: six\nVersion: 1.16.0\n");
    assert_string_equal(FOUND(python, "dist-packages/six.py"), "six 1.16.0");
    put("src/six.egg-info/top_level.txt", "six\n");
    put("src/six.egg-info/PKG-INFO", "Name: six\nVersion: 0.1\n");
    assert_string_equal(FOUND(python, "src/six.py"), "");
}

TEST(a_javascript_file_belongs_to_its_innermost_package_under_its_real_name)
{
    put("node_modules/a/package.json", "{\"name\": \"a\", \"version\": \"1.0.0\"}");
    put("node_modules/a/node_modules/@x/alias/package.json",
        "{\"name\": \"@x/b\", \"version\": \"2.0.0\"}");
    put("node_modules/broken/package.json", "{\"name\": ");
    assert_string_equal(FOUND(node, "node_modules/a/src/a.js"), "a 1.0.0");
    assert_string_equal(FOUND(node, "node_modules/a/node_modules/@x/alias/b.js"), "@x/b 2.0.0");
    assert_string_equal(FOUND(node, "node_modules/broken/c.js"), "");
    assert_string_equal(found_at(1, node_find_package, "node_modules/a/src/a.js"), "");
}

TEST(a_shared_library_is_known_by_its_package_or_else_by_its_name)
{
    needs_native_probe();
    put("env/lib/libuv.so.1.0.0", "");
    put("env/lib/libmine.so", "");
    assert_string_equal(FOUND(native, "env/lib/libuv.so.1.0.0"), "libuv.so 1.0.0");
    put("env/conda-meta/lib-uv-1.48.0-h12_0.json", "{\"files\": [\"lib/libuv.so.1.0.0\"]}");
    assert_string_equal(FOUND(native, "env/lib/libuv.so.1.0.0"), "lib-uv 1.48.0");
    assert_string_equal(FOUND(native, "env/lib/libmine.so"), "");
}

TEST(a_jar_is_known_by_its_name_if_that_can_be_read_only_one_way)
{
    assert_string_equal(jar("guava-33.0.0-jre.jar"), "guava 33.0.0-jre");
    assert_string_equal(jar("commons-lang3-3.12.jar"), "commons-lang3 3.12");
    assert_string_equal(jar("log4j-1.2-api-2.20.0.jar"), "");
    assert_string_equal(jar("app-2.jar"), "");
}

/* Of a file with these strings, the first of which lies across the edge of a read. */
static const char *python_version_in(const char *first, const char *second)
{
    static const char SUFFIX[] = ".cpython-312-x86_64-linux-gnu.so";
    static char version[100];
    Text text = {0};
    while (text.length < (1 << 20) - 3)
        text_add_char(&text, ' ');
    text_add_bytes(&text, first, strlen(first) + 1);
    text_add_bytes(&text, second, strlen(second) + 1);
    text_add_bytes(&text, SUFFIX, sizeof SUFFIX);
    put_text("python", &text);
    text_free(&text);
    OsRuntime runtime = {RUNTIME_PYTHON, os_file_open(test_path("python")), OS_NO_HANDLE};
    Pairs found = {0};
    runtime_versions_add(&runtime, &found);
    assert_int_equal(found.count, 1);
    snprintf(version, sizeof version, "%s", pairs_get(&found, "python"));
    pairs_free(&found);
    os_runtime_close(&runtime);
    return version;
}

TEST(a_runtimes_version_is_only_as_exact_as_its_file_is_clear)
{
    assert_string_equal(python_version_in("3.12.3", "new in 3.12.1 and later"), "3.12.3");
    assert_string_equal(python_version_in("3.12.0rc1", "3.11.4"), "3.12.0rc1");
    assert_string_equal(python_version_in("3.12.3", "3.12.1"), "3.12");
}
