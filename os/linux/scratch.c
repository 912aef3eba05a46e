#include "os/scratch.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/fs.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/memory.h"
#include "os/file.h"
#include "os/linux/linux.h"
#include "os/self.h"

enum { ENTER_ONLY = 0711, DROP_BOX = 01733, DEEPEST_FOLDER = 8 };

/* The mode is set apart, since the umask would narrow it. */
static bool make_folder(const char *path, mode_t mode)
{
    return mkdir(path, 0700) == 0 && chmod(path, mode) == 0;
}

static bool is_open_to_all(const char *path)
{
    char *part = realpath(path, NULL);
    struct stat about;
    bool open = part && stat(part, &about) == 0 &&
                about.st_mode & (S_ISDIR(about.st_mode) ? S_IXOTH : S_IROTH);
    for (char *slash; open && (slash = strrchr(part, '/')) > part;) {
        *slash = '\0';
        open = stat(part, &about) == 0 && about.st_mode & S_IXOTH;
    }
    free(part);
    return open;
}

/* A workload that root starts may change its user, and must still get in. And the loader splits its
 * list of libraries at a space or a colon. Where TMPDIR is unfit for either, /tmp is taken. */
static const char *temporary_folder(void)
{
    const char *named = getenv("TMPDIR");
    if (!named || *named != '/')
        return "/tmp";
    const bool is_fit = !strpbrk(named, " :=\"'\\") && (geteuid() != 0 || is_open_to_all(named));
    return is_fit || access(named, W_OK) != 0 || access("/tmp", W_OK) != 0 ? named : "/tmp";
}

/* Its name is hidden, so that it outlasts a workload that empties the folder with a wildcard. */
static bool open_in(OsScratch *scratch, const char *temporary)
{
    uint64_t secret[2];
    os_random(secret, sizeof secret);
    char *root = string_printf("%s/.soak-XXXXXX", temporary);
    if (mkdtemp(root)) {
        scratch->root = string_copy(root);
        scratch->folder = string_printf("%s/%016" PRIx64 "%016" PRIx64, root, secret[0], secret[1]);
    }
    free(root);
    return scratch->root && chmod(scratch->root, ENTER_ONLY) == 0 &&
           make_folder(scratch->folder, ENTER_ONLY);
}

bool os_scratch_open(OsScratch *scratch, Error *error)
{
    const char *temporary = temporary_folder();
    return open_in(scratch, temporary) ||
           error_system(error, "cannot make a folder in %s: %s. Set TMPDIR to a writable folder.",
                        temporary, strerror(errno));
}

static bool sees_as_soak_does(const OsProcess *process, const char *path)
{
    char *theirs = string_printf("/proc/%d/root%s", process->reader, path);
    struct stat a, b;
    const bool is_same = stat(path, &a) == 0 && stat(theirs, &b) == 0 && a.st_dev == b.st_dev &&
                         a.st_ino == b.st_ino;
    free(theirs);
    return is_same;
}

/* Another /tmp is reached through a descriptor, which outlasts the process. A link there would be
 * followed in soak's own root. */
