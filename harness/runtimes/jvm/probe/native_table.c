/* The JVM registers its native methods from arrays of JNINativeMethod in its own data. A pointer is
 * followed only where it leads into the JVM's library. */
#include "harness/runtimes/jvm/probe/native_table.h"

#include <link.h>
#include <string.h>

typedef struct {
    const char *name, *signature;
    const void *function;
} Search;

static bool holds(const struct dl_phdr_info *library, const void *address, size_t bytes,
                  unsigned access)
{
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        const uintptr_t offset = (uintptr_t)address - library->dlpi_addr - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && offset < segment->p_filesz)
            return segment->p_flags & access && bytes <= segment->p_filesz - offset;
    }
    return false;
}

static bool is_text(const struct dl_phdr_info *library, const char *address, const char *text)
{
    return holds(library, address, strlen(text) + 1, PF_R) && strcmp(address, text) == 0;
}

static const void *search_segment(const struct dl_phdr_info *library, const ElfW(Phdr) * segment,
                                  const Search *search)
{
    const uintptr_t start = library->dlpi_addr + segment->p_vaddr, end = start + segment->p_filesz;
    for (uintptr_t at = start + -start % sizeof(void *); at + sizeof(JNINativeMethod) <= end;
         at += sizeof(void *)) {
        const JNINativeMethod *method =
            (const JNINativeMethod *)at; // NOLINT(performance-no-int-to-ptr)
        if (holds(library, method->fnPtr, 1, PF_X) &&
            is_text(library, method->signature, search->signature) &&
            is_text(library, method->name, search->name))
            return method->fnPtr;
    }
    return NULL;
}

static int search_library(struct dl_phdr_info *library, size_t size, void *context)
{
    (void)size;
    Search *search = context;
    if (!holds(library, (*agent.vm)->GetEnv, 1, PF_X))
        return false;
    for (size_t i = 0; i < library->dlpi_phnum && !search->function; i++)
        if (library->dlpi_phdr[i].p_type == PT_LOAD && library->dlpi_phdr[i].p_flags & PF_W)
            search->function = search_segment(library, &library->dlpi_phdr[i], search);
    return true;
}

const void *native_table_find(const char *name, const char *signature)
{
    Search search = {name, signature};
    dl_iterate_phdr(search_library, &search);
    return search.function;
}
