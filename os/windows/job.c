/* A job is a job object, which ends its processes when soak's handle to it closes. A thread holds
 * each process open, to learn how it ends. */
#include "os/job.h"

#include <string.h>

#include "base/memory.h"
#include "os/thread.h"
#include "os/windows/launch.h"
#include "os/windows/process_list.h"

/* The job's messages may be lost, so it is also polled this often. The message of an
 * exit comes a little before the process has ended. */
enum { POLL_MS = 100, DYING_MS = 1000, MOST_PROCESSES = 4096 };

typedef struct {
    DWORD pid, parent;
    HANDLE handle;
    bool is_named, is_system_helper;
} JobMember;

struct OsJob {
    OsJob *next;
    OsPid guard, command;
    HANDLE object, port;
    OsThread *tracker;
    OsHandle bell;
    bool has_console, is_batch;
    bool is_over; /* the last news has been taken */
    /* The tracker's own. */
    JobMember *members;
    size_t member_count;
    bool command_runs;
    Exit last_exit; /* of the latest orphan to end, if the command did not end later */
    /* Under the lock. */
    OsJobNews *news;
    size_t news_count;
    double ended_cpu_seconds;
};

static SRWLOCK lock = SRWLOCK_INIT;
static OsJob *jobs;
static OsPid last_guard = -1;

static void each_process(const OsJob *job, OsPidVisitor *visit, void *context)
{
    const DWORD size = sizeof(JOBOBJECT_BASIC_PROCESS_ID_LIST) + MOST_PROCESSES * sizeof(ULONG_PTR);
    JOBOBJECT_BASIC_PROCESS_ID_LIST *list = memory_new(1, size);
    QueryInformationJobObject(job->object, JobObjectBasicProcessIdList, list, size, NULL);
    const ULONG_PTR *pids = list->ProcessIdList;
    for (DWORD i = 0; i < list->NumberOfProcessIdsInList; i++)
        visit((OsPid)pids[i], context);
    free(list);
}

static JobMember *member_of(const OsJob *job, DWORD pid)
{
    for (size_t i = 0; i < job->member_count; i++)
        if (job->members[i].pid == pid)
            return &job->members[i];
    return NULL;
}

/* A process that is only starting may have no name yet. */
static void learn_name(JobMember *member)
{
    char path[MAX_PATH];
    if (member->is_named || !QueryFullProcessImageNameA(member->handle, PROCESS_NAME_NATIVE, path,
                                                        &(DWORD){sizeof path}))
        return;
    const char *slash = strrchr(path, '\\');
    member->is_named = true;
    member->is_system_helper = slash && program_is_system_helper(slash + 1);
}

/* The pid of a process that has gone may already be another's. */
static void add_member(OsPid pid, void *context)
{
    OsJob *job = context;
    HANDLE handle =
        member_of(job, (DWORD)pid)
            ? NULL
            : OpenProcess(SYNCHRONIZE | PROCESS_QUERY_LIMITED_INFORMATION, FALSE, (DWORD)pid);
    PROCESS_BASIC_INFORMATION about = {0};
    BOOL is_ours = TRUE; /* where the system will not say, as under Wine */
    if (!handle)
        return;
    IsProcessInJob(handle, job->object, &is_ours);
    NtQueryInformationProcess(handle, ProcessBasicInformation, &about, sizeof about, NULL);
    if (is_ours)
        APPEND(job->members, job->member_count,
               (JobMember){(DWORD)pid, (DWORD)about.InheritedFromUniqueProcessId, handle});
    else
        CloseHandle(handle);
}

static void post_news(OsJob *job, OsJobTopic topic, Exit exit)
{
    AcquireSRWLockExclusive(&lock);
    APPEND(job->news, job->news_count, (OsJobNews){topic, exit, job->ended_cpu_seconds});
    os_bell_ring(job->bell);
    ReleaseSRWLockExclusive(&lock);
}

/* The job's total, less what the living have used. */
static void count_ended_cpu(OsJob *job)
{
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION all = {0};
    QueryInformationJobObject(job->object, JobObjectBasicAccountingInformation, &all, sizeof all,
                              NULL);
    double ticks = (double)(all.TotalUserTime.QuadPart + all.TotalKernelTime.QuadPart);
    for (size_t i = 0; i < job->member_count; i++) {
        FILETIME times[4] = {0}; /* made, ended, kernel and user */
        GetProcessTimes(job->members[i].handle, &times[0], &times[1], &times[2], &times[3]);
        ticks -= (double)(filetime_ticks(times[2]) + filetime_ticks(times[3]));
    }
    AcquireSRWLockExclusive(&lock);
    job->ended_cpu_seconds = fmax(job->ended_cpu_seconds, ticks * TICK_SECONDS);
    ReleaseSRWLockExclusive(&lock);
}

