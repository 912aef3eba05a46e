/* Programs on the PATH: running one as a filter, and looking into one's file. */
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/file.h"
#include "os/job.h"
#include "os/linux/linux.h"

const char OS_FILTER_INPUT[] = "/dev/stdin";

static int spawn_filter(pid_t *child, const char *const *words, int input, int output)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    const int failure = posix_spawnp(child, words[0], &files, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&files);
    return failure;
}

bool os_filter(const char *const *words, const Text *input, Text *output, Exit *exit)
{
    OsHandle in = memfd_create("input", MFD_CLOEXEC);
    int out[2] = {OS_NO_HANDLE, OS_NO_HANDLE}, status = 0;
    const bool ready = in >= 0 && pwrite((int)in, input->data, input->length, 0) >= 0 &&
                       pipe2(out, O_CLOEXEC) == 0;
    pid_t child = 0;
    const int failure = ready ? spawn_filter(&child, words, (int)in, out[1]) : errno;
    OsPipe ends = {out[0], out[1]};
    os_close(&in);
    os_close(&ends.writer);
    char buffer[16384];
    for (ssize_t length; !failure && (length = read(out[0], buffer, sizeof buffer)) > 0;)
        text_add_bytes(output, buffer, (size_t)length);
    os_close(&ends.reader);
    *exit = !failure && waitpid(child, &status, 0) > 0 ? exit_of_status(status) : UNKNOWN_EXIT;
    errno = failure;
    return !failure;
}

static bool is_program(const char *path)
{
    return os_file_facts(path).kind == OS_FILE && access(path, X_OK) == 0;
}

/* NULL if there is none. The caller frees it. */
static char *find_program(const char *program, const char *directory, const char *search_path)
{
    const char *folder = strchr(program, '/') ? "" : search_path ? search_path : getenv("PATH");
    for (; folder; folder = strchr(folder, ':') ? strchr(folder, ':') + 1 : NULL) {
        const int length = (int)strcspn(folder, ":");
        char *named = string_printf("%.*s%s%s", length, folder, length ? "/" : "", program);
        char *path = os_path_within(directory ? directory : ".", named);
        free(named);
        if (is_program(path))
            return path;
        free(path);
    }
    return NULL;
}

bool os_program_exists(const char *program, const char *directory, const char *search_path)
{
    char *path = find_program(program, directory, search_path);
    const bool exists = path != NULL;
    free(path);
    return exists;
}

static const char *obstacle_in(int fd)
{
    struct stat about;
    if (fstat(fd, &about) == 0 && ((about.st_mode & S_ISUID && about.st_uid != getuid()) ||
                                   (about.st_mode & S_ISGID && about.st_gid != getgid())))
        return "it is setuid or setgid, so the loader ignores a preloaded library";
    ElfW(Ehdr) header;
    ElfW(Phdr) segment;
    if (!os_file_read_at(fd, 0, &header, sizeof header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return NULL; /* a script */
    if (header.e_phentsize != sizeof segment)
        return "it is built for another kind of processor";
    for (size_t i = 0; i < header.e_phnum; i++)
        if (os_file_read_at(fd, header.e_phoff + i * sizeof segment, &segment, sizeof segment) &&
            segment.p_type == PT_INTERP)
            return NULL;
    return program_is_go(fd) ? NULL /* it is read from outside */
                             : "it is statically linked, so nothing can be preloaded into it";
}

const char *os_preload_obstacle(const char *program)
{
    char *path = find_program(program, NULL, NULL);
    OsHandle file = path ? open(path, O_RDONLY | O_CLOEXEC) : OS_NO_HANDLE;
    free(path);
    const char *obstacle = file < 0 ? NULL : obstacle_in((int)file);
    os_close(&file);
    return obstacle;
}
