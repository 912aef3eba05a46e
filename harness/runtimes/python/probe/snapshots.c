/* The heap is walked by a copy of the process, so the program stands still only while that is made,
 * and nothing that goes wrong in the walk can reach it. The copy comes straight from `clone`, with
 * no exit signal. So it runs no fork handler, sends no SIGCHLD, and `wait` does not see it. */
#include <dlfcn.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "harness/runtimes/native/probe/room.h"
#include "harness/runtimes/python/probe/copy.h"

enum { COPY_STACK_BYTES = 1 << 20, TAKES_NO_ARGUMENTS = 4, MODULE_METHODS = 64 };
static const double POLL_SECONDS = 0.05;

typedef struct {
    const char *name;
    const void *(*make_definition)(void);
} BuiltIn;

atomic_bool snapshot_is_requested;

static BuiltIn *const *built_ins;
static void (*set_only_exit_hook)(void (*hook)(Object *), const Object *argument); /* 3.9's */
static const Object *modules, *script;
static Module core;
static atomic_bool can_be_woken, hears_exit, keeps_script;

static struct {
    OWN_PAGES _Atomic double next_poll;
    _Atomic pid_t copy; /* that has yet to be reaped */
} own;

static Mailbox own_mailbox(void)
{
    const Writer *writer = process_lock();
    const Mailbox mailbox = writer ? writer->mailbox : (Mailbox){""};
    process_unlock();
    return mailbox;
}

/* Returns whether a signal had ended the copy. */
static bool reap(int options)
{
    int status = 0;
    const pid_t copy = own.copy;
    if (copy && syscall(SYS_wait4, copy, &status, options | (int)__WCLONE, NULL) != 0)
        own.copy = 0;
    return WIFSIGNALED(status);
}

/* A copy that was killed has given no answer, and the harness would wait minutes for one. */
static void check_on_copy(const Mailbox *mailbox)
{
    if (reap(WNOHANG) && mailbox_has(mailbox, SNAPSHOT_TAKEN))
        mailbox_refuse(mailbox, "the copy of the process was killed, perhaps for lack of memory");
}

/* The tracker's own memory is zeroed in any child, so the samples are listed here. Signals are
 * held, or one for the program's group would run its handler in the copy too. */
static void make_copy(void *unused)
{
    (void)unused;
    CopyTask task = {own_mailbox(), modules, script, core, process_seconds()};
    process_hold_signals();
    const Writer *writer = process_lock();
    const size_t bytes = COPY_STACK_BYTES + live_count_all() * sizeof *task.samples;
    char *room = copy_map(bytes);
    if (room && writer) {
        task.samples = (LiveSample *)(room + COPY_STACK_BYTES);
        task.sample_count = live_list(writer, task.samples);
    }
    process_unlock();
    const pid_t copy = room ? clone(copy_main, room + COPY_STACK_BYTES, 0, &task) : -1;
    if (room)
        syscall(SYS_munmap, room, bytes);
    process_release_signals();
    if (copy < 0)
        mailbox_refuse(&task.mailbox, "the system had no room for a copy of the process");
    else
        own.copy = copy;
}

static void take_request(void *unused)
{
    const Mailbox mailbox = own_mailbox();
    if (modules && mailbox_take_request(&mailbox))
        make_copy(unused);
}

void snapshots_serve(void)
{
    if (inside_tracker || !probe_options.sites || !python_is_running())
        return;
    const int saved_errno = tracker_enter();
    snapshot_is_requested = false;
    room_run(take_request, NULL);
    tracker_leave(saved_errno);
}

static void on_signal(int signal)
{
    (void)signal;
    snapshots_serve();
}

/* A program that rests makes no objects, so the harness wakes it with SIGURG, which is ignored by
 * default. Python has already noted how each signal is handled, so the program sees no change. */
static void let_signal_wake(void)
{
    struct sigaction action;
    if (sigaction(SIGURG, NULL, &action) == 0 && action.sa_handler == SIG_DFL)
        sigaction(SIGURG, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART},
                  NULL);
}

void snapshots_end(void)
{
    if (own.copy)
        kill(own.copy, SIGKILL);
    reap(0);
}

static void serve_at_exit(void)
{
    const Mailbox mailbox = own_mailbox();
    make_copy(NULL);
    while (own.copy && mailbox_has(&mailbox, SNAPSHOT_WANTED)) {
        syscall(SYS_nanosleep, &(struct timespec){0, (long)(POLL_SECONDS * 1e9)}, NULL);
        check_on_copy(&mailbox);
    }
}