/* A process keeps its dead parent's pid, which a later process may have taken. */
static bool has_parent(const OsJob *job, const JobMember *child)
{
    const JobMember *parent = member_of(job, child->parent);
    return parent && process_started(parent->handle) <= process_started(child->handle);
}

/* A process with a living parent is that parent's concern. */
static void remove_member(OsJob *job, size_t index)
{
    const JobMember dead = job->members[index];
    const bool is_orphan = !has_parent(job, &dead) && !dead.is_system_helper;
    DWORD code;
    const Exit exit = GetExitCodeProcess(dead.handle, &code) ? (Exit){code, NAN} : UNKNOWN_EXIT;
    CloseHandle(dead.handle);
    memmove(job->members + index, job->members + index + 1,
            (--job->member_count - index) * sizeof dead);
    count_ended_cpu(job);
    if (job->command_runs && dead.pid == (DWORD)job->command) {
        job->command_runs = false;
        job->last_exit = (Exit){0, NAN};
        post_news(job, OS_JOB_COMMAND_EXITED, exit);
    } else if (is_orphan) {
        job->last_exit = exit;
        if (os_exit_is_crash(exit))
            post_news(job, OS_JOB_ORPHAN_CRASHED, exit);
    }
}

/* Children come after their parents, and are removed first where both have ended. */
static void remove_exited_members(OsJob *job, DWORD dying)
{
    for (size_t i = job->member_count; i-- > 0;) {
        learn_name(&job->members[i]);
        if (WaitForSingleObject(job->members[i].handle,
                                job->members[i].pid == dying ? DYING_MS : 0) == WAIT_OBJECT_0)
            remove_member(job, i);
    }
}

static bool is_empty(const OsJob *job)
{
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION all = {0};
    QueryInformationJobObject(job->object, JobObjectBasicAccountingInformation, &all, sizeof all,
                              NULL);
    return !job->member_count && !all.ActiveProcesses;
}

static void track_members(void *context)
{
    OsJob *job = context;
    while (!is_empty(job)) {
        DWORD message = 0;
        ULONG_PTR key;
        OVERLAPPED *pid = NULL; /* that is how a job sends it */
        GetQueuedCompletionStatus(job->port, &message, &key, &pid, POLL_MS);
        if (message == JOB_OBJECT_MSG_NEW_PROCESS) {
            add_member((OsPid)(uintptr_t)pid, job);
            continue;
        }
        each_process(job, add_member, job);
        remove_exited_members(job, (DWORD)(uintptr_t)pid);
    }
    post_news(job, OS_JOB_EMPTY, job->last_exit);
}

static bool make_object(OsJob *job, Error *error)
{
    job->object = CreateJobObjectW(NULL, NULL);
    job->port = CreateIoCompletionPort(INVALID_HANDLE_VALUE, NULL, 0, 1);
    /* A program that waits in a crash's dialog would look stable. */
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
                                                       JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION};
    JOBOBJECT_ASSOCIATE_COMPLETION_PORT port = {job, job->port};
    return (SetInformationJobObject(job->object, JobObjectExtendedLimitInformation, &limits,
                                    sizeof limits) &&
            SetInformationJobObject(job->object, JobObjectAssociateCompletionPortInformation, &port,
                                    sizeof port)) ||
           error_system(error, "cannot make a job object: %s", win32_message(GetLastError()));
}

static bool start(OsJob *job, const OsLaunch *launch, Error *error)
{
    PROCESS_INFORMATION process;
    if (!os_bell_open(&job->bell, error) || !make_object(job, error) ||
        !launch_suspended(launch, &process, &job->is_batch, error))
        return false;
    job->command = (OsPid)process.dwProcessId;
    job->command_runs = true;
    APPEND(job->members, job->member_count, (JobMember){process.dwProcessId, 0, process.hProcess});
    const bool ok = (AssignProcessToJobObject(job->object, process.hProcess) ||
                     error_system(error, "cannot put the program in a job object: %s",
                                  win32_message(GetLastError()))) &&
                    (job->tracker = os_thread_start(track_members, job, error));
    if (ok) {
        job->has_console = launch->streams[OS_INPUT] == os_standard(OS_INPUT);
        if (job->has_console)
            console_restore();
        ResumeThread(process.hThread);
    } else {
        TerminateProcess(process.hProcess, OS_EXIT_NOT_STARTED);
        CloseHandle(process.hProcess);
    }
    CloseHandle(process.hThread);
    return ok;
}

