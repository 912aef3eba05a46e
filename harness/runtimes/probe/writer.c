/* System calls are made directly, since libc's open and close are cancellation points. */
#include "harness/runtimes/probe/writer.h"

#include <fcntl.h>
#include <limits.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { PAGE = 4096, FIRST_NAME = 16 };
/* Up to this many stacks, each keeps its place. After that, a new one looks for an empty one's. */
enum { KEPT_STACKS = 2048, CLOCK_STEPS = 64 };
/* A table that cannot grow is searched whole, since a program's start leaves long runs of places
 * that stay in use. If that fails, it is not tried again for this many dropped samples. */
enum { DROPS_A_SEARCH = 256 };

static bool is_limited(int resource, rlim_t needed)
{
    struct rlimit limit;
    return getrlimit((__rlimit_resource_t)resource, &limit) == 0 && limit.rlim_cur < needed;
}

/* On a full disk, a write to a new page of a mapped file would kill the process. So the kernel
 * makes the first one, of 16 bytes, and fails with an error. */
static bool claim(void *place)
{
    return syscall(SYS_clock_gettime, CLOCK_MONOTONIC, place) == 0;
}

static const char *map_table(Writer *writer, int fd)
{
    if (is_limited(RLIMIT_FSIZE, sizeof(Table)))
        return "its limit on the size of files (ulimit -f) is too low for the probe's table";
    if (is_limited(RLIMIT_AS, 32 * sizeof(Table)))
        return "its limit on address space (ulimit -v) leaves too little room for the probe's "
               "table";
    const long mapped =
        syscall(SYS_ftruncate, fd, sizeof(Table)) != 0
            ? -1
            : syscall(SYS_mmap, NULL, sizeof(Table), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (mapped == -1)
        return "the probe's table cannot be mapped";
    Table *table = (Table *)mapped; // NOLINT(performance-no-int-to-ptr)
    madvise(table, sizeof *table, MADV_DONTFORK);
    madvise(table, sizeof *table, MADV_RANDOM); /* or the kernel would read ahead in it */
    if (!claim(table->header.gauges)) {
        syscall(SYS_munmap, table, sizeof *table);
        return "the temporary folder is full";
    }
    memset(&table->header, 0, sizeof table->header);
    writer->table = table;
    return NULL;
}

/* As PID.KIND. snprintf would take more of the stack than a coroutine may have. */
static bool make_path(char path[PATH_MAX], const char *folder, int pid, const char *kind)
{
    char digits[16] = "", *first = digits + sizeof digits - 1;
    for (int rest = pid; rest; rest /= 10)
        *--first = (char)('0' + rest % 10);
    if (strlen(folder) + sizeof digits + strlen(kind) + 2 > PATH_MAX)
        return false;
    stpcpy(stpcpy(stpcpy(stpcpy(stpcpy(path, folder), "/"), first), "."), kind);
    return true;
}

bool writer_open(Writer *writer, const char *folder, int pid, const char *kind,
                 TableLanguage language)
{
    char *path = writer->path;
    if (!make_path(path, folder, pid, kind))
        return false;
    unlink(path); /* that of the program that this process ran before */
    const int fd =
        (int)syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    if (fd < 0)
        return false;
    const char *trouble = map_table(writer, fd);
    if (!trouble) {
        writer->table->header.version = TABLE_VERSION;
        writer->table->header.language = language;
        writer->name_bytes = FIRST_NAME;
        writer->mailbox = mailbox_of_table(path);
    } else if (!is_limited(RLIMIT_FSIZE, sizeof(TableHeader))) {
        static TableHeader header = {.version = TABLE_VERSION};
        header.language = language;
        strncpy(header.trouble, trouble, sizeof header.trouble - 1);
        syscall(SYS_write, fd, &header, sizeof header);
    }
    syscall(SYS_close, fd);
    return !trouble;
}

void writer_abandon(Writer *writer)
{
    if (writer->table)
        syscall(SYS_mmap, writer->table, sizeof(Table), PROT_READ | PROT_WRITE,
                MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    writer->mailbox = (Mailbox){""};
}

void writer_close(Writer *writer)
{
    if (!writer->table)
        return;
    syscall(SYS_munmap, writer->table, sizeof(Table));
    memset(writer, 0, offsetof(Writer, next_stack));
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9E3779B97F4A7C15u;
    return hash ^ hash >> 29;
}

static uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length)
{
    uint64_t word = 0;
    size_t at = 0;
    for (; at + sizeof word <= length; at += sizeof word) {
        __builtin_memcpy(&word, (const char *)bytes + at, sizeof word);
        hash = mix(hash, word);
    }
    for (word = length; at < length; at++)
        word = word << 8 | ((const uint8_t *)bytes)[at];
    return mix(hash, word);
}

/* Names and stacks are written once, so they are dropped from the process's resident memory. */
static void let_go(void *place)
{
    char *start = (char *)place - (uintptr_t)place % 65536;
    madvise(start, 65536, MADV_DONTNEED);
}

static uint32_t add_name(Writer *writer, const ProbeFrame *frame, const char *const texts[3],
                         const size_t lengths[3])
{
    uint32_t offset = (writer->name_bytes + 7) / 8 * 8;
    if (offset % PAGE > PAGE - TABLE_LONGEST_NAME) /* so that it lies in one page */
        offset += PAGE - offset % PAGE;
    char *record = writer->table->names + offset;
    if (offset + TABLE_LONGEST_NAME > TABLE_NAME_BYTES || !claim(record))
        return 0;
    char *end = record;
    *end++ = (char)frame->language;
    *end++ = (char)frame->origin;
    for (size_t i = 0; i < 3; i++) {
        end = mempcpy(end, texts[i], lengths[i]);
        *end++ = '\0';
    }
    writer->name_bytes = offset + (uint32_t)(end - record);
    let_go(record);
    return offset;
}

uint32_t writer_name(Writer *writer, const ProbeFrame *frame)
{
    const char *texts[3] = {frame->function, frame->file, frame->module};
    size_t lengths[3], room = TABLE_LONGEST_NAME - 5;
    uint64_t hash = frame->language << 8 | frame->origin;
    for (size_t i = 0; i < 3; i++) {
        texts[i] = texts[i] ? texts[i] : "";
        lengths[i] = strnlen(texts[i], i ? room : room / 4);
        room -= lengths[i];
        hash = hash_bytes(hash, texts[i], lengths[i]);
    }
    uint16_t *bucket = &writer->name_buckets[hash % WRITER_BUCKETS];
    for (uint16_t i = *bucket; i; i = writer->names[i - 1].next)
        if (writer->names[i - 1].hash == hash)
            return writer->names[i - 1].offset;
    const uint32_t offset =
        writer->name_count < WRITER_MOST_NAMES ? add_name(writer, frame, texts, lengths) : 0;
    if (offset) {
        writer->names[writer->name_count] = (__typeof__(writer->names[0])){hash, offset, *bucket};
        *bucket = (uint16_t)++writer->name_count;
    }
    return offset;
}

/* The link that leads to the stack with this hash, or that ends its chain. */
static uint16_t *link_to(Writer *writer, uint64_t hash)
{
    uint16_t *link = &writer->stack_buckets[hash % WRITER_BUCKETS];
    while (*link && writer->table->totals[*link - 1].hash != hash)
        link = &writer->next_stack[*link - 1];
    return link;
}

static uint32_t free_place(Writer *writer)
{
    Table *table = writer->table;
    const uint32_t count = table->header.stack_count;
    const bool searches_all =
        count == TABLE_MOST_STACKS && table->header.dropped % DROPS_A_SEARCH == 0;
    const uint32_t most_steps = searches_all ? count : count >= KEPT_STACKS ? CLOCK_STEPS : 0;
    for (uint32_t steps = 0; steps < most_steps; steps++) {
        const uint32_t place = writer->clock_hand++ % count;
        const TableTotal *total = &table->totals[place];
        if (total->live_samples < 1 && total->freed_by_forcing <= total->freed_otherwise) {
            *link_to(writer, total->hash) = writer->next_stack[place];
            return place;
        }
    }
    const bool has_room =
        count < TABLE_MOST_STACKS &&
        (count % (PAGE / sizeof(TableTotal)) || claim(&table->totals[count].freed_unseen)) &&
        (count % (PAGE / sizeof(TableStack)) || claim(&table->stacks[count]));
    return has_room ? count : NO_STACK;
}

uint32_t writer_stack(Writer *writer, TableStack *stack)
{
    Table *table = writer->table;
    const size_t frame_bytes = stack->depth * sizeof *stack->frames;
    stack->hash = hash_bytes((uint64_t)stack->what << 8 | stack->kind, stack->frames, frame_bytes) |
                  UINT64_C(1) << 63;
    const uint16_t known = *link_to(writer, stack->hash);
    if (known)
        return known - 1u;
    const uint32_t place = free_place(writer);
    if (place == NO_STACK) {
        table->header.dropped++;
        return NO_STACK;
    }
    TableStack *record = &table->stacks[place];
    record->hash = stack->hash;
    __atomic_thread_fence(__ATOMIC_RELEASE);
    memcpy(record->frames, stack->frames, frame_bytes);
    record->depth = stack->depth, record->kind = stack->kind, record->what = stack->what;
    let_go(record);

    writer->next_stack[place] = 0;
    *link_to(writer, stack->hash) = (uint16_t)(place + 1);
    table->totals[place] = (TableTotal){stack->hash};
    if (place == table->header.stack_count)
        __atomic_store_n(&table->header.stack_count, place + 1, __ATOMIC_RELEASE);
    return place;
}

void writer_account(Writer *writer, uint32_t stack, double bytes, double variance, double samples)
{
    TableTotal *total = &writer->table->totals[stack];
    total->live_bytes += bytes;
    total->variance += variance;
    total->live_samples += samples;
}

void writer_gauge(Writer *writer, const char *name, double value)
{
    TableGauge *gauge = writer->table->header.gauges, *end = gauge + TABLE_MOST_GAUGES;
    while (gauge < end && gauge->name[0] && strcmp(gauge->name, name) != 0)
        gauge++;
    if (gauge == end)
        return;
    gauge->value = value;
    if (!gauge->name[0])
        strncpy(gauge->name, name, sizeof gauge->name - 1);
}

void writer_trouble(Writer *writer, const char *clause)
{
    TableHeader *header = &writer->table->header;
    if (!header->trouble[0])
        strncpy(header->trouble, clause, sizeof header->trouble - 1);
}

bool writer_is_asked_for(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value == '1';
}
