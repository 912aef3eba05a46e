#include "harness/history/compare.h"
#include "base/memory.h"
#include "harness/cli/shared.h"
#include "harness/history/history.h"
#include "reports/documents/json.h"
#include "reports/text/comparison.h"

typedef struct {
    Comparison *items;
    size_t count;
} Comparisons;

static bool compare_with_history(History *history, Runs *runs, Comparisons *all, Error *error)
{
    for (Run *run = runs->items; run < runs->items + runs->count; run++) {
        Comparison comparison;
        if (!history_compare(history, run, &comparison, error))
            return false;
        run->standing = comparison.standing;
        APPEND(all->items, all->count, comparison);
    }
    return true;
}

static Change worst_of(const Comparisons *all)
{
    Change worst = CHANGE_SAME;
    for (size_t i = 0; i < all->count; i++) {
        worst = MAX_OF(worst, all->items[i].standing.change);
        worst = MAX_OF(worst, all->items[i].run->absence ? CHANGE_UNKNOWN : CHANGE_SAME);
    }
    return worst;
}

/* An undecided run is not compared, so it could hide a regression that is still open. */
static bool any_is_undecided(const Runs *runs)
{
    for (size_t i = 0; i < runs->count; i++)
        if (run_outcome(&runs->items[i]) == OUTCOME_UNDECIDED)
            return true;
    return false;
}

static void print(const Options *options, const Comparisons *all)
{
    Text text = {0};
    if (options->json && options->operands.count)
        json_write(&text, json_of_comparison(all->items));
    else if (options->json)
        json_write(&text, json_of_comparisons(all->items, all->count, worst_of(all)));
    else if (options->operands.count)
        comparison_write(&text, all->items);
    else
        comparison_write_suite(&text, all->items, all->count);
    results_print_text(&text);
}

bool command_compare(const Options *options, Result *result)
{
    Error *error = &result->error;
    if (options->operands.count > 1 && options->baseline)
        return error_input(error, "name a BASE run or give --baseline, but not both.");
    Store *store;
    Runs runs = {0};
    Comparisons all = {0};
    bool ok = store_open(&store, options->db, STORE_READ, error) &&
              stored_load_covered(options, store, false, &runs, error);
    History *history = history_open(store);
    if (ok && options->operands.count > 1)
        APPEND(all.items, all.count, compare_runs(&runs.items[0], &runs.items[1]));
    else
        ok = ok && compare_with_history(history, &runs, &all, error);
    if (ok)
        print(options, &all);
    result->code = worst_of(&all) == CHANGE_WORSE                        ? EXIT_UNEXPECTED
                   : !options->operands.count && any_is_undecided(&runs) ? EXIT_UNDECIDED
                                                                         : results_gate_code(&runs);
    for (size_t i = 0; i < all.count; i++)
        free(all.items[i].differences);
    free(all.items);
    history_close(history);
    runs_free(&runs);
    store_close(store);
    return ok;
}
