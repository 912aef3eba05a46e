#include "os/file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "os/windows/win32.h"

/* A browser, an indexer or a virus scanner may have a file open for a moment. */
enum { REPLACE_TRIES = 20, REPLACE_PAUSE_MS = 50 };

OsHandle path_open(const char *path, DWORD access, DWORD flags)
{
    return handle_adopt(CreateFileA(path, access,
                                    FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                                    OPEN_EXISTING, flags, NULL));
}

static uint64_t joined(DWORD high, DWORD low)
{
    return (uint64_t)high << 32 | low;
}

OsFileFacts os_file_facts(const char *path)
{
    static const int64_t NANOSECONDS_A_TICK = 100;
    OsHandle file = path_open(path, 0, FILE_FLAG_BACKUP_SEMANTICS);
    if (file == OS_NO_HANDLE)
        return (OsFileFacts){errno == ENOENT ? OS_ABSENT : OS_OUT_OF_REACH};
    BY_HANDLE_FILE_INFORMATION about = {0}; /* a device tells nothing */
    GetFileInformationByHandle(handle_raw(file), &about);
    os_close(&file);
    const int64_t ticks = (int64_t)filetime_ticks(about.ftLastWriteTime);
    return (OsFileFacts){about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? OS_FOLDER : OS_FILE,
                         joined(about.nFileIndexHigh, about.nFileIndexLow),
                         joined(about.nFileSizeHigh, about.nFileSizeLow),
                         MAX_OF(ticks - TICKS_FROM_1601_TO_1970, 0) * NANOSECONDS_A_TICK};
}

/* Only opening it consults its access list. */
static bool allows(const char *path, DWORD access)
{
    OsHandle file = path_open(path, access, FILE_FLAG_BACKUP_SEMANTICS);
    const bool allowed = file != OS_NO_HANDLE || errno == EBUSY;
    os_close(&file);
    return allowed;
}

bool os_can_read(const char *path)
{
    return allows(path, FILE_READ_DATA);
}

bool os_can_write(const char *path)
{
    return allows(path, FILE_WRITE_DATA);
}

bool os_is_on_network(const char *path)
{
    char volume[LONGEST_PATH];
    char *whole = path_backslashed(os_path_absolute(path));
    const bool is_remote =
        GetVolumePathNameA(whole, volume, sizeof volume) && GetDriveTypeA(volume) == DRIVE_REMOTE;
    free(whole);
    return is_remote;
}

/* Making a drive or a share fails, so only the outcome counts. */
bool os_folder_make(const char *path)
{
    char *partial = path_slashed(string_printf("%s/", path));
    int failure = 0;
    for (char *slash = partial + 1; (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = '\0';
        failure = CreateDirectoryA(partial, NULL) || win32_failed() ? 0 : errno;
    }
    free(partial);
    const bool is_there = os_file_facts(path).kind == OS_FOLDER;
    errno = failure == EEXIST ? ENOTDIR : failure;
    return is_there;
}

bool folder_list_all(const char *path, Strings *names)
{
    char *pattern = string_printf("%s/*", path);
    wchar_t *wide = wide_of(pattern);
    WIN32_FIND_DATAW entry; /* a name of 255 letters does not fit the narrow one */
    HANDLE search = FindFirstFileW(wide, &entry);
    const bool ok = search != INVALID_HANDLE_VALUE || win32_failed();
    for (bool more = ok; more; more = FindNextFileW(search, &entry))
        if (wcscmp(entry.cFileName, L".") != 0 && wcscmp(entry.cFileName, L"..") != 0)
            strings_take(names, narrow_of(entry.cFileName));
    if (ok)
        FindClose(search);
    free(wide);
    free(pattern);
    return ok;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

bool os_folder_list(const char *path, Strings *names)
{
    Strings all = {0};
    const bool ok = folder_list_all(path, &all);
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i][0] != '.')
            strings_add(names, all.items[i]);
    strings_free(&all);
    if (names->count)
        qsort(names->items, names->count, sizeof *names->items, by_name);
    return ok;
}

static bool move_over(const char *draft, const char *path)
{
    for (int tries = 1; !MoveFileExA(draft, path, MOVEFILE_REPLACE_EXISTING); tries++) {
        win32_failed();
        if (tries == REPLACE_TRIES || (errno != EACCES && errno != EBUSY))
            return false;
        Sleep(REPLACE_PAUSE_MS);
    }
    return true;
}

bool os_file_replace(const char *path, const Text *content)
{
    char *draft = string_printf("%s.%lu.part", path, GetCurrentProcessId());
    FILE *file = fopen(draft, "wb");
    bool ok = file && fwrite(text_string(content), 1, content->length, file) == content->length;
    ok = file && fclose(file) == 0 && ok && move_over(draft, path);
    const int cause = errno;
    if (!ok)
        DeleteFileA(draft);
    free(draft);
    errno = cause;
    return ok;
}

OsHandle os_file_open(const char *path)
{
    OsHandle file = path_open(path, GENERIC_READ, FILE_FLAG_OPEN_REPARSE_POINT);
    if (file != OS_NO_HANDLE && GetFileType(handle_raw(file)) != FILE_TYPE_DISK)
        os_close(&file);
    return file;
}

uint64_t os_file_size(OsHandle file)
{
    LARGE_INTEGER size;
    return GetFileSizeEx(handle_raw(file), &size) ? (uint64_t)size.QuadPart : 0;
}

/* Windows answers only for a folder, and wants a share's name to end with a backslash. */
OsDisk os_disk_of(const char *path)
{
    char *folder = os_file_facts(path).kind == OS_FILE ? os_path_folder(path) : string_copy(path);
    char *native = path_backslashed(string_printf("%s/", folder));
    ULARGE_INTEGER bytes;
    const bool ok = GetDiskFreeSpaceExA(native, &bytes, NULL, NULL);
    free(native);
    free(folder);
    return (OsDisk){ok ? (double)bytes.QuadPart : 0};
}

bool os_file_read_at(OsHandle file, uint64_t offset, void *bytes, size_t size)
{
    OVERLAPPED place = {.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
    DWORD length = 0;
    if (!ReadFile(handle_raw(file), bytes, (DWORD)size, &length, &place) || !length)
        return false;
    memset((char *)bytes + length, 0, size - length);
    return true;
}

char *os_cache_folder(void)
{
    const char *chosen = getenv("SOAK_CACHE"), *local = getenv("LOCALAPPDATA");
    return path_slashed(chosen && *chosen ? string_copy(chosen)
                        : local && *local ? string_printf("%s/soak", local)
                                          : string_copy(".soak-cache"));
}
