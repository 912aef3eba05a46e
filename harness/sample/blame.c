#include "harness/sample/blame.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* Until it is this old, a process may still give itself a title, so its name is read again. */
static const double SETTLING_SECONDS = 2;
/* A peak stands for this share of its suspect's life. That outlasts the longest teardown that a
 * verdict of growth allows, but a start-up step or a brief helper does not keep the blame. */
static const double STANDING_SHARE = 1.0 / 3;
static const double YOUNG_SHARE = 0.1; /* of the run's age */

/* Each time the run's age doubles, every member's values are marked. So the older mark always
 * lies between a quarter and a half of the way, past start-up; a newcomer's marks are zero. */
static void mark_members(Blame *blame, Tree *tree, double age)
{
    blame->next_mark = 2 * age;
    for (size_t i = 0; i < tree->count; i++) {
        Member *member = &tree->members[i];
        memcpy(member->marks[0], member->marks[1], sizeof member->values);
        for (size_t id = 0; id < SERIES_COUNT; id++)
            if (member->measured && !isnan(member->values[id]))
                member->marks[1][id] = member->values[id];
    }
}

static bool is_young(const Member *member, double age)
{
    return age - member->first_seen < YOUNG_SHARE * age;
}

/* Where helpers come and go, the latest has gained only what it holds beyond the others. */
static const Member *find_grower(const Tree *tree, SeriesId id, double age, double exited_peak)
{
    const Member *grower = NULL;
    double most = 0;
    for (const Member *member = tree->members; member < tree->members + tree->count; member++) {
        const double rise =
            member->values[id] - (is_young(member, age) ? exited_peak : member->marks[0][id]);
        if (member->measured && rise > most)
            most = rise, grower = member;
    }
    return grower;
}

static void name_suspect(Suspect *suspect, const OsProcess *process)
{
    char *title = os_process_title(process->pid);
    free(suspect->name);
    suspect->name = string_printf("%s (pid %d)", title, process->pid);
    suspect->pid = process->pid, suspect->image = process->image;
    free(title);
}

static void take_peak(Suspect *suspect, const Tree *tree, SeriesId id, double total, double age)
{
    if (!tree_has(tree, suspect->pid))
        suspect->exited_peak = fmax(suspect->exited_peak, suspect->young_value);
    const Member *grower = find_grower(tree, id, age, suspect->exited_peak);
    if (!grower) {
        free(suspect->name);
        *suspect = (Suspect){.exited_peak = suspect->exited_peak};
        return;
    }
    const double life = age - grower->first_seen;
    if (grower->process.pid != suspect->pid || grower->process.image != suspect->image ||
        life < SETTLING_SECONDS)
        name_suspect(suspect, &grower->process);
    suspect->peak = total;
    suspect->stands_until = age + STANDING_SHARE * life;
    suspect->young_value = is_young(grower, age) ? grower->values[id] : 0;
}

void blame_update(Blame *blame, Tree *tree, const double totals[SERIES_COUNT], double age)
{
    for (Member *member = tree->members; member < tree->members + tree->count; member++)
        member->first_seen = member->first_seen > 0 ? member->first_seen : age;
    if (age >= blame->next_mark && !isnan(totals[SERIES_PRIVATE]))
        mark_members(blame, tree, age);
    for (SeriesId id = 0; id < SERIES_COUNT; id++) {
        Suspect *suspect = &blame->suspects[id];
        if (!isnan(totals[id]) && (totals[id] > suspect->peak || age > suspect->stands_until))
            take_peak(suspect, tree, id, totals[id], age);
    }
}

void blame_free(Blame *blame)
{
    for (size_t id = 0; id < SERIES_COUNT; id++)
        free(blame->suspects[id].name);
    *blame = (Blame){0};
}
