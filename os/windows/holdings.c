#include "os/holdings.h"

#include <math.h>

#include "base/memory.h"
#include "base/text.h"
#include "os/windows/process_list.h"

#include <tlhelp32.h>

enum { OBJECT_TYPES = 3, MOST_TYPES = 256 };

static void name_types(char *names[MOST_TYPES])
{
    char *answer =
        query_whole(system_function("ntdll.dll", "NtQueryObject"), NULL, OBJECT_TYPES, 1 << 15);
    const ULONG count = answer ? *(const ULONG *)(const void *)answer : 0;
    size_t at = sizeof(void *);
    for (ULONG i = 0; i < count; i++) {
        const ObjectType *type = (const void *)(answer + at);
        if (!names[type->index])
            names[type->index] = utf8_of(type->name.Buffer, type->name.Length / sizeof(WCHAR));
        at += sizeof *type + (type->name.MaximumLength + 7U) / 8 * 8;
    }
    free(answer);
}

/* By kind only, such as Event or File: asking for a pipe's name can hang for good. */
void os_each_descriptor(const OsProcess *process, OsHoldingVisitor *visit, void *context)
{
    const SystemCalls *calls = system_calls();
    HANDLE handle = process_open(process, PROCESS_QUERY_INFORMATION);
    if (!handle)
        return;
    HandleList *list = query_whole(calls->query_process, handle, PROCESS_HANDLES, 1 << 15);
    calls->close(handle);
    char *names[MOST_TYPES] = {0};
    name_types(names);
    for (size_t i = 0; list && i < list->count; i++) {
        const ULONG type = list->items[i].type;
        visit(type < MOST_TYPES && names[type] ? names[type] : "unknown", 1, context);
    }
    for (size_t i = 0; i < MOST_TYPES; i++)
        free(names[i]);
    free(list);
}

typedef HRESULT DescribeThread(HANDLE thread, WCHAR **description);

/* NULL if it has none, as most have not. */
static char *thread_name(DescribeThread *describe, DWORD id)
{
    HANDLE thread = describe ? OpenThread(THREAD_QUERY_LIMITED_INFORMATION, FALSE, id) : NULL;
    WCHAR *wide = NULL;
    if (!thread)
        return NULL;
    char *name = SUCCEEDED(describe(thread, &wide)) && *wide ? narrow_of(wide) : NULL;
    LocalFree(wide);
    CloseHandle(thread);
    return name;
}

void os_each_thread(const OsProcess *process, OsHoldingVisitor *visit, void *context)
{
    DescribeThread *describe = system_function("kernelbase.dll", "GetThreadDescription");
    HANDLE all = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
    if (all == INVALID_HANDLE_VALUE)
        return;
    char *program = os_process_name(process->pid);
    THREADENTRY32 entry = {sizeof entry};
    for (BOOL more = Thread32First(all, &entry); more; more = Thread32Next(all, &entry)) {
        if (entry.th32OwnerProcessID != (DWORD)process->pid)
            continue;
        char *name = thread_name(describe, entry.th32ThreadID);
        visit(name ? name : program, 1, context);
        free(name);
    }
    free(program);
    CloseHandle(all);
}

/* Windows limits no mappings, and has no files in memory and no System V segments. */

void os_each_mapping(const OsProcess *process, OsHoldingVisitor *visit, void *context)
{
    (void)process, (void)visit, (void)context;
}

void os_each_memory_file(const OsProcess *process, OsMemoryFileVisitor *visit, void *context)
{
    (void)process, (void)visit, (void)context;
}

void os_each_segment(OsSegmentVisitor *visit, void *context)
{
    (void)visit, (void)context;
}

double os_machine_shared_bytes(void)
{
    return NAN;
}

void os_each_shared_holding(OsHoldingVisitor *visit, void *context)
{
    (void)visit, (void)context;
}
