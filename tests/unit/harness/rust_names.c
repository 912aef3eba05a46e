#include "harness/runtimes/native/rust_names.h"

#include "tests/unit/test.h"

static void assert_reads_as(const char *symbol, const char *want)
{
    char *name = rust_demangle(symbol);
    assert_string_equal(name ? name : "", want);
    free(name);
}

TEST(a_rust_symbol_reads_as_its_path_with_no_generic_arguments)
{
    assert_reads_as("_RNvCs15kBYyAo9fc_7mycrate7example", "mycrate::example");
    assert_reads_as("_RNvMsr_NtCs3ssYzQotkvD_3std4pathNtB5_7PathBuf3newCs15kBYyAo9fc_7mycrate",
                    "<std::path::PathBuf>::new");
    assert_reads_as("_RNvXCs15kBYyAo9fc_7mycrateNtB2_7ExampleNtB2_5Trait3foo",
                    "<mycrate::Example as mycrate::Trait>::foo");
    assert_reads_as("_RNCINvCsgStHSCytQ6I_7mycrate7exampleRShKj1_E0B4_.llvm.12",
                    "mycrate::example::{closure}");
}

TEST(a_broken_rust_symbol_is_left_as_it_is)
{
    assert_reads_as("_RNvCs15kBYyAo9fc_7mycrate70example", "");
    assert_reads_as("_RNvB_1a", "");
    assert_reads_as("_RINvC1a1b", "");
    assert_reads_as("_Reset", "");
}
