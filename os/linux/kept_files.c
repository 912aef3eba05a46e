/* The files of /proc that each sample reads stay open, since opening and closing one costs as much
 * as reading it. Only a few processes' are kept, so a large tree cannot use up the descriptors.
 *
 * An open file belongs to the process, and not to its id. Once that process is reaped, reading its
 * `stat` fails, and all of its files are closed. Its other files are kept only beside its `stat`,
 * since `children` would not fail: it would read as empty, even once another process had the id. */
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/text.h"
#include "os/linux/linux.h"

enum { KEPT_PROCESSES = 8, PAGE = 4096, LEAST_DESCRIPTOR_LIMIT = 1024 };

typedef struct {
    atomic_flag is_busy; /* no thread waits for it: a read can be as slow as the process */
    OsPid pid;           /* or 0 */
    int fds[PROC_FILES]; /* -1 until it is opened */
} KeptFiles;

static KeptFiles kept_files[KEPT_PROCESSES];

static int open_file(OsPid pid, ProcFile file)
{
    static const char *const NAMES[] = {
        [PROC_STAT] = "stat", [PROC_STATM] = "statm", [PROC_STATUS] = "status"};
    char path[64];
    if (file == PROC_CHILDREN)
        snprintf(path, sizeof path, "/proc/%d/task/%d/children", pid, pid);
    else
        snprintf(path, sizeof path, "/proc/%d/%s", pid, NAMES[file]);
    return open(path, O_RDONLY | O_CLOEXEC);
}

/* The kernel fills a page as far as its records fit. Each of these files is one record, or has
 * short ones, so half a page or less is the end. False if the process is gone. */
static bool read_from_start(int fd, Text *text)
{
    char page[PAGE];
    ssize_t length = fd < 0 ? -1 : PAGE;
    while (length > PAGE / 2 && (length = pread(fd, page, PAGE, (off_t)text->length)) > 0)
        text_add_bytes(text, page, (size_t)length);
    if (length < 0)
        text_clear(text);
    return length >= 0;
}

static void close_all(KeptFiles *kept)
{
    for (ProcFile file = 0; file < PROC_FILES; file++) {
        if (kept->pid && kept->fds[file] >= 0)
            close(kept->fds[file]);
        kept->fds[file] = -1;
    }
    kept->pid = 0;
}

static bool has_descriptors_to_spare(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur >= LEAST_DESCRIPTOR_LIMIT;
}

static bool read_kept(KeptFiles *kept, OsPid pid, ProcFile file, Text *text)
{
    if (kept->pid != pid)
        return false;
    if (kept->fds[file] < 0)
        kept->fds[file] = open_file(pid, file);
    const bool is_there = read_from_start(kept->fds[file], text);
    if (!is_there)
        close_all(kept);
    return is_there;
}

/* `kept` may be NULL. Reading a process's `stat` gives it the place. */
static void read_afresh(KeptFiles *kept, OsPid pid, ProcFile file, Text *text)
{
    const int fd = open_file(pid, file);
    if (read_from_start(fd, text) && kept && file == PROC_STAT && has_descriptors_to_spare()) {
        close_all(kept);
        kept->pid = pid;
        kept->fds[file] = fd;
    } else if (fd >= 0) {
        close(fd);
    }
}

char *proc_read_kept(OsPid pid, ProcFile file)
{
    KeptFiles *kept = &kept_files[(uint32_t)pid % KEPT_PROCESSES];
    Text text = {0};
    if (pid <= 0 || atomic_flag_test_and_set(&kept->is_busy))
        kept = NULL;
    if (!kept || !read_kept(kept, pid, file, &text))
        read_afresh(kept, pid, file, &text);
    if (kept)
        atomic_flag_clear(&kept->is_busy);
    return text_take(&text);
}
