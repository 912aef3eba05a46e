#include "harness/runtimes/native/probe/room.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "harness/runtimes/native/probe/tracker.h"

enum {
    PAGE = 4096,
    NEEDED_BYTES = 16384,
    SPARE_BYTES = 32768,
    SPARES = 16,
    LONGEST_STACK = 64 << 20
};

extern void *__libc_stack_end; // NOLINT(bugprone-reserved-identifier)

static struct {
    OWN_PAGES char stacks[SPARES][SPARE_BYTES];
    atomic_flag is_taken[SPARES];
} spares;
WIPED_ON_FORK(spares)

/* From `tried_from` up to the top of this thread's own stack, every page is there. */
static PER_THREAD uintptr_t tried_from, stack_top;
static PER_THREAD bool stack_has_ended, is_borrowed;

void room_start(void)
{
    stack_top = tried_from = (uintptr_t)__libc_stack_end;
}

/* The kernel reads the mask before it finds that the request means nothing. */
static bool is_page_readable(uintptr_t page)
{
    return page && syscall(SYS_rt_sigprocmask, -1, page, NULL, sizeof(uint64_t)) != 0 &&
           errno == EINVAL;
}

bool room_is_readable(uintptr_t address, size_t bytes)
{
    uintptr_t page = address / PAGE * PAGE;
    while (page < address + bytes && is_page_readable(page))
        page += PAGE;
    return address + bytes > address && page >= address + bytes;
}

bool room_is_own_stack(uintptr_t address)
{
    return address >= tried_from && address < stack_top;
}

/* A thread's own record lies at the top of its stack, and a guard page at the bottom. A coroutine's
 * stack lies beyond a gap. */
static void try_stack_down_to(uintptr_t pointer)
{
    if (!stack_top)
        stack_top = tried_from = (uintptr_t)pthread_self();
    while (pointer < tried_from && stack_top - pointer < LONGEST_STACK && !stack_has_ended) {
        const uintptr_t below = (tried_from - 1) / PAGE * PAGE;
        stack_has_ended = !is_page_readable(below);
        tried_from = stack_has_ended ? tried_from : below;
    }
}

/* Calls work(context) with the stack pointer at `top`. Its frame is an ordinary one to an unwinder.
 */
__attribute__((visibility("hidden"))) void call_on_stack(void *context, void (*work)(void *context),
                                                         void *top);
/* clang-format off */
__asm__(".pushsection .text\n.type call_on_stack, %function\ncall_on_stack:\n.cfi_startproc\n"
#if defined(__x86_64__)
        "push %rbp\n.cfi_def_cfa_offset 16\n.cfi_offset rbp, -16\n"
        "mov %rsp, %rbp\n.cfi_def_cfa_register rbp\n"
        "mov %rdx, %rsp\ncall *%rsi\nleave\n.cfi_def_cfa rsp, 8\nret\n"
#elif defined(__aarch64__)
        "stp x29, x30, [sp, -16]!\n.cfi_def_cfa_offset 16\n.cfi_offset 29, -16\n.cfi_offset 30, -8\n"
        "mov x29, sp\n.cfi_def_cfa_register 29\n"
        "mov sp, x2\nblr x1\nmov sp, x29\nldp x29, x30, [sp], 16\nret\n"
#else
#error "the tracker needs a way to change stacks on this processor"
#endif
        ".cfi_endproc\n.size call_on_stack, . - call_on_stack\n.popsection");
/* clang-format on */

/* No signal handler may find itself on the spare stack. */
static void run_on_spare(void (*work)(void *context), void *context)
{
    for (size_t i = 0; i < SPARES; i++) {
        if (atomic_flag_test_and_set(&spares.is_taken[i]))
            continue;
        process_hold_signals();
        is_borrowed = true;
        call_on_stack(context, work, spares.stacks[i] + SPARE_BYTES);
        is_borrowed = false;
        process_release_signals();
        atomic_flag_clear(&spares.is_taken[i]);
        return;
    }
}

void room_run(void (*work)(void *context), void *context)
{
    const uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    try_stack_down_to(here - NEEDED_BYTES);
    if (room_is_own_stack(here) && room_is_own_stack(here - NEEDED_BYTES))
        work(context);
    else
        run_on_spare(work, context);
}

bool room_is_borrowed(void)
{
    return is_borrowed;
}

bool room_is_spare(uintptr_t address)
{
    return address - (uintptr_t)spares.stacks <= sizeof spares.stacks;
}
