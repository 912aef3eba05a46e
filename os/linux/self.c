#include "os/self.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "os/file.h"
#include "os/linux/linux.h"

void os_self_prepare(void)
{
    /* A closed standard stream would lend its number to the database, and output would corrupt
     * it. */
    int fd;
    while ((fd = open("/dev/null", O_RDWR)) >= 0 && fd <= STDERR_FILENO)
        continue;
    close(fd);
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, no child could be waited for */
}

OsPid os_self_pid(void)
{
    return getpid();
}

char *os_self_program(void)
{
    return string_printf("/proc/%d/exe", getpid());
}

double os_self_cpu_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

bool os_self_is_privileged(void)
{
    return geteuid() == 0;
}

const char *const *os_self_environment(void)
{
    return (const char *const *)environ;
}

void os_self_unset_variable(const char *name)
{
    unsetenv(name);
}

void os_random(void *bytes, size_t size)
{
    while (getrandom(bytes, size, 0) != (ssize_t)size)
        continue;
}

char *os_install_path(const char *name)
{
    char self[4096] = {0};
    char *folder =
        os_path_folder(readlink("/proc/self/exe", self, sizeof self - 1) > 0 ? self : "");
    char *neighbour = string_printf("%s/soak-guard", folder);
    const bool installed = access(neighbour, F_OK) != 0;
    char *path = string_printf("%s/%s%s", folder, installed ? "../lib/soak/" : "", name);
    free(neighbour);
    free(folder);
    return path;
}

const char OS_BLAS_LIBRARY[] = "libopenblas.so.0";

void *os_library_open(const char *name, Error *error)
{
    void *library = dlopen(name, RTLD_NOW);
    if (!library)
        error_set(error, ERROR_SYSTEM, "%s", dlerror());
    return library;
}

void *os_library_find(void *library, const char *symbol)
{
    return library ? dlsym(library, symbol) : NULL;
}

void *os_pages_map(size_t bytes)
{
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void *os_pages_map_shared(size_t bytes)
{
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void os_pages_unmap(void *pages, size_t bytes)
{
    munmap(pages, bytes);
}

void os_heap_keep_freed(void)
{
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
    mallopt(M_MMAP_THRESHOLD, 2 << 20);
}

void os_heap_trim(void)
{
    malloc_trim(0);
}

OsFork os_fork_and_wait(Exit *exit)
{
    fflush(NULL);
    const pid_t child = fork();
    int status = 0;
    if (child == 0)
        return OS_FORK_IS_CHILD;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        return OS_FORK_FAILED;
    *exit = exit_of_status(status);
    return OS_FORK_CHILD_ENDED;
}

bool os_fork_is_catching_up(void)
{
    return false;
}

void os_print_promptly(void)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
}
