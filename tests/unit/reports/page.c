#include "reports/documents/page.h"
#include "reports/documents/run_page.h"
#include "reports/plot/canvas.h"
#include "tests/unit/test.h"

enum { SECONDS = 1000 };

/* Its one series stands at 100 MiB, and has a reading each second. */
static Run flat_run(void)
{
    Run run = run_empty();
    run.plan.name = string_copy("app");
    run.recording.seconds = SECONDS;
    run.recording.ended = ENDED_COMPLETED;
    run.analysis.verdict = run.plan.expect = VERDICT_STABLE;
    const size_t series = recording_find_or_add_series(&run.recording, "private");
    APPEND(run.analysis.findings, run.analysis.finding_count, NO_FINDING);
    run.analysis.findings[series].count = SECONDS;
    for (size_t second = 0; second <= SECONDS; second++)
        samples_set(&run.recording.samples,
                    samples_add_row(&run.recording.samples, (double)second, NAN), series, MIB(100));
    return run;
}

static char *page_of(Run *run, bool is_live)
{
    Text page = {0};
    page_write(&page, &(Runs){run, run != NULL}, &(Runs){0}, is_live);
    return text_take(&page);
}

TEST(only_a_live_page_fetches_and_it_needs_no_runs)
{
    char *live = page_of(NULL, true), *still = page_of(NULL, false);
    assert_contains(live, "<h1>No runs yet</h1>");
    assert_contains(live, "<noscript><meta http-equiv=\"refresh\"");
    assert_contains(live, "fetch(location.href");
    assert_null(strstr(still, "fetch("));
    free(live);
    free(still);
}

TEST(a_running_run_needs_attention_only_once_it_grows)
{
    Run run = flat_run();
    run.recording.ended = ENDED_RUNNING;
    run.analysis.verdict = VERDICT_INCONCLUSIVE;
    char *early = page_of(&run, true);
    run.analysis.verdict = VERDICT_GROWTH;
    char *late = page_of(&run, true);
    assert_contains(early, "<h1>1 of 1 is still running</h1>");
    assert_contains(late, "<h1>1 of 1 needs attention</h1>");
    free(early);
    free(late);
    run_free(&run);
}

TEST(labels_of_many_phases_never_overlap_and_restarts_share_one)
{
    Run run = flat_run();
    for (int i = 0; i < 80; i++)
        APPEND(run.recording.phases, run.recording.phase_count,
               (Phase){i % 2 ? string_copy("restart") : string_printf("phase %d", i), 12.0 * i});
    Charts charts = charts_of_run(&run);
    Canvas canvas = canvas_of(charts.items, 42);
    assert_int_equal(charts.items->mark_count, 80);
    assert_string_equal(canvas.flags[0].mark->label, "restart (40 times)");
    assert_true(canvas.flag_count > 5);
    for (const MarkFlag *a = canvas.flags; a < canvas.flags + canvas.flag_count; a++) {
        assert_true(a->from >= 0 && a->to <= 1);
        assert_true((a->to - a->from) * 42 >= strlen(a->mark->label));
        for (const MarkFlag *b = canvas.flags; b < a; b++)
            assert_true(a->lane != b->lane || a->to <= b->from || b->to <= a->from);
    }
    canvas_free(&canvas);
    charts_free(&charts);
    run_free(&run);
}

TEST(a_spike_before_readiness_is_on_the_scale_and_the_rest_gets_a_close_up)
{
    Run run = flat_run();
    samples_set(&run.recording.samples, 50, 0, GIB(4));
    events_add(&run.recording.events, (Event){EVENT_READY, .second = 100});
    Charts charts = charts_of_run(&run);
    assert_int_equal(charts.count, 2);
    assert_string_equal(charts.items->title, "private, after start-up");
    for (size_t i = 0; i < charts.count; i++) {
        Canvas canvas = canvas_of(&charts.items[i], 42);
        assert_near(canvas.y.most, i ? GIB(4.32) : MIB(108), MIB(20));
        canvas_free(&canvas);
    }
    charts_free(&charts);
    run_free(&run);
}

