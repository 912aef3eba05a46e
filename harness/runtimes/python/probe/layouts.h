/* Where each version of CPython keeps what the probe reads: offsets in bytes, on a 64-bit machine.
 * They are fixed within a minor version. A test compares them with Python's own headers. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { OLDEST_MINOR = 9, NEWEST_MINOR = 14 };
enum { OBJECT_BYTES = 16, TYPE_BASIC_SIZE = 32, TEXT_LENGTH = 16, TEXT_STATE = 32 };
/* A frame with this owner or a higher one is the interpreter's own, and runs no code. From 3.14, a
 * frame's pointer to its code may have a tag in the lowest bit. */
enum { FIRST_INTERNAL_OWNER = 3, POINTER_TAG = 1 };

typedef struct {
    struct {
        size_t id, frame;
    } thread;
    struct {
        size_t previous, code, instruction;
    } frame;
    struct {
        size_t file, name;
    } code;
    struct {
        size_t ascii, other; /* where the characters begin */
    } text;
    size_t arena_bytes;
    /* Up to 3.10 a frame's instruction is an index, of this many bytes. Later it is a pointer. */
    int index_bytes;
    struct {
        size_t owner, first_traceable, instructions;
    } since_3_11;
    /* In 3.11 and 3.12, the thread's `frame` leads to a record that has the frame at this offset.
     */
    struct {
        bool exists;
        size_t frame;
    } c_frame;
} Layout;

static const Layout LAYOUTS[NEWEST_MINOR - OLDEST_MINOR + 1] = {
    {{176, 24}, {24, 32, 104}, {104, 112}, {48, 72}, 1 << 18, 1},
    {{176, 24}, {24, 32, 96}, {104, 112}, {48, 72}, 1 << 20, 2},
    {{152, 56}, {48, 32, 56}, {112, 128}, {48, 72}, 1 << 20, 0, {69, 168, 184}, {true, 8}},
    {{136, 56}, {8, 0, 56}, {112, 128}, {40, 56}, 1 << 20, 0, {70, 176, 192}, {true, 0}},
    {{152, 72}, {8, 0, 56}, {112, 128}, {40, 56}, 1 << 20, 0, {70, 184, 200}},
    {{152, 72}, {8, 0, 56}, {112, 128}, {40, 56}, 1 << 20, 0, {74, 192, 208}},
};

/* What only a snapshot reads. */

enum { OBJECT_LENGTH = 16, CELL_VALUE = 16, WEAK_REFERENT = 16 };
enum {
    TYPE_NAME = 24,
    TYPE_ITEM_SIZE = 40,
    TYPE_DEALLOCATE = 48,
    TYPE_FLAGS = 168,
    TYPE_TRAVERSE = 184,
    TYPE_MEMBERS = 240,
    TYPE_PROPERTIES = 248,
    TYPE_BASE = 256,
    TYPE_DICTIONARY_OFFSET = 288,
};
enum {
    HAS_INLINE_VALUES = 1 << 2,
    HAS_MANAGED_WEAK_LIST = 1 << 3,
    HAS_MANAGED_DICTIONARY = 1 << 4,
    IS_HEAP_TYPE = 1 << 9,
    IS_COLLECTED = 1 << 14,
    IS_LIST = 1 << 25,
    IS_TUPLE = 1 << 26,
    IS_DICTIONARY = 1 << 29,
};
#define IS_CLASS (1UL << 31)
/* From 3.11, a class keeps the names of its instances' attributes in a dictionary's keys. */
enum { KEYS_INDEX_BITS = 9, KEYS_COUNT = 24, KEYS_INDEX = 32, FRAME_OBJECT_FRAME = 24 };

typedef struct {
    size_t shared_keys; /* in a heap type */
    struct {
        size_t constants, names, simple_name;
        size_t variables[3]; /* tuples that name a frame's variables in their order, or 0 */
    } code;
    struct {
        size_t code, closure, defaults;
    } function;
    size_t tuple_items, frame_variables;
    size_t generator_frame; /* up to 3.10 a pointer to it, and later the frame itself */
} HeapLayout;

static const HeapLayout HEAP_LAYOUTS[NEWEST_MINOR - OLDEST_MINOR + 1] = {
    {864, {56, 64, 112, {72, 88, 80}}, {16, 48, 32}, 24, 360, 16},
    {872, {56, 64, 112, {72, 88, 80}}, {48, 72, 56}, 24, 352, 16},
    {872, {24, 32, 120, {96}}, {48, 72, 56}, 24, 72, 80},
    {880, {24, 32, 120, {96}}, {48, 72, 56}, 24, 72, 72},
    {880, {24, 32, 120, {96}}, {48, 72, 56}, 24, 72, 72},
    {880, {24, 32, 120, {96}}, {48, 72, 56}, 32, 80, 72},
};

#define FIELD(type, base, offset) (*(type const volatile *)((const char *)(base) + (offset)))

extern const Layout *layout; /* that of this process's Python */
extern const HeapLayout *heap_layout;
