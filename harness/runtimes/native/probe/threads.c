/* Where threads were started. A thread counts until its stack is given back: when it has been
 * joined, or has both ended and been detached. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>

#include "harness/runtimes/native/probe/modules.h"
#include "harness/runtimes/native/probe/tracker.h"

enum { MOST_THREADS = 32768 };

typedef struct {
    void *(*body)(void *);
    void *argument;
    pthread_t id;
    float stack_bytes;
    uint16_t stack;
    bool in_use, is_starting, is_detached, has_ended, is_joined;
} Thread;

static struct {
    OWN_PAGES size_t count; /* of the places that have ever been used */
    Thread threads[MOST_THREADS];
} own;
WIPED_ON_FORK(own)

static pthread_key_t ending; /* its destructor runs however a thread ends */
static bool has_key;

#define EACH_HOOKED(X)                                                                             \
    X(pthread_detach)                                                                              \
    X(pthread_join) X(pthread_tryjoin_np) X(pthread_timedjoin_np) X(pthread_create)

#define DECLARE(name) __typeof__(name) *name;
static struct {
    EACH_HOOKED(DECLARE)
    int (*pthread_clockjoin_np)(pthread_t, void **, clockid_t, const struct timespec *);
} real;

/* All at once, and before there is a second thread: dlsym clears the loader's error, and waits for
 * a dlopen whose library may be waiting for this thread. Another constructor may call a hook first.
 */
__attribute__((constructor)) static void resolve(void)
{
    if (real.pthread_create)
        return;
#define FIND(name) real.name = dlsym(RTLD_NEXT, #name);
#if __GLIBC_PREREQ(2, 31)
    FIND(pthread_clockjoin_np)
#endif
    EACH_HOOKED(FIND)
}

#define REAL(name) (resolve(), real.name)

static Writer *enter(void)
{
    inside_tracker = true;
    return process_lock();
}

static void leave(Writer *writer, Thread *changed)
{
    if (changed && changed->in_use && !changed->is_starting &&
        (changed->is_joined || (changed->is_detached && changed->has_ended))) {
        writer_account(writer, changed->stack, -(double)changed->stack_bytes, 0, -1);
        changed->in_use = false;
    }
    process_unlock();
    inside_tracker = false;
}

/* After a fork, the place is zeroed or another thread's. */
static void on_end(void *place)
{
    Thread *thread = place;
    if (process_has_stood_aside())
        return;
    Writer *writer = enter();
    thread->has_ended = thread->has_ended || pthread_equal(thread->id, pthread_self());
    leave(writer, thread);
}

static void *begin(void *place)
{
    Thread *thread = place;
    if (!process_has_stood_aside()) {
        Writer *writer = enter();
        thread->id = pthread_self();
        leave(writer, NULL);
        pthread_setspecific(ending, thread);
    }
    return thread->body(thread->argument);
}

void threads_start(void)
{
    has_key = probe_options.sites && pthread_key_create(&ending, on_end) == 0;
}

static Thread describe(const pthread_attr_t *given)
{
    pthread_attr_t usual;
    size_t bytes = 0;
    int state = PTHREAD_CREATE_JOINABLE;
    pthread_attr_init(&usual);
    pthread_attr_getstacksize(given ? given : &usual, &bytes);
    pthread_attr_getdetachstate(given ? given : &usual, &state);
    pthread_attr_destroy(&usual);
    return (Thread){.stack_bytes = (float)bytes,
                    .in_use = true,
                    .is_starting = true,
                    .is_detached = state == PTHREAD_CREATE_DETACHED};
}

/* NULL if it is not to be followed. */
static Thread *add(const pthread_attr_t *attributes, void *caller)
{
    TableStack stack;
    inside_tracker = true;
    if (has_key)
        stack_capture(&stack, TABLE_THREADS, caller);
    Writer *writer = enter();
    const uint32_t number = writer && has_key ? writer_stack(writer, &stack) : NO_STACK;
    size_t place = 0;
    while (place < own.count && own.threads[place].in_use)
        place++;
    Thread *thread = number != NO_STACK && place < MOST_THREADS ? &own.threads[place] : NULL;
    if (thread) {
        own.count += place == own.count;
        *thread = describe(attributes);
        thread->stack = (uint16_t)number;
        writer_account(writer, number, thread->stack_bytes, 0, 1);
    }
    leave(writer, NULL);
    return thread;
}

EXPORTED int pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*body)(void *),
                            void *argument)
{
    const int saved_errno = errno;
    modules_note_thread();
    Thread *thread = (probe_options.sites || probe_options.heap) && !inside_tracker
                         ? add(attributes, CALLER)
                         : NULL;
    errno = saved_errno;
    if (!thread)
        return REAL(pthread_create)(id, attributes, body, argument);
    thread->body = body;
    thread->argument = argument;
    /* Its id is only known here, or in the thread: the caller's variable may be freed by then. */
    const int failure = REAL(pthread_create)(id, attributes, begin, thread);
    Writer *writer = enter();
    if (!failure && !thread->id) /* so the thread has not begun, and cannot have freed it */
        thread->id = *id;
    thread->is_starting = false;
    thread->is_joined = thread->is_joined || failure;
    leave(writer, thread);
    return failure;
}

/* Before the real call, since the id may be another thread's as soon as that returns. */
static Thread *find(pthread_t id)
{
    if (!has_key || inside_tracker || process_has_stood_aside())
        return NULL;
    Thread *found = NULL;
    Writer *writer = enter();
    for (Thread *thread = own.threads; thread < own.threads + own.count && !found; thread++)
        if (thread->in_use && !thread->is_detached && !thread->is_joined &&
            pthread_equal(thread->id, id))
            found = thread;
    leave(writer, NULL);
    return found;
}

static int let_go(Thread *thread, bool by_joining, int failure)
{
    if (thread && !failure && !process_has_stood_aside()) {
        Writer *writer = enter();
        *(by_joining ? &thread->is_joined : &thread->is_detached) = true;
        leave(writer, thread);
    }
    return failure;
}

EXPORTED int pthread_detach(pthread_t id)
{
    Thread *thread = find(id);
    return let_go(thread, false, REAL(pthread_detach)(id));
}

EXPORTED int pthread_join(pthread_t id, void **result)
{
    Thread *thread = find(id);
    return let_go(thread, true, REAL(pthread_join)(id, result));
}

EXPORTED int pthread_tryjoin_np(pthread_t id, void **result)
{
    Thread *thread = find(id);
    return let_go(thread, true, REAL(pthread_tryjoin_np)(id, result));
}

EXPORTED int pthread_timedjoin_np(pthread_t id, void **result, const struct timespec *until)
{
    Thread *thread = find(id);
    return let_go(thread, true, REAL(pthread_timedjoin_np)(id, result, until));
}

#if __GLIBC_PREREQ(2, 31)
EXPORTED int pthread_clockjoin_np(pthread_t id, void **result, clockid_t clock,
                                  const struct timespec *until)
{
    Thread *thread = find(id);
    return let_go(thread, true, REAL(pthread_clockjoin_np)(id, result, clock, until));
}
#endif
