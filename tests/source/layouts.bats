#!/usr/bin/env bats
load ../cli/common
load ../cli/python

@test "the probe's offsets are those in this Python's headers" {
    needs_python
    [ -e "$(setting INCLUDEPY)/Python.h" ] || skip "Python's headers are not installed"
    cat >offsets.c <<'END'
#define Py_BUILD_CORE 1
#include <Python.h>
#include <frameobject.h>
#include <stddef.h>
#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interpframe.h>
#elif PY_MINOR_VERSION >= 11
#include <internal/pycore_frame.h>
#endif
#include "harness/runtimes/python/probe/layouts.h"
#define SAME(a, b) if ((a) != (b)) return printf("%s is %zu\n", #b, (size_t)(b)), 1;
#define AT(ours, type, field) SAME(LAYOUTS[PY_MINOR_VERSION - OLDEST_MINOR].ours, offsetof(type, field))
int main(void) {
    SAME(TYPE_BASIC_SIZE, offsetof(PyTypeObject, tp_basicsize))
    SAME(TEXT_LENGTH, offsetof(PyASCIIObject, length)) SAME(TEXT_STATE, offsetof(PyASCIIObject, state))
    SAME(LAYOUTS[PY_MINOR_VERSION - OLDEST_MINOR].text.ascii, sizeof(PyASCIIObject))
    SAME(LAYOUTS[PY_MINOR_VERSION - OLDEST_MINOR].text.other, sizeof(PyCompactUnicodeObject))
    AT(thread.id, PyThreadState, thread_id) AT(code.file, PyCodeObject, co_filename)
#if PY_MINOR_VERSION < 11
    AT(thread.frame, PyThreadState, frame) AT(code.name, PyCodeObject, co_name)
    AT(frame.previous, PyFrameObject, f_back) AT(frame.code, PyFrameObject, f_code) AT(frame.instruction, PyFrameObject, f_lasti)
#else
    AT(code.name, PyCodeObject, co_qualname) AT(frame.previous, _PyInterpreterFrame, previous)
    AT(since_3_11.owner, _PyInterpreterFrame, owner) AT(since_3_11.first_traceable, PyCodeObject, _co_firsttraceable)
    AT(since_3_11.instructions, PyCodeObject, co_code_adaptive)
#if PY_MINOR_VERSION == 12 || PY_MINOR_VERSION == 13
    SAME(FIRST_INTERNAL_OWNER, FRAME_OWNED_BY_CSTACK)
#elif PY_MINOR_VERSION >= 14
    SAME(FIRST_INTERNAL_OWNER, FRAME_OWNED_BY_INTERPRETER) SAME(POINTER_TAG, Py_TAG_REFCNT)
#endif
#if PY_MINOR_VERSION < 13
    AT(thread.frame, PyThreadState, cframe) AT(c_frame.frame, _PyCFrame, current_frame)
    AT(frame.code, _PyInterpreterFrame, f_code) AT(frame.instruction, _PyInterpreterFrame, prev_instr)
#else
    AT(thread.frame, PyThreadState, current_frame)
    AT(frame.code, _PyInterpreterFrame, f_executable) AT(frame.instruction, _PyInterpreterFrame, instr_ptr)
#endif
#endif
}
END
    cc -I"$ROOT" -I"$(setting INCLUDEPY)" -o offsets offsets.c
    ./offsets
}
