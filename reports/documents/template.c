#include "reports/documents/template.h"

#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "base/embed.h"
#include "reports/documents/markup.h"

EMBED(PAGE_TEMPLATE, "reports/documents/page.html");

static const char *part_named(const char *name)
{
    char heading[48];
    snprintf(heading, sizeof heading, "<!-- %s -->\n", name);
    const char *at = strstr(PAGE_TEMPLATE, heading);
    assert(at);
    return at + strlen(heading);
}

static void add_slot(Text *out, const char *name, size_t length, const Slot *slots)
{
    while (slots->name && (strncmp(slots->name, name, length) != 0 || slots->name[length]))
        slots++;
    if (slots->markup)
        text_add(out, text_string(slots->markup));
    else if (slots->text)
        markup_add(out, "%s", slots->text);
}

void template_fill(Text *out, const char *part, const Slot *slots)
{
    const char *at = part_named(part), *blank = strstr(at, "\n\n");
    const char *end = blank ? blank + 1 : at + strlen(at), *open;
    while ((open = memchr(at, '{', (size_t)(end - at)))) {
        const size_t length = strcspn(open + 1, "}");
        text_add_bytes(out, at, (size_t)(open - at));
        add_slot(out, open + 1, length, slots);
        at = open + length + 2;
    }
    text_add_bytes(out, at, (size_t)(end - at));
    for (; slots->name; slots++)
        if (slots->markup)
            text_free(slots->markup);
}

const char *slot_open(bool is_open)
{
    return is_open ? " open" : "";
}

Phrase slot_id(const char *name)
{
    uint64_t hash = 0xCBF29CE484222325U; /* FNV-1a */
    for (const char *c = name; *c; c++)
        hash = (hash ^ (unsigned char)*c) * 0x100000001B3U;
    Phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%016llx", (unsigned long long)hash);
    return phrase;
}

Phrase slot_count(size_t count)
{
    Phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%zu", count);
    return phrase;
}

Phrase slot_share(double share)
{
    Phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%.6f", share);
    return phrase;
}

Phrase slot_percent(double share)
{
    Phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%.2f%%", 100 * share);
    return phrase;
}
