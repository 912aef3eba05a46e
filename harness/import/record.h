/* The first stage: readers turn lines into records with typed fields. They keep nothing, and decide
 * nothing about the log as a whole. */
#pragma once

#include "harness/import/clock.h"
#include "harness/import/import.h"
#include "harness/import/lines.h"
#include "harness/import/tools.h"
#include "harness/regex/regex.h"

/* A number, with what its label means. */
typedef struct {
    const Meaning *meaning;
    Number number;   /* NAN for an empty cell of an export */
    size_t position; /* among the line's columns or numbers, from 1 */
} Field;

/* A tag is any other word of a record, or of a line above it. It may turn out to name a subject. */
enum { TAG_SECTION, TAG_HEADING, TAG_FIRST_WORD, MOST_TAGS = 32 };

typedef struct {
    double second, step;     /* or NAN */
    const char *key, *label; /* of the subject that it names outright; "" if it names none */
    const Field *fields;
    size_t field_count, width; /* how many it has, and how many positions its line has */
    Span tags[MOST_TAGS];      /* each place has the same meaning from line to line */
    size_t tag_count;
    const char *phases; /* in soak's own export; else NULL */
    bool is_row;        /* or else it may go on with the record before it */
    bool replaces;      /* it is a later word on what the record before it said */
} Record;

/* What kind of file a log is. That is decided once, from all of it. */
typedef struct {
    bool is_prometheus;
    char separator; /* of CSV or TSV; else 0 */
    size_t columns;
    bool has_header;
} LogShape;

LogShape shape_of(Lines *lines);

typedef struct Pass Pass;

/* One pass over a log. */
struct Pass {
    Lines *lines;
    const ImportHints *hints;
    void (*take)(Pass *pass, const Record *record);
    void *taker;
    LogShape shape;
    Error *error;         /* once its kind is set, the lines end */
    bool takes_any_table; /* and not only one with a column that is known as memory */
    NumberStyle style;
    Clock clock;

    /* What the reader tells of the log. */
    const char *format;
    const Tool *tool; /* or NULL */
    size_t used_lines, tables;
    size_t unread_rows;   /* of a table, with numbers that fit no header */
    bool clock_is_guess;  /* it is only called a time, and may be how long a step took */
    bool exact;           /* soak's own export: take every number as it stands */
    bool counts_rows;     /* its times are row numbers */
    bool steps_are_index; /* its steps only number the rows */
    bool boxed;           /* each header starts a table of its own */
    bool is_unlabelled;   /* its sizes are not said to be memory */
    bool found_by;        /* some line had what --by names */
};

/* A reader may find nothing. */
typedef void Reader(Pass *pass);
Reader read_pattern;    /* the tool's, or else the user's */
Reader read_tool_lines; /* the first tool whose pattern fits the start of the log */
Reader read_prometheus, read_table, read_prose;
Reader read_sizes; /* prose, and also a line's only size if it has no label */
