#include "reports/text/layout.h"

#include "tests/unit/test.h"

/* The cell below the text is padded to the text's width. */
static void assert_width(const char *text, int cells)
{
    Table table = {.columns = 2};
    table_add(&table, "%s", text);
    table_add(&table, "a");
    table_add(&table, "%s", "");
    table_add(&table, "b");
    Text out = {0};
    table_finish(&table, &out, "");
    char *want = string_printf("%s  a\n%*s  b\n", text, cells, "");
    assert_string_equal(out.data, want);
    free(want);
    text_free(&out);
}

TEST(a_column_is_as_wide_as_a_terminal_shows_its_text)
{
    assert_width("heap", 4);
    assert_width("内存", 4);
    assert_width("cafe\u0301", 4);         /* a combining accent */
    assert_width("\u304B\u3099", 2);       /* a wide letter and its combining mark */
    assert_width("\U0001F680", 2);         /* a rocket */
    assert_width("\u26A1", 2);             /* an emoji among narrow symbols */
    assert_width("\uFF92\uFF93\uFF98", 3); /* half-width katakana */
    assert_width("\uFFFD", 1);
}

TEST(a_sentence_wraps_by_cells_and_not_by_characters)
{
    Text sentence = {0}, out = {0};
    for (int i = 0; i < LAYOUT_COLUMNS - 3; i++)
        text_add(&sentence, "e\u0301");
    text_add(&sentence, " \u26A1 x");
    layout_sentence(&out, "", sentence.data);
    assert_true(string_ends(out.data, "e\u0301 \u26A1\n  x\n"));
    text_free(&sentence);
    text_free(&out);
}
