/* All that is known about each tool that writes logs. A new one is a row in tools.c. */
#pragma once

#include "base/record/runtime.h"
#include "harness/import/meaning.h"

/* What a heading, or a pattern's group, stands for where its own words do not say. */
typedef struct {
    const char *heading; /* may have * and ? */
    const char *words;   /* read in its place; "" for nothing at all */
    MemoryUse use;       /* if those do not say */
} ToolColumn;

enum { TOOL_MOST_COLUMNS = 12 };

typedef struct {
    const char *name;
    /* A table is this tool's if it has these headings, which may have * and ?. */
    const char *headings[2];
    /* Its lines with no header are known by this pattern, whose named groups are its columns. A
     * match with no reading names the subject of those that follow. A group `cycle` keeps, of the
     * matches that have the same one, only the last. A group `old` says that the next heap with
     * garbage is what an old collection has left. */
    const char *pattern;
    const char *unless; /* a line like this shows that the log has something better */
    ToolColumn columns[TOOL_MOST_COLUMNS]; /* the first that fits applies */
    bool has_row_for_each_value; /* its two headings are those of the label and the value */
    double scale;                /* what it means by a bare number, or 0 */
    bool may_count_mib;          /* a flag makes it so, and nothing in the log shows that */
    Runtime runtime;
    bool is_of_machine;
    bool is_spaced;      /* so CSV with its headings is not its own, and may have other units */
    const char *doubt;   /* why it cannot show stable memory, and what to log in its place */
    const char *refusal; /* why it cannot be read, and what to log in its place */
} Tool;

extern const Tool TOOLS[]; /* ends with a NULL name */

/* `tool` may be NULL. */
Meaning tool_meaning(const Tool *tool, const char *heading);
