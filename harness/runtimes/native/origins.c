#include "harness/runtimes/native/origins.h"

#include "base/text.h"
#include "harness/runtimes/native/rust.h"
#include "harness/runtimes/patterns.h"

static const OriginRule BY_MODULE[] = {
    {ORIGIN_RUNTIME,
     {"", "libc.so*", "libc-2.*", "libpthread*", "ld-*.so*", "libstdc++*", "libc++*", "libgcc_s*",
      "libstd-*.so", "soak-*.so"}},
    {ORIGIN_RUNTIME,
     {"python", "python[23]*", "libpython*", "node", "nodejs", "libnode.*", "libuv.*", "libicu*",
      "java", "libjli*", "libjvm*", "libjava.so", "libjimage*", "liblua*"}},
    {ORIGIN_RUNTIME, {"libcuda.so*", "libcudart*", "libcupti*"}},
    {ORIGIN_PACKAGE, {"soak-worker"}},
    {0},
};

static const OriginRule BY_FUNCTION[] = {
    {ORIGIN_RUNTIME, {"_start", "std::*", "__gnu_cxx::*", "operator new*"}},
    {ORIGIN_RUNTIME, {"cudaMalloc*", "__cudart*", "libcudart_static*"}},
    {ORIGIN_RUNTIME, {"__rust_*", "__rdl_*"}},
    {0},
};

static const OriginRule BY_SOURCE[] = {
    {ORIGIN_RUNTIME, {"*/include/c++/*"}},
    {ORIGIN_RUNTIME,
     {"/rustc/*", "/rust/deps/*", "*/rustlib/src/*", "/usr/src/rustc-*", "*library/core/src/*.rs",
      "*library/alloc/src/*.rs", "*library/std/src/*.rs"}},
    {ORIGIN_PACKAGE, {"/usr/include/*"}},
    /* Cargo ends the folder of a registry or a repository with a hash. */
    {ORIGIN_PACKAGE,
     {"*cargo/registry/*", "*/registry/src/*-???????????????\?/*",
      "*/git/checkouts/*-???????????????\?/*", "*/vendor/*/src/*.rs"}},
    {0},
};

static const OriginRule BY_MODULE_PATH[] = {
    {ORIGIN_PACKAGE, {"*/site-packages/*", "*/dist-packages/*", "*/node_modules/*"}},
    {ORIGIN_USER, {"*/build/*"}},
    {ORIGIN_PACKAGE, {"*/lib/*", "*/lib64/*"}},
    {0},
};

/* A C++ template function's name follows the type of its result, which may be anyone's. */
static const char *without_result(const char *function)
{
    const char *name = function;
    int depth = 0;
    for (const char *at = function; at && *at && (depth || *at != '('); at++) {
        if (!depth && string_starts(at, "operator"))
            break;
        depth += (*at == '<') - (*at == '>');
        name = !depth && *at == ' ' ? at + 1 : name;
    }
    return name;
}

Origin native_source_origin(const char *file)
{
    const Origin origin = patterns_origin(BY_SOURCE, file);
    return !origin && rust_is_vendored(file) ? ORIGIN_PACKAGE : origin;
}

static Origin function_origin(const Frame *frame)
{
    return !frame->file && rust_is_standard(frame->function)
               ? ORIGIN_RUNTIME
               : patterns_origin(BY_FUNCTION, without_result(frame->function));
}

/* The first three outrank what the probe says: a runtime is no more the user's for being the
 * program itself, nor is a library's template for being compiled into it. */
Origin native_origin(const Frame *frame)
{
    const Origin ranked[] = {patterns_origin(BY_MODULE, frame->module),
                             native_source_origin(frame->file),
                             function_origin(frame),
                             frame->origin,
                             patterns_origin(BY_MODULE_PATH, frame->module_path),
                             ORIGIN_USER};
    const Origin *first = ranked;
    while (!*first)
        first++;
    return *first;
}
