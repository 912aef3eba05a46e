/* The code for Windows itself, which Wine never reaches, against calls that answer as Microsoft
 * documents. The kernel's records are written at their offsets, and not through soak's own types.
 */
#include "harness/sample/gpu_counters.h"
#include "os/machine.h"
#include "os/windows/calls.h"
#include "tests/unit/test.h"

#include <pdhmsg.h>
#include <psapi.h>

enum { PARENT = 400, CHILD = 404, SERVICE = 408, RECORD_BYTES = 0x100 + 0x50 };

typedef enum { WRITES_IT_ALL, LEAVES_THE_END, ZEROES_THE_END, REFUSES_THE_END } Age;

typedef struct {
    DWORD pid, parent;
    const wchar_t *name;
    uint64_t started;
    bool is_denied, has_ended;
} Fake;

static struct {
    Age age;
    Fake processes[4];
    ULONG least_list_bytes;
    int open_handles;
} windows;

static Fake *fake_of(HANDLE handle)
{
    return handle;
}

#define PUT(record, offset, type, value) (*(type *)((char *)(record) + (offset)) = (type)(value))

/* NOLINTBEGIN(misc-unused-parameters): a fake has the parameters of the real call */
static NTSTATUS query_system(HANDLE none, ULONG topic, void *answer, ULONG size, ULONG *needed)
{
    assert_int_equal(topic, 5);
    *needed = MAX_OF(windows.least_list_bytes, COUNT_OF(windows.processes) * RECORD_BYTES);
    if (size < *needed)
        return (NTSTATUS)0xC0000004;
    char *record = memset(answer, 0, size); /* the idle process comes first */
    for (const Fake *fake = windows.processes; fake->pid; fake++) {
        PUT(record, 0, ULONG, RECORD_BYTES);
        record += RECORD_BYTES;
        PUT(record, 0x04, ULONG, fake->has_ended ? 0 : 7);
        PUT(record, 0x08, LONGLONG, MIB(21));
        PUT(record, 0x20, LONGLONG, fake->started);
        PUT(record, 0x28, LONGLONG, 15000000);
        PUT(record, 0x30, LONGLONG, 5000000);
        PUT(record, 0x38, USHORT, 2 * wcslen(fake->name));
        PUT(record, 0x40, const wchar_t *, fake->name);
        PUT(record, 0x50, ULONG_PTR, fake->pid);
        PUT(record, 0x58, ULONG_PTR, fake->parent);
        PUT(record, 0x60, ULONG, 151);
        PUT(record, 0x90, SIZE_T, MIB(31));
        PUT(record, 0xB8, SIZE_T, MIB(41));
    }
    return 0;
}

static HANDLE open_process(DWORD access, BOOL inherit, DWORD pid)
{
    assert_int_equal(access & ~(PROCESS_QUERY_LIMITED_INFORMATION | SYNCHRONIZE), 0);
    Fake *fake = windows.processes;
    while (fake->pid && fake->pid != pid)
        fake++;
    SetLastError(fake->pid ? ERROR_ACCESS_DENIED : ERROR_INVALID_PARAMETER);
    if (!fake->pid || fake->is_denied)
        return NULL;
    windows.open_handles++;
    return fake;
}

static BOOL close_process(HANDLE process)
{
    return windows.open_handles-- > 0;
}

static DWORD wait_for(HANDLE process, DWORD milliseconds)
{
    return fake_of(process)->has_ended ? WAIT_OBJECT_0 : WAIT_TIMEOUT;
}

static BOOL times(HANDLE process, FILETIME *start, FILETIME *end, FILETIME *kernel, FILETIME *user)
{
    memcpy(start, &fake_of(process)->started, sizeof *start);
    return TRUE;
}

static BOOL memory(HANDLE process, MemoryCounters *counters, DWORD size)
{
    assert_true(size == sizeof(PROCESS_MEMORY_COUNTERS_EX) ||
                size == sizeof(PROCESS_MEMORY_COUNTERS_EX) + 16);
    const bool is_long = size > sizeof(PROCESS_MEMORY_COUNTERS_EX);
    if (is_long && windows.age == REFUSES_THE_END)
        return FALSE;
    const PROCESS_MEMORY_COUNTERS_EX known = {size, .WorkingSetSize = 30 << 20,
                                              .PrivateUsage = 40 << 20};
    if (windows.age == ZEROES_THE_END)
        memset(counters, 0, size);
    memcpy(counters, &known, sizeof known);
    if (is_long && windows.age == WRITES_IT_ALL) {
        PUT(counters, sizeof known, SIZE_T, MIB(20));
        PUT(counters, sizeof known + 8, ULONG64, MIB(5));
    }
    return TRUE;
}

