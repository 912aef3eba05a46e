#include "harness/attach/entrant.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/patience.h"
#include "harness/runtimes/inject.h"
#include "harness/runtimes/probe/invitation.h"
#include "harness/runtimes/probe/table.h"
#include "os/clock.h"
#include "os/entry.h"
#include "os/file.h"

enum { MOST_ENTERED = 64 };
/* A process that comes later is entered once it has stayed this long, and so is no passing helper.
 */
static const double SETTLING_SECONDS = 3;
static const double ENTERING_SECONDS = 20, LEAVING_SECONDS = 2, RENEWING_SECONDS = 2;

typedef struct {
    OsPid pid;
    uint64_t started, image;
    double due; /* INFINITY once it has been tried */
    OsGuard guard;
} KnownProcess;

struct Entrant {
    bool heap, sites;
    OsScratch scratch;
    char *tables;
    OsGuard sweeper;
    double renewed_at;
    KnownProcess *processes;
    size_t count;
    bool has_begun;
    bool has_announced[RUNTIME_COUNT];
};

static Strings guard_words(void)
{
    Strings words = {0};
    strings_add(&words, "soak-guard");
    strings_add(&words, GUARD_ARGUMENT);
    return words;
}

static bool start_sweeper(Entrant *entrant, Error *error)
{
    Strings words = guard_words();
    strings_add(&words, entrant->scratch.root);
    const bool ok = os_guard_start(&entrant->sweeper, &words, error);
    strings_free(&words);
    os_wait(&(OsWait){entrant->sweeper.word}, 1, ok ? ENTERING_SECONDS : 0);
    return ok;
}

void entrant_renew_lease(Entrant *entrant)
{
    if (!entrant || os_seconds() < entrant->renewed_at + RENEWING_SECONDS)
        return;
    char *path = os_path_within(entrant->tables, INVITATION_LEASE);
    os_file_replace(path, &(Text){0});
    free(path);
    entrant->renewed_at = os_seconds();
}

Entrant *entrant_open(const Plan *plan, const OsProcess *lead, char **tables, Error *error)
{
    Entrant *entrant = memory_new(1, sizeof *entrant);
    *entrant = (Entrant){plan->heap, plan->sites, .sweeper = {0, OS_NO_HANDLE, OS_NO_HANDLE}};
    const char *obstacle = os_entry_obstacle(lead);
    const bool ok = (!obstacle || error_system(error, "%s", obstacle)) &&
                    os_scratch_open_for(&entrant->scratch, lead, error) &&
                    start_sweeper(entrant, error) &&
                    ((entrant->tables = os_scratch_add_folder(&entrant->scratch, "tables")) ||
                     error_system(error, "its temporary folder is full"));
    if (!ok) {
        entrant_close(entrant);
        return NULL;
    }
    inject_bring_probes(&entrant->scratch, true);
    entrant_renew_lease(entrant);
    *tables = string_copy(entrant->tables);
    return entrant;
}

void entrant_withdraw(Entrant *entrant)
{
    if (!entrant || !entrant->tables)
        return;
    char *lease = os_path_within(entrant->tables, INVITATION_LEASE);
    remove(lease);
    free(lease);
    for (size_t i = 0; i < entrant->count; i++)
        os_close(&entrant->processes[i].guard.lifeline);
}

void entrant_close(Entrant *entrant)
{
    if (!entrant)
        return;
    entrant_withdraw(entrant);
    const double end = os_seconds() + LEAVING_SECONDS;
    for (size_t i = 0; i < entrant->count; i++)
        os_guard_dismiss(&entrant->processes[i].guard, end - os_seconds());
    os_scratch_close(&entrant->scratch);
    os_guard_dismiss(&entrant->sweeper, LEAVING_SECONDS);
    free(entrant->processes);
    free(entrant->tables);
    free(entrant);
}

