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

#define MARK "\xEF\xBF\xBD" /* U+FFFD, which stands for each bad byte */

TEST(cleaning_refuses_c1_controls_and_what_utf8_or_xml_forbids)
{
    assert_cleans("\xC2\x80\xC2\x9F", MARK MARK MARK MARK);
    assert_cleans("\xEF\xBF\xBE", MARK MARK MARK);
    assert_cleans("\xEF\xBF\xBF", MARK MARK MARK);
    assert_cleans("\xED\xA0\x80", MARK MARK MARK);          /* a surrogate */
    assert_cleans("\xC0\xAF", MARK MARK);                   /* a slash, in too many bytes */
    assert_cleans("\xF4\x90\x80\x80", MARK MARK MARK MARK); /* past the last character */
    assert_cleans("\u00A0\uD7FF\uE000\U0010FFFF", "\u00A0\uD7FF\uE000\U0010FFFF");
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
