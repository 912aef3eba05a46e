/* This process's own pages and heap. */
#include "os/self.h"
#include "os/windows/win32.h"

void *os_pages_map(size_t bytes)
{
    return VirtualAlloc(NULL, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void *os_pages_map_shared(size_t bytes)
{
    HANDLE section = CreateFileMappingA(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE,
                                        (DWORD)(bytes >> 32), (DWORD)bytes, NULL);
    if (!section)
        return NULL;
    void *pages = MapViewOfFile(section, FILE_MAP_WRITE, 0, 0, bytes);
    CloseHandle(section); /* the view keeps it alive */
    return pages;
}

void os_pages_unmap(void *pages, size_t bytes)
{
    (void)bytes; /* a release is of the whole reservation, and must give the size as 0 */
    VirtualFree(pages, 0, MEM_RELEASE);
}

/* malloc uses the process's heap, whose thresholds are fixed before the program starts. */
void os_heap_keep_freed(void)
{
}

/* The first call empties the caches of the low-fragmentation heap, and the second decommits large
 * free blocks. */
void os_heap_trim(void)
{
    enum { OPTIMIZE_RESOURCES = 3 }; /* HeapOptimizeResources, which mingw-w64 does not name */
    struct {
        DWORD version, flags;
    } request = {1, 0};
    HeapSetInformation(NULL, (HEAP_INFORMATION_CLASS)OPTIMIZE_RESOURCES, &request, sizeof request);
    HeapCompact(GetProcessHeap(), 0);
}