static BOOL handle_count(HANDLE process, DWORD *count)
{
    *count = 150;
    return TRUE;
}

static BOOL machine_memory(MEMORYSTATUSEX *status)
{
    assert_int_equal(status->dwLength, sizeof *status);
    status->ullTotalPhys = 16ULL << 30;
    status->ullTotalPageFile = 19ULL << 30;
    status->ullAvailPageFile = 7ULL << 30;
    return TRUE;
}

static OsPid no_guard(HANDLE process)
{
    return 0;
}

static SystemCalls real_calls;

static void stop_playing(void)
{
    *system_calls() = real_calls;
    os_processes_forget();
}

static void play(Age age)
{
    windows = (typeof(windows)){age,
                                {{PARENT, 4, L"pythön.exe", 1000},
                                 {CHILD, PARENT, L"node.exe", 2000},
                                 {SERVICE, 4, L"sqlservr.exe", 500, .is_denied = true}}};
    real_calls = *system_calls();
    test_at_end(stop_playing);
    *system_calls() = (SystemCalls){
        query_system, NULL,           open_process, close_process,         wait_for, times, memory,
        handle_count, machine_memory, no_guard,     real_calls.ticks_awake};
    os_processes_forget();
}

static OsProcess found(OsPid pid)
{
    OsProcess process;
    assert_true(os_process_find(pid, &process));
    return process;
}

static void expect_mib(OsPid pid, double rss, double private, double commit, double shared)
{
    const OsProcess process = found(pid);
    double values[SERIES_COUNT];
    assert_true(os_process_read_counters(&process, values));
    assert_near(values[SERIES_RSS], MIB(rss), 0);
    assert_near(values[SERIES_PRIVATE], MIB(private), 0);
    assert_near(values[SERIES_COMMIT], MIB(commit), 0);
    assert_true(isnan(shared) ? isnan(values[SERIES_SHARED])
                              : values[SERIES_SHARED] == MIB(shared));
    assert_near(values[SERIES_THREADS], 7, 0);
    assert_near(os_process_resident_bytes(&process), MIB(commit), 0);
    assert_int_equal(windows.open_handles, 0);
}

TEST(a_recent_windows_gives_every_counter_through_the_handle)
{
    play(WRITES_IT_ALL);
    expect_mib(PARENT, 30, 20, 40, 5);
    const OsProcess process = found(PARENT);
    assert_near(os_process_count_descriptors(&process), 150, 0);
    assert_near(process.cpu_seconds, 2, 1e-9);
    assert_near(os_machine_commit_limit(), 19.0 * (1 << 30), 0);
    char *name = os_process_name(PARENT);
    assert_string_equal(name, "pythön");
    free(name);
}

TEST(an_older_windows_has_the_private_working_set_in_its_list_and_no_shared_commit)
{
    play(LEAVES_THE_END);
    for (; windows.age <= REFUSES_THE_END; windows.age++)
        expect_mib(PARENT, 30, 21, 40, NAN);
}

TEST(a_service_that_may_not_be_opened_is_read_from_the_list_however_long)
{
    play(WRITES_IT_ALL);
    windows.least_list_bytes = 3 << 20;
    expect_mib(SERVICE, 31, 21, 41, NAN);
    const OsProcess process = found(SERVICE);
    assert_near(os_process_count_descriptors(&process), 151, 0);
    assert_true(os_process_is_hidden(SERVICE));
    assert_false(os_process_is_hidden(PARENT) || os_process_is_hidden(4000));
}

TEST(an_ended_process_gives_no_reading_and_neither_does_the_heir_to_its_pid)
{
    double values[SERIES_COUNT];
    play(WRITES_IT_ALL);
    const OsProcess parent = found(PARENT), child = found(CHILD);
    windows.processes[0].has_ended = true;
    assert_false(os_process_read_counters(&parent, values));
    windows.processes[1].started = 3000;
    assert_false(os_process_read_counters(&child, values));
    assert_int_equal(windows.open_handles, 0);
}

static void add_pid(OsPid pid, void *sum)
{
    *(OsPid *)sum += pid;
}

static OsPid children_of(OsPid pid)
{
    OsPid sum = 0;
    os_processes_forget();
    const OsProcess process = found(pid);
    os_process_each_child(&process, add_pid, &sum);
    return sum;
}

TEST(a_child_is_younger_than_its_parent_and_is_not_the_console_host)
{
    play(WRITES_IT_ALL);
    assert_int_equal(children_of(PARENT), CHILD);
    windows.processes[1].started = 999;
    assert_int_equal(children_of(PARENT), 0);
    windows.processes[1] = (Fake){CHILD, PARENT, L"conhost.exe", 2000};
    assert_int_equal(children_of(PARENT), 0);
}

