#include "os/windows/libc.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdint.h>

#include "base/memory.h"
#include "os/file.h"
#include "os/windows/win32.h"

enum { DAY = 86400, DAYS_IN_400_YEARS = 146097, DAYS_FROM_MARCH_OF_0_TO_1970 = 719468 };

void *memmem(const void *bytes, size_t length, const void *part, size_t part_length)
{
    for (const char *at = bytes; length >= part_length; at++, length--)
        if (!part_length || (*at == *(const char *)part && !memcmp(at, part, part_length)))
            return (void *)at;
    return NULL;
}

char *strcasestr(const char *text, const char *part)
{
    for (const size_t length = strlen(part); strncasecmp(text, part, length) != 0; text++)
        if (!*text)
            return NULL;
    return (char *)text;
}

char *strsep(char **rest, const char *separators)
{
    char *word = *rest, *end = word ? strpbrk(word, separators) : NULL;
    if (end)
        *end++ = '\0';
    *rest = end;
    return word;
}

const char *strsignal(int signal)
{
    static const char *const NAMES[] = {
        [1] = "Hangup",
        [2] = "Interrupt",
        [3] = "Quit",
        [4] = "Illegal instruction",
        [5] = "Trace/breakpoint trap",
        [6] = "Aborted",
        [7] = "Bus error",
        [8] = "Floating point exception",
        [9] = "Killed",
        [10] = "User defined signal 1",
        [11] = "Segmentation fault",
        [12] = "User defined signal 2",
        [13] = "Broken pipe",
        [14] = "Alarm clock",
        [15] = "Terminated",
        [24] = "CPU time limit exceeded",
        [25] = "File size limit exceeded",
        [31] = "Bad system call",
    };
    return (size_t)signal < COUNT_OF(NAMES) && NAMES[signal] ? NAMES[signal] : "Unknown signal";
}

void *reallocarray(void *items, size_t count, size_t size)
{
    size_t bytes;
    if (!__builtin_mul_overflow(count, size, &bytes))
        return realloc(items, bytes);
    errno = ENOMEM;
    return NULL;
}

typedef struct {
    size_t size;
    int (*compare)(const void *, const void *, void *);
    void *context;
    char *spare; /* for half of the items */
} Sort;

static void merge_sort(const Sort *sort, char *items, size_t count) // NOLINT(misc-no-recursion)
{
    if (count < 2)
        return;
    const size_t size = sort->size, half = count / 2 * size;
    char *left = sort->spare, *right = items + half, *end = items + count * size;
    merge_sort(sort, items, count / 2);
    merge_sort(sort, right, count - count / 2);
    memcpy(left, items, half);
    for (; left < sort->spare + half; items += size) {
        char **next = right < end && sort->compare(left, right, sort->context) > 0 ? &right : &left;
        memcpy(items, *next, size);
        *next += size;
    }
}

void qsort_r(void *items, size_t count, size_t size,
             int (*compare)(const void *, const void *, void *), void *context)
{
    const Sort sort = {size, compare, context, memory_new(count / 2 + 1, size)};
    merge_sort(&sort, items, count);
    free(sort.spare);
}

static int compare_plainly(const void *a, const void *b, void *context)
{
    int (**compare)(const void *, const void *) = context;
    return (*compare)(a, b);
}

void libc_qsort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    qsort_r(items, count, size, compare_plainly, (void *)&compare);
}

static int64_t divide_down(int64_t number, int64_t by)
{
    return number / by - (number % by < 0);
}

/* The month counts from 0, and may lie outside the year. Years start in March here, which puts the
 * leap day last. */
static int64_t days_before(int64_t year, int64_t month)
{
    const int64_t months = 12 * year + month - 2, years = divide_down(months, 12);
    const int64_t leap_days =
        divide_down(years, 4) - divide_down(years, 100) + divide_down(years, 400);
    return 365 * years + leap_days + (153 * (months - 12 * years) + 2) / 5 -
           DAYS_FROM_MARCH_OF_0_TO_1970;
}

time_t libc_timegm(const struct tm *parts)
{
    const int64_t day = days_before(1900LL + parts->tm_year, parts->tm_mon) + parts->tm_mday - 1;
    return day * DAY + parts->tm_hour * 3600LL + parts->tm_min * 60LL + parts->tm_sec;
}

/* The calendar repeats every 400 years, weekdays and all. */
struct tm *libc_gmtime_r(const time_t *moment, struct tm *parts)
{
    const int64_t cycle = (int64_t)DAYS_IN_400_YEARS * DAY, cycles = divide_down(*moment, cycle);
    const time_t within = *moment - cycles * cycle;
    gmtime_s(parts, &within);
    return __builtin_add_overflow(parts->tm_year, 400 * cycles, &parts->tm_year) ? NULL : parts;
}

FILE *libc_tmpfile(void)
{
    char folder[MAX_PATH + 1], path[MAX_PATH + 1];
    if (!GetTempPathA(sizeof folder, folder) || !GetTempFileNameA(folder, "soak", 0, path)) {
        win32_failed();
        return NULL;
    }
    const int file = _open(path, _O_RDWR | _O_BINARY | _O_TEMPORARY | _O_NOINHERIT);
    return file < 0 ? NULL : _fdopen(file, "w+b");
}

/* The file first moves aside, to a hidden name of its own. */
int libc_remove(const char *path)
{
    static _Atomic unsigned count;
    char *aside = string_printf("%.*s.removed-%lu-%u", (int)(os_path_name(path) - path), path,
                                GetCurrentProcessId(), count++);
    /* DeleteFile refuses these two, so they stay where they are. */
    const bool has_moved =
        !(GetFileAttributesA(path) & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_READONLY)) &&
        MoveFileA(path, aside);
    const bool ok = DeleteFileA(has_moved ? aside : path) || win32_failed();
    free(aside);
    return ok ? 0 : -1;
}

long libc_ftell(FILE *file)
{
    HANDLE handle = (HANDLE)_get_osfhandle(_fileno(file)); // NOLINT(performance-no-int-to-ptr)
    if (GetFileType(handle) == FILE_TYPE_DISK)
        return (long)_ftelli64(file);
    errno = ESPIPE;
    return -1;
}
