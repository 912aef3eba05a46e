/* The console's events, as signals. Each reaches every process on the console. */
#include "os/signals.h"

#include <stdatomic.h>

#include "os/windows/handle.h"

static _Atomic int waiting[OS_SIGNAL_COUNT];
static _Atomic bool is_catching;
static Handle queue_handle;

static void post(OsSignal signal)
{
    waiting[signal]++;
    SetEvent(queue_handle.ready);
}

void signals_post_broken_pipe(void)
{
    if (is_catching)
        post(OS_SIGNAL_BROKEN_PIPE);
}

/* It runs in a thread of its own. When the console closes, soak ends as soon as this returns, and
 * after 5 s if it does not. */
static BOOL WINAPI on_console_event(DWORD event)
{
    if (event == CTRL_LOGOFF_EVENT) /* only a service hears of it, and of every user's */
        return TRUE;
    const OsSignal signal = event == CTRL_C_EVENT       ? OS_SIGNAL_INTERRUPT
                            : event == CTRL_BREAK_EVENT ? OS_SIGNAL_TERMINATE
                                                        : OS_SIGNAL_HANG_UP;
    post(signal);
    if (signal == OS_SIGNAL_HANG_UP)
        Sleep(INFINITE);
    return TRUE;
}

bool os_signals_catch(OsHandle *queue, Error *error)
{
    static const HandleKind KEPT_OPEN = {0}; /* a handler may still be running */
    if (!queue_handle.ready)
        queue_handle = (Handle){&KEPT_OPEN, NULL, event_new(false)};
    *queue = (OsHandle)&queue_handle;
    is_catching = true;
    return SetConsoleCtrlHandler(on_console_event, TRUE) ||
           error_system(error, "cannot catch Ctrl-C: %s", win32_message(GetLastError()));
}

bool os_signals_next(OsHandle queue, OsCaught *caught)
{
    ResetEvent(handle_of(queue)->ready);
    for (OsSignal signal = 1; signal < OS_SIGNAL_COUNT; signal++) {
        if (waiting[signal] > 0) {
            waiting[signal]--;
            SetEvent(handle_of(queue)->ready);
            *caught = (OsCaught){signal, .from_terminal = signal != OS_SIGNAL_BROKEN_PIPE};
            return true;
        }
    }
    return false;
}

void os_signals_release(OsHandle *queue)
{
    is_catching = false;
    SetConsoleCtrlHandler(on_console_event, FALSE);
    os_close(queue);
}

void os_signals_ignore_broken_pipes(void)
{
}

/* Not by exit, which would wait for a reader that has stopped. */
void os_signals_end_by(OsSignal signal)
{
    console_restore();
    ExitProcess(signal == OS_SIGNAL_BROKEN_PIPE ? ERROR_BROKEN_PIPE : STATUS_CONTROL_C_EXIT);
}

double os_exit_signal(Exit exit)
{
    return os_exit_is_crash(exit) ? exit.code : (double)NAN;
}

/* An NTSTATUS of the severity "error": Windows' own, or a program's, as for an exception that C++
 * or .NET did not catch. Or a breakpoint, which is how Chromium and V8 abort. */
bool os_exit_is_crash(Exit exit)
{
    if (!(exit.code >= 0) || os_exit_was_asked_for(exit))
        return false;
    const DWORD status = (DWORD)exit.code;
    return status >> 28 == 0xC || status >> 28 == 0xE || status == STATUS_BREAKPOINT;
}

bool os_exit_is_fault(Exit exit)
{
    return exit.code == STATUS_ACCESS_VIOLATION;
}

bool os_exit_was_asked_for(Exit exit)
{
    return exit.code == STATUS_CONTROL_C_EXIT;
}
