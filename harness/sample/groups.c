#include "harness/sample/groups.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "harness/sample/census.h"
#include "harness/sample/footprint.h"

enum { NO_GROUP = MOST_GROUPS, PARTS = 4, FEWEST_POINTS = 2 * (PARTS + 1), FEWEST_RECYCLED = 3 };
/* A process joins a group after this long, so that brief helpers make no groups. */
static const double SETTLING_SECONDS = 0.5, FIRST_SPACING_SECONDS = 0.05;
/* A life grew if it gained this much after its first fifth, and each part rose at this share
 * of the whole's rate. */
static const double LEAST_GAIN_BYTES = MIB(1), EVENNESS = 0.5;
/* A group is recycled if this share of its ended processes grew, and FEWEST_RECYCLED at least. */
static const double RECYCLED_SHARE = 0.6;

struct ProcessLife {
    OsPid pid;
    uint64_t started, image;
    double born;
    size_t group; /* NO_GROUP until it counts */
    bool is_named, is_seen;
    double spacing, seconds[LIFE_POINTS], bytes[LIFE_POINTS]; /* thinned as it goes on */
    size_t points;
};

static ProcessLife new_life(const OsProcess *process, double now)
{
    return (ProcessLife){process->pid, process->started, process->image,
                         now,          NO_GROUP,         .spacing = FIRST_SPACING_SECONDS};
}

/* Members keep their order, so the search starts where the last one ended. */
static ProcessLife *life_of(Groups *groups, const OsProcess *process, double now, size_t *cursor)
{
    for (size_t tried = 0; tried < groups->life_count; tried++) {
        ProcessLife *life = &groups->lives[(*cursor)++ % groups->life_count];
        if (life->pid == process->pid && life->started == process->started)
            return life;
    }
    const size_t added = APPEND(groups->lives, groups->life_count, new_life(process, now));
    return &groups->lives[added];
}

/* An only group is not in the record yet, so it can go without a trace. */
static void drop_only_group_if_unused(Groups *groups)
{
    for (size_t i = 0; i < groups->life_count; i++)
        if (groups->lives[i].group != NO_GROUP)
            return;
    if (groups->count == 1 && groups->items[0].ended == 0)
        free(groups->items[--groups->count].name);
}

/* It starts afresh as another program, which is no end for the group that it leaves. */
static void follow_exec(Groups *groups, ProcessLife *life, const OsProcess *process, double now)
{
    if (!process->image || process->image == life->image)
        return;
    const bool had_group = life->group != NO_GROUP;
    *life = new_life(process, now);
    if (had_group)
        drop_only_group_if_unused(groups);
}

static char *folded_title(OsPid pid)
{
    char *title = os_process_title(pid);
    char *rest = title + strcspn(title, " "); /* a program's own name may end in its version */
    char *folded = census_fold(rest),
         *whole = string_printf("%.*s%s", (int)(rest - title), title, folded);
    free(title);
    free(folded);
    return whole;
}

static void join_group(Groups *groups, ProcessLife *life, const Tree *tree,
                       const OsProcess *process)
{
    const bool has_parent = process->parent != tree->guard && tree_has(tree, process->parent);
    char *own = folded_title(process->pid),
         *parent = has_parent ? folded_title(process->parent) : NULL;
    char *name = string_printf("%s%s%s", parent ? parent : "", parent ? " > " : "", own);
    size_t i = 0;
    while (i < groups->count && strcmp(groups->items[i].name, name) != 0)
        i++;
    if (i == groups->count && i < MOST_GROUPS && *own)
        groups->items[groups->count++] = (Group){string_copy(name), NAN};
    life->is_named = true;
    life->group = i < groups->count ? i : NO_GROUP;
    if (life->group != NO_GROUP && groups->items[i].restarts < groups->items[i].ended)
        groups->items[i].restarts++;
    free(own);
    free(parent);
    free(name);
}

static void add_point(ProcessLife *life, double now, double bytes)
{
    if (isnan(bytes) || (life->points && now < life->seconds[life->points - 1] + life->spacing))
        return;
    if (life->points == LIFE_POINTS) {
        life->points /= 2;
        for (size_t i = 0; i < life->points; i++)
            life->seconds[i] = life->seconds[2 * i + 1], life->bytes[i] = life->bytes[2 * i + 1];
        life->spacing = (now - life->born) / (double)life->points;
    }
    life->seconds[life->points] = now;
    life->bytes[life->points++] = bytes;
}

/* Per second, or 0. The last point may already be of its exit. */
static double growth_of(const ProcessLife *life)
{
    if (life->points < FEWEST_POINTS)
        return 0;
    const size_t last = life->points - 2, first = last / (PARTS + 1);
    const double gain = life->bytes[last] - life->bytes[first],
                 rate = gain / (life->seconds[last] - life->seconds[first]);
    for (size_t part = 0; part < PARTS; part++) {
        const size_t from = first + part * (last - first) / PARTS,
                     to = first + (part + 1) * (last - first) / PARTS;
        if (life->bytes[to] - life->bytes[from] <
            EVENNESS * rate * (life->seconds[to] - life->seconds[from]))
            return 0;
    }
    return gain >= LEAST_GAIN_BYTES ? rate : 0;
}

static void remove_ended_lives(Groups *groups)
{
    size_t kept = 0;
    for (size_t i = 0; i < groups->life_count; i++) {
        ProcessLife *life = &groups->lives[i];
        if (life->is_seen) {
            life->is_seen = false;
            if (kept++ != i)
                groups->lives[kept - 1] = *life;
        } else if (life->group != NO_GROUP) {
            Group *group = &groups->items[life->group];
            group->ended++;
            group->grew += growth_of(life) > 0;
            group->grown_per_second += growth_of(life);
        }
    }
    groups->life_count = kept;
}

void groups_update(Groups *groups, const Tree *tree, double now)
{
    bool has_process[MOST_GROUPS] = {0};
    size_t cursor = 0;
    for (const Member *member = tree->members; member < tree->members + tree->count; member++) {
        if (!tree_is_workload(tree, member))
            continue;
        ProcessLife *life = life_of(groups, &member->process, now, &cursor);
        follow_exec(groups, life, &member->process, now);
        const double bytes =
            member->measured ? member->values[footprint_own_series()] : (double)NAN;
        life->is_seen = true;
        add_point(life, now, bytes);
        if (!life->is_named && now - life->born >= SETTLING_SECONDS)
            join_group(groups, life, tree, &member->process);
        if (life->group == NO_GROUP)
            continue;
        Group *group = &groups->items[life->group];
        group->private_bytes = (has_process[life->group] ? group->private_bytes : 0) + bytes;
        has_process[life->group] = true;
    }
    for (size_t i = 0; i < groups->count; i++)
        groups->items[i].private_bytes =
            has_process[i] ? groups->items[i].private_bytes : (double)NAN;
    remove_ended_lives(groups);
}

void groups_forget_processes(Groups *groups)
{
    groups->life_count = 0;
}

const Group *groups_find_recycled(const Groups *groups)
{
    for (const Group *group = groups->items; group < groups->items + groups->count; group++)
        if (group->grew >= FEWEST_RECYCLED && group->grew >= RECYCLED_SHARE * group->ended &&
            group->restarts > 0)
            return group;
    return NULL;
}

void groups_free(Groups *groups)
{
    for (size_t i = 0; i < groups->count; i++)
        free(groups->items[i].name);
    free(groups->lives);
}
