#include "tests/unit/test.h"

static void assert_cleans(const char *raw, const char *want)
{
    char *clean = string_clean(raw, strlen(raw));
    assert_string_equal(clean, want);
    free(clean);
}

TEST(cleaning_drops_escapes_and_mends_utf8)
{
    assert_cleans("\033[1;31mred\033[0m\a 内存", "red 内存");
    assert_cleans("a\xFF!\xE5\x86", "a\xEF\xBF\xBD!\xEF\xBF\xBD\xEF\xBF\xBD");
    assert_cleans("cut \033[", "cut ");
}

TEST(a_shell_word_is_quoted_only_when_it_must_be)
{
    Text text = {0};
    text_add_shell_word(&text, "a=1,b.c");
    text_add_shell_word(&text, "it's `x`");
    assert_string_equal(text.data, "a=1,b.c'it'\\''s `x`'");
    text_free(&text);
}

static Error advice_for(const char *typed)
{
    Suggestion suggestion = {.typed = typed};
    Error error = {0};
    suggestion_offer(&suggestion, "report");
    suggestion_offer(&suggestion, "export");
    suggestion_give(&suggestion, &error);
    return error;
}

TEST(a_near_miss_gets_one_suggestion_and_a_far_one_the_list)
{
    assert_string_equal(advice_for("reprot").message, " Did you mean 'report'?");
    assert_string_equal(advice_for("zzzzz").message, " Choose from: report, export.");
}
