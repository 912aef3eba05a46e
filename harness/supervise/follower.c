#include "harness/supervise/follower.h"

#include "base/memory.h"
#include "harness/sample/footprint.h"
#include "os/clock.h"

/* What is gone sooner was only passing, as `server --version` is, or a daemon's first process. */
static const double SETTLING_SECONDS = 0.3;
/* For a less likely successor: a worker that outlives its parent, or a cgroup's new program. */
static const double LONG_SETTLING_SECONDS = 3;
/* Searching takes a hundredth of the time at most, and a twentieth while a slot is waiting. */
static const double SEARCH_SECONDS = 0.25, SEARCH_SPACING = 100;
static const double EAGER_SEARCH_SECONDS = 0.05, EAGER_SEARCH_SPACING = 20;

/* A process that could have a slot, and has none. */
struct Newcomer {
    OsProcess process;
    double seen_at;
    bool is_orphan;
};

static bool is_same(const OsProcess *a, const OsProcess *b)
{
    return a->pid == b->pid && a->started == b->started;
}

static bool is_empty(const ServiceSlot *slot)
{
    return !isnan(slot->left_at);
}

static ServiceSlot slot_for(const OsProcess *process)
{
    return (ServiceSlot){*process,
                         finder_program_of(process->pid),
                         os_process_title(process->pid),
                         os_process_watch(process->pid),
                         NAN,
                         UNKNOWN_EXIT};
}

static void slot_free(ServiceSlot *slot)
{
    free(slot->program);
    free(slot->title);
    os_close(&slot->end);
}

static double resident_bytes_under(OsPid pid)
{
    Tree tree;
    const double bytes = tree_open(&tree, pid, false) ? footprint_glance(&tree) : 0;
    tree_close(&tree);
    return bytes;
}

static void put_largest_first(Follower *follower)
{
    double most = 0;
    for (size_t i = 0; i < follower->slot_count; i++) {
        const ServiceSlot slot = follower->slots[i];
        const double bytes = resident_bytes_under(slot.process.pid);
        if (bytes > most) {
            most = bytes;
            follower->slots[i] = follower->slots[0];
            follower->slots[0] = slot;
        }
    }
}

/* Whether none of the others is its ancestor. */
static bool is_top(OsProcess process, const Roster *found)
{
    do {
        if (roster_has(found, process.parent))
            return false;
    } while (os_process_find(process.parent, &process));
    return true;
}

bool follower_open(Follower *follower, const Attachment *attachment, Roster *found, Error *error)
{
    if (!finder_open(&follower->finder, attachment, found, error))
        return false;
    for (size_t i = 0; i < found->count; i++)
        if (!follower_searches(follower) || is_top(found->items[i], found))
            APPEND(follower->slots, follower->slot_count, slot_for(&found->items[i]));
    if (follower_searches(follower))
        put_largest_first(follower);
    return true;
}

void follower_close(Follower *follower)
{
    finder_close(&follower->finder);
    for (size_t i = 0; i < follower->slot_count; i++)
        slot_free(&follower->slots[i]);
    free(follower->slots);
    free(follower->newcomers);
    events_free(&follower->outages.gaps);
    *follower = (Follower){0};
}

bool follower_searches(const Follower *follower)
{
    return follower->finder.pattern || follower->finder.cgroup;
}

bool follower_is_active(const Follower *follower)
{
    return follower_searches(follower) || follower->slot_count > 1;
}

double follower_down_since(const Follower *follower)
{
    double since = NAN;
    for (size_t i = 0; follower_searches(follower) && i < follower->slot_count; i++) {
        const ServiceSlot *slot = &follower->slots[i];
        if (!string_equal(slot->program, follower->slots[0].program))
            continue;
        if (!is_empty(slot))
            return NAN;
        since = fmax(since, slot->left_at);
    }
    return since;
}

void follower_check(Follower *follower, double now)
{
    for (size_t i = 0; follower_is_active(follower) && i < follower->slot_count; i++) {
        ServiceSlot *slot = &follower->slots[i];
        OsProcess process;
        if (is_empty(slot) || (os_process_find(slot->process.pid, &process) &&
                               is_same(&process, &slot->process) && !process.zombie))
            continue;
        slot->left_at = now;
        slot->exit = os_process_exit(slot->process.pid, slot->end);
        os_close(&slot->end);
        outages_depart(&follower->outages, now);
        follower->has_news = true;
        follower->next_search = now;
    }
}

