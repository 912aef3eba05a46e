#include "base/record/finding.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define FIGURE_UNKNOWN(name) .name = NAN,
const Finding NO_FINDING = {EACH_FIGURE(FIGURE_UNKNOWN)};

#define FIGURE_ROW(name) {#name, offsetof(Finding, name)},
const Figure FIGURES[] = {FIGURE_ROW(count) EACH_FIGURE(FIGURE_ROW)};
const size_t FIGURE_COUNT = COUNT_OF(FIGURES);

const char *const VERDICT_NAMES[VERDICT_COUNT] = {NULL, "stable", "inconclusive", "retained",
                                                  "growth"};
const char *const SHAPE_NAMES[SHAPE_COUNT] = {
    NULL,           "steady", "stepped", "bursty", "accelerating", "late-onset",
    "rising-floor", "flat",   "warm-up", "step",   "fluctuating",  "falling"};
const char *const REASON_NAMES[REASON_COUNT] = {
    NULL,          "few-readings", "slowing",        "recent-rise", "tolerance",  "no-steps",
    "uncollected", "noisy",        "warm-up",        "unconfirmed", "too-short",  "no-work",
    "heap-unseen", "resets",       "not-understood", "ignored",     "file-cache", "sparse",
    "summed",      "in-heap",      "within-commit",  "partial"};

#define VERDICT_RULE_NAME(id, name, ...) name,
const char *const VERDICT_RULE_NAMES[VERDICT_RULES] = {EACH_VERDICT_RULE(VERDICT_RULE_NAME)};

void finding_decide(Finding *finding, VerdictRule rule)
{
#define RULE_OUTCOME(id, name, verdict, reason) {verdict, reason},
    static const struct {
        Verdict verdict;
        Reason reason;
    } OUTCOMES[VERDICT_RULES] = {EACH_VERDICT_RULE(RULE_OUTCOME)};
    finding->rule = rule;
    finding->verdict = OUTCOMES[rule].verdict;
    finding->reason = OUTCOMES[rule].reason;
}

double finding_get(const Finding *finding, const Figure *figure)
{
    double value;
    memcpy(&value, (const char *)finding + figure->offset, sizeof value);
    return value;
}

void finding_set(Finding *finding, const Figure *figure, double value)
{
    memcpy((char *)finding + figure->offset, &value, sizeof value);
}

bool finding_is_flat(const Finding *finding)
{
    return finding->verdict == VERDICT_STABLE || finding->rule == RULE_NO_WORK ||
           finding->rule == RULE_SET_ASIDE || finding->rule == RULE_LOG_DOUBT;
}

Verdict finding_vote(const Finding *finding)
{
    return finding->reason >= REASON_IGNORED ? VERDICT_NONE : finding->verdict;
}

unsigned name_index(const char *const *names, unsigned count, const char *name)
{
    for (unsigned i = 0; i < count; i++)
        if (string_equal(names[i], name))
            return i;
    return 0;
}
