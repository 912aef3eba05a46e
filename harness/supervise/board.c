#include "harness/supervise/board.h"

#include "base/memory.h"
#include "os/clock.h"

bool board_open(Board *board, Error *error)
{
    *board = (Board){.lock = os_lock_new(),
                     .status = {.steps = NAN, .private_bytes = NAN, .total_steps = NAN}};
    bool ok = true;
    for (Bell bell = 0; bell < BELL_COUNT; bell++)
        ok = os_bell_open(&board->bells[bell], error) && ok;
    return ok;
}

void board_close(Board *board)
{
    for (Bell bell = 0; bell < BELL_COUNT; bell++)
        os_close(&board->bells[bell]);
    os_lock_free(board->lock);
    roster_free(&board->roster);
    roster_free(&board->found);
    events_free(&board->events);
    free(board->inbox);
}

double board_age(const Board *board)
{
    return round((os_seconds() - board->began) * 1e6) / 1e6;
}

Status board_status(Board *board)
{
    os_lock(board->lock);
    const Status status = board->status;
    os_unlock(board->lock);
    return status;
}

void board_set_stage(Board *board, Stage stage, Ended reason)
{
    os_lock(board->lock);
    board->status.stage = stage, board->status.reason = reason;
    os_unlock(board->lock);
    os_bell_ring(board->bells[BELL_METER]);
    os_bell_ring(board->bells[BELL_ANALYST]);
}

void board_hold_samples(Board *board, bool holds)
{
    os_lock(board->lock);
    board->status.holds_samples = holds;
    os_unlock(board->lock);
    os_bell_ring(board->bells[BELL_METER]);
}

void board_post(Board *board, Trigger trigger)
{
    os_lock(board->lock);
    APPEND(board->inbox, board->inbox_count, trigger);
    os_unlock(board->lock);
    os_bell_ring(board->bells[BELL_WATCH]);
}

size_t board_take_triggers(Board *board, Trigger **triggers)
{
    os_lock(board->lock);
    const size_t count = board->inbox_count;
    *triggers = board->inbox;
    board->inbox = NULL;
    board->inbox_count = 0;
    os_unlock(board->lock);
    return count;
}

void board_add_event(Board *board, Event event)
{
    os_lock(board->lock);
    events_add(&board->events, event);
    os_unlock(board->lock);
}

Events board_take_events(Board *board)
{
    os_lock(board->lock);
    const Events events = board->events;
    board->events = (Events){0};
    os_unlock(board->lock);
    return events;
}

void board_want_sample(Board *board, PaceAdvice advice)
{
    os_lock(board->lock);
    board->wanted = MAX_OF(board->wanted, advice);
    os_unlock(board->lock);
    os_bell_ring(board->bells[BELL_METER]);
}

void board_set_roster(Board *board, Roster roster)
{
    os_lock(board->lock);
    roster_free(&board->roster);
    board->roster = roster;
    board->roster_version++;
    os_unlock(board->lock);
}

void board_set_found(Board *board, Roster found)
{
    os_lock(board->lock);
    roster_free(&board->found);
    board->found = found;
    os_unlock(board->lock);
}

Roster board_take_found(Board *board)
{
    os_lock(board->lock);
    const Roster found = board->found;
    board->found = (Roster){0};
    os_unlock(board->lock);
    return found;
}

bool board_update_roster(Board *board, Roster *copy, uint64_t *version)
{
    os_lock(board->lock);
    const bool newer = board->roster_version != *version;
    if (newer) {
        roster_free(copy);
        *copy = roster_copy(&board->roster);
        *version = board->roster_version;
    }
    os_unlock(board->lock);
    return newer;
}
