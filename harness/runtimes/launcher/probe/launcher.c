#include "harness/runtimes/launcher/probe/launcher.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "harness/runtimes/probe/table.h"

Launcher launcher;

bool launcher_find(const char *name, char path[PATH_MAX])
{
    const int folder = (int)(strrchr(launcher.library, '/') - launcher.library);
    return snprintf(path, PATH_MAX, "%.*s/%s", folder, launcher.library, name) < PATH_MAX &&
           access(path, R_OK) == 0;
}

void launcher_stand_aside(const char *clause)
{
    static char path[PATH_MAX + 32];
    static TableHeader header = {.language = TABLE_NATIVE, .version = TABLE_VERSION};
    struct rlimit file_bytes;
    if (getrlimit(RLIMIT_FSIZE, &file_bytes) != 0 || file_bytes.rlim_cur < sizeof header)
        return; /* or the write would kill it */
    snprintf(path, sizeof path, "%s/%d.launcher", launcher.tables, getpid());
    snprintf(header.trouble, sizeof header.trouble, "%s", clause);
    const int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    if (fd < 0)
        return;
    if (write(fd, &header, sizeof header) != sizeof header)
        unlink(path);
    close(fd);
}
