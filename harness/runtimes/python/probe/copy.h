/* The copy of the process, which dumps Python's heap. Its other threads are gone, perhaps with
 * locks that they held, so it never calls malloc or runs Python. It writes to no object, so it
 * shares all of their pages with the program. */
#pragma once

#include "harness/runtimes/native/probe/modules.h"
#include "harness/runtimes/python/probe/layouts.h"
#include "harness/runtimes/python/probe/python.h"

typedef struct {
    Mailbox mailbox;
    const Object *modules; /* sys.modules */
    const Object *script;  /* the main module's code, or NULL */
    Module core;           /* the file that has the interpreter */
    double began;
    LiveSample *samples;
    size_t sample_count;
} CopyTask;

/* walk.c */

int copy_main(void *task);

/* copy.c: what stands in for the C library. */

/* Pointers, numbered from 0 as they are added. Starts as {0}. */
typedef struct {
    const void *pointer;
    uint32_t flags, number; /* for the list's user */
} Entry;

typedef struct {
    Entry *entries;
    uint32_t count, capacity;
    uint32_t *slots; /* twice as many: an entry's number plus one */
} PointerList;

void *copy_map(size_t bytes); /* zeroed; NULL if there is no room. The program may call it too */
void *copy_map_or_give_up(size_t bytes);
void copy_start(const CopyTask *task);
/* Calls `work`. If that reads where there is no memory, or aborts, the rest of it is skipped. */
void copy_try(void (*work)(uint32_t number), uint32_t number);
_Noreturn void copy_give_up(const char *clause);
uint32_t list_find(const PointerList *list, const void *pointer); /* or NO_OBJECT */
uint32_t list_add(PointerList *list, const void *pointer);        /* unless it is there */
/* The first three write to the dump, through a buffer. */
void copy_record(SnapshotRecord record);
void copy_write(const void *bytes, size_t size);
void copy_flush(void);
void copy_write_or_give_up(int file, const void *bytes, size_t size);
/* Whether the range lies in writable memory that maps no file and is not the stack. */
bool copy_is_heap(uintptr_t start, uintptr_t end);

/* references.c: what one object refers to, and by what names. */

/* Bits that say what is known of a type. */
enum {
    IS_EXTENSION = 1,
    IS_CONTAINER = 2,
    IS_WEAK = 4,
    IS_LEAF = 8,
    IS_TYPE = 16,
    IS_THREAD_LOCAL = 32,
    HAS_PROPERTIES = 64,
    IS_KNOWN = 128
};

/* Takes one reference. `name` is a number from names_of_text or names_of_string, or 0. */
typedef void Visitor(const Object *to, EdgeKind kind, uint32_t name);

void references_start(const CopyTask *task);
bool is_object(const void *address);
uint32_t traits_of(const Object *object);
unsigned long flags_of(const Object *object);      /* its type's */
size_t bytes_before(const Object *object);         /* in the block that it lies in */
const Object *dictionary_of(const Object *object); /* that has its attributes, or NULL */
uint32_t references_visit(const Object *object, Visitor *visit); /* returns its count of items */
void references_visit_frame(const void *frame, Visitor *visit);
/* Exactly those that Python's own collector counts. */
void references_traverse(const Object *object, int (*visit)(const Object *to, void *unused));
const Object *referent_of(const Object *object); /* of a weak reference that is alive, or NULL */
const Object *suspended_code_of(const Object *object); /* of a generator or a coroutine, or NULL */

/* names.c: the names that the dump has. An attribute's may be data, so it is written only if some
 * code mentions it. */

uint32_t names_of_text(const char *text);       /* from C, and so from the source */
uint32_t names_of_source(const Object *string); /* such as a variable's */
uint32_t names_of_attribute(const Object *string);
void names_learn(const Object *code);
void names_write(void);

/* placing.c: which object each sample belongs to. */

/* Called for each pointer that `owner` leads to. Returns whether it points to a Python object. */
typedef bool PlacingMeet(uint32_t owner, const void *pointer);

void placing_start(const CopyTask *task, PlacingMeet *on_pointer);
LiveSample *placing_find(const void *address); /* the sample that has this address, or NULL */
/* Places the blocks that the object points to. With `follows`, it queues them for the three calls
 * below, which place what they lead to, and come in this order. */
void placing_scan(const Object *object, uint32_t number, bool follows);
void placing_follow_near(void);
void placing_follow_chain(const Object *head, uint32_t number);
void placing_follow_far(void);
