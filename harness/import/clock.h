/* Timestamps in logs. A local time is taken as it is written, with no zone. */
#pragma once

#include <stdbool.h>

typedef struct {
    int year, month, day; /* 0 where the text has none */
    bool may_swap;        /* as in 01/02/2025, which may be either way round */
    double second;        /* of the day, in UTC if it names an offset */
    const char *start, *end;
} Stamp;

/* Starts as {0}, and follows one log. */
typedef struct {
    Stamp last;
    double days;
    bool running;
    bool chose_order; /* it took the reading of a date that gave the smaller jump */
} Clock;

/* The first time of day in the text, with its date if it has one. */
bool clock_find_stamp(const char *text, Stamp *stamp);
/* A date with no time of day, as the whole text. */
bool clock_read_date(const char *text, Stamp *stamp);
/* Unix time if the first stamp has a whole date that can be read only one way; else seconds since
 * the midnight before that stamp. A time alone that falls back is the next day, and one that leaps
 * ahead by nearly a day is the day before. */
double clock_seconds_at(Clock *clock, const Stamp *stamp);

/* With no `scale`, a number is in seconds, or is Unix time, which shows its unit by its size. */
double clock_seconds_of(double value, double scale);
/* Elapsed time: [[DD-]HH:]MM:SS as ps writes it, or 26.35ms, or 1m30s. Returns its end, or NULL. */
const char *clock_read_elapsed(const char *text, double *seconds);
