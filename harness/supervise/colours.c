#include "harness/supervise/colours.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

static bool is_on(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value && !string_equal(value, "0");
}

bool colours_are_forced(void)
{
    return is_on("FORCE_COLOR") || is_on("CLICOLOR_FORCE");
}

size_t colours_flush(Colours *colours, char *to)
{
    const size_t length = colours->length;
    memcpy(to, colours->held, length);
    colours->length = 0;
    return length;
}

/* A code is ESC [, numbers, and m. grep follows each with one that ends in K, and clears the line.
 */
static bool goes_on_with(const Colours *colours, char c)
{
    if (colours->length < 2)
        return colours->length == 1 && c == '[';
    return colours->length < LONGEST_COLOUR && c && strchr("0123456789;:", c);
}

size_t colours_drop(Colours *colours, const char *from, size_t length, char *to)
{
    size_t written = 0;
    for (size_t i = 0; i < length; i++) {
        const char c = from[i];
        if (colours->length >= 2 && (c == 'm' || c == 'K')) {
            colours->length = 0;
            continue;
        }
        if (colours->length && !goes_on_with(colours, c))
            written += colours_flush(colours, to + written);
        if (colours->length || c == '\033')
            colours->held[colours->length++] = c;
        else
            to[written++] = c;
    }
    return written;
}
