/* Fills in the parts of page.html. A part runs from its line <!-- NAME --> to the next blank line,
 * and {NAME} in it is a slot. */
#pragma once

#include "base/text.h"
#include "base/units.h"

/* It has one of the two, or is left empty. */
typedef struct {
    const char *name;
    const char *text; /* which is escaped */
    Text *markup;     /* parts that were filled in before; it is freed */
} Slot;

#define FILL(out, part, ...) template_fill(out, part, (const Slot[]){__VA_ARGS__, {0}})
void template_fill(Text *out, const char *part, const Slot *slots);

const char *slot_open(bool is_open); /* the attribute of a <details> */
Phrase slot_id(const char *name); /* stands for any name in an id, and is the same on each page */
Phrase slot_count(size_t count);
Phrase slot_share(double share);   /* as a number, exact enough to zoom in on */
Phrase slot_percent(double share); /* 0.5 is 50.00% */
