/* The part of the tracker that sees inside CPython. One build serves every version, so it uses no
 * Python headers: it looks functions up by name, and knows a few offsets. */
#pragma once

#include <sys/types.h>

#include "harness/runtimes/native/probe/tracker.h"

/* The head of every object. */
typedef struct {
    ssize_t references;
    const void *type;
} Object;

typedef struct {
    void *context;
    void *(*malloc)(void *context, size_t size);
    void *(*calloc)(void *context, size_t count, size_t size);
    void *(*realloc)(void *context, void *block, size_t size);
    void (*free)(void *context, void *block);
} ObjectAllocator;

typedef struct {
    void *context;
    void *(*take)(void *context, size_t size);
    void (*give_back)(void *context, void *arena, size_t size);
} ArenaAllocator;

typedef struct {
    const char *name;
    const Object *(*call)(Object *self, Object *arguments, Object *keywords);
    int flags;
    const char *help;
} Method;

/* Each is its result, its name and its parameters. */
#define EACH_PYTHON_FUNCTION(X)                                                                    \
    X(int, Py_IsInitialized, void)                                                                 \
    X(int, Py_AtExit, void (*call)(void))                                                          \
    X(int, Py_AddPendingCall, int (*call)(void *), void *argument)                                 \
    X(void, Py_DecRef, Object *object)                                                             \
    X(void *, PyGILState_GetThisThreadState, void)                                                 \
    X(int, PyCode_Addr2Line, const Object *code, int offset)                                       \
    X(void, PyMem_GetAllocator, int domain, ObjectAllocator *allocator)                            \
    X(void, PyMem_SetAllocator, int domain, ObjectAllocator *allocator)                            \
    X(void, PyObject_GetArenaAllocator, ArenaAllocator *allocator)                                 \
    X(void, PyObject_SetArenaAllocator, ArenaAllocator *allocator)                                 \
    X(const char *, _PyMem_GetCurrentAllocatorName, void)                                          \
    X(Object *, PyImport_GetModuleDict, void)                                                      \
    X(Object *, PyModule_GetDict, Object *module)                                                  \
    X(Object *, PyDict_GetItemString, Object *dictionary, const char *key)                         \
    X(Object *, PyObject_CallFunction, Object *function, const char *format, ...)                  \
    X(double, PyLong_AsDouble, Object *number)                                                     \
    X(int, PyDict_Next, const Object *dictionary, ssize_t *at, const Object **key,                 \
      const Object **value)                                                                        \
    X(Object *, PyTuple_Pack, ssize_t count, ...)                                                  \
    X(Object *, PyCFunction_NewEx, const Method *method, Object *self, Object *module)             \
    X(void, Py_IncRef, const Object *object)                                                       \
    X(void *, PyInterpreterState_Main, void)                                                       \
    X(void *, PyInterpreterState_ThreadHead, void *state)                                          \
    X(void *, PyThreadState_Next, void *thread)                                                    \
    X(int, PyGILState_Ensure, void)                                                                \
    X(void, PyGILState_Release, int state)                                                         \
    X(void *, PyEval_SaveThread, void)                                                             \
    X(void, PyEval_RestoreThread, void *thread)                                                    \
    X(Object *, PyErr_Occurred, void)                                                              \
    X(void, PyErr_Clear, void)

/* clang-format off */
#define EACH_PYTHON_OBJECT(X) \
    X(PyBaseObject_Type) X(PyCode_Type) X(PyUnicode_Type) X(PyCFunction_Type) X(_Py_TrueStruct) \
    X(_Py_NoneStruct) X(PyType_Type) X(PyModule_Type) X(PyFunction_Type) X(PyCell_Type) \
    X(PyFrame_Type) X(PyGen_Type) X(PyCoro_Type) X(PyAsyncGen_Type) X(PySet_Type) \
    X(PyFrozenSet_Type) X(_PyWeakref_RefType) X(_PyWeakref_ProxyType) \
    X(_PyWeakref_CallableProxyType)
/* clang-format on */

