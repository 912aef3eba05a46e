/* The JVM samples allocations by bytes, with an exponential distance between samples. Each sample
 * is followed by a weak reference, and enters the table only once it has survived a collection. */
#include "harness/runtimes/jvm/probe/samples.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/runtimes/jvm/probe/frames.h"
#include "harness/runtimes/jvm/probe/java.h"

/* The mean distance, or period, adapts so that sampling takes about the same time in any program.
 * Work is counted in frames, and a sample costs some more besides its own. */
static const double WORK_A_SECOND = 60000, WORK_OF_A_SAMPLE = 20, WINDOW_SECONDS = 0.1;
static const double LEAST_PERIOD = 4096, MOST_PERIOD = 1 << 30, FIRST_PERIOD = 65536;
static const double DEFAULT_PERIOD = 512 << 10; /* the JVM's own */
/* The least period doubles with each this many samples that are kept, which bounds their number. */
static const double SAMPLES_A_DOUBLING = 8192;

static const double STRAGGLING_SECONDS = 0.05; /* for samples that are being taken */
static const jvmtiCapabilities SAMPLER = {.can_generate_sampled_object_alloc_events = 1};

typedef struct Sample {
    struct Sample *next;
    jweak object;
    uint64_t number;
    double born;
    double bytes, variance; /* what it stands for */
    uint32_t stack;         /* NO_STACK until it is in the table */
    uint32_t what;
    uint16_t depth;
    TableFrame frames[];
} Sample;

/* Under the agent's lock. */
static Sample *fresh;
static double window_began, window_work;
static _Atomic double period;
static _Atomic uint64_t taken, kept;

/* The agent's thread has these to itself. The dead stay in the table until its next reading. */
static Sample *followed, *dead;

/* A thread draws its next distance at each sample, so a new period reaches it one sample late. */
static __thread double drawn_period;
static __thread bool is_ignored,
    predates_sampling; /* the main thread, whose start is reported later */

void samples_start(void)
{
    /* Only one agent can have this. Asking late lets the user's own agents come first. */
    predates_sampling = true;
    period = FIRST_PERIOD;
    window_began = agent_seconds();
    if (!JVMTI(AddCapabilities, &SAMPLER) || !JVMTI(SetHeapSamplingInterval, (jint)period) ||
        !agent_listen(JVMTI_EVENT_THREAD_START) || !agent_listen(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC))
        agent_trouble("its JVM's heap sampler is not available: another agent may be using it");
}

void samples_stop(void)
{
    (void)JVMTI(SetEventNotificationMode, JVMTI_DISABLE, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, NULL);
}

void samples_ignore_thread(void)
{
    is_ignored = true;
}

void JNICALL samples_on_thread(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    (void)jvmti, (void)jni, (void)thread;
    drawn_period = predates_sampling ? drawn_period : period;
}

/* Returns whether it changed. */
static bool adapt_period(double work, double now)
{
    const double elapsed = now - window_began, former = period;
    window_work += work;
    if (elapsed < WINDOW_SECONDS && window_work < WORK_A_SECOND * WINDOW_SECONDS)
        return false;
    const double wanted = former * window_work / (WORK_A_SECOND * fmax(elapsed, 1e-6));
    const double least = LEAST_PERIOD * exp2((double)kept / SAMPLES_A_DOUBLING);
    period = floor(fmin(fmax(fmin(fmax(wanted, former / 8), 4 * former), least), MOST_PERIOD));
    window_began = now;
    window_work = 0;
    return true;
}

static Sample *new_sample(JNIEnv *jni, jobject object, jclass class)
{
    TableFrame frames[TABLE_MOST_FRAMES];
    const uint16_t depth = frames_capture(jni, frames);
    Sample *sample = malloc(sizeof *sample + depth * sizeof *frames);
    if (!sample)
        return NULL;
    *sample = (Sample){.object = (*jni)->NewWeakGlobalRef(jni, object),
                       .born = agent_seconds(),
                       .stack = NO_STACK,
                       .what = frames_name_class(class),
                       .depth = depth};
    memcpy(sample->frames, frames, depth * sizeof *frames);
    java_failed(jni);
    return sample;
}

