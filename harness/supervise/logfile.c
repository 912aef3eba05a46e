#include "harness/supervise/logfile.h"

#include "base/memory.h"
#include "os/clock.h"
#include "os/file.h"

static const double POLL_SECONDS = 0.05;

/* A file that has shrunk was emptied in place, as by logrotate's copytruncate. */
static void read_on(Logfile *log)
{
    char bytes[READ_BYTES];
    const uint64_t size = os_file_size(log->file);
    log->offset = size < log->offset ? 0 : log->offset;
    while (log->offset < size) {
        const size_t length = (size_t)MIN_OF(size - log->offset, sizeof bytes);
        if (!os_file_read_at(log->file, log->offset, bytes, length))
            return;
        output_hear(log->output, TAIL_LOG, bytes, length);
        log->offset += length;
    }
}

/* After a rename, the program goes on writing to the old file until it has opened the new one. */
static void follow_name(Logfile *log, bool takes_empty)
{
    char *path = os_path_real(log->path);
    const OsFileFacts facts = os_file_facts(path);
    const bool is_new = facts.kind == OS_FILE &&
                        (log->file == OS_NO_HANDLE || facts.id != log->id) &&
                        (facts.bytes || takes_empty);
    const OsHandle file = is_new ? os_file_open(path) : OS_NO_HANDLE;
    free(path);
    if (file == OS_NO_HANDLE)
        return;
    read_on(log);
    os_close(&log->file);
    log->file = file, log->id = facts.id, log->offset = 0;
}

static void follow(void *context)
{
    Logfile *log = context;
    for (bool is_last = false; !is_last; os_sleep(is_last ? 0 : POLL_SECONDS)) {
        is_last = log->is_closing;
        follow_name(log, false);
        read_on(log);
    }
}

bool logfile_open(Logfile *log, const char *path, bool may_come_later, Output *output, Error *error)
{
    *log = (Logfile){output, string_copy(path), OS_NO_HANDLE};
    follow_name(log, true);
    log->offset = os_file_size(log->file);
    const bool is_absent = os_file_facts(path).kind == OS_ABSENT;
    if (log->file == OS_NO_HANDLE && !(is_absent && may_come_later))
        return error_input(error, "--log: %s %s", path,
                           is_absent ? "is not there. Name the file that the program writes to."
                                     : "is not a plain file that this user may read.");
    return (log->thread = os_thread_start(follow, log, error)) != NULL;
}

void logfile_close(Logfile *log)
{
    if (!log->path)
        return;
    log->is_closing = true;
    os_thread_join(&log->thread);
    os_close(&log->file);
    string_replace(&log->path, NULL);
}
