/* Which runtime a process is, by the libraries that it has loaded. */
#include <string.h>

#include "base/memory.h"
#include "os/file.h"
#include "os/windows/process_list.h"

enum { MOST_MODULES = 2048, LONGEST_MODULE = 2048 };

/* A collector comes first: it shapes the memory of a process that has Python too. python3.dll only
 * stands in for the real one. */
static const struct {
    Runtime runtime;
    const char *module;
} SIGNS[] = {
    {RUNTIME_JVM, "jvm.dll"},        {RUNTIME_DOTNET, "coreclr.dll"},
    {RUNTIME_DOTNET, "clr.dll"},     {RUNTIME_NODE, "libnode.dll"},
    {RUNTIME_NODE, "node.exe"},      {RUNTIME_PYTHON, "*python3[0-9.]*.dll"},
    {RUNTIME_PYTHON, "python*.exe"},
};

typedef struct {
    HANDLE process; /* or NULL */
    HMODULE bases[MOST_MODULES];
    Strings names; /* the program's is first */
} Modules;

/* The names come from the kernel: asking the loader would read its whole list for each. */
static void modules_open(Modules *modules, const OsProcess *process)
{
    DWORD bytes = 0;
    modules->names = (Strings){0};
    modules->process = process_open(process, PROCESS_QUERY_INFORMATION | PROCESS_VM_READ);
    if (!modules->process ||
        !K32EnumProcessModulesEx(modules->process, modules->bases, sizeof modules->bases, &bytes,
                                 LIST_MODULES_ALL))
        return;
    for (size_t i = 0; i < MIN_OF(bytes / sizeof(HMODULE), MOST_MODULES); i++) {
        WCHAR path[LONGEST_MODULE] = {0};
        K32GetMappedFileNameW(modules->process, modules->bases[i], path, LONGEST_MODULE - 1);
        const WCHAR *slash = wcsrchr(path, L'\\'), *name = slash ? slash + 1 : path;
        strings_take(&modules->names, narrow_of(name));
    }
}

static void modules_close(Modules *modules)
{
    strings_free(&modules->names);
    if (modules->process)
        CloseHandle(modules->process);
}

static HMODULE module_named(const Modules *modules, const char *pattern)
{
    for (size_t i = 0; i < modules->names.count; i++)
        if (os_name_matches(pattern, modules->names.items[i]))
            return modules->bases[i];
    return NULL;
}

static OsHandle open_module(const Modules *modules, HMODULE base)
{
    char path[LONGEST_MODULE];
    return base && K32GetModuleFileNameExA(modules->process, base, path, sizeof path)
               ? os_file_open(path)
               : OS_NO_HANDLE;
}

/* Its linker puts a note at the start of the code. */
static bool is_go(const Modules *modules)
{
    static const char NOTE[] = "\xff Go build ID: \"";
    char start[8192];
    OsHandle file = open_module(modules, modules->bases[0]);
    const bool found = file != OS_NO_HANDLE && os_file_read_at(file, 0, start, sizeof start) &&
                       memmem(start, sizeof start, NOTE, sizeof NOTE - 1);
    os_close(&file);
    return found;
}

/* A process that may not be opened shows only its program's name. */
OsRuntime os_process_runtime(const OsProcess *process)
{
    OsRuntime runtime = {RUNTIME_UNKNOWN, OS_NO_HANDLE, OS_NO_HANDLE};
    Listed listed = {0};
    Modules modules;
    modules_open(&modules, process);
    process_list_find(process->pid, &listed);
    for (size_t i = 0; i < COUNT_OF(SIGNS) && !runtime.kind; i++) {
        HMODULE base = module_named(&modules, SIGNS[i].module);
        if (base || os_name_matches(SIGNS[i].module, listed.name)) {
            runtime.kind = SIGNS[i].runtime;
            runtime.file = open_module(&modules, base);
        }
    }
    if (!runtime.kind && modules.names.count)
        runtime.kind = is_go(&modules) ? RUNTIME_GO : RUNTIME_NATIVE;
    else if (!runtime.kind && os_name_matches("java*.exe", listed.name))
        runtime.kind = RUNTIME_JVM;
    modules_close(&modules);
    return runtime;
}

void os_runtime_close(OsRuntime *runtime)
{
    if (runtime->kind)
        os_close(&runtime->file);
}

bool os_process_uses_cuda(const OsProcess *process)
{
    Modules modules;
    modules_open(&modules, process);
    const bool uses = module_named(&modules, "nvcuda*.dll") != NULL;
    modules_close(&modules);
    return uses;
}

/* Only a JVM of the same user, with the same TEMP, is found. Windows deletes the file when the JVM
 * ends, however it does. */
OsHandle os_process_open_jvm_counters(const OsProcess *process)
{
    char temp[MAX_PATH + 1];
    const char *user = getenv("USERNAME");
    const DWORD length = GetTempPathA(sizeof temp, temp);
    if (!user || !length || length >= sizeof temp)
        return OS_NO_HANDLE;
    char *path = string_printf("%shsperfdata_%s/%d", temp, user, process->pid);
    OsHandle file = os_file_open(path);
    FILETIME made;
    if (file != OS_NO_HANDLE && !(GetFileTime(handle_raw(file), &made, NULL, NULL) &&
                                  filetime_ticks(made) >= process->started))
        os_close(&file);
    free(path);
    return file;
}
