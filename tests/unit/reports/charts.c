#include "reports/plot/canvas.h"
#include "tests/unit/test.h"

enum { SECONDS = 5000, FIRST_STEP = 900000 };

/* It was resumed at FIRST_STEP, and takes a step a second. Its one series starts at 8 GiB. */
static Run run_of(const char *series_name, double bytes_per_second)
{
    Run run = run_empty();
    run.plan.name = string_copy("app");
    run.recording.seconds = SECONDS;
    run.recording.steps = FIRST_STEP + SECONDS;
    const size_t series = recording_find_or_add_series(&run.recording, series_name);
    APPEND(run.analysis.findings, run.analysis.finding_count, NO_FINDING);
    run.analysis.findings[series].count = SECONDS;
    run.analysis.findings[series].verdict = run.analysis.verdict = VERDICT_GROWTH;
    for (int second = 0; second <= SECONDS; second++)
        samples_set(&run.recording.samples,
                    samples_add_row(&run.recording.samples, second, FIRST_STEP + second), series,
                    GIB(8) + bytes_per_second * second);
    return run;
}

static void add_budget(Run *run, const char *budget)
{
    Error error;
    assert_true(settings_add_budget(&run->plan.settings, budget, &error));
}

/* Where the line of its rate's budget starts. */
static double budget_start(const Run *run, bool by_step)
{
    Chart chart = chart_of_series(run, run->recording.series, by_step, 0);
    assert_int_equal(chart.budget_count, 1);
    const double x = chart.budgets->from.x;
    chart_free(&chart);
    return x;
}

TEST(readings_with_no_step_are_left_out_of_a_plot_by_step)
{
    Run run = run_of("private", KIB(1));
    for (size_t row = 0; row <= SECONDS; row++)
        run.recording.samples.steps[row] = row % 10 ? NAN : row;
    Chart chart = chart_of_series(&run, run.recording.series, true, 0);
    const Curve *curve = chart.curves;
    for (const Point *point = curve->points; point < curve->points + curve->count; point++)
        assert_near(point->y, GIB(8) + KIB(1) * point->x, 0);
    assert_near(curve->points[curve->count - 1].x, SECONDS, 0);
    chart_free(&chart);
    run_free(&run);
}

TEST(a_rate_budget_starts_after_warm_up_whatever_the_first_step_was)
{
    Run run = run_of("private", KIB(1));
    Error error;
    add_budget(&run, "private.rate<2KiB/step");
    assert_near(budget_start(&run, true), FIRST_STEP + 500, 20);
    assert_true(settings_add_warmup(&run.plan.settings, "2000s", &error));
    assert_near(budget_start(&run, true), FIRST_STEP + 2000, 20);
    add_budget(&run, "private.rate<2KiB/s");
    assert_near(budget_start(&run, false), 2000, 20);
    assert_true(settings_add_warmup(&run.plan.settings, "903000steps", &error));
    assert_near(budget_start(&run, false), 3000, 20);
    run_free(&run);
}

TEST(free_memory_has_no_ceiling_and_its_rate_budget_falls)
{
    Run run = run_of("free_bytes", -KIB(1));
    run.recording.series->role = ROLE_DRAINS;
    run.analysis.findings->peak = GIB(8), run.analysis.findings->limit = 0;
    add_budget(&run, "free_bytes.rate<4KiB/s");
    Chart chart = chart_of_series(&run, run.recording.series, false, 0);
    Canvas canvas = canvas_of(&chart, 42);
    const LimitLine *line = &canvas.lines[canvas.line_count - 1];
    assert_near((line->to.y - line->from.y) / (line->to.x - line->from.x), -KIB(4), 1);
    assert_near(line->to.y, canvas.y.least, 1);
    assert_int_equal(canvas.line_count, 1);
    canvas_free(&canvas);
    chart_free(&chart);
    run_free(&run);
}

TEST(a_run_is_among_the_variants_on_its_own_plot_however_many_come_before_it)
{
    Run variants[8];
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        variants[i] = run_of("private", KIB(1));
        variants[i].plan.variant = string_printf("v%zu", i);
    }
    Charts charts = charts_of_scenario(&(Runs){variants, 8}, &(Runs){0}, &variants[7]);
    assert_string_equal(charts.items->title, "private: 6 of 8 variants");
    assert_int_equal(charts.items->curve_count, 6);
    assert_string_equal(charts.items->curves[0].label, "v7");
    charts_free(&charts);
    for (size_t i = 0; i < COUNT_OF(variants); i++)
        run_free(&variants[i]);
}

TEST(past_rates_of_a_function_are_per_call)
{
    Run nights[] = {run_of("private", KIB(1)), run_of("private", KIB(1))};
    for (Run *night = nights; night < nights + 2; night++) {
        night->plan.workload = WORKLOAD_FUNCTION;
        night->analysis.findings->per_step = 100;
    }
    Charts charts = charts_of_scenario(&(Runs){nights, 1}, &(Runs){nights, 2}, nights);
    assert_string_equal(charts.items->per, "/call");
    charts_free(&charts);
    run_free(&nights[0]);
    run_free(&nights[1]);
}
