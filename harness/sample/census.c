#include "harness/sample/census.h"

#include <ctype.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

enum { MOST_NAMES = 256, LONGEST_NAME = 120, SHORTEST_RANDOM = 6 };
static const double SHORTEST_GAP_SECONDS = 0.25, GAP_SHARE = 0.05;

/* A long word with digits among its letters is a random name or a hash, and is folded whole. */
static void add_word(Text *out, const char *word, size_t length)
{
    size_t digits = 0, runs = 0, hex = 0;
    for (size_t i = 0; i < length; i++) {
        const bool is_digit = isdigit((unsigned char)word[i]);
        digits += is_digit;
        runs += is_digit && !(i && isdigit((unsigned char)word[i - 1]));
        hex += isxdigit((unsigned char)word[i]) != 0;
    }
    const bool is_random =
        length >= SHORTEST_RANDOM &&
        (runs > 1 || (hex == length && (digits || length > SHORTEST_RANDOM + 1)));
    for (size_t i = 0; i < length; i++) {
        if (!is_random && !isdigit((unsigned char)word[i]))
            text_add_char(out, word[i]);
        else if (!string_ends(text_string(out), "*"))
            text_add_char(out, '*');
    }
}

char *census_fold(const char *name)
{
    Text folded = {0};
    for (size_t length; *name && folded.length < LONGEST_NAME; name += length ? length : 1) {
        for (length = 0; isalnum((unsigned char)name[length]);)
            length++;
        if (length)
            add_word(&folded, name, length);
        else
            text_add_char(&folded, *name);
    }
    char *clean = string_clean(text_string(&folded), folded.length);
    text_free(&folded);
    return clean;
}

static Tally *find(const Tallies *tallies, const char *name)
{
    for (size_t i = tallies->count; i-- > 0;)
        if (strcmp(tallies->items[i].name, name) == 0)
            return &tallies->items[i];
    return NULL;
}

/* Names that do not fold alike are counted by their folder, once there are too many of them. */
void census_count(const char *name, double amount, void *context)
{
    Tallies *tallies = context;
    char *folded = census_fold(name);
    if (tallies->count >= MOST_NAMES / 2 && !find(tallies, folded)) {
        const char *slash = strrchr(folded, '/');
        char *general = string_printf(
            "%.*s*", slash && tallies->count < MOST_NAMES ? (int)(slash + 1 - folded) : 0, folded);
        free(folded);
        folded = general;
    }
    Tally *known = find(tallies, folded);
    if (known)
        known->amount += amount;
    else
        APPEND(tallies->items, tallies->count, (Tally){string_copy(folded), amount});
    free(folded);
}

static void tallies_free(Tallies *tallies)
{
    for (size_t i = 0; i < tallies->count; i++)
        free(tallies->items[i].name);
    free(tallies->items);
    *tallies = (Tallies){0};
}

bool census_is_due(const Census *census, double total, double now)
{
    return total > census->peak && now >= census->due && budget_allows(&census->budget, now);
}

void census_enter(Census *census, Tallies tallies, double total, double cost_seconds)
{
    if (census->latest.second >= 2 * census->marks[1].second) {
        tallies_free(&census->marks[0]);
        census->marks[0] = census->marks[1];
        census->marks[1] = census->latest;
    } else {
        tallies_free(&census->latest);
    }
    census->latest = tallies;
    census->peak = total;
    census->due = tallies.second + fmax(SHORTEST_GAP_SECONDS, GAP_SHARE * tallies.second);
    budget_spend(&census->budget, tallies.second, cost_seconds);
}

void census_free(Census *census)
{
    tallies_free(&census->marks[0]);
    tallies_free(&census->marks[1]);
    tallies_free(&census->latest);
}

CensusGain census_gain(const Census *census)
{
    const Tallies *before = &census->marks[census->marks[0].second > 0 ? 0 : 1];
    CensusGain most = {.since = before->second};
    double all = 0;
    for (size_t i = 0; before->second > 0 && i < census->latest.count; i++) {
        const Tally *now = &census->latest.items[i], *then = find(before, now->name);
        const double gain = now->amount - (then ? then->amount : 0);
        all += fmax(gain, 0);
        if (gain > most.gain)
            most.gain = gain, most.name = now->name;
    }
    most.share = most.gain / all;
    return most;
}
