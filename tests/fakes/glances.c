/* Preloaded into soak, it writes to $GLANCES_FILE the longest time, in seconds, between two checks
 * of the ceiling by one thread. Each check reads a process's statm. */
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static double longest;
static _Thread_local double last;
static char is_statm[4096]; /* by descriptor */

int open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    const int mode = va_arg(arguments, int);
    va_end(arguments);
    const int fd = (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
    if ((size_t)fd < sizeof is_statm)
        is_statm[fd] = strstr(path, "/statm") != NULL;
    return fd;
}

ssize_t pread(int fd, void *bytes, size_t size, off_t offset)
{
    if ((size_t)fd < sizeof is_statm && is_statm[fd] && syscall(SYS_gettid) != getpid()) {
        struct timespec time;
        clock_gettime(CLOCK_MONOTONIC, &time);
        const double now = time.tv_sec + time.tv_nsec * 1e-9;
        if (last && now - last > longest)
            longest = now - last;
        last = now;
    }
    return syscall(SYS_pread64, fd, bytes, size, offset);
}

__attribute__((destructor)) static void tell(void)
{
    FILE *file = longest ? fopen(getenv("GLANCES_FILE"), "w") : NULL;
    if (file) {
        fprintf(file, "%.4f\n", longest);
        fclose(file);
    }
}