static KnownProcess *find_or_add(Entrant *entrant, const OsProcess *process, double now)
{
    for (KnownProcess *each = entrant->processes; each < entrant->processes + entrant->count;
         each++)
        if (each->pid == process->pid && each->started == process->started)
            return each;
    APPEND(entrant->processes, entrant->count,
           (KnownProcess){process->pid,
                          process->started,
                          process->image,
                          entrant->has_begun ? now + SETTLING_SECONDS : now,
                          {0, OS_NO_HANDLE, OS_NO_HANDLE}});
    return &entrant->processes[entrant->count - 1];
}

static void remove_tables(const Entrant *entrant, OsPid pid)
{
    Strings names = {0};
    os_folder_list(entrant->tables, &names);
    for (size_t i = 0; i < names.count; i++) {
        char *path = os_path_within(entrant->tables, names.items[i]);
        if (strtol(names.items[i], NULL, 10) == pid)
            remove(path);
        free(path);
    }
    strings_free(&names);
}

/* A process that has called exec has lost its probe, whose last readings must not stand. It is
 * entered again as a new process. */
static void forget_ended_processes(Entrant *entrant)
{
    size_t kept = 0;
    for (KnownProcess *each = entrant->processes; each < entrant->processes + entrant->count;
         each++) {
        OsProcess process;
        const bool lives = os_process_find(each->pid, &process) && process.started == each->started;
        if (lives && (process.image == each->image || !process.image)) {
            entrant->processes[kept++] = *each;
            continue;
        }
        if (lives)
            remove_tables(entrant, each->pid);
        os_guard_dismiss(&each->guard, LEAVING_SECONDS / 10);
    }
    entrant->count = kept;
}

/* A table that has only a reason is how a probe says that it stays out. */
static void write_refusal(const char *tables, OsPid pid, const char *clause)
{
    TableHeader header = {.language = TABLE_NATIVE, .version = TABLE_VERSION};
    snprintf(header.trouble, sizeof header.trouble, "%s", clause);
    char *path = string_printf("%s/%d.refusal", tables, pid);
    os_file_replace(path, &(Text){(char *)&header, sizeof header});
    free(path);
}

static const char *obstacle_to(const Entrant *entrant, const OsProcess *process, const char *probes)
{
    char *others = os_process_variable(process, PROBES_FOLDER_VARIABLE),
         *seen = string_printf("/proc/%d/root%s", process->reader, probes);
    const bool is_reached = os_file_facts(seen).id == os_file_facts(entrant->scratch.folder).id;
    const char *obstacle = os_entry_obstacle(process);
    obstacle = obstacle ? obstacle
               : others ? "another soak started it"
               : !is_reached
                   ? "it is in another container than the first. Watch it by its own --pid"
                   : NULL;
    free(seen);
    free(others);
    return obstacle;
}

static void await_entry(Entrant *entrant, const OsGuard *guard)
{
    for (const double end = os_seconds() + patience(ENTERING_SECONDS);
         !os_wait(&(OsWait){guard->word}, 1, RENEWING_SECONDS) && os_seconds() < end;)
        entrant_renew_lease(entrant);
}

static void enter(Entrant *entrant, const OsProcess *process, Runtime runtime, OsGuard *guard)
{
    char *probes = os_scratch_inside(&entrant->scratch, entrant->scratch.folder),
         *tables = os_scratch_inside(&entrant->scratch, entrant->tables),
         *invitation =
             string_printf("%d %d %d %s", process->pid, entrant->heap, entrant->sites, tables);
    Strings words = guard_words();
    strings_add(&words, RUNTIMES[runtime].name);
    Error error;
    const char *obstacle = obstacle_to(entrant, process, probes);
    if (!obstacle && !os_guard_start(guard, &words, &error))
        obstacle = error.message;
    if (obstacle) {
        write_refusal(entrant->tables, process->pid, obstacle);
    } else { /* not as arguments, since the folder's name is a secret */
        char *orders = string_printf("%s\n%s\n%s\n%s\n", probes, invitation,
                                     entrant->scratch.folder, entrant->tables);
        os_write(guard->lifeline, orders, strlen(orders));
        free(orders);
        await_entry(entrant, guard);
    }
    strings_free(&words);
    free(invitation);
    free(tables);
    free(probes);
}

