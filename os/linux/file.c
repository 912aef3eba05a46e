#include "os/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/memory.h"

OsFileFacts os_file_facts(const char *path)
{
    struct stat about;
    if (stat(path, &about) != 0)
        return (OsFileFacts){errno == ENOENT ? OS_ABSENT : OS_OUT_OF_REACH};
    return (OsFileFacts){S_ISDIR(about.st_mode) ? OS_FOLDER : OS_FILE, about.st_ino,
                         (uint64_t)about.st_size,
                         (int64_t)about.st_mtim.tv_sec * 1000000000 + about.st_mtim.tv_nsec};
}

bool os_can_read(const char *path)
{
    return access(path, R_OK) == 0;
}

bool os_can_write(const char *path)
{
    return access(path, W_OK) == 0;
}

bool os_is_on_network(const char *path)
{
    /* By number, since older kernels' headers lack most of the names. */
    static const uint32_t NETWORKED[] = {
        0x6969 /* NFS */,        0x517B /* SMB */,        0xFE534D42 /* SMB2 */,
        0xFF534D42 /* CIFS */,   0x00C36400 /* Ceph */,   0x5346414F /* AFS */,
        0x6B414653 /* kAFS */,   0x01021997 /* 9P */,     0x7461636F /* OCFS2 */,
        0x65735546 /* FUSE */,   0x0BD00BD0 /* Lustre */, 0x47504653 /* GPFS */,
        0x19830326 /* BeeGFS */, 0x01161970 /* GFS2 */,   0xAAD7AAEA /* PanFS */,
    };
    struct statfs about;
    if (statfs(path, &about) != 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(NETWORKED); i++)
        if ((uint32_t)about.f_type == NETWORKED[i])
            return true;
    return false;
}

bool os_folder_make(const char *path)
{
    char *partial = string_printf("%s/", path);
    int failure = 0;
    for (char *slash = partial + 1; (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = '\0';
        failure = mkdir(partial, 0777) == 0 || errno == EEXIST ? 0 : errno;
    }
    if (!failure && access(partial, F_OK) != 0) /* with its slash, a file is no folder */
        failure = errno;
    free(partial);
    errno = failure;
    return !failure;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

bool os_folder_list(const char *path, Strings *names)
{
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] != '.')
            strings_add(names, entry->d_name);
    closedir(folder);
    if (names->count)
        qsort(names->items, names->count, sizeof *names->items, by_name);
    return true;
}

bool os_file_replace(const char *path, const Text *content)
{
    char *draft = string_printf("%s.%d.part", path, getpid());
    unlink(draft); /* in a folder that others may write to, it could be a link */
    FILE *file = fopen(draft, "wxe");
    bool ok = file && fwrite(text_string(content), 1, content->length, file) == content->length;
    ok = file && fclose(file) == 0 && ok && rename(draft, path) == 0;
    const int cause = errno;
    if (!ok)
        unlink(draft);
    free(draft);
    errno = cause;
    return ok;
}

OsHandle os_file_open(const char *path)
{
    OsHandle file = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    struct stat about;
    if (file >= 0 && (fstat((int)file, &about) != 0 || !S_ISREG(about.st_mode)))
        os_close(&file);
    return file;
}

uint64_t os_file_size(OsHandle file)
{
    struct stat about;
    return fstat((int)file, &about) == 0 ? (uint64_t)about.st_size : 0;
}

OsDisk os_disk_of(const char *path)
{
    struct statfs disk;
    if (statfs(path, &disk) != 0)
        return (OsDisk){0};
    return (OsDisk){(double)disk.f_bavail * (double)disk.f_bsize, disk.f_type == TMPFS_MAGIC};
}

bool os_file_read_at(OsHandle file, uint64_t offset, void *bytes, size_t size)
{
    const ssize_t length = pread((int)file, bytes, size, (off_t)offset);
    if (length > 0)
        memset((char *)bytes + length, 0, size - (size_t)length);
    return length > 0;
}

const char *os_path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *os_path_folder(const char *path)
{
    char *copy = string_copy(path), *folder = string_copy(dirname(copy));
    free(copy);
    return folder;
}

char *os_path_absolute(const char *path)
{
    char *folder = path && *path != '/' ? getcwd(NULL, 0) : NULL;
    char *whole = folder ? string_printf("%s/%s", folder, path) : string_copy(path);
    free(folder);
    return whole;
}

char *os_path_real(const char *path)
{
    char *real = realpath(path, NULL);
    return real ? real : os_path_absolute(path);
}

char *os_path_within(const char *folder, const char *path)
{
    return *path == '/' ? string_copy(path) : string_printf("%s/%s", folder, path);
}

void os_path_expand(const char *word, Strings *paths)
{
    strings_add(paths, word);
}

char *os_cache_folder(void)
{
    static const struct {
        const char *variable, *below;
    } PLACES[] = {{"SOAK_CACHE", ""},
                  {"CACHE_DIRECTORY", ""}, /* systemd's */
                  {"XDG_CACHE_HOME", "/soak"},
                  {"HOME", "/.cache/soak"}};
    for (size_t i = 0; i < COUNT_OF(PLACES); i++) {
        const char *place = getenv(PLACES[i].variable);
        if (place && *place)
            return string_printf("%s%s", place, PLACES[i].below);
    }
    return string_copy(".soak-cache");
}

bool os_name_matches(const char *pattern, const char *name)
{
    return fnmatch(pattern, name, FNM_CASEFOLD) == 0;
}
