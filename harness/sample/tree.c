#include "harness/sample/tree.h"

#include <unistd.h>

#include "base/memory.h"

bool tree_has(const Tree *tree, pid_t pid)
{
    for (size_t i = 0; i < tree->count; i++)
        if (tree->members[i].stat.pid == pid)
            return true;
    return false;
}

/* soak itself is left out, should it be attached to its own shell. */
static void add_if_child(pid_t pid, void *context)
{
    Tree *tree = context;
    ProcStat stat;
    if (pid != getpid() && !tree_has(tree, pid) && proc_stat(pid, &stat) &&
        tree_has(tree, stat.parent))
        APPEND(tree->members, tree->count, (Member){.stat = stat});
}

bool tree_open(Tree *tree, pid_t root, bool root_is_guard)
{
    *tree = (Tree){.guard = root_is_guard ? root : 0, .lists_children = proc_lists_children()};
    ProcStat stat;
    if (!proc_stat(root, &stat) || stat.zombie)
        return false;
    APPEND(tree->members, tree->count, (Member){.stat = stat});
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
        const ProcStat old = tree->members[i].stat;
        ProcStat now;
        const bool there = proc_stat(old.pid, &now) && now.started == old.started;
        if (!old.zombie && (!there || now.zombie))
            tree->departures++;
        if (!there)
            continue;
        changed = changed || now.forked != old.forked;
        if (kept != i)
            tree->members[kept] = tree->members[i];
        tree->members[kept++].stat = now;
    }
    tree->count = kept;
    return changed || tree->departures != departures;
}

bool tree_refresh(Tree *tree)
{
    const bool changed = drop_the_dead(tree);
    const size_t known = tree->count;
    for (size_t i = 0; tree->lists_children && i < tree->count; i++) {
        const ProcStat parent = tree->members[i].stat; /* the array may move */
        if (!parent.zombie)
            proc_each_child(&parent, add_if_child, tree);
    }
    for (size_t before = 0; !tree->lists_children && before != tree->count;) {
        before = tree->count;
        proc_each_process(add_if_child, tree);
    }
    tree->changes += changed || tree->count != known ? 1 : 0;
    return changed || tree->count != known;
}
