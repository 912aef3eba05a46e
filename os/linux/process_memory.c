/* A process's memory, as /proc tells it. */
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/text.h"
#include "os/linux/linux.h"

enum { SAME_ADDRESS_SPACE = 1 }; /* the kernel's KCMP_VM */

/* Fields that only some kernels have count as zero beside one that is there. */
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

/* The file can run to megabytes, so it is not kept. */
static double count_in_maps(const OsProcess *process, const char *needle)
{
    char *path = string_printf("/proc/%d/maps", process->reader);
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    free(path);
    if (fd < 0)
        return NAN;
    char text[16384]; /* the kernel hands over whole lines */
    double count = 0;
    ssize_t length;
    while ((length = read(fd, text, sizeof text - 1)) > 0) {
        text[length] = '\0';
        for (const char *at = text; (at = strstr(at, needle)); at++)
            count++;
    }
    close(fd);
    return length < 0 ? (double)NAN : count;
}

double os_process_count_mappings(const OsProcess *process)
{
    const double count = count_in_maps(process, "\n");
    return count > 0 ? count : (double)NAN;
}

bool os_process_uses_cuda(const OsProcess *process)
{
    return count_in_maps(process, "/libcuda.so") > 0;
}
