/* Walks the heap in three parts. First, all that the modules and the running frames lead to. Then
 * the strays: what is left of the collector's lists and of the samples. A stray with more
 * references than strays have to it is held by C code, and the rest are garbage. Last, the samples
 * are placed. */
#include <string.h>
#include <unistd.h>

#include "harness/runtimes/python/probe/copy.h"

enum {
    IS_GATHERING = 1, /* a running frame or the like, and no object */
    IS_ABSORBED = 2,  /* a dictionary whose entries are written as its owner's attributes */
    IS_CIRCLED = 4,   /* circle_from has walked the collector's list that it is in */
    IS_FIRST = 8,     /* a stray that no other stray leads to */
    IS_HELD_BY_C = 16,
    LISTS_THE_LIVING = 32, /* most of its items are weak references that are alive */
};
enum {
    LINK_FLAGS = 3,
    HEAD_SIZES = 4,
    MOST_HEAD_BYTES = 48,
    LONGEST_CIRCLE = 1 << 30,
    MOST_REFERENCES = 1 << 20
};

static const CopyTask *task;
static PointerList objects; /* an entry's number is its latest referrer, plus one; later, a count */
static PointerList strays;
static uint32_t next, referrer; /* the first that is not yet written, and the one being written */
static uint32_t living_items;   /* of that one: see LISTS_THE_LIVING */
static uint32_t first_stray = NO_OBJECT, group_start = NO_OBJECT;

static const Object *object_at(uint32_t number)
{
    return objects.entries[number].pointer;
}

static uint32_t add_object(const Object *object, LiveSample *sample)
{
    const uint32_t known = objects.count, number = list_add(&objects, object);
    if (number < known)
        return number;
    if (sample && (uintptr_t)object - sample->start <= MOST_HEAD_BYTES)
        sample->sample.object = number;
    const Object *dictionary = traits_of(object) & IS_LEAF ? NULL : dictionary_of(object);
    if (dictionary && list_find(&objects, dictionary) == NO_OBJECT) {
        const uint32_t absorbed = list_add(&objects, dictionary);
        objects.entries[absorbed].flags = IS_ABSORBED;
        if ((sample = placing_find(dictionary)))
            sample->sample.object = number;
    }
    return number;
}

/* A leaf matters only if it is a sample. Only the first instance of a type gets an edge to it. */
static void visit(const Object *to, EdgeKind kind, uint32_t name)
{
    LiveSample *sample = placing_find(to);
    living_items += kind == EDGE_ITEM && referent_of(to);
    if (!sample && traits_of(to) & IS_LEAF)
        return;
    const uint32_t known = objects.count, number = add_object(to, sample);
    Entry *entry = &objects.entries[number];
    if (entry->number == referrer + 1 ||
        (kind == EDGE_FAINT && number < known && traits_of(to) & IS_TYPE))
        return;
    entry->number = referrer + 1;
    if (number < group_start)
        entry->flags &= ~(uint32_t)IS_FIRST;
    copy_record((SnapshotRecord){RECORD_EDGE, (uint16_t)kind, referrer, name, number});
}

static void add_root(uint32_t number, RootRank rank, uint32_t name)
{
    copy_record((SnapshotRecord){RECORD_ROOT, (uint16_t)rank, number, name});
}

static uint32_t name_of_code(const Object *code)
{
    return names_of_source(FIELD(Object *, code, layout->code.name));
}

static void write_type(uint32_t number)
{
    const uint32_t name = objects.entries[number].flags & IS_GATHERING
                              ? 0
                              : names_of_text(FIELD(char *, object_at(number)->type, TYPE_NAME));
    copy_record((SnapshotRecord){RECORD_OBJECT, .name = name});
    next++;
}

static void write_edges(uint32_t number)
{
    const Object *object = object_at(number);
    const uint32_t flags = objects.entries[number].flags;
    referrer = number;
    if (flags & IS_GATHERING) {
        references_visit_frame(object, visit);
    } else if (!(flags & IS_ABSORBED) && !(traits_of(object) & IS_LEAF)) {
        living_items = 0;
        const uint32_t items = references_visit(object, visit);
        objects.entries[number].flags |= 2 * living_items > items ? LISTS_THE_LIVING : 0;
        if (items)
            copy_record((SnapshotRecord){RECORD_ITEMS, 0, number, 0, items});
        if (first_stray == NO_OBJECT && suspended_code_of(object))
            add_root(number, RANK_SUSPENDED, name_of_code(suspended_code_of(object)));
    }
}

static void write_those_waiting(void)
{
    while (next < objects.count) {
        const uint32_t number = next;
        copy_try(write_type, number);
        if (next == number)
            copy_record((SnapshotRecord){RECORD_OBJECT}), next++;
        else
            copy_try(write_edges, number);
    }
}

