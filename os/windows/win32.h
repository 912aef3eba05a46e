/* What the files of os/windows share.
 *
 * The manifest makes UTF-8 the process's code page, so the "A" functions take and give UTF-8. Paths
 * that come from here have forward slashes, which Windows takes everywhere. */
#pragma once

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include "base/text.h"
#include "os/process.h"

/* Sets errno by GetLastError, and returns false. */
bool win32_failed(void);
/* The system's words for one of its error codes, good until this thread asks again. */
const char *win32_message(DWORD code);

/* The caller frees these. */
wchar_t *wide_of(const char *text);
char *narrow_of(const wchar_t *wide);
char *utf8_of(const WCHAR *text, size_t length); /* the same, for text that need not end with 0 */

enum { LONGEST_PATH = 32768 };

/* Both change the path in place, and return it. */
char *path_slashed(char *path);
char *path_backslashed(char *path);
/* Others may still read, write, rename and remove the file. But with any access, it keeps out a
 * program that will not share the file, and no file can be renamed over it. */
OsHandle path_open(const char *path, DWORD access, DWORD flags);
bool folder_list_all(const char *path, Strings *names); /* unsorted, and with the hidden ones */

/* A FILETIME counts ticks from the year 1601. */
#define TICK_SECONDS 1e-7
#define TICKS_FROM_1601_TO_1970 116444736000000000LL

static inline uint64_t filetime_ticks(FILETIME time)
{
    return (uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime;
}

/* To UTF-8 and back. Every program on a console shares its code page. */
void console_prepare(void);
void console_restore(void);

/* For a process, an event or a file. os_close closes it. NULL and INVALID_HANDLE_VALUE give
 * OS_NO_HANDLE, and set errno. */
OsHandle handle_adopt(HANDLE raw);
HANDLE handle_raw(OsHandle handle); /* NULL for OS_NO_HANDLE */

/* Windows starts these by itself, as children of a program that has a console or has crashed. */
bool program_is_system_helper(const char *name);

/* A job has no guard process here. A negative pid stands for it, as the parent of its orphans. */

void job_each_process(OsPid guard, OsPidVisitor *visit, void *context);
double job_ended_cpu_seconds(OsPid guard); /* of the processes that have ended; NAN for no job */
OsPid job_guard_of(HANDLE process);        /* 0 if it is in none of soak's jobs */

/* Whether this is Wine, whose stand-ins are all in wine.c. */
bool wine_is_here(void);
