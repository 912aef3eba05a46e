/* Times in logs. A local time is taken as it is written, with no zone. */
#pragma once

#include "base/number.h"
#include "harness/import/meaning.h"

typedef struct {
    int year, month, day; /* 0 where the text has none */
    bool may_swap;        /* as in 01/02/2025, which may be either way round */
    double second;        /* of the day, in UTC if it names an offset */
    const char *start, *end;
} Stamp;

/* Follows one log. Starts as {0}, with `unit` if the user gave one. */
typedef struct {
    double unit; /* the seconds in a bare number, or in the last part of 14:05 */
    Stamp last;
    double days;
    bool is_running, has_advanced;
    bool chose_order;     /* it took the reading of a date that gave the smaller jump */
    bool assumed_seconds; /* for a bare number */
    bool is_settled;      /* a time has come that shows the unit of them all */
    char doubt[24];       /* until then, a time such as 14:05 or 46020 */
} Clock;

/* The first time of day in the text, with its date if it has one. */
bool clock_find_stamp(const char *text, Stamp *stamp);
/* A date with no time of day, as the whole text. */
bool clock_read_date(const char *text, Stamp *stamp);
/* Unix time if the first stamp has a whole date that can be read only one way; else seconds since
 * the midnight before that stamp. A time alone that falls back is the next day. */
double clock_seconds_at(Clock *clock, const Stamp *stamp);

/* The time that the text starts with: [[DD-]HH:]MM:SS, 26.35ms, 1m30s or a number. `label` is what
 * stands above or before it. Returns its end, or NULL. */
const char *clock_read(Clock *clock, const char *text, const Meaning *label, NumberStyle style,
                       double *seconds);
/* The same for a whole cell, which may also be a stamp or a date. */
bool clock_read_cell(Clock *clock, const char *cell, const Meaning *label, NumberStyle style,
                     double *seconds);
bool clock_is_unix_time(double value); /* in any unit */