void JNICALL samples_on_sample(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object,
                               jclass class, jlong size)
{
    (void)jvmti, (void)thread;
    const double chance =
        -expm1(-(double)size / (drawn_period > 0 ? drawn_period : DEFAULT_PERIOD));
    drawn_period = period;
    Sample *sample =
        is_ignored || (*jni)->ExceptionCheck(jni) ? NULL : new_sample(jni, object, class);
    if (!sample)
        return;
    sample->bytes = (double)size / chance;
    sample->variance = sample->bytes * sample->bytes * (1 - chance);
    agent_lock();
    sample->number = taken++;
    sample->next = fresh;
    fresh = sample;
    kept++;
    const bool has_changed = adapt_period(WORK_OF_A_SAMPLE + sample->depth, agent_seconds());
    agent_unlock();
    if (has_changed)
        (void)JVMTI(SetHeapSamplingInterval, (jint)period);
}

uint64_t samples_taken(void)
{
    return taken;
}

static void move_first(Sample **from, Sample **to)
{
    Sample *sample = *from;
    *from = sample->next;
    sample->next = *to;
    *to = sample;
}

static void free_first(Sample **list)
{
    Sample *sample = *list;
    *list = sample->next;
    free(sample);
}

static void follow_new_samples(void)
{
    agent_lock();
    Sample *arrived = fresh;
    fresh = NULL;
    agent_unlock();
    while (arrived)
        move_first(&arrived, &followed);
}

void samples_drop_dead(JNIEnv *jni)
{
    follow_new_samples();
    for (Sample **link = &followed; *link;) {
        if (!(*jni)->IsSameObject(jni, (*link)->object, NULL)) {
            link = &(*link)->next;
            continue;
        }
        if ((*link)->object)
            (*jni)->DeleteWeakGlobalRef(jni, (*link)->object);
        kept--;
        if ((*link)->stack == NO_STACK)
            free_first(link);
        else
            move_first(link, &dead);
    }
}

static void add_to_table(Writer *writer, Sample *sample)
{
    TableStack stack = {.depth = sample->depth, .kind = TABLE_OBJECTS, .what = sample->what};
    memcpy(stack.frames, sample->frames, sample->depth * sizeof *sample->frames);
    sample->stack = writer_stack(writer, &stack);
    if (sample->stack != NO_STACK)
        writer_account(writer, sample->stack, sample->bytes, sample->variance, 1);
}

/* The lock is taken for one sample at a time, since the program's threads wait for it. */
void samples_publish(JNIEnv *jni, uint64_t examined)
{
    samples_drop_dead(jni);
    for (; dead; free_first(&dead)) {
        writer_account(agent_lock(), dead->stack, -dead->bytes, -dead->variance, -1);
        agent_unlock();
    }
    for (Sample *sample = followed; sample; sample = sample->next) {
        if (sample->stack == NO_STACK && sample->number < examined) {
            add_to_table(agent_lock(), sample);
            agent_unlock();
        }
    }
    __atomic_add_fetch(&agent_lock()->table->header.readings, 1, __ATOMIC_RELEASE);
    agent_unlock();
}

size_t samples_count_followed(JNIEnv *jni)
{
    size_t count = 0;
    samples_drop_dead(jni);
    for (const Sample *sample = followed; sample; sample = sample->next)
        count++;
    return count;
}

void samples_list(JNIEnv *jni, jobjectArray objects, SnapshotSample *samples)
{
    const double now = agent_seconds();
    jsize count = 0;
    for (const Sample *sample = followed; sample; sample = sample->next) {
        const Table *table = agent_lock()->table;
        const uint64_t stack = sample->stack == NO_STACK ? 0 : table->totals[sample->stack].hash;
        agent_unlock();
        samples[count++] = (SnapshotSample){stack, NO_OBJECT, 0, (float)sample->bytes,
                                            (float)(now - sample->born)};
        jobject object = (*jni)->NewLocalRef(jni, sample->object);
        (*jni)->SetObjectArrayElement(jni, objects, count, object);
        (*jni)->DeleteLocalRef(jni, object);
    }
}

void samples_leave(JNIEnv *jni)
{
    samples_stop();
    (void)JVMTI(SetEventNotificationMode, JVMTI_DISABLE, JVMTI_EVENT_THREAD_START, NULL);
    (void)JVMTI(SetHeapSamplingInterval, (jint)DEFAULT_PERIOD);
    (void)JVMTI(RelinquishCapabilities, &SAMPLER);
    agent_sleep(STRAGGLING_SECONDS);
    for (follow_new_samples(); followed; free_first(&followed))
        (*jni)->DeleteWeakGlobalRef(jni, followed->object);
    while (dead)
        free_first(&dead);
    kept = 0;
}