/* The main module is added first, so that its name for an object is preferred. */
static void add_modules(uint32_t only_main)
{
    const Object *name, *module;
    char room[16];
    for (ssize_t at = 0; python.PyDict_Next(task->modules, &at, &name, &module);) {
        const char *text = frames_utf8(name, room, sizeof room);
        if (text && (!only_main || strcmp(text, "__main__") == 0) && dictionary_of(module))
            add_root(add_object(module, placing_find(module)), RANK_GLOBAL, names_of_source(name));
    }
}

/* A frame's address stands for it, though up to 3.10 that is an object's too. The outermost comes
 * first, since the others have only been lent its variables. */
static void add_frames(uint32_t position)
{
    void *thread = python.PyInterpreterState_ThreadHead(python.PyInterpreterState_Main());
    while (thread && position--)
        thread = python.PyThreadState_Next(thread);
    const uint32_t innermost = objects.count;
    for (const void *frame = thread ? frames_of_thread(thread) : NULL;
         frames_code(frame) && list_find(&objects, frame) == NO_OBJECT;
         frame = frames_caller(frame)) {
        const uint32_t number = list_add(&objects, frame);
        objects.entries[number].flags = IS_GATHERING;
    }
    for (uint32_t number = objects.count; number-- > innermost;)
        add_root(number, RANK_LOCAL, name_of_code(frames_code(object_at(number))));
}

static uint32_t count_threads(void)
{
    uint32_t count = 0;
    for (void *thread = python.PyInterpreterState_ThreadHead(python.PyInterpreterState_Main());
         thread; thread = python.PyThreadState_Next(thread))
        count++;
    return count;
}

static const char *link_after(const char *link)
{
    const char *tagged = FIELD(char *, link, 0);
    return tagged - ((uintptr_t)tagged & LINK_FLAGS);
}

/* The collector keeps its objects in circles, each with one head that is no object. */
static void circle_from(const Object *object)
{
    if (!(flags_of(object) & IS_COLLECTED) || traits_of(object) & IS_TYPE)
        return;
    const char *start = (const char *)object - OBJECT_BYTES, *link = link_after(start);
    for (uint32_t i = 0; link && link != start && i < LONGEST_CIRCLE;
         i++, link = link_after(link)) {
        const uint32_t number = list_find(&objects, link + OBJECT_BYTES),
                       stray = number == NO_OBJECT ? list_add(&strays, link + OBJECT_BYTES) : 0;
        (number == NO_OBJECT ? &strays.entries[stray] : &objects.entries[number])->flags |=
            IS_CIRCLED;
    }
}

static void circle_from_object(uint32_t number)
{
    if (!(objects.entries[number].flags & (IS_CIRCLED | IS_GATHERING)))
        circle_from(object_at(number));
}

/* A list's storage may begin like an object, if its second item is a class. */
static bool could_fill(const Object *object, size_t head, size_t block_bytes)
{
    const size_t item_bytes = FIELD(size_t, object->type, TYPE_ITEM_SIZE);
    if (!(flags_of(object) & IS_COLLECTED))
        return (uint32_t)object->references < MOST_REFERENCES || traits_of(object) & IS_LEAF;
    return head >= bytes_before(object) &&
           (!item_bytes || FIELD(size_t, object, OBJECT_LENGTH) <= block_bytes / item_bytes);
}

/* An object begins a few words into its block. Each place is a try of its own. */
static void find_sampled_stray(uint32_t attempt)
{
    const LiveSample *sample = &task->samples[attempt / HEAD_SIZES];
    const size_t head = attempt % HEAD_SIZES * (size_t)OBJECT_BYTES;
    const Object *object = (const Object *)(sample->start + head); // NOLINT(*-no-int-to-ptr)
    if (!sample->is_the_runtimes || sample->sample.object != NO_OBJECT ||
        head + OBJECT_BYTES > sample->end - sample->start || !is_object(object) ||
        !could_fill(object, head, sample->end - sample->start))
        return;
    const uint32_t stray = list_add(&strays, object);
    if (!(strays.entries[stray].flags & IS_CIRCLED))
        circle_from(object);
}

static void begin_group(uint32_t stray)
{
    const Object *object = strays.entries[stray].pointer;
    if (list_find(&objects, object) != NO_OBJECT || !is_object(object))
        return;
    group_start = objects.count;
    const uint32_t number = add_object(object, placing_find(object));
    objects.entries[number].flags |= IS_FIRST;
}

static int count_reference(const Object *to, void *unused)
{
    (void)unused;
    const uint32_t number = list_find(&objects, to);
    if (number != NO_OBJECT)
        objects.entries[number].number++;
    return 0;
}

static void count_references_of(uint32_t number)
{
    references_traverse(object_at(number), count_reference);
}

/* Not every reference to an object that the collector ignores is traversed. */
static void decide_holder(uint32_t number)
{
    Entry *entry = &objects.entries[number];
    const Object *object = entry->pointer;
    if (flags_of(object) & IS_COLLECTED ? (uint32_t)object->references > entry->number
                                        : entry->flags & IS_FIRST)
        entry->flags |= IS_HELD_BY_C;
}

