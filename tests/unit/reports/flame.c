#include "reports/documents/flame.h"

#include "reports/documents/folded.h"
#include "tests/unit/test.h"

#define SITE(rate, stack, ...)                                                                     \
    {                                                                                              \
        rate, NAN, MIB(80), NAN, stack, COUNT_OF(stack), __VA_ARGS__                               \
    }

static Frame PARSING[] = {{"grow", .folded = true},
                          {"split", .folded = true},
                          {"parse"},
                          {"handle", "src/app.c", .line = 7},
                          {"main", "src/app.c", .line = 30}};
static Frame KEEPING[] = {{"keep", "src/app.c", .line = 12}, {"main", "src/app.c", .line = 30}};
static Frame SPAWNING[] = {{"spawn", "src/pool.c", .line = 5}};
static Site SITES[] = {SITE(MIB(16), SPAWNING, .kind = SITE_THREADS, .count = 10),
                       SITE(KIB(3), PARSING, .lead = 3), SITE(KIB(1), KEEPING, .lead = 0)};

/* Valid until the next call. */
static const char *written(void (*write)(Text *, const Run *), Site *sites, size_t count)
{
    static Text text;
    text_clear(&text);
    write(&text, &(Run){.analysis.sites.items = sites, .analysis.sites.count = count});
    return text_string(&text);
}

TEST(a_flame_graph_joins_callers_and_gives_each_site_the_width_of_its_rate)
{
    const char *html = written(flame_write, SITES + 1, 2);
    assert_contains(html, "\"caller\" style=\"grid-row:1;--left:0.000000;--width:1.000000\" "
                          "title=\"main  src/app.c:30&#10;4 KiB/s");
    assert_contains(html, "\"lead\" style=\"grid-row:2;--left:0.000000;--width:0.750000\" "
                          "title=\"handle  src/app.c:7&#10;3 KiB/s");
    assert_contains(html, "\"lead\" style=\"grid-row:2;--left:0.750000;--width:0.250000\" "
                          "title=\"keep  src/app.c:12&#10;1 KiB/s");
    assert_contains(html, "\"library\" style=\"grid-row:4;--left:0.000000;--width:0.750000\" "
                          "title=\"split&#10;grow&#10;");
    assert_string_equal(written(flame_write, NULL, 0), "");
}

TEST(a_flame_graph_of_memory_leaves_threads_to_one_of_their_own)
{
    const char *html = written(flame_write, SITES, COUNT_OF(SITES));
    assert_contains(html, "width:0.750000\" title=\"handle");
    assert_contains(html, "width:1.000000\" title=\"spawn  src/pool.c:5&#10;threads: 2/s");
}

TEST(a_flame_graph_keeps_names_as_text)
{
    Frame frames[] = {{"\"><b>x", "<i>&.js", .language = LANGUAGE_JAVASCRIPT}};
    const char *html = written(flame_write, &(Site)SITE(1, frames, .what = "<u>"), 1);
    assert_contains(html, "<p>&#34;&gt;&lt;b&gt;x<small> &lt;i&gt;&amp;.js</small>");
    assert_true(!strstr(html, "<b>x") && !strstr(html, "<i>") && !strstr(html, "<u>"));
}

TEST(folded_stacks_start_at_the_outermost_frame_and_weigh_bytes_per_hour)
{
    assert_string_equal(written(folded_write, SITES, COUNT_OF(SITES)),
                        "[thread stacks];spawn (src/pool.c:5) 60397977600\n"
                        "main (src/app.c:30);handle (src/app.c:7);parse (unknown);split (unknown);"
                        "grow (unknown) 11059200\n"
                        "main (src/app.c:30);keep (src/app.c:12) 3686400\n");
}

TEST(folded_stacks_survive_any_name)
{
    Frame frames[] = {{"ends in 12"}, {0}, {"a;b\nc\r\u2028d", "x;y\n 3"}, {" # z"}};
    assert_string_equal(written(folded_write, &(Site)SITE(1e-9, frames, .lead = 0), 1),
                        "#_z (unknown);a,b c_d (x,y  3);(unknown);ends in 12 (unknown) 1\n");
    assert_string_equal(written(folded_write, &(Site){1}, 1), "(unknown) 3600\n");
}
