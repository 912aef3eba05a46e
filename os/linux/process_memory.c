/* A process's memory, as /proc tells it. */
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os/linux/linux.h"

enum { SAME_ADDRESS_SPACE = 1 }; /* the kernel's KCMP_VM */

/* Only some kernels have the `optional` field, so a missing one counts as zero. */
static double bytes_in(const char *text, const char *label, const char *optional)
{
    return 1024 * (proc_field(text, label) + (optional ? fmax(proc_field(text, optional), 0) : 0));
}

bool os_trims_processes(void)
{
    return false;
}

double os_process_resident_bytes(const OsProcess *process)
{
    char *text = proc_read_kept(process->reader, PROC_STATM);
    const double pages = proc_field(text, " ");
    free(text);
    return pages * (double)sysconf(_SC_PAGESIZE);
}

bool os_process_read_counters(const OsProcess *process, double values[SERIES_COUNT])
{
    char *text = proc_read_kept(process->reader, PROC_STATUS);
    values[SERIES_RSS] = bytes_in(text, "\nVmRSS:", NULL);
    values[SERIES_PRIVATE] = bytes_in(text, "\nRssAnon:", "\nVmSwap:");
    values[SERIES_COMMIT] = bytes_in(text, "\nVmData:", "\nVmStk:");
    values[SERIES_SHARED] = bytes_in(text, "\nRssShmem:", NULL);
    values[SERIES_THREADS] = process->threads - (process->reader != process->pid ? 1 : 0);
    free(text);
    return !isnan(values[SERIES_RSS]);
}

bool os_process_borrows_memory(const OsProcess *process)
{
    return process->forked &&
           syscall(SYS_kcmp, process->pid, process->parent, SAME_ADDRESS_SPACE, 0, 0) == 0;
}

OsPageShare os_process_page_share(const OsProcess *process)
{
    char *text = proc_read("/proc/%d/smaps_rollup", process->reader);
    const double lazy = fmax(bytes_in(text, "\nLazyFree:", NULL), 0);
    const double anonymous = bytes_in(text, "\nPss_Anon:", "\nSwapPss:");
    /* Lazy pages are counted whole, so where forks share them, they can outweigh its part. */
    const OsPageShare share = {anonymous - fmin(lazy, anonymous),
                               bytes_in(text, "\nPss_Shmem:", NULL), lazy,
                               bytes_in(text, "\nPss:", "\nSwapPss:") - lazy};
    free(text);
    return share;
}

static int open_maps(const OsProcess *process)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/maps", process->reader);
    return open(path, O_RDONLY | O_CLOEXEC);
}

/* The file can run to megabytes, so it is not kept. */
static double count_in_maps(int maps, const char *needle)
{
    char text[16384]; /* the kernel hands over whole lines */
    double count = 0;
    ssize_t length;
    while ((length = read(maps, text, sizeof text - 1)) > 0) {
        text[length] = '\0';
        for (const char *at = text; (at = strstr(at, needle)); at++)
            count++;
    }
    return length < 0 ? (double)NAN : count;
}

/* Since Linux 6.11, PROCMAP_QUERY steps through the mappings without writing out their files'
 * paths, which is most of the work of listing them. NAN on an older one. */
static double count_by_queries(int maps)
{
    enum { AT_OR_AFTER_ADDRESS = 0x10 };
    struct {
        uint64_t size, flags, address, start, end, unused[8];
    } query = {sizeof query, AT_OR_AFTER_ADDRESS};
    double count = 0;
    for (; ioctl(maps, _IOWR('f', 17, query), &query) == 0; query.address = query.end)
        count++;
    return errno == ENOENT ? count : (double)NAN;
}

double os_process_count_mappings(const OsProcess *process)
{
    const int maps = open_maps(process);
    if (maps < 0)
        return NAN;
    double count = count_by_queries(maps);
    if (isnan(count))
        count = count_in_maps(maps, "\n");
    close(maps);
    return count > 0 ? count : (double)NAN;
}

bool os_process_uses_cuda(const OsProcess *process)
{
    const int maps = open_maps(process);
    if (maps < 0)
        return false;
    const bool uses_cuda = count_in_maps(maps, "/libcuda.so") > 0;
    close(maps);
    return uses_cuda;
}
