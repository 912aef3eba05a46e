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
#include <internal/pycore_genobject.h>
#elif PY_MINOR_VERSION >= 11
#include <internal/pycore_frame.h>
#endif
#if PY_MINOR_VERSION >= 11
#include <internal/pycore_dict.h>
#endif
#include "harness/runtimes/python/probe/layouts.h"
#define SAME(a, b) if ((a) != (b)) return printf("%s is %zu\n", #b, (size_t)(b)), 1;
#define AT(ours, type, field) SAME(LAYOUTS[PY_MINOR_VERSION - OLDEST_MINOR].ours, offsetof(type, field))
#define IN_HEAP(ours, type, field) SAME(HEAP_LAYOUTS[PY_MINOR_VERSION - OLDEST_MINOR].ours, offsetof(type, field))
#define IN_TYPE(ours, field) SAME(ours, offsetof(PyTypeObject, field))
int main(void) {
    IN_TYPE(TYPE_NAME, tp_name) IN_TYPE(TYPE_ITEM_SIZE, tp_itemsize) IN_TYPE(TYPE_DEALLOCATE, tp_dealloc)
    IN_TYPE(TYPE_FLAGS, tp_flags) IN_TYPE(TYPE_TRAVERSE, tp_traverse) IN_TYPE(TYPE_MEMBERS, tp_members)
    IN_TYPE(TYPE_PROPERTIES, tp_getset) IN_TYPE(TYPE_BASE, tp_base) IN_TYPE(TYPE_DICTIONARY_OFFSET, tp_dictoffset)
    SAME(CELL_VALUE, offsetof(PyCellObject, ob_ref)) SAME(WEAK_REFERENT, offsetof(PyWeakReference, wr_object))
    IN_HEAP(shared_keys, PyHeapTypeObject, ht_cached_keys) IN_HEAP(tuple_items, PyTupleObject, ob_item)
    IN_HEAP(code.constants, PyCodeObject, co_consts) IN_HEAP(code.names, PyCodeObject, co_names)
    IN_HEAP(code.simple_name, PyCodeObject, co_name) IN_HEAP(function.code, PyFunctionObject, func_code)
    IN_HEAP(function.closure, PyFunctionObject, func_closure) IN_HEAP(function.defaults, PyFunctionObject, func_defaults)
#if PY_MINOR_VERSION < 11
    IN_HEAP(code.variables[0], PyCodeObject, co_varnames) IN_HEAP(code.variables[1], PyCodeObject, co_cellvars)
    IN_HEAP(code.variables[2], PyCodeObject, co_freevars)
    IN_HEAP(frame_variables, PyFrameObject, f_localsplus) IN_HEAP(generator_frame, PyGenObject, gi_frame)
#else
    IN_HEAP(code.variables[0], PyCodeObject, co_localsplusnames) SAME(FRAME_OBJECT_FRAME, offsetof(PyFrameObject, f_frame))
    IN_HEAP(frame_variables, _PyInterpreterFrame, localsplus) IN_HEAP(generator_frame, PyGenObject, gi_iframe)
    SAME(KEYS_INDEX_BITS, offsetof(PyDictKeysObject, dk_log2_index_bytes))
    SAME(KEYS_COUNT, offsetof(PyDictKeysObject, dk_nentries)) SAME(KEYS_INDEX, offsetof(PyDictKeysObject, dk_indices))
#endif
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
    include=$(setting INCLUDEPY)
    cc -I"$ROOT" -I"$include" -I"$include/internal" -I"$include/internal/mimalloc" -o offsets offsets.c
    ./offsets
}
