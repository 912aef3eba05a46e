#include "harness/runtimes/jvm/probe/cost.h"

#include <math.h>
#include <sched.h>
#include <time.h>

#include "harness/runtimes/jvm/probe/agent.h"

static const double SPIN_SECONDS = 0.05;

static double read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

Cost cost_so_far(void)
{
    return (Cost){agent_seconds(), read_clock(CLOCK_PROCESS_CPUTIME_ID)};
}

Cost cost_since(Cost before)
{
    const Cost now = cost_so_far();
    return (Cost){now.seconds - before.seconds, now.cpu_seconds - before.cpu_seconds};
}

/* The share of the time for which a busy thread gets a processor. */
static double processor_share(void)
{
    const double began = agent_seconds(),
                 until = read_clock(CLOCK_THREAD_CPUTIME_ID) + SPIN_SECONDS;
    while (read_clock(CLOCK_THREAD_CPUTIME_ID) < until)
        continue;
    return fmin(SPIN_SECONDS / (agent_seconds() - began), 1);
}

static int processor_count(void)
{
    cpu_set_t processors;
    return sched_getaffinity(0, sizeof processors, &processors) == 0 ? CPU_COUNT(&processors)
                                                                     : CPU_SETSIZE;
}

/* It lies between the times that one processor and all of them would need. */
double cost_idle_seconds(Cost cost)
{
    return fmax(fmin(cost.seconds * processor_share(), cost.cpu_seconds),
                cost.cpu_seconds / processor_count());
}
