/* Programs that leave a probe no room. Each mode prints "done", or dies as it would alone. */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

static void *volatile latest;

static void churn(void)
{
    for (size_t i = 0; i < 20000; i++) {
        latest = malloc(100 + i % 4000);
        free(latest);
    }
}

/* The kernel kills it for the calls that a sample needs, and that malloc does not. */
static int forbid_system_calls(bool by_prctl)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_rt_sigprocmask, 3, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clock_gettime, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
    };
    const struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    churn();
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        (by_prctl ? prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter)
                  : syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &filter)) != 0)
        return 1;
    int status = 0;
    const pid_t child = fork();
    for (int i = 0; i < 20; i++) {
        churn();
        usleep(50000);
    }
    if (child == 0)
        _exit(0);
    return waitpid(child, &status, 0) != child || status != 0;
}

/* Below the stack is a page that may not be touched. */
static int use_tiny_stack(void)
{
    static ucontext_t caller, task;
    char *pages = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages, 4096, PROT_NONE) != 0 || getcontext(&task) != 0)
        return 1;
    churn(); /* the loader binds malloc on the large stack */
    task.uc_stack = (stack_t){.ss_sp = pages + 4096, .ss_size = 1536};
    task.uc_link = &caller;
    makecontext(&task, churn, 0);
    return swapcontext(&caller, &task) != 0;
}

static int leak_in_jail(void)
{
    if (chroot(".") != 0)
        return 1;
    if (fork() != 0)
        return wait(NULL) < 0;
    for (int i = 0; i < 400; i++) {
        latest = memset(malloc(50000), 1, 50000);
        usleep(10000);
    }
    _exit(0);
}

int main(int count, char **arguments)
{
    const char *mode = count > 1 ? arguments[1] : "";
    const int failed = strcmp(mode, "prctl") == 0     ? forbid_system_calls(true)
                       : strcmp(mode, "seccomp") == 0 ? forbid_system_calls(false)
                       : strcmp(mode, "stack") == 0   ? use_tiny_stack()
                       : strcmp(mode, "jail") == 0    ? leak_in_jail()
                                                      : mlockall(MCL_CURRENT | MCL_FUTURE);
    churn();
    puts(failed ? "failed" : "done");
    return failed != 0;
}
