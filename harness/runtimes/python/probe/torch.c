/* Python calls back on its main thread, between two instructions. The callback only looks into
 * dictionaries and calls functions that are written in C. So it imports nothing, and no signal
 * handler can run in it: any exception there is its own. */
#include <errno.h>
#include <math.h>

#include "harness/runtimes/python/probe/python.h"

/* A reading gets a thousandth of the time at most. */
static const double SHORTEST_GAP_SECONDS = 0.25, COST_SPACING = 1000;
/* A main thread that only waits for others never calls back, and its last reading is no news. */
static const double STALE_SECONDS = 10;
enum { MOST_DEVICES = 128 };

typedef struct {
    double allocated_bytes, reserved_bytes;
} CudaMemory;

static struct {
    OWN_PAGES atomic_bool is_pending, has_reading;
    _Atomic double due;
} own;

/* A borrowed reference, or NULL. */
static Object *item(Object *dictionary, const char *key)
{
    return dictionary ? python.PyDict_GetItemString(dictionary, key) : NULL;
}

static Object *global(const char *module_name, const char *name)
{
    Object *module = item(python.PyImport_GetModuleDict(), module_name);
    return module ? item(python.PyModule_GetDict(module), name) : NULL;
}

/* A new reference, or NULL. `format` is "i" to pass the device, and NULL to pass nothing. */
static Object *call(const char *name, const char *format, int device)
{
    Object *function = python.PyErr_Occurred() ? NULL : global("torch._C", name);
    return function && function->type == python.PyCFunction_Type
               ? python.PyObject_CallFunction(function, format, device)
               : NULL;
}

static double as_number(Object *number)
{
    const double value = number ? python.PyLong_AsDouble(number) : (double)NAN;
    return python.PyErr_Occurred() ? (double)NAN : value;
}

static double ask_number(const char *name)
{
    Object *answer = call(name, NULL, 0);
    const double value = as_number(answer);
    python.Py_DecRef(answer);
    return value;
}

/* A forked child inherits the flag, but cannot use CUDA. */
static bool uses_cuda(void)
{
    return global("torch.cuda", "_initialized") == python._Py_TrueStruct &&
           ask_number("_cuda_isInBadFork") == 0;
}

static double current(Object *statistics, const char *name)
{
    return as_number(item(item(item(statistics, name), "all"), "current"));
}

static CudaMemory read_devices(void)
{
    const double count = ask_number("_cuda_getDeviceCount");
    if (!(count <= MOST_DEVICES))
        return (CudaMemory){NAN, NAN};
    CudaMemory sum = {0};
    for (int device = 0; device < count; device++) {
        Object *statistics = call("_cuda_memoryStats", "i", device);
        sum.allocated_bytes += current(statistics, "allocated_bytes");
        sum.reserved_bytes += current(statistics, "reserved_bytes");
        python.Py_DecRef(statistics);
    }
    return sum;
}

static void publish(CudaMemory memory)
{
    const bool has_reading = !isnan(memory.allocated_bytes);
    if (!has_reading && !own.has_reading)
        return;
    own.has_reading = has_reading;
    inside_tracker = true;
    Writer *writer = process_lock();
    if (writer) {
        writer_gauge(writer, "torch_allocated_bytes", memory.allocated_bytes);
        writer_gauge(writer, "torch_reserved_bytes", memory.reserved_bytes);
    }
    process_unlock();
    inside_tracker = false;
}

static int take_reading(void *unused)
{
    (void)unused;
    if (!probe_options.heap)
        return 0;
    const int saved_errno = errno;
    const double work_before = process_work_seconds();
    if (python_is_running() && !python.PyErr_Occurred()) {
        publish(uses_cuda() ? read_devices() : (CudaMemory){NAN, NAN});
        python.PyErr_Clear();
    }
    const double end = process_seconds(), cost = process_work_seconds() - work_before;
    own.due = end + fmin(fmax(SHORTEST_GAP_SECONDS, COST_SPACING * cost), STALE_SECONDS);
    own.is_pending = false;
    errno = saved_errno;
    return 0;
}

void torch_start(void)
{
    process_wipe_on_fork(&own, sizeof own);
}

void torch_tick(void)
{
    const double now = process_seconds();
    if (now < own.due || !python_is_running())
        return;
    const int saved_errno = errno;
    if (atomic_exchange(&own.is_pending, true))
        publish((CudaMemory){NAN, NAN});
    else if (python.Py_AddPendingCall(take_reading, NULL) != 0)
        own.is_pending = false;
    own.due = now + STALE_SECONDS;
    errno = saved_errno;
}