static char *notice_for(const Entrant *entrant, const OsProcess *process, Runtime runtime)
{
    char *name = os_process_name(process->pid);
    const bool dumps = entrant->sites && RUNTIME_SUPPORT[runtime].attacher->dumps;
    char *notice = string_printf(
        "entering %s (pid %d): %s%s%s", name, process->pid,
        RUNTIME_SUPPORT[runtime].attacher->notice,
        entrant->heap ? RUNTIME_SUPPORT[runtime].attacher->forcing : "",
        dumps ? " If it leaks, a snapshot at the end may pause it for up to 5 s." : "");
    free(name);
    return notice;
}

void entrant_enter(Entrant *entrant, const Roster *roster, double now,
                   void (*say)(void *context, const char *sentence), void *context)
{
    if (!entrant)
        return;
    entrant_renew_lease(entrant);
    forget_ended_processes(entrant);
    for (const OsProcess *each = roster->items; each < roster->items + roster->count; each++) {
        OsProcess process; /* the roster may be from before an exec */
        if (!os_process_find(each->pid, &process) || process.started != each->started)
            continue;
        KnownProcess *known = find_or_add(entrant, &process, now);
        if (now < known->due || known - entrant->processes >= MOST_ENTERED)
            continue;
        known->due = INFINITY;
        OsRuntime found = os_process_runtime(each);
        const Runtime runtime = found.kind;
        os_runtime_close(&found);
        if (!RUNTIME_SUPPORT[runtime].attacher)
            continue;
        char *notice = notice_for(entrant, each, runtime);
        if (!entrant->has_announced[runtime])
            say(context, notice);
        free(notice);
        entrant->has_announced[runtime] = true;
        enter(entrant, each, runtime, &known->guard);
    }
    entrant->has_begun = entrant->has_begun || roster->count;
}

static int sweep(const char *root)
{
    OsScratch scratch = os_scratch_adopt(root);
    os_guard_report();
    os_guard_await_dismissal();
    os_scratch_close(&scratch);
    return 0;
}

static int guard_entry(const Attacher *attacher)
{
    enum { PROBES, INVITATION, OUTSIDE, TABLES, LINES };
    char lines[LINES][2 * LONGEST_FOLDER];
    for (size_t i = 0; i < LINES; i++) {
        if (!fgets(lines[i], sizeof lines[i], stdin))
            return 1;
        lines[i][strcspn(lines[i], "\n")] = '\0';
    }
    Invitation invitation;
    Entrance entrance = {.probes = lines[PROBES], lines[INVITATION], lines[OUTSIDE]};
    if (!invitation_read(entrance.invitation, &invitation) ||
        !os_process_find(invitation.pid, &entrance.process))
        return 1;
    entrance.sites = invitation.sites;
    const char *obstacle = attacher->enter(&entrance);
    if (obstacle)
        write_refusal(lines[TABLES], invitation.pid, obstacle);
    os_guard_report();
    if (obstacle && attacher->after_failure)
        attacher->after_failure(&entrance);
    if (obstacle || !attacher->leave)
        return 0;
    os_guard_await_dismissal();
    OsProcess now;
    if (os_process_find(invitation.pid, &now) && now.started == entrance.process.started &&
        now.image == entrance.process.image)
        attacher->leave(&entrance);
    return 0;
}

/* Its one argument is a runtime's name, or a folder to remove. */
int entrant_be_guard(int count, char **arguments)
{
    if (count != 1)
        return 2;
    os_guard_begin();
    const Attacher *attacher = RUNTIME_SUPPORT[runtime_named(arguments[0])].attacher;
    if (attacher)
        return guard_entry(attacher);
    return string_starts(os_path_name(arguments[0]), ".soak-") ? sweep(arguments[0]) : 2;
}
