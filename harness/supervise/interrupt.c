#include "harness/supervise/interrupt.h"

#include "os/clock.h"

enum { INSISTENT_PRESSES = 3 };
static const double PRESS_MEMORY_SECONDS = 10;

bool interrupts_open(Interrupts *interrupts, Error *error)
{
    *interrupts = (Interrupts){0};
    return os_signals_catch(&interrupts->queue, error);
}

void interrupts_close(Interrupts *interrupts)
{
    os_signals_release(&interrupts->queue);
}

static void interrupt(const Interrupts *interrupts, Session *session, OsCaught caught)
{
    const bool broken_pipe = caught.signal == OS_SIGNAL_BROKEN_PIPE;
    const bool again = interrupts->signal && !broken_pipe;
    const bool is_told = !broken_pipe && !caught.ignored && !task_attaches(session->task);
    /* A terminal tells its whole foreground of a key, and only its session's leader of a hang-up.
     */
    if (is_told && (!caught.from_terminal || caught.signal == OS_SIGNAL_HANG_UP))
        os_job_pass_on(session->watch.workload, caught.signal);
    TriggerKind kind = TRIGGER_INTERRUPTED;
    if (again && caught.from_terminal)
        kind = TRIGGER_INTERRUPTED_AGAIN;
    else if (is_told && !again && !interrupts->presses)
        kind = TRIGGER_SIGNAL_PASSED_ON;
    board_post(&session->board, (Trigger){kind});
    output_hurry(&session->output);
}

/* The terminal has sent these to the workload too. A workload with the keyboard may take them as a
 * command and carry on, as a shell does on Ctrl-C and a JVM on Ctrl-\. */
static bool is_for_the_workload(Interrupts *interrupts, Session *session, OsSignal signal)
{
    if (!session->task->in_foreground || interrupts->signal ||
        os_job_hangs_at_interrupt(session->watch.workload))
        return false;
    if (signal != OS_SIGNAL_INTERRUPT)
        return signal == OS_SIGNAL_QUIT;
    if (os_seconds() > interrupts->forget_at)
        interrupts->presses = 0;
    interrupts->forget_at = os_seconds() + PRESS_MEMORY_SECONDS;
    return ++interrupts->presses < INSISTENT_PRESSES &&
           !board_status(&session->board).command_exited;
}

void interrupts_handle(Interrupts *interrupts, Session *const *sessions, size_t count)
{
    for (OsCaught caught; os_signals_next(interrupts->queue, &caught);) {
        if (caught.from_terminal &&
            (caught.ignored ||
             (count && is_for_the_workload(interrupts, sessions[0], caught.signal))))
            continue;
        const bool ends_soak =
            caught.signal != OS_SIGNAL_USER_1 && caught.signal != OS_SIGNAL_USER_2;
        for (size_t i = 0; i < count; i++) {
            if (ends_soak)
                interrupt(interrupts, sessions[i], caught);
            else
                os_job_pass_on(sessions[i]->watch.workload, caught.signal);
        }
        if (ends_soak && !interrupts->signal)
            interrupts->signal = caught.signal;
    }
}

bool interrupts_claim(Interrupts *interrupts, const Session *session)
{
    if (!ended_by_itself(session->watch.life.reason))
        return false;
    /* The watch may have seen the workload die of a signal before soak had read its own. */
    if (!interrupts->signal && interrupts->presses && os_seconds() <= interrupts->forget_at)
        interrupts->signal = OS_SIGNAL_INTERRUPT;
    return interrupts->signal != OS_SIGNAL_NONE;
}
