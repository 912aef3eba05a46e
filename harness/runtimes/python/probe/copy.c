#include "harness/runtimes/python/probe/copy.h"

#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef SYS_close_range
#define SYS_close_range 436
#endif

enum {
    BUFFER_BYTES = 1 << 16,
    LEAST_CAPACITY = 4096,
    MOST_REGIONS = 1 << 17,
    MOST_DESCRIPTORS = 1 << 16
};
static const char OUT_OF_MEMORY[] = "the copy of the process ran out of memory";
static const int FAULTS[] = {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE};

typedef struct {
    uintptr_t start, end;
} Region;

static Mailbox mailbox;
static int dump;
static char *pending;
static size_t pending_bytes;
static sigjmp_buf escape;
static volatile sig_atomic_t is_trying;
static Region *regions;
static size_t region_count;

void *copy_map(size_t bytes)
{
    const long mapped =
        syscall(SYS_mmap, NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return mapped == -1 ? NULL : (void *)mapped; // NOLINT(performance-no-int-to-ptr)
}

_Noreturn void copy_give_up(const char *clause)
{
    mailbox_refuse(&mailbox, clause);
    _exit(1);
}

void *copy_map_or_give_up(size_t bytes)
{
    void *memory = copy_map(bytes);
    if (!memory)
        copy_give_up(OUT_OF_MEMORY);
    return memory;
}

static void on_fault(int signal)
{
    (void)signal;
    if (is_trying)
        siglongjmp(escape, 1);
    copy_give_up("Python's heap was in the middle of a change. Run it again");
}

void copy_try(void (*work)(uint32_t number), uint32_t number)
{
    if (!sigsetjmp(escape, false)) {
        is_trying = true;
        work(number);
    }
    is_trying = false;
}

/* A line of /proc/self/maps has the range, the rights, three more words, and perhaps a name. */
static void add_region(char *line)
{
    const uintptr_t start = strtoul(line, &line, 16), end = strtoul(line + 1, &line, 16);
    if (strncmp(line, " rw", 3) != 0 || strchr(line, '/') || strstr(line, "[stack"))
        return;
    if (region_count && regions[region_count - 1].end == start)
        regions[region_count - 1].end = end;
    else if (region_count < MOST_REGIONS)
        regions[region_count++] = (Region){start, end};
}

static void read_regions(void)
{
    const int file = open("/proc/self/maps", O_RDONLY);
    regions = copy_map_or_give_up(MOST_REGIONS * sizeof *regions);
    size_t kept = 0;
    for (ssize_t more; (more = read(file, pending + kept, BUFFER_BYTES - 1 - kept)) > 0;) {
        char *line = pending;
        pending[kept + (size_t)more] = '\0';
        for (char *end; (end = strchr(line, '\n')); line = end + 1) {
            *end = '\0';
            add_region(line);
        }
        kept = strlen(line);
        memmove(pending, line, kept);
    }
    close(file);
}

bool copy_is_heap(uintptr_t start, uintptr_t end)
{
    size_t low = 0, high = region_count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (regions[middle].end <= start)
            low = middle + 1;
        else
            high = middle;
    }
    return low < region_count && regions[low].start <= start && end <= regions[low].end;
}

/* The copy must not keep the program's sockets open or leave a core, and is the first to go if
 * memory runs out. */
static void isolate(void)
{
    if (syscall(SYS_close_range, 0, ~0U, 0) != 0)
        for (int file = 0; file < MOST_DESCRIPTORS; file++)
            close(file);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    const int score = open("/proc/self/oom_score_adj", O_WRONLY);
    mailbox_write(score, "1000", 4);
    close(score);
    sigset_t heard;
    sigemptyset(&heard);
    for (size_t i = 0; i < sizeof FAULTS / sizeof *FAULTS; i++) {
        sigaction(FAULTS[i], &(struct sigaction){.sa_handler = on_fault, .sa_flags = SA_NODEFER},
                  NULL);
        sigaddset(&heard, FAULTS[i]);
    }
    static const int ENDING[] = {SIGALRM, SIGTERM};
    for (size_t i = 0; i < sizeof ENDING / sizeof *ENDING; i++) {
        signal(ENDING[i], SIG_DFL);
        sigaddset(&heard, ENDING[i]);
    }
    sigprocmask(SIG_UNBLOCK, &heard, NULL);
    alarm(SNAPSHOT_LONGEST_SECONDS);
}

void copy_start(const CopyTask *task)
{
    mailbox = task->mailbox;
    isolate();
    pending = copy_map_or_give_up(BUFFER_BYTES);
    read_regions();
    dump = mailbox_create(&mailbox, SNAPSHOT_DUMP);
    /* What an extension prints as it fails must not land in the dump. */
    const int low = dump;
    dump = fcntl(low, F_DUPFD, STDERR_FILENO + 1);
    close(low);
}

void copy_write_or_give_up(int file, const void *bytes, size_t size)
{
    if (!mailbox_write(file, bytes, size))
        copy_give_up("the dump could not be written. Set TMPDIR to a folder with more room");
}

void copy_flush(void)
{
    copy_write_or_give_up(dump, pending, pending_bytes);
    pending_bytes = 0;
}

void copy_write(const void *bytes, size_t size)
{
    if (pending_bytes + size > BUFFER_BYTES)
        copy_flush();
    memcpy(pending + pending_bytes, bytes, size);
    pending_bytes += size;
}

void copy_record(SnapshotRecord record)
{
    copy_write(&record, sizeof record);
}

static uint32_t *slot_of(const PointerList *list, const void *pointer)
{
    const size_t mask = 2 * (size_t)list->capacity - 1;
    size_t at = (uintptr_t)pointer * 0x9E3779B97F4A7C15u >> 32 & mask;
    while (list->slots[at] && list->entries[list->slots[at] - 1].pointer != pointer)
        at = (at + 1) & mask;
    return &list->slots[at];
}

static void enlarge(PointerList *list)
{
    const size_t former = list->capacity, capacity = former ? 2 * former : LEAST_CAPACITY;
    const long moved = former ? syscall(SYS_mremap, list->entries, former * sizeof(Entry),
                                        capacity * sizeof(Entry), MREMAP_MAYMOVE)
                              : (long)copy_map_or_give_up(capacity * sizeof(Entry));
    if (moved == -1 || capacity > INT32_MAX)
        copy_give_up(OUT_OF_MEMORY);
    syscall(SYS_munmap, list->slots, 2 * former * sizeof *list->slots);
    *list = (PointerList){(Entry *)moved, // NOLINT(performance-no-int-to-ptr)
                          list->count, (uint32_t)capacity,
                          copy_map_or_give_up(2 * capacity * sizeof *list->slots)};
    for (uint32_t i = 0; i < list->count; i++)
        *slot_of(list, list->entries[i].pointer) = i + 1;
}

uint32_t list_find(const PointerList *list, const void *pointer)
{
    return list->capacity ? *slot_of(list, pointer) - 1 : NO_OBJECT;
}

uint32_t list_add(PointerList *list, const void *pointer)
{
    if (list->count == list->capacity)
        enlarge(list);
    uint32_t *slot = slot_of(list, pointer);
    if (!*slot) {
        list->entries[list->count] = (Entry){pointer};
        *slot = ++list->count;
    }
    return *slot - 1;
}
