/* Finding processes, and learning how they ended. */
#include "os/process.h"

#include <math.h>
#include <string.h>

#include "os/self.h"
#include "os/windows/process_list.h"

uint64_t process_started(HANDLE handle)
{
    FILETIME start, end, kernel, user;
    if (!system_calls()->times(handle, &start, &end, &kernel, &user))
        return 0;
    return filetime_ticks(start);
}

HANDLE process_open(const OsProcess *process, DWORD access)
{
    const SystemCalls *calls = system_calls();
    HANDLE handle = process->pid > 0
                        ? calls->open_process(access | PROCESS_QUERY_LIMITED_INFORMATION, FALSE,
                                              (DWORD)process->pid)
                        : NULL;
    if (!handle || process_started(handle) == process->started)
        return handle;
    calls->close(handle);
    return NULL;
}

bool program_is_system_helper(const char *name)
{
    return !_stricmp(name, "conhost.exe") || !_stricmp(name, "WerFault.exe");
}

static bool is_system_helper(OsPid pid)
{
    Listed listed;
    return process_list_find(pid, &listed) && program_is_system_helper(listed.name);
}

static void take_listed(OsProcess *process, const Listed *listed)
{
    process->parent = listed->parent;
    process->started = listed->started;
    process->threads = listed->threads;
    process->cpu_seconds = listed->cpu_seconds;
}

/* The list may be a moment old, and the handle is not. */
static bool find_opened(HANDLE handle, OsProcess *process)
{
    Listed listed;
    if (system_calls()->wait(handle, 0) == WAIT_OBJECT_0)
        return false;
    if (!process_list_find(process->pid, &listed) || listed.started != process_started(handle)) {
        os_processes_forget();
        if (!process_list_find(process->pid, &listed))
            return false;
    }
    take_listed(process, &listed);
    if (!listed.parent || listed.parent == os_self_pid() || is_system_helper(listed.parent)) {
        const OsPid guard = system_calls()->guard_of(handle);
        process->parent = guard ? guard : listed.parent;
    }
    return true;
}

static bool find_guard(OsProcess *guard)
{
    guard->parent = os_self_pid();
    guard->cpu_seconds = job_ended_cpu_seconds(guard->pid);
    return !isnan(guard->cpu_seconds);
}

bool os_process_find(OsPid pid, OsProcess *process)
{
    const SystemCalls *calls = system_calls();
    *process = (OsProcess){.pid = pid, .reader = pid};
    if (pid <= 0)
        return pid < 0 && find_guard(process);
    HANDLE handle =
        calls->open_process(PROCESS_QUERY_LIMITED_INFORMATION | SYNCHRONIZE, FALSE, (DWORD)pid);
    if (handle) {
        const bool found = find_opened(handle, process);
        calls->close(handle);
        return found;
    }
    Listed listed;
    if (GetLastError() == ERROR_INVALID_PARAMETER || !process_list_find(pid, &listed))
        return false;
    take_listed(process, &listed);
    return true;
}

bool os_process_is_hidden(OsPid pid)
{
    const SystemCalls *calls = system_calls();
    HANDLE handle =
        calls->open_process(PROCESS_QUERY_LIMITED_INFORMATION | SYNCHRONIZE, FALSE, (DWORD)pid);
    if (!handle)
        return GetLastError() == ERROR_ACCESS_DENIED;
    calls->close(handle);
    return false;
}

bool os_lists_children(void)
{
    return true;
}

typedef struct {
    OsPidVisitor *visit;
    void *context;
} ChildWalk;

static void visit_unless_helper(OsPid pid, void *context)
{
    const ChildWalk *walk = context;
    Listed listed;
    if (process_list_find(pid, &listed) && !is_system_helper(pid))
        walk->visit(pid, walk->context);
}

/* A guard is offered all of its job, whoever their parents are. */
void os_process_each_child(const OsProcess *process, OsPidVisitor *visit, void *context)
{
    ChildWalk walk = {visit, context};
    if (process->pid < 0)
        job_each_process(process->pid, visit_unless_helper, &walk);
    else
        process_list_each(process->pid, visit_unless_helper, &walk);
}

void os_each_process(OsPidVisitor *visit, void *context)
{
    process_list_each(0, visit, context);
}

OsHandle os_process_watch(OsPid pid)
{
    return handle_adopt(
        OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION | SYNCHRONIZE, FALSE, (DWORD)pid));
}

/* STILL_ACTIVE is an exit code too, so the handle says whether it has ended. */
Exit os_process_exit(OsPid pid, OsHandle watch)
{
    HANDLE handle = handle_raw(watch);
    DWORD code;
    (void)pid;
    if (!handle || !GetExitCodeProcess(handle, &code) ||
        (code == STILL_ACTIVE && WaitForSingleObject(handle, 0) != WAIT_OBJECT_0))
        return UNKNOWN_EXIT;
    return (Exit){code, NAN};
}

void os_process_wake(OsPid pid)
{
    (void)pid;
}
