/* Imports are followed through the objects that the main thread frees, which needs no hook that the
 * program could see. An import's last act is to free the manager of its module's lock, so its end
 * is noticed even if the program then only sleeps. */
#include <math.h>

#include "harness/runtimes/python/probe/python.h"

/* Start-up is over once the main thread has spent this long outside imports, in all. */
static const double MOST_OTHER_SECONDS = 1;
/* An import that stays in one module for longer than the first is the program's work. So is any
 * that is still going after the second. */
static const double LONGEST_MODULE_SECONDS = 15, LONGEST_START_SECONDS = 120;
/* Finding any module frees more objects than the first. Inside an import, stacks are deep. */
enum { FREES_A_CHECK = 16, CHECKS_A_WALK = 64 };

PER_THREAD bool imports_are_followed;

/* The main thread's own. */
static Import current;
static double began, other_seconds, other_began;
static unsigned frees;

static _Atomic double deadline = INFINITY; /* of the import that is under way */
static atomic_bool is_over;

static void publish(bool is_importing)
{
    Writer *writer = process_lock();
    if (writer)
        writer_gauge(writer, GAUGE_OF_START_UP, is_importing && !is_over);
    process_unlock();
}

static void end_start_up(void)
{
    deadline = INFINITY;
    if (!atomic_exchange(&is_over, true))
        publish(false);
}

static void move_to(Import import, double now)
{
    const bool was_importing = current.locking_frame, is_importing = import.locking_frame;
    if (!is_importing)
        deadline = INFINITY;
    else if (!was_importing || import.module_code != current.module_code)
        deadline = fmin(now + LONGEST_MODULE_SECONDS, began + LONGEST_START_SECONDS);
    current = import;
    if (is_importing == was_importing)
        return;
    if (is_importing)
        other_seconds += now - other_began;
    else
        other_began = now;
    publish(is_importing);
}

static bool has_run_out(double now)
{
    return current.locking_frame ? now > deadline
                                 : other_seconds + now - other_began > MOST_OTHER_SECONDS;
}

static void check(bool has_import_ended)
{
    const double now = process_seconds();
    if (is_over || has_run_out(now)) {
        imports_are_followed = false;
        end_start_up();
    } else if (has_import_ended) {
        move_to((Import){0}, now);
    } else if (!current.locking_frame || frees % (FREES_A_CHECK * CHECKS_A_WALK) == 0) {
        move_to(frames_find_import(), now);
    }
}

void imports_on_free(void)
{
    const bool has_import_ended =
        current.locking_frame && frames_innermost() == current.locking_frame;
    if ((++frees % FREES_A_CHECK && !has_import_ended) || inside_tracker)
        return;
    if (!python_is_probed()) {
        imports_are_followed = false;
        return;
    }
    const int saved_errno = tracker_enter();
    if (!(began > 0) && python_is_running())
        began = other_began = process_seconds();
    if (began > 0)
        check(has_import_ended);
    tracker_leave(saved_errno);
}

void imports_start(void)
{
    imports_are_followed = true;
}

/* The main thread may be waiting inside an import, while other threads do the work. */
void imports_tick(void)
{
    if (isfinite(deadline) && python_is_probed() && process_seconds() > deadline)
        end_start_up();
}
