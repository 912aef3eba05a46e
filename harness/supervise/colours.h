/* Takes colour codes out of a stream of bytes. A program whose output soak reads gets a terminal,
 * so that it does not buffer, and then colours what is really going to a file. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { LONGEST_COLOUR = 64 };

/* What may be the start of a code, which the last read cut short. Starts as {0}. */
typedef struct {
    char held[LONGEST_COLOUR];
    size_t length;
} Colours;

/* Whether the user has asked programs for colour even in a file. */
bool colours_are_forced(void);

/* Both return how many bytes they wrote. `to` may overlap `from`, if it starts LONGEST_COLOUR bytes
 * before it. */
size_t colours_drop(Colours *colours, const char *from, size_t length, char *to);
size_t colours_flush(Colours *colours, char *to);
