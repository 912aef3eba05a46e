#include "reports/text/comparison.h"

#include <math.h>

#include "base/memory.h"
#include "base/record/series.h"
#include "reports/text/layout.h"
#include "reports/text/words.h"

static void add_run(Text *out, const Run *run)
{
    text_printf(out, "run %lld (", (long long)run->id);
    words_title(out, run);
    text_printf(out, ", %s)", words_moment(run_date(run), MOMENT_ISO).text);
}

void comparison_summary(Text *out, const Comparison *comparison)
{
    static const char *const VERBS[] = {"is the same as", "is better than",
                                        "cannot be compared with", "is worse than"};
    const size_t start = out->length;
    add_run(out, comparison->run);
    out->data[start] = 'R';
    text_printf(out, " %s",
                comparison->base ? VERBS[comparison->standing.change] : "cannot be compared");
    if (comparison->base) {
        text_add_char(out, ' ');
        add_run(out, comparison->base);
    }
    if (comparison->standing.earlier_runs > 1)
        text_printf(out, ", which stands for %zu earlier runs", comparison->standing.earlier_runs);
    text_printf(out, "%s%s.", comparison->standing.doubt ? ": " : "",
                comparison->standing.doubt ? comparison->standing.doubt : "");
    if (comparison->first_worse) {
        text_add_char(out, ' ');
        words_regression(out, comparison->run, &comparison->standing);
    }
}

const char *comparison_per(const Comparison *comparison, const Difference *difference)
{
    if (difference->aspect != ASPECT_RATE)
        return NULL;
    return difference->per_step ? "step" : comparison->run->recording.untimed ? "row" : "second";
}

static void add_row(Table *table, const Comparison *comparison, const Difference *d)
{
    const Series *series = &comparison->run->recording.series[d->series];
    const Unit unit = series->unit;
    const char *per = comparison_per(comparison, d);
    table_add(table, "%s", run_series_label(comparison->run, series));
    table_add(table, "%s%s%s", ASPECT_NAMES[d->aspect], per ? " per " : "", per ? per : "");
    table_add(table, "%s", units_amount(d->base, unit).text);
    table_add(table, "%s", units_amount(d->run, unit).text);
    table_add(table, "%s%s%s%s", d->run > d->base ? "+" : "",
              units_amount(d->run - d->base, unit).text, isnan(d->noise) ? "" : " ± ",
              isnan(d->noise) ? "" : units_amount(d->noise, unit).text);
    table_add(table, "%s", isnan(d->noise) ? "(not settled)" : CHANGE_NAMES[d->change]);
}

void comparison_write(Text *out, const Comparison *comparison)
{
    static const char *const HEADINGS[] = {"series", "", "base", "run", "difference ± noise", ""};
    Text summary = {0};
    comparison_summary(&summary, comparison);
    layout_sentence(out, "", summary.data);
    text_free(&summary);
    if (!comparison->count)
        return;
    const Series *lead = run_lead_series(comparison->run);
    Table table = {.columns = COUNT_OF(HEADINGS)};
    for (size_t i = 0; i < COUNT_OF(HEADINGS); i++)
        table_add(&table, "%s", HEADINGS[i]);
    for (size_t i = 0; i < comparison->count; i++) {
        const Difference *d = &comparison->differences[i];
        if (!isnan(d->run - d->base) &&
            (d->change != CHANGE_SAME || &comparison->run->recording.series[d->series] == lead))
            add_row(&table, comparison, d);
    }
    text_add_char(out, '\n');
    table_finish(&table, out, "  ");
}

static void add_standing(Text *out, const Run *run)
{
    Text line = {0};
    words_title(&line, run);
    if (run->absence)
        text_add(&line, " is missing. ");
    else
        text_printf(&line, " (run %lld): ", (long long)run->id);
    if (!run->absence || run_is_worse(run))
        words_standing(&line, run);
    if (run->absence) {
        text_add(&line, run_is_worse(run) ? " " : "");
        words_absence(&line, run);
    }
    layout_sentence(out, "", line.data);
    text_free(&line);
}

void comparison_write_suite(Text *out, const Comparison *comparisons, size_t count)
{
    size_t worse = 0, missing = 0;
    for (size_t i = 0; i < count; i++) {
        worse += run_is_worse(comparisons[i].run);
        missing += comparisons[i].run->absence != ABSENCE_NONE;
    }
    text_printf(out, "Worse than its history: %zu of %zu run%s.", worse, count,
                count > 1 ? "s" : "");
    if (missing)
        text_printf(out, " Missing: %zu.", missing);
    text_add(out, "\n\n");
    for (int change = CHANGE_WORSE; change >= CHANGE_SAME; change--)
        for (const Comparison *each = comparisons; each < comparisons + count; each++)
            if ((int)each->standing.change == change)
                add_standing(out, each->run);
}
