/* Calls a function in another process, as a debugger does. The call returns to address 0, and the
 * fault there gives the thread back. Its other signals wait meanwhile. */
#include <elf.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>

#include "base/memory.h"
#include "os/clock.h"
#include "os/entry.h"
#include "os/linux/linux.h"

#if defined(__x86_64__)

enum { RED_ZONE_BYTES = 128, STACK_ALIGNMENT = 16, MOST_VECTOR_BYTES = 1 << 15 };
enum { DIRECTION_FLAG = 1 << 10, FUTEX_COMMANDS = 0x7F, FUTEX_WAITS_FOR_BITS = 9 };
static const double LONGEST_SEARCH_SECONDS = 10, RETRY_SECONDS = 0.002;

struct OsCaller {
    OsPid pid;
    struct user_regs_struct registers;
    uint64_t blocked_signals, stack;
    struct iovec vectors;
    char vector_bytes[MOST_VECTOR_BYTES];
};

static long trace(enum __ptrace_request request, OsPid pid, uintptr_t address, void *data)
{
    return ptrace(request, pid, (void *)address, data); // NOLINT(performance-no-int-to-ptr)
}

/* Passes on every signal but `wanted`, or with 0 waits for the stop that was asked for. */
static bool await_stop(OsPid pid, int wanted)
{
    for (int status; waitpid(pid, &status, __WALL) == pid && WIFSTOPPED(status);) {
        const bool is_event = status >> 16 == PTRACE_EVENT_STOP;
        if (wanted ? !is_event && WSTOPSIG(status) == wanted : is_event)
            return true;
        ptrace(PTRACE_CONT, pid, 0, is_event ? 0 : WSTOPSIG(status));
    }
    return false;
}

/* The C library waits for its own locks with a plainer kind of futex than for a condition. */
static bool is_at_rest(const struct user_regs_struct *registers)
{
    static const unsigned long long WAITS[] = {
        SYS_read,           SYS_poll,        SYS_ppoll,     SYS_select,
        SYS_pselect6,       SYS_pause,       SYS_accept,    SYS_accept4,
        SYS_recvfrom,       SYS_recvmsg,     SYS_wait4,     SYS_waitid,
        SYS_epoll_wait,     SYS_epoll_pwait, SYS_nanosleep, SYS_clock_nanosleep,
        SYS_rt_sigtimedwait};
    const bool was_interrupted = (long long)registers->rax < 0;
    for (size_t i = 0; i < COUNT_OF(WAITS) && was_interrupted; i++)
        if (registers->orig_rax == WAITS[i])
            return true;
    return was_interrupted && registers->orig_rax == SYS_futex &&
           (registers->rsi & FUTEX_COMMANDS) == FUTEX_WAITS_FOR_BITS;
}

static bool stop_where_safe(OsCaller *caller, const OsModule *safe)
{
    const struct user_regs_struct *registers = &caller->registers;
    for (const double end = os_seconds() + LONGEST_SEARCH_SECONDS;; os_sleep(RETRY_SECONDS)) {
        if (trace(PTRACE_INTERRUPT, caller->pid, 0, NULL) != 0 || !await_stop(caller->pid, 0) ||
            trace(PTRACE_GETREGS, caller->pid, 0, &caller->registers) != 0)
            return false;
        if (is_at_rest(registers) || (registers->rip >= safe->start && registers->rip < safe->end))
            return true;
        if (os_seconds() > end)
            return false;
        trace(PTRACE_CONT, caller->pid, 0, NULL);
    }
}

/* The fault would reset a handler that is ignored, and a filter may punish the loader's calls. */
static const char *obstacle_to_calling(const OsProcess *process)
{
    char *status = proc_read("/proc/%d/status", process->pid);
    const char *ignored = strstr(status, "\nSigIgn:");
    OsModule filters = os_process_module(process, "/libseccomp.so");
    const double mode = proc_field(status, "\nSeccomp:");
    const char *obstacle =
        process->stopped || proc_field(status, "\nTracerPid:") > 0
            ? "it is stopped, or under a debugger"
        : mode == 1 || (mode > 0 && filters.path) ? "it has confined itself with seccomp"
        : ignored && strtoull(ignored + strlen("\nSigIgn:"), NULL, 16) >> (SIGSEGV - 1) & 1
            ? "it ignores SIGSEGV"
            : NULL;
    free(filters.path);
    free(status);
    return obstacle;
}

