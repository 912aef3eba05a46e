#include "harness/history/window.h"

#include <string.h>

size_t window_count_good(const Window *window)
{
    size_t count = 0;
    for (size_t i = 0; i < window->count; i++)
        count += !window->nights[i].worse_since;
    return count;
}

size_t window_end_of_good(const Window *window)
{
    size_t end = window->count;
    while (end && window->nights[end - 1].worse_since)
        end--;
    return end;
}

bool window_has(const Window *window, const Run *run)
{
    for (size_t i = 0; i < window->count; i++)
        if (window->nights[i].run->id == run->id)
            return true;
    return false;
}

static void drop(Window *window, size_t at)
{
    WindowNight *night = &window->nights[at];
    memmove(night, night + 1, (--window->count - at) * sizeof *night);
}

/* The worse night to drop: from a regression that is over, or else from the middle of one. */
static size_t least_telling_worse_night(const Window *window)
{
    const WindowNight *nights = window->nights;
    const size_t end = window_end_of_good(window);
    for (size_t i = 0; i < end; i++)
        if (nights[i].worse_since)
            return i;
    for (size_t i = window->count - 2; i > end; i--)
        if (nights[i - 1].worse_since == nights[i].worse_since &&
            nights[i + 1].worse_since == nights[i].worse_since)
            return i;
    return window->count - 2;
}

void window_add(Window *window, const Run *run, int64_t worse_since)
{
    window->nights[window->count++] = (WindowNight){run, worse_since, window->added++};
    const size_t good = window_count_good(window);
    if (window->count - good > WINDOW_WORSE_NIGHTS)
        drop(window, least_telling_worse_night(window));
    if (good > WINDOW_GOOD_NIGHTS)
        do
            drop(window, 0);
        while (window->nights[0].worse_since);
}
