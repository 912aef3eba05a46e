#include "reports/text/stacks.h"

#include "tests/unit/test.h"

static void assert_shown_as(Frame frame, const char *want)
{
    Text text = {0};
    stacks_frame(&text, &frame);
    assert_string_equal(text_string(&text), want);
    text_free(&text);
}

static void assert_shortened(char *function, const char *want)
{
    assert_shown_as((Frame){function}, want);
}

static void assert_kept(char *function)
{
    assert_shortened(function, function);
}

TEST(a_frame_shows_the_best_place_that_it_knows)
{
    assert_shown_as((Frame){"keep", "cache.c", "server", 12, 0x40}, "keep  cache.c:12");
    assert_shown_as((Frame){"keep", "cache.c", "server", 0, 0x40}, "keep  cache.c");
    assert_shown_as((Frame){NULL, NULL, "server", 0, 0x40}, "server+0x40");
    assert_shown_as((Frame){"Shop.keep", NULL, "shop.jar", .language = LANGUAGE_JAVA}, "Shop.keep");
    assert_shown_as((Frame){0}, "(generated code)");
}

TEST(a_frame_loses_the_arguments_of_its_templates)
{
    assert_shortened("std::vector<std::pair<int, long>, std::allocator<int> >::push_back(int&&)",
                     "std::vector<...>::push_back(int&&)");
    assert_shortened("void put<int>(std::map<int, std::set<int>>&, int)",
                     "void put<...>(std::map<...>&, int)");
    assert_shortened("std::enable_if<((2)>(1)), void>::type keep<2>()",
                     "std::enable_if<...>::type keep<...>()");
    assert_shortened("std::enable_if<(1)<(2), void>::type keep<1>()",
                     "std::enable_if<...>::type keep<...>()");
}

TEST(a_frame_keeps_its_operator)
{
    assert_kept("Log::operator<<(char const*)");
    assert_kept("Log::operator>>=(int)");
    assert_kept("operator<(Key const&, Key const&)");
    assert_kept("Key::operator<=>(Key const&) const");
    assert_kept("operator new[](unsigned long)");
    assert_shortened("Handle<Node>::operator->() const", "Handle<...>::operator->() const");
    assert_shortened("operator<< <std::char_traits<char> >(Log&)", "operator<< <...>(Log&)");
    assert_shortened("operator<<<char>", "operator<<<...>");
    assert_shortened("operator-<float>", "operator-<...>");
    assert_shortened("operator==<int>", "operator==<...>");
    assert_shortened("Sorter<&Key::operator<, 4>::run()", "Sorter<...>::run()");
    assert_shortened("Sorter<&Key::operator>, 4>::run()", "Sorter<...>::run()");
    assert_shortened("linear_operator<float>::apply()", "linear_operator<...>::apply()");
}

TEST(a_frame_keeps_its_lambda)
{
    assert_kept("main::{lambda(int)#2}::operator()(int) const");
    assert_kept("main()::<lambda(int)>::operator()");
    assert_shortened("Task<main::{lambda(std::set<int>)#1}>::run()", "Task<...>::run()");
    assert_shortened("operator()<int>", "operator()<...>");
}

TEST(a_frame_of_rust_is_spelt_as_in_its_source)
{
    assert_shortened("<alloc::vec::Vec<T, A> as core::clone::Clone>::clone",
                     "<alloc::vec::Vec<...> as core::clone::Clone>::clone");
    assert_shortened("call<fn(u8) -> u8, ()>::run", "call<...>::run");
    assert_shortened("shop::keep::h0123456789abcdef", "shop::keep");
    assert_shortened("shop::main::_$u7b$$u7b$closure$u7d$$u7d$::h0123456789abcdef",
                     "shop::main::{{closure}}");
    assert_shortened("_$LT$alloc..vec..Vec$LT$T$C$A$GT$$u20$as$u20$core..clone..Clone$GT$::clone::"
                     "h0123456789abcdef",
                     "<alloc::vec::Vec<...> as core::clone::Clone>::clone");
    assert_kept("shop::handle_everything");
}

TEST(a_frame_of_another_language_keeps_its_brackets)
{
    assert_shown_as((Frame){"main.<locals>.<lambda>", .language = LANGUAGE_PYTHON},
                    "main.<locals>.<lambda>");
    assert_shown_as((Frame){"Shop.<init>", .language = LANGUAGE_JAVA}, "Shop.<init>");
}

TEST(a_frame_with_a_long_name_is_cut_between_characters_and_says_so)
{
    Text name = {0}, text = {0};
    for (int i = 0; i < 200; i++)
        text_add(&name, "内");
    stacks_frame(&text, &(Frame){name.data});
    assert_true(text.length < 200 && string_ends(text.data, "内..."));
    text_free(&name);
    text_free(&text);
}

static void assert_listed_as(Site site, const char *want)
{
    const Run run = {.analysis.sites.items = &site, .analysis.sites.count = 1};
    Text text = {0};
    stacks_write(&text, &run, "", 5, 10);
    assert_string_equal(text_string(&text), want);
    text_free(&text);
}

TEST(a_site_lists_its_lead_then_the_call_that_it_made_then_its_callers)
{
    Frame frames[] = {{"grow", .folded = true},
                      {"parse"},
                      {"handle", "app.c", .line = 7},
                      {"dispatch", .folded = true},
                      {"main"}};
    assert_listed_as((Site){1024, NAN, 4096, 0.5, frames, COUNT_OF(frames), .lead = 2},
                     "Site 1 grows by 1 KiB/s, 50% of the growth, and reached 4 KiB:\n"
                     "    handle  app.c:7\n      calls parse\n      from main\n"
                     "      (and 2 more frames)\n");
}

TEST(a_site_goes_down_to_its_innermost_line)
{
    Frame frames[] = {{"malloc", .folded = true},
                      {"keep"},
                      {"wrap", .folded = true},
                      {"task"},
                      {"run"},
                      {"main"}};
    assert_listed_as((Site){1024, NAN, 4096, NAN, frames, COUNT_OF(frames), .lead = 5},
                     "Site 1 grows by 1 KiB/s and reached 4 KiB:\n"
                     "    main\n      calls run\n      through task\n      down to keep\n"
                     "      (and 2 more frames)\n");
}

TEST(a_long_frame_loses_parameters_and_folders_to_stay_on_one_line)
{
    Frame frames[] = {
        {"torch::autograd::collect_next_edges(at::Tensor const&, at::Tensor const&)",
         "/home/builder/projects/recommender/environment/include/torch/csrc/autograd/function.h",
         .line = 12}};
    assert_listed_as((Site){1024, NAN, 4096, NAN, frames, COUNT_OF(frames)},
                     "Site 1 grows by 1 KiB/s and reached 4 KiB:\n"
                     "    torch::autograd::collect_next_edges(...)  "
                     ".../include/torch/csrc/autograd/function.h:12\n");
}

TEST(a_site_of_threads_counts_threads_and_not_their_stacks)
{
    assert_listed_as((Site){MIB(16), NAN, MIB(80), NAN, .kind = SITE_THREADS, .count = 10},
                     "Site 1 starts threads that stay or are never joined, 2/s, and reached 10:\n");
}