static void wait_at_exit(Object *unused)
{
    (void)unused;
    if (!probe_options.sites)
        return;
    const int saved_errno = tracker_enter();
    const Mailbox mailbox = own_mailbox();
    mailbox_wait_at_exit(&mailbox, serve_at_exit);
    snapshots_end();
    tracker_leave(saved_errno);
}

static const Object *on_exit_of_python(Object *self, Object *arguments, Object *keywords)
{
    (void)arguments, (void)keywords;
    wait_at_exit(self);
    python.Py_IncRef(python._Py_NoneStruct);
    return python._Py_NoneStruct;
}

static const Method *find_register(void)
{
    if (!built_ins)
        return NULL;
    const BuiltIn *built_in = *built_ins;
    while (built_in->name && strcmp(built_in->name, "atexit") != 0)
        built_in++;
    const Method *method =
        built_in->name ? FIELD(Method *, built_in->make_definition(), MODULE_METHODS) : NULL;
    while (method && method->name && strcmp(method->name, "register") != 0)
        method++;
    return method && method->name ? method : NULL;
}

/* The script's own code is freed before the exit, and the names that it mentions would go with it.
 * While Python is still starting there is none, so the next poll tries again. That comes at once,
 * since a script may do all its allocating in a moment; but not for ever, since it may have ended.
 */
static int keep_script(void *unused)
{
    static int quick_tries = 1000;
    (void)unused;
    script = frames_find_script();
    python.Py_IncRef(script);
    keeps_script = script != NULL;
    if (!script && quick_tries > 0)
        quick_tries--, own.next_poll = 0;
    return 0;
}

/* This is atexit.register with no import, which would run the program's import hooks. From 3.10,
 * that function makes no use of its module. */
static int hear_exit(void *unused)
{
    (void)unused;
    static const Method HOOK = {"soak", on_exit_of_python, TAKES_NO_ARGUMENTS};
    if (!python_is_running() || python.PyErr_Occurred())
        return 0;
    Object *module = python.PyDict_GetItemString(python.PyImport_GetModuleDict(), "atexit");
    const Method *add = find_register();
    if (set_only_exit_hook && !module) {
        set_only_exit_hook(wait_at_exit, python._Py_NoneStruct);
    } else if (add && (!module || module->type == python.PyModule_Type)) {
        Object *hook = python.PyCFunction_NewEx(&HOOK, NULL, NULL),
               *arguments = hook ? python.PyTuple_Pack(1, hook) : NULL;
        python.Py_DecRef(arguments ? (Object *)add->call(module, arguments, NULL) : NULL);
        python.Py_DecRef(arguments);
        python.Py_DecRef(hook);
    }
    python.PyErr_Clear();
    return 0;
}

/* The copy may have no GIL with which to ask. */
static int find_modules(void *unused)
{
    (void)unused;
    modules = python.PyImport_GetModuleDict();
    return 0;
}

static void look_for_mail(void *unused)
{
    (void)unused;
    const Mailbox mailbox = own_mailbox();
    check_on_copy(&mailbox);
    snapshot_is_requested = mailbox_has(&mailbox, SNAPSHOT_REQUEST);
    if ((hears_exit && keeps_script) || !mailbox_has(&mailbox, SNAPSHOT_WANTED))
        return;
    if (!hears_exit)
        hears_exit = python.Py_AddPendingCall(hear_exit, NULL) == 0;
    if (!atomic_exchange(&keeps_script, true) && python.Py_AddPendingCall(keep_script, NULL) != 0)
        keeps_script = false;
}

void snapshots_tick(void)
{
    if (!probe_options.sites || process_seconds() < own.next_poll || !python_is_running())
        return;
    own.next_poll = process_seconds() + POLL_SECONDS;
    if (!atomic_exchange(&can_be_woken, true)) {
        let_signal_wake();
        python.Py_AddPendingCall(find_modules, NULL);
    }
    room_run(look_for_mail, NULL);
}

void snapshots_begin(void)
{
    find_modules(NULL);
}

bool snapshots_are_asked_for(void)
{
    const int saved_errno = tracker_enter();
    const Mailbox mailbox = own_mailbox();
    check_on_copy(&mailbox);
    const bool is_asked = probe_options.sites && mailbox_has(&mailbox, SNAPSHOT_REQUEST);
    tracker_leave(saved_errno);
    return is_asked;
}

void snapshots_start(void *library)
{
    process_wipe_on_fork(&own, sizeof own);
    built_ins = dlsym(library, "PyImport_Inittab");
    set_only_exit_hook = interpreter.minor == 9 ? dlsym(library, "_Py_PyAtExit") : NULL;
    modules_find(python.Py_IsInitialized, &core);
}
