#include "base/record/coverage.h"

#include "base/memory.h"
#include "base/text.h"

void coverage_add(Coverage *coverage, Covered covered)
{
    covered.process = string_copy(covered.process);
    covered.reason = string_copy(covered.reason);
    APPEND(coverage->items, coverage->count, covered);
}

Coverage coverage_copy(const Coverage *coverage)
{
    Coverage copy = {0};
    for (size_t i = 0; i < coverage->count; i++)
        coverage_add(&copy, coverage->items[i]);
    return copy;
}

void coverage_free(Coverage *coverage)
{
    for (size_t i = 0; i < coverage->count; i++) {
        free(coverage->items[i].process);
        free(coverage->items[i].reason);
    }
    free(coverage->items);
    *coverage = (Coverage){0};
}

const Covered *coverage_first_unseen(const Coverage *coverage, bool with_collector)
{
    for (size_t i = 0; i < coverage->count; i++)
        if (coverage->items[i].reason &&
            (!with_collector || RUNTIMES[coverage->items[i].runtime].has_collector))
            return &coverage->items[i];
    return NULL;
}