typedef struct {
    PDH_FMT_COUNTERVALUE_ITEM_W items[4];
} Counter;

static Counter processes, adapters;

#define INSTANCE(name, mib)                                                                        \
    {                                                                                              \
        name,                                                                                      \
        {                                                                                          \
            PDH_CSTATUS_VALID_DATA,                                                                \
            {                                                                                      \
                .largeValue = (LONGLONG)MIB(mib)                                                   \
            }                                                                                      \
        }                                                                                          \
    }

static PDH_STATUS open_query(const WCHAR *log, DWORD_PTR tag, PDH_HQUERY *query)
{
    windows.open_handles++;
    return ERROR_SUCCESS;
}

static PDH_STATUS add_counter(PDH_HQUERY query, const WCHAR *path, DWORD_PTR tag, PDH_HCOUNTER *to)
{
    *to = !wcscmp(path, L"\\GPU Process Memory(*)\\Dedicated Usage")   ? &processes
          : !wcscmp(path, L"\\GPU Adapter Memory(*)\\Dedicated Usage") ? &adapters
                                                                       : NULL;
    return *to ? ERROR_SUCCESS : PDH_CSTATUS_NO_OBJECT;
}

static PDH_STATUS collect(PDH_HQUERY query)
{
    return adapters.items[0].szName ? ERROR_SUCCESS : PDH_NO_DATA;
}

static PDH_STATUS counter_array(PDH_HCOUNTER handle, DWORD format, DWORD *bytes, DWORD *count,
                                PDH_FMT_COUNTERVALUE_ITEM_W *items)
{
    const Counter *counter = handle;
    assert_true(format & PDH_FMT_LARGE);
    for (*count = 0; counter->items[*count].szName;)
        ++*count;
    if (*bytes < sizeof *counter) {
        *bytes = sizeof *counter;
        return PDH_MORE_DATA;
    }
    memcpy(items, counter, sizeof *counter);
    return ERROR_SUCCESS;
}

static PDH_STATUS close_query(PDH_HQUERY query)
{
    windows.open_handles--;
    return ERROR_SUCCESS;
}

/* NOLINTEND(misc-unused-parameters) */

static OsGpuCounters *play_gpus(Counter all, Counter users)
{
    play(WRITES_IT_ALL);
    SystemCalls *calls = system_calls();
    calls->open_query = open_query, calls->add_counter = add_counter, calls->collect = collect;
    calls->counter_array = counter_array, calls->close_query = close_query;
    adapters = all, processes = users;
    return os_gpu_counters_open();
}

TEST(gpu_memory_is_the_trees_on_all_gpus_and_unknown_where_it_is_more_than_they_hold)
{
    OsGpuCounters *counters =
        play_gpus((Counter){{INSTANCE(L"luid_0x00000000_0x0000C5F1_phys_0", 900),
                             INSTANCE(L"luid_0x00000000_0x0000D001_phys_0", 100)}},
                  (Counter){{INSTANCE(L"pid_4040_luid_0x00000000_0x0000C5F1_phys_0", 500)}});
    Tree tree;
    double values[SERIES_COUNT];
    bool has_had_any = false;
    assert_true(counters && tree_open(&tree, PARENT, false));
    tree_refresh(&tree);
    gpu_counters_sample(counters, &has_had_any, &tree, values);
    assert_true(isnan(values[SERIES_GPU]));
    assert_near(values[SERIES_GPU_DEVICE], MIB(1000), 0);

    processes =
        (Counter){{processes.items[0], INSTANCE(L"pid_404_luid_0x00000000_0x0000C5F1_phys_0", 300),
                   INSTANCE(L"pid_404_luid_0x00000000_0x0000D001_phys_0", 50)}};
    gpu_counters_sample(counters, &has_had_any, &tree, values);
    assert_near(values[SERIES_GPU], MIB(350), 0);

    processes.items[1].FmtValue.largeValue = 40LL << 30;
    gpu_counters_sample(counters, &has_had_any, &tree, values);
    assert_true(isnan(values[SERIES_GPU]));

    processes.items[1].FmtValue.largeValue = 0;
    processes.items[1].FmtValue.CStatus = PDH_CSTATUS_INVALID_DATA;
    gpu_counters_sample(counters, &has_had_any, &tree, values);
    assert_true(isnan(values[SERIES_GPU]));
    tree_close(&tree);
    os_gpu_counters_close(counters);
    assert_int_equal(windows.open_handles, 0);
}

TEST(a_machine_with_no_gpu_has_no_counters)
{
    assert_null(play_gpus((Counter){0}, (Counter){0}));
    assert_int_equal(windows.open_handles, 0);
}
