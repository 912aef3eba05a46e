/* Python keeps one string for each name in any code, so names are compared by their addresses. */
#include <string.h>

#include "harness/runtimes/python/probe/copy.h"

enum { IS_USED = 1, IS_IN_SOURCE = 2, IS_FROM_C = 4, LONGEST_NAME = 256 };

static PointerList names;

static uint32_t mark(const void *name, uint32_t flags)
{
    if (!name)
        return 0;
    const uint32_t number = list_add(&names, name);
    names.entries[number].flags |= flags;
    return number + 1;
}

uint32_t names_of_text(const char *text)
{
    return mark(text, IS_USED | IS_IN_SOURCE | IS_FROM_C);
}

uint32_t names_of_source(const Object *string)
{
    return mark(string, IS_USED | IS_IN_SOURCE);
}

uint32_t names_of_attribute(const Object *string)
{
    return mark(string, IS_USED);
}

/* A method that dataclass or namedtuple wrote may have the names of someone's columns. */
void names_learn(const Object *code)
{
    if (frames_code_is_generated(code))
        return;
    const Object *used = FIELD(Object *, code, heap_layout->code.names);
    for (size_t i = 0; i < FIELD(size_t, used, OBJECT_LENGTH); i++)
        mark(FIELD(Object *, used, heap_layout->tuple_items + i * sizeof(Object *)), IS_IN_SOURCE);
    mark(FIELD(Object *, code, heap_layout->code.simple_name), IS_IN_SOURCE);
}

static void write_name(uint32_t number)
{
    const Entry entry = names.entries[number];
    char room[LONGEST_NAME];
    const char *text =
        entry.flags & IS_FROM_C ? entry.pointer : frames_utf8(entry.pointer, room, sizeof room);
    if (!text)
        return;
    const uint32_t length = (uint32_t)strnlen(text, LONGEST_NAME);
    copy_record((SnapshotRecord){RECORD_NAME, .name = number + 1, .number = length});
    copy_write(text, length);
}

void names_write(void)
{
    for (uint32_t i = 0; i < names.count; i++)
        if (names.entries[i].flags & IS_USED && names.entries[i].flags & IS_IN_SOURCE)
            copy_try(write_name, i);
}