static void release(OsJob *job)
{
    CloseHandle(job->object);
    CloseHandle(job->port);
    os_close(&job->bell);
    free(job->members);
    free(job->news);
    free(job);
}

OsJob *os_job_start(const OsLaunch *launch, Error *error)
{
    OsJob *job = memory_new(1, sizeof *job);
    if (!start(job, launch, error)) {
        release(job);
        return NULL;
    }
    AcquireSRWLockExclusive(&lock);
    job->guard = --last_guard;
    job->next = jobs;
    jobs = job;
    ReleaseSRWLockExclusive(&lock);
    return job;
}

void os_job_close(OsJob *job)
{
    if (!job)
        return;
    os_job_kill(job);
    os_thread_join(&job->tracker);
    if (job->has_console)
        console_prepare();
    AcquireSRWLockExclusive(&lock);
    OsJob **link = &jobs;
    while (*link != job)
        link = &(*link)->next;
    *link = job->next;
    ReleaseSRWLockExclusive(&lock);
    release(job);
}

OsHandle os_job_handle(const OsJob *job)
{
    return job && !job->is_over ? job->bell : OS_NO_HANDLE;
}

bool os_job_next_news(OsJob *job, OsJobNews *news)
{
    if (!job)
        return false;
    AcquireSRWLockExclusive(&lock);
    const bool any = job->news_count > 0;
    if (any) {
        *news = job->news[0];
        memmove(job->news, job->news + 1, --job->news_count * sizeof *news);
        job->is_over = news->topic == OS_JOB_EMPTY;
    }
    if (!job->news_count)
        os_bell_silence(job->bell);
    ReleaseSRWLockExclusive(&lock);
    return any;
}

/* The console has told the workload already. When it closes, soak has only seconds to save. */
void os_job_pass_on(const OsJob *job, OsSignal signal)
{
    if (signal == OS_SIGNAL_HANG_UP)
        os_job_kill(job);
}

/* Windows has no way to ask one program: a console's events would reach soak's caller too. */
void os_job_ask_to_end(const OsJob *job)
{
    os_job_kill(job);
}

void os_job_kill(const OsJob *job)
{
    if (job)
        TerminateJobObject(job->object, STATUS_CONTROL_C_EXIT);
}

/* A job object cannot be lost. */
void os_job_kill_strays(const OsJob *job, const OsProcess *known, size_t count)
{
    (void)known, (void)count;
    os_job_kill(job);
}

OsPid os_job_command(const OsJob *job)
{
    return job->command;
}

/* Nothing marks a daemon here. */
bool os_job_has_only_daemons(const OsJob *job)
{
    (void)job;
    return false;
}

/* cmd asks "Terminate batch job (Y/N)?" */
bool os_job_hangs_at_interrupt(const OsJob *job)
{
    return job && job->is_batch;
}

OsPid os_job_guard(const OsJob *job)
{
    return job->guard;
}

/* Under the lock. */
static const OsJob *job_of(OsPid guard)
{
    const OsJob *job = jobs;
    while (job && job->guard != guard)
        job = job->next;
    return job;
}

/* Only a job's own session asks for it, and not while closing it. */
void job_each_process(OsPid guard, OsPidVisitor *visit, void *context)
{
    AcquireSRWLockShared(&lock);
    const OsJob *job = job_of(guard);
    ReleaseSRWLockShared(&lock);
    if (job)
        each_process(job, visit, context);
}

double job_ended_cpu_seconds(OsPid guard)
{
    AcquireSRWLockShared(&lock);
    const OsJob *job = job_of(guard);
    const double seconds = job ? job->ended_cpu_seconds : (double)NAN;
    ReleaseSRWLockShared(&lock);
    return seconds;
}

OsPid job_guard_of(HANDLE process)
{
    OsPid guard = 0;
    AcquireSRWLockShared(&lock);
    for (const OsJob *job = jobs; job && !guard; job = job->next) {
        BOOL is_in = FALSE;
        guard = IsProcessInJob(process, job->object, &is_in) && is_in ? job->guard : 0;
    }
    ReleaseSRWLockShared(&lock);
    return guard;
}
