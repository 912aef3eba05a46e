/* In a running program it is too late to interpose. So the slots through which each module calls
 * the C library are changed instead. A slot is known by what it points to: one that leads to
 * another allocator, or that the loader has yet to fill, is left alone. */
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/runtimes/native/probe/modules.h"
#include "harness/runtimes/native/probe/tracker.h"

#if defined(__x86_64__)
enum { CALL_SLOT = R_X86_64_JUMP_SLOT, ADDRESS_SLOT = R_X86_64_GLOB_DAT };
#else
enum { CALL_SLOT = R_AARCH64_JUMP_SLOT, ADDRESS_SLOT = R_AARCH64_GLOB_DAT };
#endif

typedef struct {
    const Binding *bindings;
    size_t count, found;
    uintptr_t page, bias, sealed_start, sealed_end; /* the pages that the loader made read-only */
} Rebinding;

static void *at(uintptr_t address)
{
    return (void *)address; // NOLINT(performance-no-int-to-ptr)
}

static void store(const Rebinding *job, uintptr_t slot, void *function)
{
    const bool is_sealed = slot >= job->sealed_start && slot < job->sealed_end;
    void *page = at(slot / job->page * job->page);
    if (is_sealed && mprotect(page, job->page, PROT_READ | PROT_WRITE) != 0)
        return;
    __atomic_store_n((void **)at(slot), function, __ATOMIC_RELEASE);
    if (is_sealed)
        mprotect(page, job->page, PROT_READ);
}

static void rebind_slots(Rebinding *job, const ElfW(Rela) * first, const ElfW(Rela) * end)
{
    for (const ElfW(Rela) *each = first; each < end; each++) {
        if (ELF64_R_TYPE(each->r_info) != CALL_SLOT && ELF64_R_TYPE(each->r_info) != ADDRESS_SLOT)
            continue;
        const uintptr_t slot = job->bias + each->r_offset;
        const Binding *binding = job->bindings, *last = binding + job->count - 1;
        while (binding <= last && binding->from != *(void **)at(slot))
            binding++;
        job->found += binding <= last;
        if (binding <= last && binding->to != binding->from)
            store(job, slot, binding->to);
    }
}

static uintptr_t value_of(const ElfW(Dyn) * dynamic, ElfW(Sxword) tag)
{
    while (dynamic->d_tag != DT_NULL && dynamic->d_tag != tag)
        dynamic++;
    return dynamic->d_un.d_val;
}

/* The loader adds the bias to an address in the dynamic section only if it can write there. */
static const ElfW(Rela) *
    table_of(const Rebinding *job, const ElfW(Dyn) * dynamic, ElfW(Sxword) tag)
{
    const uintptr_t address = value_of(dynamic, tag);
    return at(address < job->bias ? address + job->bias : address);
}

/* modules_find does not know a module that the loader is still working on. */
static int rebind_module(struct dl_phdr_info *info, size_t size, void *context)
{
    Rebinding *job = context;
    const ElfW(Dyn) *dynamic = NULL;
    (void)size;
    job->bias = info->dlpi_addr, job->sealed_start = job->sealed_end = 0;
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum;
         segment++) {
        const uintptr_t start = job->bias + segment->p_vaddr;
        if (segment->p_type == PT_DYNAMIC)
            dynamic = at(start);
        if (segment->p_type == PT_GNU_RELRO) {
            job->sealed_start = start / job->page * job->page;
            job->sealed_end = (start + segment->p_memsz) / job->page * job->page;
        }
    }
    Module module;
    if (!dynamic || !modules_find(dynamic, &module) || module_holds(&module, &probe_options))
        return 0;
    const ElfW(Rela) *data = table_of(job, dynamic, DT_RELA),
                     *calls = table_of(job, dynamic, DT_JMPREL);
    rebind_slots(job, data + value_of(dynamic, DT_RELACOUNT),
                 data + value_of(dynamic, DT_RELASZ) / sizeof *data);
    rebind_slots(job, calls, calls + value_of(dynamic, DT_PLTRELSZ) / sizeof *calls);
    return 0;
}

size_t bindings_change(const Binding *bindings, size_t count)
{
    Rebinding job = {bindings, count, .page = (uintptr_t)getpagesize()};
    dl_iterate_phdr(rebind_module, &job);
    return job.found;
}
