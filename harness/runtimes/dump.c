#include "harness/runtimes/dump.h"

#include "base/memory.h"

Dump *dump_open(OsHandle file)
{
    Dump *dump = memory_new(1, sizeof *dump);
    dump->file = file;
    dump->size = os_file_size(file);
    dump->at = dump->end = dump->buffer;
    return dump;
}

bool dump_refill(Dump *dump)
{
    const uint64_t left = dump->size - MIN_OF(dump->next_offset, dump->size);
    const size_t length = (size_t)MIN_OF(left, sizeof dump->buffer);
    if (!length || !os_file_read_at(dump->file, dump->next_offset, dump->buffer, length)) {
        dump->is_short = true;
        return false;
    }
    dump->next_offset += length;
    dump->at = dump->buffer, dump->end = dump->buffer + length;
    return true;
}

uint64_t dump_offset(const Dump *dump)
{
    return dump->next_offset - (uint64_t)(dump->end - dump->at);
}

void dump_seek(Dump *dump, uint64_t offset)
{
    dump->next_offset = offset;
    dump->at = dump->end = dump->buffer;
    dump->is_short = dump->is_short || offset > dump->size;
}

void dump_skip(Dump *dump, uint64_t bytes)
{
    if (bytes <= (uint64_t)(dump->end - dump->at))
        dump->at += bytes;
    else
        dump_seek(dump, dump_offset(dump) + bytes);
}

void dump_read(Dump *dump, void *bytes, size_t size)
{
    for (uint8_t *at = bytes; size; size--)
        *at++ = dump_byte(dump);
}

void dump_peek_text(const Dump *dump, uint64_t offset, size_t length, char *text, size_t size)
{
    length = MIN_OF(length, size - 1);
    text[length && os_file_read_at(dump->file, offset, text, length) ? length : 0] = '\0';
}
