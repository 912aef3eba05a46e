#include "harness/tree/tree.h"

#include "base/memory.h"
#include "os/self.h"

size_t tree_index(const Tree *tree, OsPid pid)
{
    size_t i = 0;
    while (i < tree->count && tree->members[i].process.pid != pid)
        i++;
    return i;
}

static bool has_child(const Tree *tree, const Member *parent)
{
    for (const Member *member = tree->members; member < tree->members + tree->count; member++)
        if (member->process.parent == parent->process.pid && !member->process.zombie)
            return true;
    return false;
}

/* A launcher that only waits for a stopped child does no work either. */
bool tree_is_stopped(const Tree *tree)
{
    bool has_any = false;
    for (const Member *member = tree->members; member < tree->members + tree->count; member++)
        has_any = has_any || (tree_is_workload(tree, member) && member->process.stopped);
    for (const Member *member = tree->members; has_any && member < tree->members + tree->count;
         member++)
        if (tree_is_workload(tree, member) && !member->process.stopped && !has_child(tree, member))
            return false;
    return has_any;
}

double tree_crowding(const Tree *tree)
{
    /* Any further spacing would leave the ceiling unchecked for too long. */
    static const double FEW = 40, MOST_CROWDING = 5;
    return fmin(fmax((double)tree->count / FEW, 1), MOST_CROWDING);
}

bool tree_has(const Tree *tree, OsPid pid)
{
    return tree_index(tree, pid) < tree->count;
}

/* soak itself is left out, should it be attached to its own shell. */
static void add_if_child(OsPid pid, void *context)
{
    Tree *tree = context;
    OsProcess process;
    if (pid != os_self_pid() && !tree_has(tree, pid) && os_process_find(pid, &process) &&
        tree_has(tree, process.parent))
        APPEND(tree->members, tree->count, (Member){.process = process});
}

Tree tree_empty(void)
{
    return (Tree){.lists_children = os_lists_children()};
}

bool tree_open(Tree *tree, OsPid root, bool root_is_guard)
{
    *tree = tree_empty();
    tree->guard = root_is_guard ? root : 0;
    OsProcess process;
    if (!os_process_find(root, &process) || process.zombie)
        return false;
    APPEND(tree->members, tree->count, (Member){.process = process});
    tree_refresh(tree);
    return true;
}

void tree_close(Tree *tree)
{
    free(tree->members);
    *tree = (Tree){0};
}

static bool drop_the_dead(Tree *tree)
{
    size_t kept = 0;
    const uint64_t departures = tree->departures;
    bool changed = false;
    for (size_t i = 0; i < tree->count; i++) {
        const OsProcess old = tree->members[i].process;
        OsProcess now;
        const bool there = os_process_find(old.pid, &now) && now.started == old.started;
        if (!old.zombie && (!there || now.zombie))
            tree->departures++;
        if (!there)
            continue;
        changed = changed || now.forked != old.forked;
        if (kept != i)
            tree->members[kept] = tree->members[i];
        tree->members[kept++].process = now;
    }
    tree->count = kept;
    return changed || tree->departures != departures;
}

bool tree_refresh(Tree *tree)
{
    const bool changed = drop_the_dead(tree);
    const size_t known = tree->count;
    for (size_t i = 0; tree->lists_children && i < tree->count; i++) {
        const OsProcess parent = tree->members[i].process; /* the array may move */
        if (!parent.zombie)
            os_process_each_child(&parent, add_if_child, tree);
    }
    for (size_t before = 0; !tree->lists_children && before != tree->count;) {
        before = tree->count;
        os_each_process(add_if_child, tree);
    }
    tree->changes += changed || tree->count != known ? 1 : 0;
    return changed || tree->count != known;
}

Roster tree_roster(const Tree *tree)
{
    Roster roster = {0};
    for (size_t i = 0; i < tree->count; i++)
        if (tree_is_workload(tree, &tree->members[i]))
            APPEND(roster.items, roster.count, tree->members[i].process);
    return roster;
}

void tree_adopt(Tree *tree, const Roster *roster)
{
    for (size_t i = 0; i < roster->count; i++) {
        const OsProcess *listed = &roster->items[i];
        OsProcess now;
        if (!tree_has(tree, listed->pid) && os_process_find(listed->pid, &now) &&
            now.started == listed->started) {
            APPEND(tree->members, tree->count, (Member){.process = now});
            tree->changes++;
        }
    }
}

Roster roster_copy(const Roster *roster)
{
    Roster copy = {0};
    for (size_t i = 0; i < roster->count; i++)
        APPEND(copy.items, copy.count, roster->items[i]);
    return copy;
}

bool roster_has(const Roster *roster, OsPid pid)
{
    for (size_t i = 0; i < roster->count; i++)
        if (roster->items[i].pid == pid)
            return true;
    return false;
}

void roster_free(Roster *roster)
{
    free(roster->items);
    *roster = (Roster){0};
}
