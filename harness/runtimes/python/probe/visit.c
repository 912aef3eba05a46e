/* A visit to a Python that was already running. It is made by a thread of its own, which Python
 * treats as it does a daemon thread. That thread changes the program only while it has the GIL, so
 * no import and no os.fork is under way then. */
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "harness/runtimes/native/probe/room.h"
#include "harness/runtimes/probe/entering.h"
#include "harness/runtimes/probe/invitation.h"
#include "harness/runtimes/python/probe/python.h"

enum { NAP_MICROSECONDS = 50000 };
/* A turn with the GIL takes a five-hundredth of the time at most. */
static const double SHORTEST_GAP_SECONDS = 0.1, COST_SPACING = 500;

static Invitation invitation;
static atomic_bool is_visited;

/* What is loaded or first called later gets its hooks at a later turn. */
static double take_turn(void)
{
    const double work_before = process_work_seconds();
    const int saved_errno = tracker_enter();
    if (probe_options.sites)
        hooks_bind(true);
    if (probe_options.heap)
        arenas_ask_python();
    tracker_leave(saved_errno);
    if (probe_options.heap)
        torch_tick();
    snapshots_serve();
    return process_seconds() + SHORTEST_GAP_SECONDS +
           COST_SPACING * (process_work_seconds() - work_before);
}

/* Takes turns until the invitation lapses. The GIL is held on entry and on return. */
static void stay(void)
{
    double due = take_turn();
    void *thread = python.PyEval_SaveThread();
    while (!invitation_has_lapsed(&invitation)) {
        sampling_read_heap();
        usleep(NAP_MICROSECONDS);
        if (process_seconds() < due && !snapshots_are_asked_for())
            continue;
        python.PyEval_RestoreThread(thread);
        due = take_turn();
        thread = python.PyEval_SaveThread();
    }
    process_leave();
    snapshots_end();
    python.PyEval_RestoreThread(thread);
}

static void *visit(void *unused)
{
    int saved_errno = tracker_enter();
    const bool is_in = process_enter(invitation.folder, invitation.pid) && python_enter();
    tracker_leave(saved_errno);
    if (is_in && python_is_running()) {
        const int state = python.PyGILState_Ensure();
        saved_errno = tracker_enter();
        probe_options = (ProbeOptions){invitation.sites, invitation.heap};
        hooks_start_late();
        python_settle_in();
        tracker_leave(saved_errno);
        stay();
        objects_stop();
        hooks_bind(false);
        python.PyGILState_Release(state);
    }
    process_leave();
    tracker_enter();
    process_lock();
    live_clear();
    process_unlock();
    is_visited = false;
    return unused;
}

/* The thread is not in the child, so the hooks there only pass each call on. */
static void in_forked_child(void)
{
    process_forget_visit();
    is_visited = false;
}

EXPORTED Entering soak_enter(const char *text)
{
    static bool hears_forks;
    Invitation given;
    if (!invitation_read(text, &given))
        return ENTERING_FAILED;
    if (atomic_exchange(&is_visited, true))
        return strcmp(given.folder, invitation.folder) == 0 ? ENTERING_BEGUN : ENTERING_OCCUPIED;
    invitation = given;
    hears_forks = hears_forks || pthread_atfork(NULL, NULL, in_forked_child) == 0;
    room_start();
    pthread_t thread = 0;
    sigset_t all, former;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &former);
    is_visited = hears_forks && pthread_create(&thread, NULL, visit, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &former, NULL);
    if (!is_visited)
        return ENTERING_FAILED;
    pthread_setname_np(thread, "soak");
    pthread_detach(thread);
    return ENTERING_BEGUN;
}
