#include "harness/sites/folding.h"

#include "os/file.h"
#include "tests/unit/test.h"

static Origin of_native(Frame frame)
{
    frame.module = frame.module_path ? (char *)os_path_name(frame.module_path) : NULL;
    return folding_origin(&frame, &(Strings){0});
}

static Origin of_library(const char *path)
{
    return of_native((Frame){.module_path = (char *)path});
}

static Origin of_program(const char *path, const char *function, const char *file)
{
    return of_native((Frame){(char *)function, (char *)file, .origin = ORIGIN_USER,
                             .module_path = (char *)path});
}

static Origin of_script(Language language, const char *file)
{
    return folding_origin(&(Frame){.file = (char *)file, .language = language}, &(Strings){0});
}

TEST(folding_tells_a_library_by_where_it_is_installed)
{
    assert_int_equal(of_library(NULL), ORIGIN_RUNTIME);
    assert_int_equal(of_library("/usr/lib/x86_64-linux-gnu/libc.so.6"), ORIGIN_RUNTIME);
    assert_int_equal(of_library("/lib64/ld-linux-x86-64.so.2"), ORIGIN_RUNTIME);
    assert_int_equal(of_library("/usr/lib/x86_64-linux-gnu/libxml2.so.2"), ORIGIN_PACKAGE);
    assert_int_equal(of_library("/app/node_modules/canvas/build/canvas.node"), ORIGIN_PACKAGE);
    assert_int_equal(of_library("/app/env/site-packages/numpy/core.so"), ORIGIN_PACKAGE);
    assert_int_equal(of_library("/app/build/lib/libshop.so"), ORIGIN_USER);
    assert_int_equal(of_library("/app/libshop.so"), ORIGIN_USER);
    assert_int_equal(of_library("/app/my-packages/libshop.so"), ORIGIN_USER);
}

TEST(folding_does_not_take_a_similar_name_for_a_runtime)
{
    assert_int_equal(of_program("/usr/bin/python3.11", NULL, NULL), ORIGIN_RUNTIME);
    assert_int_equal(of_program("/opt/env/bin/python", NULL, NULL), ORIGIN_RUNTIME);
    assert_int_equal(of_library("/usr/lib/libuv.so.1"), ORIGIN_RUNTIME);
    assert_int_equal(of_library("/usr/lib/libnode.so.108"), ORIGIN_RUNTIME);
    assert_int_equal(of_library("/lib64/libc-2.28.so"), ORIGIN_RUNTIME);
    assert_int_equal(of_library("/app/python_bindings.so"), ORIGIN_USER);
    assert_int_equal(of_library("/app/libnodegraph.so"), ORIGIN_USER);
    assert_int_equal(of_library("/usr/lib/libuvc.so.0"), ORIGIN_PACKAGE);
    assert_int_equal(of_library("/usr/lib/libc-client.so.2007e"), ORIGIN_PACKAGE);
}

TEST(folding_knows_library_code_that_is_compiled_into_the_program)
{
    const char *const shop = "/usr/lib/shop/shop";
    assert_int_equal(of_program(shop, "main", "shop.cc"), ORIGIN_USER);
    assert_int_equal(of_program(shop, "grow", "/usr/include/c++/12/vector"), ORIGIN_RUNTIME);
    assert_int_equal(of_program(shop, "grow", "/usr/include/boost/any.hpp"), ORIGIN_PACKAGE);
    assert_int_equal(of_program(shop, "grow", "/rustc/90b3/library/alloc/a.rs"), ORIGIN_RUNTIME);
    assert_int_equal(of_program(shop, "grow", "/u/.cargo/registry/src/a/b.rs"), ORIGIN_PACKAGE);
}

