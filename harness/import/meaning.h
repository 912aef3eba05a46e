/* What a column's heading or a value's label stands for. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    FIELD_NONE,
    FIELD_SERIES,
    FIELD_NOT_USE, /* memory, but a limit or a change */
    FIELD_TIME,
    FIELD_STEP,
    FIELD_INDEX, /* numbers the rows */
    FIELD_PHASE,
    FIELD_PID,
    FIELD_NAME,     /* of a process, container or device */
    FIELD_NUMBERED, /* the number of a GPU or a child, which the label names */
    FIELD_IGNORED,  /* a tool's column that is known to be none of these */
    FIELD_COUNT
} FieldKind;

/* What a series in bytes says about the memory in use. */
typedef enum {
    USE_MEMORY,         /* it is that, or a part of it */
    USE_BESIDE,         /* the same, from another tool whose lines are mixed in */
    USE_FREE,           /* it falls as that rises */
    USE_CACHE,          /* it may be the page cache */
    USE_MAY_HAVE_CACHE, /* it is that, with or without the page cache */
    USE_GARBAGE,        /* a collector's heap, with what has not been collected */
    USE_COLLECTIONS,    /* counts the full ones */
    USE_MACHINE,        /* all that there is */
    USE_ASIDE,          /* it is only shown */
} MemoryUse;

typedef struct {
    FieldKind role;
    char label[64];     /* as the log has it */
    char series[112];   /* our name for it */
    double scale;       /* bytes or seconds in its unit, or 0 if the label does not say */
    double usual_scale; /* what its source means by a bare number, or 0 */
    MemoryUse use;
    bool is_vague;    /* "used" or "free", which does not say of what */
    bool is_harmless; /* known not to be memory in use, so it may climb in a stable log */
    bool is_progress; /* the same, unless its values turn out to be sizes */
    bool is_count;    /* of things that the user has chosen to judge */
    bool is_elapsed;  /* a time since the start, and not a time of day */
} Meaning;

/* In running text, the words at the start may be no part of the label. Before a size, the label
 * can only name memory, whatever word it ends in. */
typedef enum { LABEL_HEADING, LABEL_IN_TEXT, LABEL_OF_SIZE } LabelPlace;

Meaning meaning_of(const char *label, size_t length, LabelPlace place);
Meaning meaning_of_series(const char *name); /* one of soak's own, in an export */
/* The user says that it is what to judge, whatever its label is. */
void meaning_force_memory(Meaning *meaning, bool has_unit);
/* Whether the last topic that the text names is a disk, and not memory. */
bool meaning_is_of_storage(const char *text, size_t length);
bool meaning_is_size(const Meaning *meaning);   /* a series in bytes */
bool meaning_is_judged(const Meaning *meaning); /* or may be, if there is nothing better */
/* Whether the label has one of these words, in any case and however it is joined to the others. */
bool meaning_mentions(const char *label, const char *words);

/* A log repeats its few labels millions of times, and working out a meaning is slow. */
enum { MEANING_LONGEST_LABEL = 80 };
typedef struct MeaningMemo MeaningMemo;
MeaningMemo *meaning_memo_new(void); /* the caller frees it */
/* It is good until the next call. */
const Meaning *meaning_recall(MeaningMemo *memo, const char *label, size_t length,
                              LabelPlace place);
