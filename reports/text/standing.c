/* How a run stands against its history and its budgets, in words. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/record/budget.h"
#include "reports/text/words.h"

enum { SHORT_HASH = 7, LONG_HASH = 12 };

const char *const REGRESSION_WORDS[REGRESSION_COUNT] = {
    NULL, "a new leak", "a faster leak", "a higher level", "a higher peak", "a slow creep"};

Phrase words_revision(const char *revision)
{
    Phrase phrase;
    const size_t length = strlen(revision);
    const bool is_hash = length >= LONG_HASH && strspn(revision, "0123456789abcdef") == length;
    snprintf(phrase.text, sizeof phrase.text, "%.*s", is_hash ? SHORT_HASH : 40, revision);
    return phrase;
}

static Phrase name_of_night(const PastRun *night, bool by_revision)
{
    Phrase phrase = words_revision(night->revision);
    if (!by_revision || !*night->revision)
        snprintf(phrase.text, sizeof phrase.text, night->id ? "run %lld" : "this run",
                 (long long)night->id);
    return phrase;
}

static Phrase amount_of(const Run *run, Unit unit, Aspect aspect, Rate value)
{
    if (aspect != ASPECT_RATE)
        return units_amount(value.amount, unit);
    return (value.per_step ? words_step_rate : words_rate)(run, value.amount, unit);
}

static void add_since(Text *out, const Standing *standing)
{
    const PastRun *first = &standing->first_worse, *good = &standing->last_good;
    const bool is_one_revision = *good->revision && string_equal(first->revision, good->revision);
    if (standing->regression == REGRESSION_CREEP)
        text_printf(out, "Worse little by little, over the %zu runs since %s", standing->nights,
                    name_of_night(good, true).text);
    else
        text_printf(out, "Worse since %s; last good %s",
                    name_of_night(first, !is_one_revision).text,
                    name_of_night(good, !is_one_revision).text);
    if (is_one_revision && standing->regression != REGRESSION_CREEP)
        text_printf(out, ". Both are of %s, so something else changed",
                    words_revision(good->revision).text);
}

void words_regression(Text *out, const Run *run, const Standing *standing)
{
    static const char *const VERBS[ASPECT_COUNT] = {"grows by", "stands at", "peaks at"};
    const Difference *d = &standing->difference;
    const Series *series = &run->recording.series[d->series];
    add_since(out, standing);
    text_printf(out, ". It is %s: %s %s %s", REGRESSION_WORDS[standing->regression],
                run_series_noun(run, series), VERBS[d->aspect],
                amount_of(run, series->unit, d->aspect, (Rate){d->run, d->per_step}).text);
    if (standing->regression == REGRESSION_NEW_LEAK)
        text_add(out, ", and did not before.");
    else
        text_printf(out, ", up from %s.",
                    amount_of(run, series->unit, d->aspect, (Rate){d->base, d->per_step}).text);
}

void words_absence(Text *out, const Run *run)
{
    text_add(out, run->absence == ABSENCE_OVERDUE ? "It has not run lately."
                                                  : "Its suite stopped before reaching it.");
    if (run->id)
        text_printf(out, " Its last run, at %s, had %s%s.",
                    words_moment(run_date(run), MOMENT_ISO).text,
                    run->analysis.verdict ? "the verdict " : "no verdict",
                    run->analysis.verdict ? VERDICT_NAMES[run->analysis.verdict] : "");
    char *title = words_of(words_title, run);
    text_add(out, " Run it, or if it is gone for good: soak retire ");
    text_add_shell_word(out, title);
    free(title);
}

void words_standing(Text *out, const Run *run)
{
    const Standing *standing = &run->standing;
    if (!standing->is_known)
        return;
    if (standing->change == CHANGE_WORSE)
        words_regression(out, run, standing);
    else if (standing->doubt)
        text_printf(out, "It is not compared with its history: %s.", standing->doubt);
    else
        text_printf(out, "It is %s its history of %zu run%s%s%s.",
                    standing->change == CHANGE_BETTER ? "better than" : "the same as",
                    standing->earlier_runs, standing->earlier_runs > 1 ? "s" : "",
                    *standing->borrowed_from ? " on " : "", standing->borrowed_from);
}

static void add_budget(Text *out, const Run *run, const SeriesSettings *of, Aspect aspect)
{
    const BudgetResult result = budget_result(run, of, aspect);
    if (result.state < BUDGET_IN_DOUBT)
        return;
    const Series *series = recording_series_named(&run->recording, of->name);
    const Unit unit = series ? series->unit : series_kind_of(of->name).unit;
    const Phrase limit = amount_of(run, unit, aspect, result.limit);
    const Phrase measured =
        amount_of(run, unit, aspect, (Rate){result.measured, result.limit.per_step});
    text_printf(out, "%sThe %s of %s ", out->length ? " " : "", ASPECT_NAMES[aspect], of->name);
    if (result.state == BUDGET_BROKEN)
        text_printf(out, "is %s, which breaks its budget of %s.", measured.text, limit.text);
    else if (!series || !(run_finding(run, series)->count > 0))
        text_printf(out, "has a budget of %s, but the run has no such series.", limit.text);
    else if (result.limit.per_step && !(run->recording.steps > 0))
        text_printf(out, "has a budget of %s, but the run reported no steps.", limit.text);
    else
        text_printf(out,
                    "is not known well enough to hold against its budget of %s. Run for longer.",
                    limit.text);
}

void words_budgets(Text *out, const Run *run)
{
    Text all = {0};
    for (size_t i = 0; i < run->plan.settings.series_count; i++)
        for (Aspect aspect = 0; aspect < ASPECT_COUNT; aspect++)
            add_budget(&all, run, &run->plan.settings.series[i], aspect);
    text_add(out, text_string(&all));
    text_free(&all);
}