TEST(folding_goes_by_the_namespace_of_a_function_and_not_of_its_result)
{
    const char *const RUNTIMES[] = {"std::vector<int, std::allocator<int> >::reserve(long)",
                                    "void std::vector<int>::_M_realloc_insert<int>(int*, int&&)",
                                    "Order& std::deque<Order>::emplace_back<int>(int&&)",
                                    "std::pair<int, bool> std::_Rb_tree<int>::insert<int>(int)",
                                    "std::function<void (int)>::operator()(int) const",
                                    "std::string::operator bool() const",
                                    "operator new(unsigned long)"};
    const char *const USERS[] = {"std::vector<int, std::allocator<int> > shop::load<int>(int)",
                                 "std::string describe<Order>(Order const&)",
                                 "shop::keep(int, std::string)",
                                 "shop::Shelf<int, std::string>::keep(int)"};
    for (size_t i = 0; i < COUNT_OF(RUNTIMES); i++)
        if (of_program("/app/shop", RUNTIMES[i], NULL) != ORIGIN_RUNTIME)
            fail_msg("%s is the runtime's", RUNTIMES[i]);
    for (size_t i = 0; i < COUNT_OF(USERS); i++)
        if (of_program("/app/shop", USERS[i], NULL) != ORIGIN_USER)
            fail_msg("%s is the user's", USERS[i]);
}

TEST(folding_tells_a_script_by_its_path)
{
    assert_int_equal(of_script(LANGUAGE_PYTHON, "train.py"), ORIGIN_USER);
    assert_int_equal(of_script(LANGUAGE_PYTHON, "/app/bin/train.py"), ORIGIN_USER);
    assert_int_equal(of_script(LANGUAGE_PYTHON, "/env/bin/gunicorn"), ORIGIN_PACKAGE);
    assert_int_equal(of_script(LANGUAGE_PYTHON, "/env/lib/python3.9/site-packages/a.py"),
                     ORIGIN_PACKAGE);
    assert_int_equal(of_script(LANGUAGE_PYTHON, "/usr/lib/python3.11/queue.py"), ORIGIN_RUNTIME);
    assert_int_equal(of_script(LANGUAGE_PYTHON, "<frozen runpy>"), ORIGIN_RUNTIME);
    assert_int_equal(of_script(LANGUAGE_JAVASCRIPT, "/app/lib/server.js"), ORIGIN_USER);
    assert_int_equal(of_script(LANGUAGE_JAVASCRIPT, "/app/node_modules/a/b.js"), ORIGIN_PACKAGE);
    assert_int_equal(of_script(LANGUAGE_JAVASCRIPT, "node:events"), ORIGIN_RUNTIME);
}

TEST(folding_knows_rusts_library_and_crates_wherever_they_are_kept)
{
    const char *const CRATES[] = {
        "/opt/ci/registry/src/mirror.example-1949cf8c6b5b557f/tokio-1.24.2/src/lib.rs",
        "/usr/share/cargo/registry/tokio-1.24.2/src/lib.rs", "/app/vendor/tokio/src/lib.rs",
        "/opt/ci/git/checkouts/tokio-377c595163f99a10/dfe252d/tokio/src/lib.rs"};
    for (size_t i = 0; i < COUNT_OF(CRATES); i++)
        assert_int_equal(of_program("/app/shop", "grow", CRATES[i]), ORIGIN_PACKAGE);
    assert_int_equal(of_program("/app/shop", "grow", "/app/registry/src/db/mod.rs"), ORIGIN_USER);
    assert_int_equal(of_program("/app/shop", "grow", "/app/src/vendor/mod.rs"), ORIGIN_USER);
    assert_int_equal(of_program("/app/shop", "grow", "/rust/deps/hashbrown/src/raw.rs"),
                     ORIGIN_RUNTIME);
}

TEST(folding_knows_rusts_library_by_its_names_where_there_are_no_lines)
{
    const char *const RUNTIMES[] = {"<alloc::raw_vec::RawVecInner>::finish_grow",
                                    "<u8 as alloc::vec::SpecFromElem>::from_elem",
                                    "_$LT$alloc..vec..Vec$LT$T$GT$$u20$as$u20$core..clone..Clone$"
                                    "GT$::clone::h0123456789abcdef"};
    const char *const USERS[] = {
        "<shop::Order as core::clone::Clone>::clone", "core::keep(int)", "alloc",
        "_$LT$shop..Order$u20$as$u20$core..clone..Clone$GT$::clone::h0123456789abcdef"};
    for (size_t i = 0; i < COUNT_OF(RUNTIMES); i++)
        assert_int_equal(of_program("/app/shop", RUNTIMES[i], NULL), ORIGIN_RUNTIME);
    for (size_t i = 0; i < COUNT_OF(USERS); i++)
        assert_int_equal(of_program("/app/shop", USERS[i], NULL), ORIGIN_USER);
}