bool os_scratch_open_for(OsScratch *scratch, const OsProcess *process, Error *error)
{
    char *own = os_self_program();
    const bool is_alike =
        sees_as_soak_does(process, temporary_folder()) && sees_as_soak_does(process, own);
    free(own);
    if (is_alike)
        return os_scratch_open(scratch, error);
    char *theirs = string_printf("/proc/%d/root/tmp", process->reader);
    scratch->tmp = open(theirs, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    char *tmp = string_printf("/proc/%d/fd/%d", getpid(), (int)scratch->tmp);
    const bool ok = scratch->tmp >= 0 && open_in(scratch, tmp);
    const int cause = errno;
    scratch->inside = string_printf("/tmp%s", ok ? scratch->folder + strlen(tmp) : "");
    free(tmp);
    free(theirs);
    return ok || error_system(error, "soak cannot make a folder in its /tmp: %s", strerror(cause));
}

char *os_scratch_inside(const OsScratch *scratch, const char *path)
{
    return scratch->inside ? string_printf("%s%s", scratch->inside, path + strlen(scratch->folder))
                           : string_copy(path);
}

OsScratch os_scratch_adopt(const char *root)
{
    char *above = os_path_folder(root);
    const int tmp = open(above, O_PATH | O_CLOEXEC);
    free(above);
    return (OsScratch){string_printf("/proc/self/fd/%d/%s", tmp, os_path_name(root))};
}

static void remove_entry(int parent, const char *name, int depth) // NOLINT(misc-no-recursion)
{
    if (unlinkat(parent, name, 0) == 0 || depth > DEEPEST_FOLDER)
        return;
    const int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            remove_entry(fd, entry->d_name, depth + 1);
    closedir(folder);
    unlinkat(parent, name, AT_REMOVEDIR);
}

void remove_tree(const char *path)
{
    remove_entry(AT_FDCWD, path, 0);
}

void os_scratch_close(OsScratch *scratch)
{
    if (scratch->root)
        remove_tree(scratch->root);
    free(scratch->root);
    free(scratch->folder);
    if (scratch->inside)
        os_close(&scratch->tmp);
    free(scratch->inside);
    *scratch = (OsScratch){0};
}

static char *path_if(bool made, char *path)
{
    if (!made)
        free(path);
    return made ? path : NULL;
}

/* On btrfs, a second write to a mapped page needs new room, and on a full disk that would kill the
 * writer. The folder's files inherit the flag. Other file systems refuse it. */
static void forbid_copy_on_write(const char *path)
{
    OsHandle folder = open(path, O_RDONLY | O_CLOEXEC);
    int flags = 0;
    if (ioctl((int)folder, FS_IOC_GETFLAGS, &flags) == 0)
        ioctl((int)folder, FS_IOC_SETFLAGS, &(int){flags | FS_NOCOW_FL});
    os_close(&folder);
}

char *os_scratch_add_folder(const OsScratch *scratch, const char *name)
{
    char *path = string_printf("%s/%s", scratch->folder, name);
    const bool made = make_folder(path, DROP_BOX);
    if (made)
        forbid_copy_on_write(path);
    return path_if(made, path);
}

static bool copy_file(const char *original, const char *path)
{
    OsHandle from = open(original, O_RDONLY | O_CLOEXEC);
    OsHandle to = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    ssize_t copied;
    while ((copied = sendfile((int)to, (int)from, NULL, 1 << 24)) > 0)
        continue;
    const bool ok = copied == 0 && fchmod((int)to, 0644) == 0;
    if (!ok)
        unlink(path);
    os_close(&from);
    os_close(&to);
    return ok;
}

/* A link will do unless soak is installed somewhere private, such as a home folder. A copy will
 * not do where the folder allows no code. */
char *os_scratch_add_file(const OsScratch *scratch, const char *original)
{
    char *path = string_printf("%s/%s", scratch->folder, os_path_name(original));
    struct statvfs disk;
    const bool copy = (scratch->inside || !is_open_to_all(original)) &&
                      statvfs(scratch->folder, &disk) == 0 && !(disk.f_flag & ST_NOEXEC);
    return path_if(os_can_read(original) && ((copy && copy_file(original, path)) ||
                                             (!scratch->inside && symlink(original, path) == 0)),
                   path);
}

char *os_scratch_add_channel(const OsScratch *scratch, const char *name, OsHandle *channel)
{
    char *path = string_printf("%s/%s", scratch->folder, name);
    const bool made = mkfifo(path, 0600) == 0 && chmod(path, 0666) == 0;
    *channel = made ? open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC) : OS_NO_HANDLE;
    return path_if(*channel >= 0, path);
}

OsHandle os_channel_connect(const char *path, bool to_write)
{
    const int flags = to_write ? O_WRONLY | O_APPEND : O_RDONLY | O_NONBLOCK;
    return path ? open(path, flags | O_CLOEXEC) : OS_NO_HANDLE;
}

bool os_channel_send(OsHandle channel, const char *line, size_t length)
{
    return write((int)channel, line, length) == (ssize_t)length;
}
