#include "reports/documents/report.h"

#include "base/memory.h"

/* Regressions come first, since they are the news. */
static int rank_of(const Run *run)
{
    return (int)run_outcome(run) + (run_is_worse(run) ? OUTCOME_COUNT : 0);
}

static const Run **worst_first(const Runs *runs)
{
    const Run **order = memory_new(runs->count, sizeof(Run *));
    size_t count = 0;
    for (int rank = 2 * OUTCOME_COUNT - 1; rank >= 0; rank--)
        for (size_t i = 0; i < runs->count; i++)
            if (rank_of(&runs->items[i]) == rank)
                order[count++] = &runs->items[i];
    return order;
}

Report report_of(const Runs *runs, const Runs *nights)
{
    return (Report){.runs = runs, .nights = nights, .order = worst_first(runs)};
}

void report_drop_pictures(Report *report, size_t from)
{
    while (report->picture_count > from) {
        Picture *picture = &report->pictures[--report->picture_count];
        free(picture->name);
        free(picture->title);
    }
}

void report_free(Report *report)
{
    report_drop_pictures(report, 0);
    free(report->pictures);
    free(report->order);
}

size_t report_count_troubled(const Report *report)
{
    size_t count = 0;
    while (count < report->runs->count && run_needs_attention(report->order[count]))
        count++;
    return count;
}

size_t report_count_running(const Report *report)
{
    size_t count = 0;
    for (size_t i = 0; i < report->runs->count; i++)
        count += report->runs->items[i].recording.ended == ENDED_RUNNING;
    return count;
}

bool report_opens_scenario(const Report *report, size_t position)
{
    for (size_t i = 0; i < position; i++)
        if (string_equal(report->order[i]->plan.name, report->order[position]->plan.name))
            return false;
    return true;
}