static bool has_slot(const Follower *follower, const OsProcess *process)
{
    for (size_t i = 0; i < follower->slot_count; i++)
        if (is_same(&follower->slots[i].process, process))
            return true;
    return false;
}

static Newcomer newcomer_for(const Follower *follower, const OsProcess *process, const Tree *tree,
                             double now)
{
    for (size_t i = 0; i < follower->newcomer_count; i++)
        if (is_same(&follower->newcomers[i].process, process))
            return follower->newcomers[i];
    return (Newcomer){*process, now, tree_has(tree, process->pid)};
}

/* A process may have become another program since it got its slot, as a start-up script does. */
static Strings update_programs(Follower *follower)
{
    Strings programs = {0};
    for (ServiceSlot *slot = follower->slots; slot < follower->slots + follower->slot_count;
         slot++) {
        char *program = is_empty(slot) ? NULL : finder_program_of(slot->process.pid);
        if (program && *program)
            string_replace(&slot->program, program);
        free(program);
        strings_add(&programs, slot->program);
    }
    return programs;
}

static Roster search(Follower *follower, const Tree *tree, double now)
{
    Strings programs = update_programs(follower);
    const Roster found = finder_find(&follower->finder, &programs);
    strings_free(&programs);
    Newcomer *newcomers = NULL;
    size_t count = 0;
    for (const OsProcess *process = found.items; process < found.items + found.count; process++)
        if (!has_slot(follower, process) && is_top(*process, &found))
            APPEND(newcomers, count, newcomer_for(follower, process, tree, now));
    free(follower->newcomers);
    follower->newcomers = newcomers;
    follower->newcomer_count = count;
    return found;
}

static ServiceSlot *empty_slot_of(const Follower *follower, OsPid pid)
{
    char *program = finder_program_of(pid);
    ServiceSlot *found = NULL;
    for (size_t i = follower->slot_count; i-- > 0;)
        if (is_empty(&follower->slots[i]) && string_equal(follower->slots[i].program, program))
            found = &follower->slots[i];
    free(program);
    return found;
}

/* The slot that the newcomer may take by now, or NULL. */
static ServiceSlot *slot_due_to(const Follower *follower, const Newcomer *newcomer, double now)
{
    ServiceSlot *slot = empty_slot_of(follower, newcomer->process.pid);
    const double age = now - newcomer->seen_at, down_since = follower_down_since(follower);
    if (slot)
        return age >= (newcomer->is_orphan ? LONG_SETTLING_SECONDS : SETTLING_SECONDS) ? slot
                                                                                       : NULL;
    if (!follower->finder.cgroup || !(fmin(age, now - down_since) >= LONG_SETTLING_SECONDS) ||
        isnan(down_since))
        return NULL;
    const bool is_leftover = newcomer->is_orphan || newcomer->seen_at < down_since;
    return is_leftover && finder_is_tool(newcomer->process.pid) ? NULL : follower->slots;
}

static void slot_newcomers(Follower *follower, double now)
{
    for (size_t i = 0; i < follower->newcomer_count; i++) {
        const Newcomer *newcomer = &follower->newcomers[i];
        ServiceSlot *slot = slot_due_to(follower, newcomer, now);
        if (!slot)
            continue;
        slot_free(slot);
        *slot = slot_for(&newcomer->process);
        outages_return(&follower->outages, newcomer->seen_at, now);
        follower->has_news = true;
    }
}

/* All that is in a cgroup counts at once. What matches a pattern has to stay for a moment. */
static bool enlarge(const Follower *follower, const Roster *found, Tree *tree, double now)
{
    const size_t before = tree->count;
    if (follower->finder.cgroup)
        tree_adopt(tree, found);
    for (size_t i = 0; i < follower->newcomer_count; i++)
        if (now - follower->newcomers[i].seen_at >= SETTLING_SECONDS)
            tree_adopt(tree, &(Roster){&follower->newcomers[i].process, 1});
    return tree->count != before;
}

