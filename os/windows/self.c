#include "os/self.h"

#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/file.h"
#include "os/windows/win32.h"

/* After windows.h. */
#include <bcrypt.h>

static UINT former_code_page;

void console_restore(void)
{
    fflush(NULL);
    if (former_code_page)
        SetConsoleOutputCP(former_code_page);
    former_code_page = 0;
}

void console_prepare(void)
{
    for (OsStream stream = OS_OUTPUT; stream <= OS_ERRORS; stream++) {
        HANDLE console = handle_raw(os_standard(stream));
        DWORD mode;
        if (!GetConsoleMode(console, &mode))
            continue;
        SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
        if (GetConsoleOutputCP() != CP_UTF8) {
            former_code_page = GetConsoleOutputCP();
            SetConsoleOutputCP(CP_UTF8);
        }
    }
}

void os_self_prepare(void)
{
    _set_fmode(_O_BINARY); /* text mode adds CRs, and stops reading at Ctrl-Z */
    for (int fd = 0; fd < OS_STREAMS; fd++)
        _setmode(fd, _O_BINARY);
    SetDefaultDllDirectories(LOAD_LIBRARY_SEARCH_DEFAULT_DIRS); /* never the current folder */
    SetErrorMode(SEM_FAILCRITICALERRORS); /* a child that lacks a DLL ends, and shows no dialog */
    console_prepare();
    atexit(console_restore);
}

OsPid os_self_pid(void)
{
    return (OsPid)GetCurrentProcessId();
}

char *os_self_program(void)
{
    char self[LONGEST_PATH] = {0};
    GetModuleFileNameA(NULL, self, sizeof self - 1);
    return string_copy(path_slashed(self));
}

double os_self_cpu_seconds(void)
{
    FILETIME start, end, kernel, user;
    GetProcessTimes(GetCurrentProcess(), &start, &end, &kernel, &user);
    return TICK_SECONDS * (double)(filetime_ticks(kernel) + filetime_ticks(user));
}

bool os_self_is_privileged(void)
{
    TOKEN_ELEVATION elevation;
    DWORD size;
    return GetTokenInformation(GetCurrentProcessToken(), TokenElevation, &elevation,
                               sizeof elevation, &size) &&
           elevation.TokenIsElevated;
}

const char *const *os_self_environment(void)
{
    return (const char *const *)_environ;
}

void os_self_unset_variable(const char *name)
{
    _putenv_s(name, "");
}

void os_random(void *bytes, size_t size)
{
    if (BCryptGenRandom(NULL, bytes, (ULONG)size, BCRYPT_USE_SYSTEM_PREFERRED_RNG) != 0)
        abort();
}

char *os_install_path(const char *name)
{
    char *self = os_self_program(), *folder = os_path_folder(self);
    free(self);
    char *path = string_printf("%s/%s.exe", folder, name);
    if (os_file_facts(path).kind != OS_FILE)
        path[strlen(path) - strlen(".exe")] = '\0';
    free(folder);
    return path;
}

const char OS_BLAS_LIBRARY[] = "openblas.dll";

void *os_library_open(const char *name, Error *error)
{
    if (!name)
        return GetModuleHandleW(NULL);
    char *native = path_backslashed(string_copy(name));
    void *library = LoadLibraryA(native);
    if (!library)
        error_set(error, ERROR_SYSTEM, "%s: %s", name, win32_message(GetLastError()));
    free(native);
    return library;
}

void *os_library_find(void *library, const char *symbol)
{
    return library ? (void *)GetProcAddress(library, symbol) : NULL;
}
