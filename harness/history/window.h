/* The recent nights that a branch's next run is compared with. Pure: no I/O. */
#pragma once

#include "base/record/run.h"

enum { WINDOW_GOOD_NIGHTS = 30, WINDOW_WORSE_NIGHTS = 30 };

typedef struct {
    const Run *run;
    int64_t worse_since; /* the run that its regression was dated to; 0 for a good night */
    size_t number;       /* counts every night that was added, from 0 */
} WindowNight;

/* Oldest first. Starts as {0}, borrows its runs, and may be copied. */
typedef struct {
    WindowNight nights[WINDOW_GOOD_NIGHTS + WINDOW_WORSE_NIGHTS + 1];
    size_t count, added;
} Window;

/* Only a good night pushes a good night out, so a regression never outlasts its baseline. */
void window_add(Window *window, const Run *run, int64_t worse_since);
size_t window_count_good(const Window *window);
/* The position after the last good night. Every night from there on was worse. */
size_t window_end_of_good(const Window *window);
bool window_has(const Window *window, const Run *run);
