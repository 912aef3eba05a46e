#include <dirent.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/process.h"
#include "tests/unit/test.h"

static pid_t idle_child(void)
{
    const pid_t child = fork();
    if (child == 0)
        sleep(30), _exit(0);
    return child;
}

static void end(pid_t child)
{
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
}

static void count_child(OsPid pid, void *count)
{
    *(size_t *)count += pid > 0;
}

/* Reads each kept file, and returns the number of children. */
static size_t sample(pid_t pid)
{
    OsProcess process;
    double values[SERIES_COUNT];
    size_t children = 0;
    assert_true(os_process_find(pid, &process) && os_process_read_counters(&process, values));
    assert_true(os_process_resident_bytes(&process) > 0);
    os_process_each_child(&process, count_child, &children);
    return children;
}

static size_t count_open_files(const char *prefix)
{
    DIR *folder = opendir("/proc/self/fd");
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        char target[64] = "";
        count += readlinkat(dirfd(folder), entry->d_name, target, sizeof target - 1) > 0 &&
                 string_starts(target, prefix);
    }
    closedir(folder);
    return count;
}

TEST(a_reaped_process_is_gone_and_none_of_its_files_stays_open)
{
    const pid_t child = idle_child();
    char folder[32];
    snprintf(folder, sizeof folder, "/proc/%d/", child);
    sample(child);
    end(child);
    assert_false(os_process_find(child, &(OsProcess){0}));
    assert_int_equal(count_open_files(folder), 0);
}

TEST(every_one_of_many_children_is_listed_each_time_and_few_files_stay_open)
{
    enum { CHILDREN = 100 };
    pid_t children[CHILDREN];
    const size_t before = sample(getpid());
    for (size_t i = 0; i < CHILDREN; i++)
        children[i] = idle_child();
    const size_t listed = sample(getpid());
    for (size_t i = 0; i < CHILDREN; i++)
        sample(children[i]);
    const size_t open_files = count_open_files("/proc/");
    for (size_t i = 0; i < CHILDREN; i++)
        kill(children[i], SIGKILL);
    for (size_t i = 0; i < CHILDREN; i++)
        end(children[i]);
    assert_int_equal(listed, before + CHILDREN);
    assert_true(open_files < 40);
    assert_int_equal(sample(getpid()), before);
}
