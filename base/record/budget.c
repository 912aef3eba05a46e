#include "base/record/budget.h"

#include "base/memory.h"

static BudgetState state_between(double low, double high, double limit)
{
    return high < limit ? BUDGET_KEPT : low >= limit ? BUDGET_BROKEN : BUDGET_IN_DOUBT;
}

/* A rise that may be warm-up breaks nothing, and a flat run keeps only to what it rules out. */
static BudgetResult rate_result(const Finding *f, Rate limit)
{
    const double rate = limit.per_step ? f->per_step : f->per_second;
    const double low = limit.per_step ? f->per_step_low : f->per_second_low;
    const double high = limit.per_step ? f->per_step_high : f->per_second_high;
    const double ruled_out = limit.per_step ? f->rules_out_per_step : f->rules_out_per_second;
    if (f->verdict == VERDICT_INCONCLUSIVE)
        return (BudgetResult){BUDGET_IN_DOUBT, limit, NAN};
    if (f->verdict && f->verdict != VERDICT_GROWTH && f->rule != RULE_WITHIN_TOLERANCE) {
        const double most = isnan(ruled_out) ? high : ruled_out;
        return (BudgetResult){state_between(NAN, most, limit.amount), limit, most};
    }
    return (BudgetResult){state_between(low, high, limit.amount), limit, rate};
}

BudgetResult budget_result(const Run *run, const SeriesSettings *of, Aspect aspect)
{
    const Rate limit = of->budgets[aspect];
    const Series *series = recording_series_named(&run->recording, of->name);
    if (!(limit.amount > 0))
        return (BudgetResult){BUDGET_NONE};
    if (!series || !(run_finding(run, series)->count > 0))
        return (BudgetResult){BUDGET_IN_DOUBT, limit, NAN};
    const Finding *f = run_finding(run, series);
    if (aspect == ASPECT_RATE)
        return rate_result(f, limit);
    const double measured = aspect == ASPECT_PEAK         ? f->peak
                            : series->role == ROLE_COUNTS ? f->last
                                                          : f->level;
    return (BudgetResult){state_between(measured, measured, limit.amount), limit, measured};
}

BudgetState budgets_worst(const Run *run)
{
    BudgetState worst = BUDGET_NONE;
    for (size_t i = 0; i < run->plan.settings.series_count; i++) {
        for (Aspect aspect = 0; aspect < ASPECT_COUNT; aspect++) {
            const BudgetState state =
                budget_result(run, &run->plan.settings.series[i], aspect).state;
            worst = MAX_OF(worst, state);
        }
    }
    return worst;
}
