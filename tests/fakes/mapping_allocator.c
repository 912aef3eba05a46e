/* Preloaded, it calls mmap from inside a large malloc, as jemalloc and tcmalloc do. */
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/mman.h>

void *malloc(size_t size)
{
    static void *(*next)(size_t);
    if (!next)
        next = dlsym(RTLD_NEXT, "malloc");
    if (size >= 32768)
        munmap(mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), size);
    return next(size);
}
