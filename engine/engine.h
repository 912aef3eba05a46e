/* The engine's whole state, and the life of a tensor's handle.
 *
 * A new tensor gets an id, and the handle table holds it until that id is disposed of: by hand,
 * at the end of the scope that made it, or with its session. A function that fails returns NULL
 * or false and leaves the reason in `error`; given NULL for a tensor, it passes the failure on. */
#pragma once

#include "engine/allocator.h"
#include "engine/fault.h"
#include "engine/handles.h"

typedef struct Model Model;
typedef struct Optimizer Optimizer;

typedef struct {
    Device device;
    Allocator *allocator; /* where new tensors go: the current session's */
    int64_t session;      /* its number; 0 outside any */
    Handles handles;
    int64_t ids_issued;
    int64_t *scoped; /* the ids made inside the open scopes, oldest first */
    size_t scoped_count, scoped_capacity, scope_depth;
    Model **history; /* only under FAULT_HISTORY_KEEPS_MODEL */
    size_t history_count;
    uint64_t random;
    Optimizer *optimizer;   /* during fit's backward pass: the one whose step will follow */
    bool without_gradients; /* ops record no graph */
    bool faults[FAULT_COUNT];
    Error error;
} Engine;

/* The back end must be open before the first tensor is made. The engine must not move. */
void engine_open(Engine *engine, const Backend *backend, uint64_t seed);
/* Frees whatever the table still holds, which is why exit-time leak checkers see nothing. */
void engine_close(Engine *engine);

/* The table takes over the caller's reference. */
void engine_adopt(Engine *engine, Tensor *tensor);
/* An id that is already gone is ignored. */
void engine_dispose(Engine *engine, int64_t id);
void engine_dispose_session(Engine *engine, int64_t session);

typedef size_t Scope;
Scope scope_begin(Engine *engine);
/* Passes a tensor on to the outer scope. False if it is NULL, or was not made in this one. */
bool scope_keep(Engine *engine, Scope *scope, const Tensor *tensor);
/* Disposes of all that was made in the scope, and not kept. */
void scope_end(Engine *engine, Scope scope);