TEST(the_first_readings_of_a_leak_are_on_the_scale)
{
    Run run = flat_run();
    run.analysis.findings[0].verdict = VERDICT_GROWTH;
    samples_set(&run.recording.samples, 0, 0, MIB(50));
    Chart chart = chart_of_series(&run, run.recording.series, false, 0);
    Canvas canvas = canvas_of(&chart, 42);
    assert_true(canvas.y.least <= MIB(50));
    canvas_free(&canvas);
    chart_free(&chart);
    run_free(&run);
}

TEST(a_curve_breaks_where_its_service_was_down)
{
    Run run = flat_run();
    for (size_t row = 401; row < 410; row++)
        samples_set(&run.recording.samples, row, 0, NAN);
    events_add(&run.recording.events, (Event){EVENT_OUTAGE, .second = 400.5, .end_second = 409.5});
    Chart chart = chart_of_series(&run, run.recording.series, false, 0);
    const size_t end = curve_stretch_end(chart.curves, 0);
    assert_true(end < chart.curves->count);
    assert_near(chart.curves->points[end].x, 410, 0);
    assert_int_equal(curve_stretch_end(chart.curves, end), chart.curves->count);
    chart_free(&chart);
    run_free(&run);
}

TEST(one_reading_or_only_zeros_make_no_plot)
{
    Run lone = flat_run(), zeros = flat_run();
    samples_truncate(&lone.recording.samples, 1);
    for (size_t row = 0; row <= SECONDS; row++)
        samples_set(&zeros.recording.samples, row, 0, 0);
    assert_int_equal(charts_of_run(&lone).count, 0);
    assert_int_equal(charts_of_run(&zeros).count, 0);
    run_free(&lone);
    run_free(&zeros);
}

static void add_leak(Run *run, const char *function, int line, const char *holder_name)
{
    Frame *frame = memory_new(1, sizeof *frame);
    *frame = (Frame){string_copy(function), string_copy("app.c"), .line = line};
    APPEND(run->analysis.sites.items, run->analysis.sites.count,
           (Site){KIB(1), NAN, MIB(1), NAN, frame, 1});
    Holder holder = {
        .items_per_second = 1, .per_second = KIB(1), .retained_bytes = NAN, .share = NAN};
    strings_add(&holder.path, holder_name);
    APPEND(run->analysis.holders.items, run->analysis.holders.count, holder);
}

TEST(a_comparison_lists_only_new_sites_and_holders_though_lines_have_moved)
{
    Run run = flat_run(), good = flat_run();
    add_leak(&good, "old_site", 10, "old_holder");
    add_leak(&run, "old_site", 14, "old_holder");
    add_leak(&run, "new_site", 30, "new_holder");
    Text page = {0};
    run_page_write(&page, &(RunPage){&run, &good, &(Runs){0}}, false);
    const char *against = strstr(page.data, "id=\"against\"");
    assert_contains(against, "new_site");
    assert_contains(against, "new_holder");
    assert_null(strstr(against, "old_"));
    text_free(&page);
    run_free(&run);
    run_free(&good);
}

TEST(groups_are_stacked_to_their_total_however_many_they_are)
{
    Run run = flat_run();
    for (int group = 1; group <= 8; group++) {
        char name[] = {(char)('0' + group), '\0'};
        const size_t at =
            recording_add_series(&run.recording, &(SeriesKind){SERIES_OTHER, name, UNIT_BYTES,
                                                               OWNER_GROUP, ROLE_EXPLAINS});
        APPEND(run.analysis.findings, run.analysis.finding_count, NO_FINDING);
        run.analysis.findings[at].count = SECONDS;
        run.analysis.findings[at].peak = MIB(group);
        for (size_t row = 0; row <= (group == 8 ? SECONDS / 2 : SECONDS); row++)
            samples_set(&run.recording.samples, row, at, MIB(group));
    }
    Chart chart = chart_of_groups(&run);
    assert_int_equal(chart.curve_count, 6);
    assert_string_equal(chart.curves[5].label, "3 other groups");
    assert_near(chart_height(&chart, 0, 0), MIB(36), 0);
    assert_near(chart_height(&chart, 0, chart.curves[0].count - 1), MIB(28), 0);
    chart_free(&chart);
    run_free(&run);
}
