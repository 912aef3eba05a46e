/* The tracker's table and lock, and what becomes of them in a forked child. All of its state that
 * belongs to one process is zeroed by the fork itself. So a child starts with a free lock, no
 * samples and no table, and what it inherits stays on its parent's account. */
#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "harness/runtimes/native/probe/tracker.h"

enum { MOST_WIPED = 16, PAGE = 4096, WIPE_ON_FORK = 18 /* since Linux 4.14 */ };

ProbeOptions probe_options;
PER_THREAD bool inside_tracker;

static char folder[PATH_MAX]; /* the program may clear its environment */
static struct {
    void *pages;
    size_t bytes;
    bool by_kernel;
} wiped[MOST_WIPED];
static size_t wiped_count;
static atomic_bool has_stood_aside;
static TableLanguage own_language = TABLE_NATIVE;

static PER_THREAD uint64_t former_signals;
static PER_THREAD unsigned signal_holds;

static struct {
    OWN_PAGES pthread_mutex_t lock;
    bool has_tried;
    Writer writer;
} own;
WIPED_ON_FORK(own)

void process_wipe_on_fork(void *pages, size_t bytes)
{
    if (wiped_count < MOST_WIPED)
        wiped[wiped_count++] =
            (__typeof__(wiped[0])){pages, bytes, madvise(pages, bytes, WIPE_ON_FORK) == 0};
}

static void wipe_what_the_kernel_did_not(void)
{
    for (size_t i = 0; i < wiped_count && !has_stood_aside; i++)
        if (!wiped[i].by_kernel)
            madvise(wiped[i].pages, wiped[i].bytes, MADV_DONTNEED);
}

void process_set_language(TableLanguage language)
{
    own.writer.table->header.language = own_language = language;
}

static double read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

double process_seconds(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

double process_work_seconds(void)
{
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

/* A fault that is blocked would kill the process, and never reach its handler. */
void process_hold_signals(void)
{
#define BIT(signal) (UINT64_C(1) << ((signal)-1))
    static const uint64_t HELD =
        ~(BIT(SIGSEGV) | BIT(SIGBUS) | BIT(SIGFPE) | BIT(SIGILL) | BIT(SIGTRAP) | BIT(SIGSYS));
    if (signal_holds++ == 0)
        syscall(SYS_rt_sigprocmask, SIG_BLOCK, &HELD, &former_signals, sizeof HELD);
}

void process_release_signals(void)
{
    if (--signal_holds == 0)
        syscall(SYS_rt_sigprocmask, SIG_SETMASK, &former_signals, NULL, sizeof former_signals);
}

/* A child opens its table on first use. Starting a thread is a use, so the child still has only one
 * thread then. */
Writer *process_lock(void)
{
    process_hold_signals();
    pthread_mutex_lock(&own.lock);
    if (!own.has_tried && *folder)
        writer_open(&own.writer, folder, getpid(), NATIVE_TABLE_KIND, own_language);
    own.has_tried = true;
    return own.writer.table ? &own.writer : NULL;
}

void process_unlock(void)
{
    pthread_mutex_unlock(&own.lock);
    process_release_signals();
}

void process_trouble(const char *clause)
{
    if (has_stood_aside)
        return;
    const bool was_inside = inside_tracker;
    inside_tracker = true;
    Writer *writer = process_lock();
    if (writer)
        writer_trouble(writer, clause);
    process_unlock();
    inside_tracker = was_inside;
}

void process_stand_aside(const char *clause)
{
    if (!(probe_options.sites || probe_options.heap)) {
        has_stood_aside = true;
        return;
    }
    const int saved_errno = tracker_enter();
    Writer *writer = process_lock();
    has_stood_aside = true;
    probe_options = (ProbeOptions){0};
    if (writer) {
        writer_trouble(writer, clause);
        memset(writer->table->header.gauges, 0, sizeof writer->table->header.gauges);
    }
    process_unlock();
    tracker_leave(saved_errno);
}

bool process_has_stood_aside(void)
{
    return has_stood_aside;
}

void process_give_back_memory(const void *kept)
{
    if (wiped_count && own.writer.table)
        syscall(SYS_munmap, own.writer.table, sizeof *own.writer.table);
    for (; wiped_count; wiped_count--)
        if (wiped[wiped_count - 1].pages != kept)
            syscall(SYS_munmap, wiped[wiped_count - 1].pages,
                    wiped[wiped_count - 1].bytes / PAGE * PAGE);
}

uint32_t process_forcing(void)
{
    const Table *table = has_stood_aside ? NULL : own.writer.table;
    return table ? __atomic_load_n(&table->header.forcing, __ATOMIC_RELAXED) : 0;
}

/* Forced collections may hide a native leak, which should then be named even without --sites. */
bool process_wants_stacks(void)
{
    return probe_options.sites || process_forcing();
}

void process_mark_forcing(void)
{
    if (!has_stood_aside && own.writer.table)
        __atomic_add_fetch(&own.writer.table->header.forcing, 1, __ATOMIC_RELAXED);
}

/* A sanitizer has its own allocator and its own idea of threads, and checks all that passes it. */
static bool is_sanitized(void)
{
    return dlsym(RTLD_DEFAULT, "__sanitizer_get_current_allocated_bytes") != NULL;
}

/* Whether the process has a table, and can bear the tracker. */
static bool is_fit(void)
{
    if (!wiped[0].by_kernel)
        pthread_atfork(NULL, NULL, wipe_what_the_kernel_did_not);
    Writer *writer = process_lock();
    process_unlock();
    if (writer && is_sanitized())
        writer_trouble(writer,
                       "it is built with a sanitizer. Use that one's leak check, or a plain build");
    return writer && !is_sanitized();
}

bool process_start(void)
{
    const char *given = getenv(PROBES_FOLDER_VARIABLE);
    if (!given || strlen(given) >= sizeof folder)
        return false;
    memcpy(folder, given, strlen(given) + 1);
    if (is_fit())
        probe_options = (ProbeOptions){writer_is_asked_for(PROBES_SITES_VARIABLE),
                                       writer_is_asked_for(PROBES_HEAP_VARIABLE)};
    return probe_options.sites || probe_options.heap;
}

bool process_enter(const char *tables, int pid)
{
    process_lock();
    writer_close(&own.writer);
    writer_open(&own.writer, tables, pid, NATIVE_TABLE_KIND, own_language);
    process_unlock();
    return is_fit();
}

void process_leave(void)
{
    const int saved_errno = tracker_enter();
    process_lock();
    probe_options = (ProbeOptions){0};
    writer_abandon(&own.writer);
    process_unlock();
    tracker_leave(saved_errno);
}

void process_forget_visit(void)
{
    probe_options = (ProbeOptions){0};
}