bool follower_update(Follower *follower, Tree *tree, double now)
{
    follower_check(follower, now);
    if (!follower_searches(follower) || now < follower->next_search)
        return false;
    const double started = os_work_seconds();
    Roster found = search(follower, tree, now);
    slot_newcomers(follower, now);
    const bool grew = enlarge(follower, &found, tree, now);
    roster_free(&found);
    const double cost = os_work_seconds() - started;
    follower->next_search = now + (isnan(follower_down_since(follower))
                                       ? fmax(SEARCH_SECONDS, SEARCH_SPACING * cost)
                                       : fmax(EAGER_SEARCH_SECONDS, EAGER_SEARCH_SPACING * cost));
    return grew;
}

bool follower_record(Follower *follower, Recording *recording, double second)
{
    Outages *outages = &follower->outages;
    outages->sampled_at = second;
    if (!follower->has_news)
        return false;
    if (outages->restarts > follower->recorded_restarts && recording->phase_count < MOST_PHASES)
        recording_add_phase(recording, "restart", second);
    follower->recorded_restarts = outages->restarts;
    events_remove(&recording->events, EVENT_OUTAGE); /* the last may have widened */
    for (size_t i = 0; i < outages->gaps.count; i++)
        events_add(&recording->events, outages->gaps.items[i]);
    follower->has_news = false;
    return true;
}

/* Of the empty slots whose process failed, the first to be left; or NULL. */
static const ServiceSlot *first_failure(const Follower *follower)
{
    const ServiceSlot *first = NULL;
    for (const ServiceSlot *slot = follower->slots; slot < follower->slots + follower->slot_count;
         slot++)
        if (is_empty(slot) && exit_is_failure(slot->exit) &&
            (!first || slot->left_at < first->left_at))
            first = slot;
    return first;
}

/* Of the processes that left before the last sample. */
static void record_departures(const Follower *follower, const Secrets *secrets, Events *events)
{
    for (const ServiceSlot *slot = follower->slots; slot < follower->slots + follower->slot_count;
         slot++) {
        if (!(slot->left_at <= follower->outages.sampled_at))
            continue;
        char *title = string_copy(slot->title);
        secrets_redact(secrets, &title);
        events_add(events, (Event){EVENT_PROCESS_LEFT, .pid = slot->process.pid, .text = title,
                                   .second = slot->left_at});
        free(title);
    }
}

/* The run may have ended before a successor had time to settle. */
static bool is_coming_back(Follower *follower, const Tree *tree, double now)
{
    Roster found = search(follower, tree, now);
    roster_free(&found);
    for (size_t i = 0; i < follower->newcomer_count; i++)
        if (!follower->newcomers[i].is_orphan &&
            empty_slot_of(follower, follower->newcomers[i].process.pid) == follower->slots)
            return true;
    return false;
}

static void conclude_down(Follower *follower, const Tree *tree, Recording *recording)
{
    const double since = follower_down_since(follower);
    const bool returns = is_coming_back(follower, tree, recording->seconds);
    if (returns)
        outages_return(&follower->outages, recording->seconds, recording->seconds);
    follower->has_news = true;
    follower_record(follower, recording, recording->seconds);
    if (returns)
        return;
    events_add(&recording->events, (Event){EVENT_DOWN, .second = since});
    if (ended_as_planned(recording->ended)) {
        recording->ended = ENDED_FAILED;
        recording->failure = (Failure){FAILURE_GONE, follower->slots[0].exit};
    }
}

void follower_conclude(Follower *follower, const Tree *tree, const Secrets *secrets,
                       Recording *recording)
{
    if (!follower_searches(follower)) /* the last of them may have ended since the last look */
        follower_check(follower, recording->seconds);
    if (!isnan(follower_down_since(follower))) {
        conclude_down(follower, tree, recording);
        return;
    }
    record_departures(follower, secrets, &recording->events);
    const ServiceSlot *failed = first_failure(follower);
    if (failed && !follower_searches(follower) && ended_as_planned(recording->ended)) {
        recording->ended = ENDED_FAILED;
        recording->failure = (Failure){FAILURE_MEMBER, failed->exit};
    }
}
