#include "harness/runtimes/native/probe/modules.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <sched.h>

#include "harness/runtimes/native/probe/tracker.h"

static const double FORK_PATIENCE_SECONDS = 1;

/* glibc's struct dl_find_object, which older headers lack. */
typedef struct {
    uint64_t flags;
    void *start, *end;
    const struct link_map *link;
    void *eh_frame_hdr;
    uint64_t reserved[16];
} FoundObject;

static int (*find_object)(const void *address, FoundObject *found); /* it takes no lock */

/* The rest is for a glibc without it. A fork leaves the loader's lock held if another thread had
 * it. So a fork waits for our own searches, and a child of several threads makes none. */
static atomic_int searches, forks;
static bool has_threads, lock_may_be_stranded;

static void before_fork(void)
{
    forks++;
    for (const double until = process_seconds() + FORK_PATIENCE_SECONDS;
         searches && process_seconds() < until;)
        sched_yield();
}

static void after_fork_in_parent(void)
{
    forks--;
}

static void after_fork_in_child(void)
{
    searches = forks = 0;
    lock_may_be_stranded = has_threads;
}

void modules_note_thread(void)
{
    has_threads = true;
}

bool modules_have_threads(void)
{
    return has_threads;
}

static int search_module(struct dl_phdr_info *info, size_t size, void *context)
{
    Module *wanted = context, module = {UINTPTR_MAX, 0, info->dlpi_addr, NULL, info->dlpi_name};
    (void)size;
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum;
         segment++) {
        const uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_GNU_EH_FRAME)
            module.eh_frame_hdr = (const uint8_t *)start; // NOLINT(performance-no-int-to-ptr)
        if (segment->p_type == PT_LOAD) {                 /* they come in order */
            module.start = module.end ? module.start : start;
            module.end = start + segment->p_memsz;
        }
    }
    const bool holds = wanted->start >= module.start && wanted->start < module.end;
    if (holds)
        *wanted = module;
    return holds;
}

void modules_start(void)
{
    find_object = dlsym(RTLD_DEFAULT, "_dl_find_object");
    if (!find_object)
        pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

bool modules_need_no_lock(void)
{
    return find_object != NULL;
}

ModuleAnswer modules_ask(const void *address, Module *module)
{
    FoundObject found;
    if (find_object) {
        if (find_object(address, &found) != 0)
            return MODULE_NONE;
        *module = (Module){(uintptr_t)found.start, (uintptr_t)found.end, found.link->l_addr,
                           found.eh_frame_hdr, found.link->l_name};
        return MODULE_FOUND;
    }
    *module = (Module){(uintptr_t)address};
    searches++;
    ModuleAnswer answer = MODULE_NOT_ASKED;
    if (!forks && !lock_may_be_stranded)
        answer = dl_iterate_phdr(search_module, module) ? MODULE_FOUND : MODULE_NONE;
    searches--;
    return answer;
}

bool modules_find(const void *address, Module *module)
{
    return modules_ask(address, module) == MODULE_FOUND;
}