#define DECLARE_FUNCTION(result, name, ...) result (*name)(__VA_ARGS__);
#define DECLARE_OBJECT(name) const Object *name;

typedef struct {
    EACH_PYTHON_FUNCTION(DECLARE_FUNCTION)
    EACH_PYTHON_OBJECT(DECLARE_OBJECT)
} Python;

/* The program may forbid system calls at any time, and the tracker then switches itself off. */
static inline bool python_is_probed(void)
{
    return probe_options.sites || probe_options.heap;
}

/* interpreter.c */

#define SECOND_START "it started Python a second time"

typedef struct {
    atomic_bool is_understood, has_ended;
    int minor; /* of its version */
    void *
        opened_library; /* by the program. It is kept loaded until its Python ends, and no longer */
} Interpreter;

extern Python python;
extern Interpreter interpreter;

/* From the end of its start-up until the start of its finalization. It needs no GIL.
 * False for good once the probe has stood aside. */
bool python_is_running(void);
void python_stand_aside(const char *trouble); /* with no lock held */

/* start.c */

bool python_may_start(void); /* false while python_start_in would do nothing */
/* For a library that the program has opened, and that is about to start its Python. It takes over
 * the handle. */
void python_start_in(void *library);
/* For one that was already running. The first tells whether it is understood. The second then
 * starts the probe's parts, under the GIL. */
bool python_enter(void);
void python_settle_in(void);

/* frames.c: the calling thread's Python frames. */

/* Both are NULL outside an import. They are only for comparing. */
typedef struct {
    const void *locking_frame; /* the outermost import's, which holds the module's lock */
    const void *module_code;   /* the body of the innermost module that is being imported */
} Import;

void frames_report(FrameSink *sink, void *stack);
const void *frames_innermost(void);
Import frames_find_import(void);
const Object *frames_find_script(void); /* the main module's code; NULL unless that is running */
/* These are for frames that stand still, as all do in a copy of the process. */
const void *frames_of_thread(const void *thread); /* the innermost, or NULL */
const void *frames_caller(const void *frame);
const Object *frames_code(const void *frame); /* NULL where a walk must end */
/* In place if it is ASCII, and otherwise in `room`. NULL unless it is a plain string. */
const char *frames_utf8(const Object *text, char *room, size_t room_bytes);
bool frames_is_module_body(const void *frame);
bool frames_code_is_generated(const Object *code);

/* imports.c: the gauge `starting`, which is 1 during the imports that a program opens with. */

extern PER_THREAD bool imports_are_followed; /* in the main thread, until start-up is over */

void imports_start(void);   /* in the main thread */
void imports_tick(void);    /* from any thread. It notices an import that has stalled */
void imports_on_free(void); /* of an object, if imports_are_followed */

/* arenas.c: the memory from which Python carves its small objects. */

void arenas_start(size_t arena_bytes, void (*on_first_memory)(bool has_arenas));
Heap arenas_read(void);  /* with no lock held */
Heap arenas_count(void); /* as Python itself counts them, under the GIL */
/* Where the arenas were there before the probe, Python is asked about them, under the GIL. From
 * then on arenas_read gives the latest answer. False if it has none. */
bool arenas_ask_python(void);

/* objects.c: samples the small objects, which never pass through malloc, and marks the rest. */

void objects_start(bool has_arenas);
void objects_stop(void);
void objects_without_wrappers(void (*work)(void *context), void *context); /* under the GIL */

/* snapshots.c: hears the harness's requests, and has a copy of the process dump the heap. */

extern atomic_bool snapshot_is_requested;

void snapshots_start(void *library);
/* For a visit, whose thread asks in place of the tick. The first needs the GIL. */
void snapshots_begin(void);
bool snapshots_are_asked_for(void);
void snapshots_end(void);
void snapshots_tick(void);  /* as the tracker's tick */
void snapshots_serve(void); /* best under the GIL, where no object is half changed */

/* torch.c: PyTorch's own count of its CUDA memory. */

void torch_start(void);
void torch_tick(void); /* under the GIL */
