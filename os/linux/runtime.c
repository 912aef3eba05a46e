/* Which runtime a process is, by its files and not by what it calls itself. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "os/file.h"
#include "os/linux/linux.h"

static bool has_library(const RuntimeKind *kind, const char *maps)
{
    return kind->library && strstr(maps, kind->library);
}

/* A collector wins: it shapes the memory of a process that has Python too. */
static Runtime runtime_by_signs(const char *program, const char *maps)
{
    Runtime found = RUNTIME_UNKNOWN;
    for (Runtime runtime = 0; runtime < RUNTIME_COUNT && !RUNTIMES[found].has_collector;
         runtime++) {
        const RuntimeKind *kind = &RUNTIMES[runtime];
        found = has_library(kind, maps) ? runtime : found;
        for (size_t i = 0; i < COUNT_OF(kind->programs) && kind->programs[i]; i++)
            found = os_name_matches(kind->programs[i], program) ? runtime : found;
    }
    return found;
}

/* Its linker puts a note in the file's first page. */
bool program_is_go(OsHandle file)
{
    static const char NOTE[] = {4, 0, 0, 0, 'G', 'o', 0, 0};
    char page[4096];
    return os_file_read_at(file, 0, page, sizeof page) &&
           memmem(page, sizeof page, NOTE, sizeof NOTE);
}

/* Opens a mapped file with `part` in its path. One that has been replaced is listed as "PATH
 * (deleted)", and so is not found. libpython3.so only stands in for the real one. */
static OsHandle open_mapped(const OsProcess *process, const char *maps, const char *part)
{
    OsHandle file = OS_NO_HANDLE;
    for (const char *at = maps; file == OS_NO_HANDLE && (at = strstr(at, part)); at++) {
        const char *line = at;
        while (line > maps && line[-1] != '\n')
            line--;
        line += strcspn(line, "/");
        char *path =
            string_printf("/proc/%d/root%.*s", process->reader, (int)strcspn(line, "\n"), line);
        if (!string_ends(path, "/libpython3.so"))
            file = os_file_open(path);
        free(path);
    }
    return file;
}

void os_runtime_close(OsRuntime *runtime)
{
    if (!runtime->kind)
        return;
    os_close(&runtime->file);
    os_close(&runtime->libc);
}

OsRuntime os_process_runtime(const OsProcess *process)
{
    char *link = string_printf("/proc/%d/exe", process->reader), program[4096] = "";
    char *maps = proc_read("/proc/%d/maps", process->reader);
    OsRuntime runtime = {RUNTIME_UNKNOWN, OS_NO_HANDLE, OS_NO_HANDLE};
    if (readlink(link, program, sizeof program - 1) < 0) { /* another user's shows only its name */
        char *name = proc_read("/proc/%d/comm", process->pid);
        memcpy(program, name, MIN_OF(strcspn(name, "\n"), sizeof program - 1));
        free(name);
    }
    if (string_ends(program, " (deleted)"))
        *strrchr(program, ' ') = '\0';
    runtime.kind = runtime_by_signs(os_path_name(program), maps);
    if (runtime.kind)
        runtime.file = has_library(&RUNTIMES[runtime.kind], maps)
                           ? open_mapped(process, maps, RUNTIMES[runtime.kind].library)
                           : open(link, O_RDONLY | O_CLOEXEC);
    if (!runtime.kind && *maps) {
        OsHandle file = open(link, O_RDONLY | O_CLOEXEC);
        runtime.kind = program_is_go(file) ? RUNTIME_GO : RUNTIME_NATIVE;
        os_close(&file);
    }
    runtime.libc = open_mapped(process, maps, strstr(maps, "/libc.so.") ? "/libc.so." : "/libc-2.");
    free(link);
    free(maps);
    return runtime;
}
