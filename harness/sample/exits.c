#include "harness/sample/exits.h"

#include "base/memory.h"
#include "base/text.h"
#include "os/signals.h"

/* Each child that is watched takes one of soak's descriptors. */
enum { MOST_CHILDREN = 64, FEWEST_FAILURES = 3 };
/* A briefer child that exits with an error is mostly a test, as grep is. */
static const double LASTING_SECONDS = 0.5;

struct WatchedChild {
    OsProcess process;
    char *name;
    double born, seen_at;
    OsHandle end;
};

/* NULL if there is no room for it. */
static ExitTally *tally_of(Exits *exits, const char *name)
{
    for (size_t i = 0; i < exits->tally_count; i++)
        if (string_equal(exits->tallies[i].name, name))
            return &exits->tallies[i];
    if (exits->tally_count == MOST_EXIT_TALLIES)
        return NULL;
    exits->tallies[exits->tally_count] = (ExitTally){string_copy(name)};
    return &exits->tallies[exits->tally_count++];
}

static void child_free(WatchedChild *child)
{
    os_close(&child->end);
    free(child->name);
}

static void count_end(Exits *exits, const WatchedChild *child)
{
    const Exit exit = os_process_exit(child->process.pid, child->end);
    const bool has_lasted = child->seen_at - child->born >= LASTING_SECONDS;
    ExitTally *tally = tally_of(exits, child->name);
    if (!tally)
        return;
    tally->ended++;
    tally->crashed += os_exit_is_crash(exit);
    tally->lasted += has_lasted;
    tally->failed += has_lasted && exit_is_failure(exit) && !os_exit_is_crash(exit) &&
                     !os_exit_was_asked_for(exit);
}

static void see(Exits *exits, const OsProcess *process, double now)
{
    WatchedChild *child = exits->children;
    while (child < exits->children + exits->child_count &&
           !(child->process.pid == process->pid && child->process.started == process->started))
        child++;
    if (child < exits->children + exits->child_count) {
        if (process->image && process->image != child->process.image) {
            free(child->name);
            child->name = os_process_name(process->pid);
        }
        child->process = *process;
        child->seen_at = now;
    } else if (exits->child_count < MOST_CHILDREN) {
        APPEND(exits->children, exits->child_count,
               (WatchedChild){*process, os_process_name(process->pid), now, now,
                              os_process_watch(process->pid)});
    }
}

void exits_update(Exits *exits, const Tree *tree, double now)
{
    for (const Member *member = tree->members; member < tree->members + tree->count; member++)
        if (tree_is_workload(tree, member) && member->process.parent != tree->guard &&
            tree_has(tree, member->process.parent))
            see(exits, &member->process, now);
    size_t kept = 0;
    for (WatchedChild *child = exits->children; child < exits->children + exits->child_count;
         child++) {
        if (child->seen_at == now) {
            exits->children[kept++] = *child;
            continue;
        }
        count_end(exits, child);
        child_free(child);
    }
    exits->child_count = kept;
}

const ExitTally *exits_find_crashing(const Exits *exits)
{
    const ExitTally *worst = NULL;
    for (const ExitTally *tally = exits->tallies; tally < exits->tallies + exits->tally_count;
         tally++)
        if (tally->crashed > (worst ? worst->crashed : 0))
            worst = tally;
    return worst;
}

const ExitTally *exits_find_failing(const Exits *exits)
{
    for (const ExitTally *tally = exits->tallies; tally < exits->tallies + exits->tally_count;
         tally++)
        if (tally->failed >= FEWEST_FAILURES && tally->failed >= tally->lasted / 2)
            return tally;
    return NULL;
}

void exits_free(Exits *exits)
{
    for (size_t i = 0; i < exits->tally_count; i++)
        free(exits->tallies[i].name);
    for (size_t i = 0; i < exits->child_count; i++)
        child_free(&exits->children[i]);
    free(exits->children);
}
