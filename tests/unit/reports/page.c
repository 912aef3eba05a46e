#include "reports/documents/page.h"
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

TEST(only_a_live_page_has_a_script_and_it_needs_no_runs)
{
    char *live = page_of(NULL, true), *still = page_of(NULL, false);
    assert_contains(live, "<h1>No runs yet</h1>");
    assert_contains(live, "<noscript><meta http-equiv=\"refresh\"");
    assert_contains(live, "fetch(location.href");
    assert_null(strstr(still, "script>"));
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
    for (const Flag *a = canvas.flags; a < canvas.flags + canvas.flag_count; a++) {
        assert_true(a->from >= 0 && a->to <= 1);
        assert_true((a->to - a->from) * 42 >= strlen(a->mark->label));
        for (const Flag *b = canvas.flags; b < a; b++)
            assert_true(a->lane != b->lane || a->to <= b->from || b->to <= a->from);
    }
    canvas_free(&canvas);
    charts_free(&charts);
    run_free(&run);
}

TEST(a_spike_before_readiness_does_not_set_the_scale)
{
    Run run = flat_run();
    samples_set(&run.recording.samples, 50, 0, GIB(4));
    for (int is_ready = 0; is_ready < 2; is_ready++) {
        Charts charts = charts_of_run(&run);
        Canvas canvas = canvas_of(charts.items, 42);
        assert_near(canvas.y.most, is_ready ? MIB(108) : GIB(4.32), MIB(20));
        canvas_free(&canvas);
        charts_free(&charts);
        events_add(&run.recording.events, (Event){EVENT_READY, .second = 100});
    }
    run_free(&run);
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
