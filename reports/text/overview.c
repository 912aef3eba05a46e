#include "reports/text/overview.h"

#include <stdio.h>

#include "reports/text/words.h"

Phrase words_attention(size_t troubled, size_t running, size_t runs)
{
    Phrase phrase;
    if (troubled)
        snprintf(phrase.text, sizeof phrase.text, "%zu of %zu %s attention", troubled, runs,
                 troubled == 1 ? "needs" : "need");
    else if (running)
        snprintf(phrase.text, sizeof phrase.text, "%zu of %zu %s still running", running, runs,
                 running == 1 ? "is" : "are");
    else if (runs > 1)
        snprintf(phrase.text, sizeof phrase.text, "All %zu runs are as expected", runs);
    else
        snprintf(phrase.text, sizeof phrase.text, runs ? "The run is as expected" : "No runs yet");
    return phrase;
}

void words_commit(Text *out, const Run *run)
{
    if (run_revision(run))
        text_printf(out, "commit %s", words_revision(run_revision(run)).text);
    else
        text_printf(out, "run %lld", (long long)run->id);
}

void words_night(Text *out, const Run *run)
{
    words_commit(out, run);
    text_add(out, ": ");
    words_outcome(out, run);
    if (run_is_worse(run))
        text_printf(out, " (%s)", REGRESSION_WORDS[run->standing.regression]);
    else if (run_is_accepted(run))
        text_add(out, " (accepted)");
    else if (run->standing.change == CHANGE_UNKNOWN)
        text_add(out, run->standing.earlier_runs ? " (not compared)" : " (no baseline)");
}

void words_uncompared(Text *out, const Runs *runs)
{
    size_t count = 0;
    for (const Run *run = runs->items; run < runs->items + runs->count; run++)
        count += run->standing.change == CHANGE_UNKNOWN && run->recording.ended != ENDED_RUNNING;
    if (count && runs->count > 1)
        text_printf(out, "%zu of %zu could not be compared with earlier runs.", count, runs->count);
}