/* Adds a root that holds the strays with these flags. It has no count of items, since most leaves
 * are left out. */
static void gather(RootRank rank, uint32_t wanted, uint32_t unwanted)
{
    const uint32_t gathering = next++;
    copy_record((SnapshotRecord){RECORD_OBJECT});
    add_root(gathering, rank, 0);
    for (uint32_t i = first_stray; i < objects.count; i++)
        if (objects.entries[i].flags & wanted && !(objects.entries[i].flags & unwanted))
            copy_record((SnapshotRecord){RECORD_EDGE, EDGE_ITEM, gathering, 0, i});
}

static void walk_strays(void)
{
    first_stray = objects.count;
    for (uint32_t i = 0; i < first_stray; i++)
        copy_try(circle_from_object, i);
    for (uint32_t i = 0; i < HEAD_SIZES * task->sample_count; i++)
        copy_try(find_sampled_stray, i);
    for (uint32_t i = 0; i < strays.count; i++) {
        copy_try(begin_group, i);
        write_those_waiting();
    }
    for (uint32_t i = first_stray; i < objects.count; i++)
        objects.entries[i].number = 0;
    for (uint32_t i = first_stray; i < objects.count; i++)
        copy_try(count_references_of, i);
    for (uint32_t i = first_stray; i < objects.count; i++)
        copy_try(decide_holder, i);
    gather(RANK_NATIVE, IS_HELD_BY_C, 0);
    gather(RANK_GARBAGE, IS_FIRST, IS_HELD_BY_C);
}

/* The C code that holds an object may be another object's, which does not tell the collector. */
static bool meet(uint32_t owner, const void *pointer)
{
    const uint32_t number = list_find(&objects, pointer);
    if (number != NO_OBJECT && objects.entries[number].flags & IS_HELD_BY_C)
        copy_record((SnapshotRecord){RECORD_EDGE, EDGE_FAINT, owner, 0, number});
    return number != NO_OBJECT;
}

static void scan(uint32_t number, bool follows)
{
    if (objects.entries[number].flags & (IS_GATHERING | LISTS_THE_LIVING))
        return;
    const uint32_t traits = traits_of(object_at(number));
    if (!(traits & (IS_LEAF | IS_WEAK)) &&
        (!follows || (traits & (IS_EXTENSION | IS_TYPE)) == IS_EXTENSION))
        placing_scan(object_at(number), number, follows);
}

static void scan_own_words(uint32_t number)
{
    scan(number, false);
}

static void scan_native_blocks(uint32_t number)
{
    scan(number, true);
}

/* A PyTorch tensor heads the chain of all the operations that went into it. */
static void scan_autograd_graph(uint32_t number)
{
    const Object *object = object_at(number);
    if (!(objects.entries[number].flags & IS_GATHERING) && traits_of(object) & IS_EXTENSION &&
        strcmp(FIELD(char *, object->type, TYPE_NAME), "Tensor") == 0)
        placing_follow_chain(object, number);
}

/* A list of weak references grows only because their objects live, and is not to blame for that. */
static void charge_to_referent(uint32_t position)
{
    uint32_t *owner = &task->samples[position].sample.object;
    const Object *referent = *owner == NO_OBJECT ? NULL : referent_of(object_at(*owner));
    if (referent)
        *owner = list_find(&objects, referent);
}

static void write_samples(void)
{
    const int file = mailbox_create(&task->mailbox, SNAPSHOT_SAMPLES);
    for (size_t i = 0; i < task->sample_count; i++)
        copy_write_or_give_up(file, &task->samples[i].sample, sizeof(SnapshotSample));
    close(file);
}

int copy_main(void *given)
{
    task = given;
    const double pause_seconds = process_seconds() - task->began;
    copy_start(task);
    references_start(task);
    placing_start(task, meet);
    if (task->script)
        names_learn(task->script);
    copy_try(add_modules, true);
    copy_try(add_modules, false);
    for (uint32_t i = 0, count = count_threads(); i < count; i++)
        copy_try(add_frames, i);
    write_those_waiting();
    walk_strays();
    for (uint32_t i = 0; i < objects.count; i++)
        copy_try(scan_own_words, i);
    for (uint32_t i = 0; i < objects.count; i++)
        copy_try(scan_native_blocks, i);
    placing_follow_near();
    for (uint32_t i = 0; i < objects.count; i++)
        copy_try(scan_autograd_graph, i);
    placing_follow_far();
    for (uint32_t i = 0; i < task->sample_count; i++)
        copy_try(charge_to_referent, i);
    names_write();
    copy_record((SnapshotRecord){RECORD_END});
    copy_flush();
    write_samples();
    mailbox_answer(&task->mailbox, pause_seconds);
    _exit(0);
}
