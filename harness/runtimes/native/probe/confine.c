/* A program may confine itself in ways that the tracker does not fit. The tracker hears of those
 * first, and stands aside. */
#include <dlfcn.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "harness/runtimes/native/probe/modules.h"
#include "harness/runtimes/native/probe/tracker.h"

enum { MOST_ARGUMENTS = 6, SECCOMP_SET_STRICT = 0, SECCOMP_SET_FILTER = 1 };

/* Its first use is by the tracker's constructor, or by an earlier one: there is one thread then. */
static long real_syscall(long number, const long *words)
{
    static __typeof__(syscall) *real;
    if (!real)
        real = dlsym(RTLD_NEXT, "syscall");
    return real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

/* Libraries pass no filter when they only ask what the kernel can do. */
static bool is_seccomp(long number, const long *words)
{
    if (number == SYS_prctl)
        return (int)words[0] == PR_SET_SECCOMP && (words[1] == 1 || words[2]);
    return number == SYS_seccomp && (((int)words[0] == SECCOMP_SET_STRICT && !(int)words[1]) ||
                                     ((int)words[0] == SECCOMP_SET_FILTER && words[2]));
}

static long call(long number, const long *words)
{
    if (is_seccomp(number, words)) {
        process_stand_aside(
            "it confined itself with seccomp, which may forbid what the probe does");
        launcher.is_confined = true;
    }
    return real_syscall(number, words);
}

EXPORTED long syscall(long number, ...)
{
    long words[MOST_ARGUMENTS];
    va_list more;
    va_start(more, number);
    for (size_t i = 0; i < MOST_ARGUMENTS; i++)
        words[i] = va_arg(more, long);
    va_end(more);
    return call(number, words);
}

EXPORTED int prctl(int option, ...)
{
    long words[MOST_ARGUMENTS] = {option};
    va_list more;
    va_start(more, option);
    for (size_t i = 1; i < MOST_ARGUMENTS - 1; i++)
        words[i] = va_arg(more, long);
    va_end(more);
    return (int)call(SYS_prctl, words);
}

/* The limit counts all address space, touched or not. */
EXPORTED int mlockall(int flags)
{
    struct rlimit limit;
    if (!process_has_stood_aside() && geteuid() != 0 && getrlimit(RLIMIT_MEMLOCK, &limit) == 0 &&
        limit.rlim_cur != RLIM_INFINITY) {
        process_stand_aside(
            "it locks its memory, and its limit (ulimit -l) has no room for the probe's");
        if (process_has_stood_aside() && !modules_have_threads())
            process_give_back_memory(&live_marks);
    }
    return (int)real_syscall(SYS_mlockall, (const long[MOST_ARGUMENTS]){flags});
}