static bool is_own(Frame frame, char *pattern)
{
    return folding_origin(&frame, &(Strings){&pattern, 1}) == ORIGIN_USER;
}

TEST(own_takes_a_package_by_its_name_and_not_by_a_folder_above_it)
{
    const Frame python = {.file = "/app/lib/python3.12/site-packages/my_kit/io/read.py",
                          .language = LANGUAGE_PYTHON};
    assert_true(is_own(python, "my_kit") && is_own(python, "my-*") && is_own(python, "my_kit.io"));
    assert_false(is_own(python, "app") || is_own(python, "io") || is_own(python, "my"));
    const Frame node = {.file = "/app/node_modules/a/node_modules/@x/b/lib/c.js",
                        .language = LANGUAGE_JAVASCRIPT};
    assert_true(is_own(node, "@x/b"));
    assert_false(is_own(node, "a") || is_own(node, "lib"));
    const Frame java = {"com.acme.Shop.keep", "Shop.java", "shop-core-1.2.jar",
                        .language = LANGUAGE_JAVA, .origin = ORIGIN_PACKAGE};
    assert_true(is_own(java, "com.acme") && is_own(java, "shop-core"));
    assert_false(is_own(java, "com.ac") || is_own(java, "shop"));
    const Frame crate = {"grow", "/u/.cargo/registry/src/a/tokio-util-0.7.3/src/io.rs", "shop"};
    assert_true(is_own(crate, "tokio_util"));
    assert_false(is_own(crate, "tokio"));
    assert_true(is_own((Frame){.module = "libxml2.so.2", .module_path = "/usr/lib/libxml2.so.2"},
                       "libxml2"));
    assert_false(is_own((Frame){.module = "libc.so.6", .module_path = "/usr/lib/libc.so.6"}, "*"));
}

TEST(own_takes_a_path_by_whole_names)
{
    const Frame frame = {.file = "/app/env/site-packages/kit/read.py", .language = LANGUAGE_PYTHON};
    assert_true(is_own(frame, "/app/env") && is_own(frame, "./env/") &&
                is_own(frame, "kit/read.py"));
    assert_false(is_own(frame, "/env") || is_own(frame, "/app/en") || is_own(frame, "it/"));
}

/* A letter for each frame from the innermost: r, p or u, in capitals for a script's. In `want`, L
 * leads and s is shown. */
static void assert_folds(const char *stack, const char *want)
{
    Frame frames[16] = {0};
    char got[16] = "";
    Site site = {.frames = frames, .frame_count = strlen(stack)};
    for (size_t i = 0; i < site.frame_count; i++)
        frames[i] = (Frame){.line = 1,
                            .language = strchr("RPU", stack[i]) ? LANGUAGE_PYTHON : LANGUAGE_NATIVE,
                            .origin = strchr("uU", stack[i])   ? ORIGIN_USER
                                      : strchr("pP", stack[i]) ? ORIGIN_PACKAGE
                                                               : ORIGIN_RUNTIME};
    folding_apply(&site);
    for (size_t i = 0; i < site.frame_count; i++)
        got[i] = (char)(frames[i].folded ? '-' : i == site.lead ? 'L' : 's');
    assert_string_equal(got, want);
}

TEST(folding_leads_with_the_innermost_frame_that_is_most_the_users)
{
    assert_folds("rrpuprur", "--sL--s-");
    assert_folds("uur", "Ls-");
    assert_folds("rrprp", "-sL-s");
    assert_folds("rr", "Ls");
    assert_folds("", "");
}

TEST(folding_shows_the_innermost_line_and_both_ends_of_a_package_under_an_event_loop)
{
    assert_folds("rPPPU", "-s-sL");
    assert_folds("rRRPPPRRRU", "-s-s-s--sL");
    assert_folds("ppPPPU", "s-s-sL");
}
