#include "harness/runtimes/jvm/probe/agent.h"

#include <math.h>
#include <pthread.h>
#include <time.h>

Agent agent;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Writer writer;

Writer *agent_lock(void)
{
    pthread_mutex_lock(&lock);
    return &writer;
}

void agent_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

void agent_trouble(const char *clause)
{
    writer_trouble(agent_lock(), clause);
    agent_unlock();
}

bool agent_listen(jvmtiEvent event)
{
    return JVMTI(SetEventNotificationMode, JVMTI_ENABLE, event, NULL);
}

double agent_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

void agent_sleep(double seconds)
{
    struct timespec left = {(time_t)seconds, (long)(fmod(seconds, 1) * 1e9)};
    while (nanosleep(&left, &left) != 0)
        continue;
}
