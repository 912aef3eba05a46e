#include "os/clock.h"

#include "os/windows/calls.h"

static const double CALIBRATION_SECONDS = 0.002;
static double seconds_per_cycle; /* 0 if a thread's cycles are not counted */

/* Not the performance counter, which goes on while the machine sleeps. */
double os_seconds(void)
{
    ULONGLONG ticks;
    system_calls()->ticks_awake(&ticks);
    return (double)ticks * TICK_SECONDS;
}

double os_unix_seconds(void)
{
    FILETIME now;
    GetSystemTimePreciseAsFileTime(&now);
    return (double)((int64_t)filetime_ticks(now) - TICKS_FROM_1601_TO_1970) * TICK_SECONDS;
}

static BOOL CALLBACK calibrate(INIT_ONCE *once, void *parameter, void **context)
{
    (void)once, (void)parameter, (void)context;
    ULONG64 cycles = 0;
    if (!QueryThreadCycleTime(GetCurrentThread(), &cycles) || !cycles)
        return TRUE;
    const double began = os_seconds();
    const uint64_t first = __builtin_ia32_rdtsc();
    os_sleep(CALIBRATION_SECONDS);
    seconds_per_cycle = (os_seconds() - began) / (double)(__builtin_ia32_rdtsc() - first);
    return TRUE;
}

/* A thread's time moves in steps of 16 ms, far more than a sample takes. Its cycles, where they
 * are counted, are exact, and are those of the time-stamp counter. */
double os_work_seconds(void)
{
    static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
    InitOnceExecuteOnce(&once, calibrate, NULL, NULL);
    ULONG64 cycles;
    if (seconds_per_cycle > 0 && QueryThreadCycleTime(GetCurrentThread(), &cycles))
        return (double)cycles * seconds_per_cycle;
    FILETIME start, end, kernel = {0}, user = {0};
    GetThreadTimes(GetCurrentThread(), &start, &end, &kernel, &user);
    return TICK_SECONDS * (double)(filetime_ticks(kernel) + filetime_ticks(user));
}

void os_sleep(double seconds)
{
    os_wait(NULL, 0, seconds);
}
