/* System calls are made directly, since libc's are cancellation points. */
#include "harness/runtimes/probe/mailbox.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { LONGEST_ENDING = 16, POLLS_A_SECOND = 200 };

Mailbox mailbox_of_table(const char *table_path)
{
    Mailbox mailbox = {""};
    const char *name = strrchr(table_path, '/') + 1;
    if (strlen(table_path) + LONGEST_ENDING < sizeof mailbox.text)
        stpcpy(stpcpy(mempcpy(mailbox.text, table_path, (size_t)(name - table_path)), "."), name);
    return mailbox;
}

MailPath mailbox_path(const Mailbox *mailbox, const char *ending)
{
    MailPath path = {""};
    if (*mailbox->text)
        stpcpy(stpcpy(path.text, mailbox->text), ending);
    return path;
}

bool mailbox_has(const Mailbox *mailbox, const char *ending)
{
    return syscall(SYS_faccessat, AT_FDCWD, mailbox_path(mailbox, ending).text, F_OK) == 0;
}

/* The request is the harness's own file, which another user could not remove. */
bool mailbox_take_request(const Mailbox *mailbox)
{
    const int taken =
        mailbox_has(mailbox, SNAPSHOT_REQUEST) ? mailbox_create(mailbox, SNAPSHOT_TAKEN) : -1;
    return taken >= 0 && syscall(SYS_close, taken) == 0;
}

int mailbox_create(const Mailbox *mailbox, const char *ending)
{
    return (int)syscall(SYS_openat, AT_FDCWD, mailbox_path(mailbox, ending).text,
                        O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

bool mailbox_write(int file, const void *bytes, size_t size)
{
    for (const char *at = bytes; size;) {
        const long written = syscall(SYS_write, file, at, size);
        if (written <= 0 && errno != EINTR)
            return false;
        at += written > 0 ? written : 0, size -= written > 0 ? (size_t)written : 0;
    }
    return true;
}

void mailbox_refuse(const Mailbox *mailbox, const char *clause)
{
    const int file = mailbox_create(mailbox, SNAPSHOT_ANSWER);
    if (file >= 0 && mailbox_write(file, clause, strlen(clause)))
        mailbox_write(file, "\n", 1);
    syscall(SYS_close, file);
}

/* The program's locale may have another decimal point, so it is told in microseconds. */
void mailbox_answer(const Mailbox *mailbox, double pause_seconds)
{
    char digits[24] = "", *first = digits + sizeof digits - 1;
    uint64_t rest = (uint64_t)(pause_seconds * 1e6);
    do
        *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    mailbox_refuse(mailbox, first);
}

void mailbox_wait_at_exit(const Mailbox *mailbox, void (*serve)(void))
{
    const int ending =
        mailbox_has(mailbox, SNAPSHOT_WANTED) ? mailbox_create(mailbox, SNAPSHOT_ENDING) : -1;
    if (ending < 0)
        return;
    syscall(SYS_close, ending);
    long limit = SNAPSHOT_ENDING_SECONDS;
    for (long polls = 0; polls < limit * POLLS_A_SECOND && mailbox_has(mailbox, SNAPSHOT_WANTED);
         polls++) {
        if (mailbox_has(mailbox, SNAPSHOT_TAKEN))
            limit = SNAPSHOT_LONGEST_SECONDS;
        if (serve && mailbox_take_request(mailbox)) {
            limit = SNAPSHOT_LONGEST_SECONDS;
            serve();
        }
        syscall(SYS_nanosleep, &(struct timespec){0, 1000000000 / POLLS_A_SECOND}, NULL);
    }
}
