#include "os/windows/calls.h"

#include "base/memory.h"

enum { MOST_TRIES = 8, LARGEST_ANSWER = 1 << 29 };

static NTSTATUS (*nt_query_system)(ULONG topic, void *answer, ULONG size, ULONG *needed);

void *system_function(const char *library, const char *name)
{
    HMODULE module = LoadLibraryExA(library, NULL, LOAD_LIBRARY_SEARCH_SYSTEM32);
    return module ? (void *)GetProcAddress(module, name) : NULL;
}

static NTSTATUS query_system(HANDLE none, ULONG topic, void *answer, ULONG size, ULONG *needed)
{
    (void)none;
    return nt_query_system(topic, answer, size, needed);
}

static BOOL CALLBACK enable_debugging(INIT_ONCE *once, void *parameter, void **context)
{
    (void)once, (void)parameter, (void)context;
    TOKEN_PRIVILEGES wanted = {1, {{.Attributes = SE_PRIVILEGE_ENABLED}}};
    HANDLE token;
    if (LookupPrivilegeValueA(NULL, "SeDebugPrivilege", &wanted.Privileges[0].Luid) &&
        OpenProcessToken(GetCurrentProcess(), TOKEN_ADJUST_PRIVILEGES, &token)) {
        AdjustTokenPrivileges(token, FALSE, &wanted, 0, NULL, NULL);
        CloseHandle(token);
    }
    return TRUE;
}

/* An administrator's right to other users' processes starts switched off. Children would inherit
 * it, so it is switched on only when it is missed. */
static HANDLE open_process(DWORD access, BOOL inherit, DWORD pid)
{
    static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
    HANDLE handle = OpenProcess(access, inherit, pid);
    if (handle || GetLastError() != ERROR_ACCESS_DENIED)
        return handle;
    InitOnceExecuteOnce(&once, enable_debugging, NULL, NULL);
    return OpenProcess(access, inherit, pid);
}

SystemCalls system_calls_of_windows(void)
{
    nt_query_system = system_function("ntdll.dll", "NtQuerySystemInformation");
    return (SystemCalls){
        .query_system = query_system,
        .query_process = system_function("ntdll.dll", "NtQueryInformationProcess"),
        .open_process = open_process,
        .close = CloseHandle,
        .wait = WaitForSingleObject,
        .times = GetProcessTimes,
        .memory = system_function("kernel32.dll", "K32GetProcessMemoryInfo"),
        .handle_count = GetProcessHandleCount,
        .machine_memory = GlobalMemoryStatusEx,
        .guard_of = job_guard_of,
        .ticks_awake = system_function("kernelbase.dll", "QueryUnbiasedInterruptTimePrecise"),
        .open_query = PdhOpenQueryW,
        .add_counter = PdhAddEnglishCounterW,
        .collect = PdhCollectQueryData,
        .counter_array = PdhGetFormattedCounterArrayW,
        .close_query = PdhCloseQuery,
        .each_paging_file = EnumPageFilesW,
        .volume_space = GetDiskFreeSpaceExW,
        .registry_value = RegGetValueW,
    };
}

static BOOL CALLBACK choose_calls(INIT_ONCE *once, void *calls, void **unused)
{
    (void)once, (void)unused;
    *(SystemCalls *)calls = system_calls_of_windows();
    if (wine_is_here())
        wine_mend(calls);
    return TRUE;
}

SystemCalls *system_calls(void)
{
    static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
    static SystemCalls calls;
    InitOnceExecuteOnce(&once, choose_calls, &calls, NULL);
    return &calls;
}

static bool wants_more_room(NTSTATUS status)
{
    return status == STATUS_WRONG_LENGTH || status == (NTSTATUS)0xC0000023 || /* too small */
           status == (NTSTATUS)0x80000005;                                    /* overflow */
}

void *query_whole(Query *query, HANDLE subject, ULONG topic, ULONG likely_size)
{
    ULONG size = likely_size;
    for (int tries = 0; tries < MOST_TRIES && size <= LARGEST_ANSWER; tries++) {
        /* Zeroed, since a success may leave a count unwritten. A leak may have left no commit. */
        void *answer = calloc(size, 1);
        if (!answer)
            break;
        ULONG needed = 0;
        const NTSTATUS status = query(subject, topic, answer, size, &needed);
        if (NT_SUCCESS(status))
            return answer;
        free(answer);
        if (!wants_more_room(status))
            break;
        size = MAX_OF(2 * size, needed + needed / 8); /* it may grow between two calls */
    }
    return NULL;
}