OsCaller *os_caller_stop(const OsProcess *process, const OsModule *safe, const char **obstacle)
{
    if ((*obstacle = obstacle_to_calling(process)))
        return NULL;
    *obstacle = "the system does not let soak stop it. Run it with CAP_SYS_PTRACE";
    if (trace(PTRACE_SEIZE, process->pid, 0, NULL) != 0)
        return NULL;
    OsCaller *caller = memory_new(1, sizeof *caller);
    caller->pid = process->pid;
    caller->vectors = (struct iovec){caller->vector_bytes, sizeof caller->vector_bytes};
    uint64_t all_but_faults = ~(UINT64_C(1) << (SIGSEGV - 1));
    if (stop_where_safe(caller, safe) &&
        trace(PTRACE_GETREGSET, caller->pid, NT_X86_XSTATE, &caller->vectors) == 0 &&
        trace(PTRACE_GETSIGMASK, caller->pid, sizeof(uint64_t), &caller->blocked_signals) == 0 &&
        trace(PTRACE_SETSIGMASK, caller->pid, sizeof(uint64_t), &all_but_faults) == 0) {
        caller->stack = caller->registers.rsp - RED_ZONE_BYTES;
        return caller;
    }
    *obstacle = "its main thread was never at a point where it is safe to stop";
    trace(PTRACE_DETACH, caller->pid, 0, NULL);
    free(caller);
    return NULL;
}

uint64_t os_caller_text(OsCaller *caller, const char *text)
{
    caller->stack -= strlen(text) + 1;
    return os_process_poke(caller->pid, caller->stack, text, strlen(text) + 1) ? caller->stack : 0;
}

uint64_t os_caller_call(OsCaller *caller, uint64_t function, uint64_t first, uint64_t second)
{
    struct user_regs_struct registers = caller->registers;
    registers.rsp = caller->stack / STACK_ALIGNMENT * STACK_ALIGNMENT - sizeof(uint64_t);
    registers.rip = function, registers.rdi = first, registers.rsi = second;
    registers.rax = 0, registers.orig_rax = ~0ULL; /* so that no system call is restarted */
    registers.eflags &= ~(unsigned long long)DIRECTION_FLAG;
    if (!function ||
        !os_process_poke(caller->pid, registers.rsp, &(uint64_t){0}, sizeof(uint64_t)) ||
        trace(PTRACE_SETREGS, caller->pid, 0, &registers) != 0 ||
        trace(PTRACE_CONT, caller->pid, 0, NULL) != 0 || !await_stop(caller->pid, SIGSEGV) ||
        trace(PTRACE_GETREGS, caller->pid, 0, &registers) != 0)
        return 0;
    return registers.rip == 0 ? registers.rax : 0;
}

void os_caller_release(OsCaller *caller)
{
    trace(PTRACE_SETREGS, caller->pid, 0, &caller->registers);
    trace(PTRACE_SETREGSET, caller->pid, NT_X86_XSTATE, &caller->vectors);
    trace(PTRACE_SETSIGMASK, caller->pid, sizeof(uint64_t), &caller->blocked_signals);
    trace(PTRACE_DETACH, caller->pid, 0, NULL);
    free(caller);
}

#else

OsCaller *os_caller_stop(const OsProcess *process, const OsModule *safe, const char **obstacle)
{
    (void)process, (void)safe;
    *obstacle = "soak can only do that on x86-64";
    return NULL;
}

uint64_t os_caller_text(OsCaller *caller, const char *text)
{
    return (void)caller, (void)text, 0;
}

uint64_t os_caller_call(OsCaller *caller, uint64_t function, uint64_t first, uint64_t second)
{
    return (void)caller, (void)function, (void)first, (void)second, 0;
}

void os_caller_release(OsCaller *caller)
{
    (void)caller;
}

#endif
