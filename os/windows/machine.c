#include "os/machine.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "os/windows/calls.h"
#include "os/windows/paging.h"

/* Windows has no cgroups, so there is only the machine itself. */
struct OsContainer {
    char unused;
};

typedef struct {
    double total, available, commit_limit, commit_left;
} Memory;

const OsSystem OS_SYSTEM = OS_WINDOWS;

const char *os_machine_emulator(void)
{
    return wine_is_here() ? "Wine" : NULL;
}

static Memory machine_memory(void)
{
    MEMORYSTATUSEX status = {sizeof status};
    if (!system_calls()->machine_memory(&status))
        return (Memory){NAN, NAN, NAN, NAN};
    return (Memory){(double)status.ullTotalPhys, (double)status.ullAvailPhys,
                    (double)status.ullTotalPageFile, (double)status.ullAvailPageFile};
}

double os_machine_memory(void)
{
    return machine_memory().total;
}

double os_machine_available_memory(void)
{
    return machine_memory().available;
}

/* The commit that is left, once the paging files have grown as far as they can. */
double os_machine_room(void)
{
    const Memory memory = machine_memory();
    return memory.commit_left + paging_growth_bytes(memory.total);
}

void os_machine_stay_awake(void)
{
    SetThreadExecutionState(ES_CONTINUOUS | ES_SYSTEM_REQUIRED);
}

double os_machine_commit_limit(void)
{
    return machine_memory().commit_limit;
}

double os_machine_mapping_limit(void)
{
    return NAN;
}

typedef struct {
    char text[256];
} Setting;

static Setting registry_text(const char *key, const char *name)
{
    Setting setting;
    DWORD size = sizeof setting.text;
    if (RegGetValueA(HKEY_LOCAL_MACHINE, key, name, RRF_RT_REG_SZ, NULL, setting.text, &size))
        setting.text[0] = '\0';
    for (size_t end = strlen(setting.text); end && setting.text[end - 1] == ' ';)
        setting.text[--end] = '\0';
    return setting;
}

static Setting host_name(void)
{
    Setting name;
    DWORD size = sizeof name.text;
    return GetComputerNameExA(ComputerNameDnsHostname, name.text, &size) ? name : (Setting){""};
}

/* GetVersionEx would tell what the manifest asks to hear. */
static char *system_name(void)
{
    NTSTATUS (*get_version)(OSVERSIONINFOW *) = system_function("ntdll.dll", "RtlGetVersion");
    OSVERSIONINFOW version = {sizeof version};
    get_version(&version);
    const char *wine = wine_version();
    return string_printf("Windows %lu.%lu.%lu%s%s", version.dwMajorVersion, version.dwMinorVersion,
                         version.dwBuildNumber, wine ? " under Wine " : "", wine ? wine : "");
}

void os_machine_describe(Pairs *environment)
{
    const Setting model =
        registry_text("HARDWARE\\DESCRIPTION\\System\\CentralProcessor\\0", "ProcessorNameString");
    pairs_set(environment, "host", host_name().text);
    pairs_take(environment, "cpu",
               string_printf("%s, %lu cores", *model.text ? model.text : "x86_64",
                             GetActiveProcessorCount(ALL_PROCESSOR_GROUPS)));
    pairs_set(environment, "memory", units_size(os_machine_memory()).text);
    pairs_take(environment, "system", system_name());
}

/* Cloned machines can have one GUID, so the name and the count of boots go with it. */
char *os_machine_pid_space(void)
{
    DWORD boot = 0, size = sizeof boot;
    RegGetValueA(HKEY_LOCAL_MACHINE,
                 "SYSTEM\\CurrentControlSet\\Control\\Session Manager\\Memory "
                 "Management\\PrefetchParameters",
                 "BootId", RRF_RT_REG_DWORD, NULL, &boot, &size);
    return string_printf("%s/%s/%lu",
                         registry_text("SOFTWARE\\Microsoft\\Cryptography", "MachineGuid").text,
                         host_name().text, boot);
}

OsContainer *os_container_none(void)
{
    return memory_new(1, sizeof(OsContainer));
}

OsContainer *os_container_of(OsPid pid)
{
    (void)pid;
    return os_container_none();
}

OsContainer *os_container_at(const char *path)
{
    (void)path;
    return NULL;
}

bool os_container_equal(const OsContainer *a, const OsContainer *b)
{
    (void)a, (void)b;
    return true;
}

double os_container_memory_limit(const OsContainer *container)
{
    (void)container;
    return NAN;
}

double os_container_used_bytes(const OsContainer *container)
{
    (void)container;
    return NAN;
}

void os_container_each_process(const OsContainer *container, OsPidVisitor *visit, void *context)
{
    (void)container, (void)visit, (void)context;
}

void os_container_each_process_below(const OsContainer *container, OsPidVisitor *visit,
                                     void *context)
{
    (void)container, (void)visit, (void)context;
}

/* Windows kills nothing for memory: it refuses the allocation. */
double os_container_oom_kills(const OsContainer *container)
{
    (void)container;
    return NAN;
}
