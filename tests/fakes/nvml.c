/* A stand-in for libnvidia-ml.so.1 with two GPUs of 16 GiB. $FAKE_NVML chooses how it behaves, and
 * the file $FAKE_NVML_PIDS lists the processes that use them. Each holds 100 MiB on each GPU; with
 * "leak", 1 MiB more at every call. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MIB (UINT64_C(1) << 20)

typedef struct {
    uint32_t pid;
    uint64_t bytes;
    uint32_t instances[2];
} User;

static uint64_t calls;

static bool mode(const char *name)
{
    const char *chosen = getenv("FAKE_NVML");
    return chosen && strstr(chosen, name);
}

int nvmlInit_v2(void)
{
    return mode("mismatch") ? 18 : 0;
}

int nvmlShutdown(void)
{
    return 0;
}

const char *nvmlErrorString(int code)
{
    return code == 18 ? "Driver/library version mismatch" : "Unknown Error";
}

int nvmlDeviceGetCount_v2(uint32_t *count)
{
    *count = 2;
    return 0;
}

static char gpus[2], instances[2];

int nvmlDeviceGetHandleByIndex_v2(uint32_t index, char **gpu)
{
    *gpu = &gpus[index];
    return 0;
}

int nvmlDeviceGetMaxMigDeviceCount(const char *gpu, uint32_t *count)
{
    *count = mode("mig") && gpu == gpus ? 7 : 0;
    return 0;
}

int nvmlDeviceGetMigDeviceHandleByIndex(const char *gpu, uint32_t index, char **instance)
{
    (void)gpu;
    *instance = &instances[index % 2];
    return index < 2 ? 0 : 6;
}

int nvmlDeviceGetMemoryInfo(const char *gpu, uint64_t memory[3])
{
    (void)gpu;
    memory[0] = 16384 * MIB;
    memory[2] = 1000 * MIB + (mode("leak") ? calls * MIB : 0);
    memory[1] = memory[0] - memory[2];
    return 0;
}

int nvmlDeviceGetUtilizationRates(const char *gpu, uint32_t load[2])
{
    load[0] = gpu == gpus ? 30 : 10;
    load[1] = 99;
    return mode("mig") ? 3 : 0;
}

static int list_users(uint32_t *count, User *users)
{
    User all[200];
    uint32_t found = 0;
    while (found < (mode("crowd") ? 100 : 1)) /* other people's */
        all[found] = (User){4000000 + found, 5000 * MIB}, found++;
    FILE *file = fopen(getenv("FAKE_NVML_PIDS"), "r");
    for (char line[32]; file && fgets(line, sizeof line, file); found++) {
        const uint64_t bytes = (100 + (mode("leak") ? calls : 0)) * MIB;
        all[found] = (User){(uint32_t)strtoul(line, NULL, 10) + (mode("host-pids") ? 5000000 : 0),
                            mode("zero")      ? 0
                            : mode("unknown") ? UINT64_MAX
                                              : bytes};
    }
    if (file)
        fclose(file);
    const bool fits = found <= *count;
    *count = found;
    if (fits)
        memcpy(users, all, found * sizeof *all);
    return fits ? 0 : 7;
}

int nvmlDeviceGetComputeRunningProcesses_v3(const char *gpu, uint32_t *count, User *users)
{
    calls++;
    if (mode("stall") && calls == 5)
        usleep(300000);
    if (mode("lost") && calls > 40 && gpu != gpus)
        return 15;
    return mode("mig") && gpu == gpus ? 4 : list_users(count, users);
}

int nvmlDeviceGetGraphicsRunningProcesses_v3(const char *gpu, uint32_t *count, User *users)
{
    (void)gpu;
    return list_users(count, users);
}
