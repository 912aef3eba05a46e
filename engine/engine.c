#include "engine/engine.h"

#include "base/memory.h"
#include "engine/model.h"
#include "engine/pool.h"
#include "engine/spares.h"

void engine_open(Engine *engine, const Backend *backend, uint64_t seed)
{
    *engine = (Engine){.device = {backend, SIZE_MAX, NULL}, .random = seed};
    /* On a GPU, a direct free would make the host wait for the device. */
    engine->allocator =
        allocator_open(&engine->device, backend->pool ? &ALLOCATOR_ASYNC : &ALLOCATOR_DIRECT);
}

void engine_close(Engine *engine)
{
    for (size_t i = 0; i < engine->history_count; i++)
        model_release(engine->history[i]);
    for (size_t i = 0; i < engine->handles.capacity; i++)
        tensor_release(engine->handles.slots[i].tensor);
    while (engine->device.allocators)
        allocator_close(engine->device.allocators);
    handles_free(&engine->handles);
    free(engine->history);
    free(engine->scoped);
    spares_free();
}

static int64_t next_id(Engine *engine)
{
    if (!engine->faults[FAULT_NARROW_IDS])
        return engine->ids_issued++;
    int32_t id;
    do
        id = (int32_t)(uint32_t)engine->ids_issued++;
    while (handles_find(&engine->handles, id));
    return id;
}

static void add_to_scope(Engine *engine, int64_t id)
{
    if (!engine->scope_depth)
        return;
    if (engine->scoped_count == engine->scoped_capacity) {
        engine->scoped_capacity = 2 * engine->scoped_capacity + 64;
        engine->scoped = memory_resize(engine->scoped, engine->scoped_capacity, sizeof(int64_t));
    }
    engine->scoped[engine->scoped_count++] = id;
}

void engine_adopt(Engine *engine, Tensor *tensor)
{
    tensor->id = next_id(engine);
    tensor->session = engine->session;
    handles_add(&engine->handles, tensor->id, tensor);
    add_to_scope(engine, tensor->id);
}

void engine_dispose(Engine *engine, int64_t id)
{
    if (id < 0 && engine->faults[FAULT_SKIP_NEGATIVE_IDS])
        return;
    tensor_release(handles_remove(&engine->handles, id));
}

void engine_dispose_session(Engine *engine, int64_t session)
{
    int64_t *ids = NULL; /* listed first, since removal moves entries */
    size_t count = 0;
    for (size_t i = 0; i < engine->handles.capacity; i++) {
        const Handle handle = engine->handles.slots[i];
        if (handle.tensor && handle.tensor->session == session)
            APPEND(ids, count, handle.id);
    }
    for (size_t i = 0; i < count; i++)
        engine_dispose(engine, ids[i]);
    free(ids);
}

Scope scope_begin(Engine *engine)
{
    engine->scope_depth++;
    return engine->scoped_count;
}

/* A scope is the tail of `scoped`, so a kept id moves to its head, and the tail gets shorter. */
bool scope_keep(Engine *engine, Scope *scope, const Tensor *tensor)
{
    for (size_t i = engine->scoped_count; tensor && i-- > *scope;) {
        if (engine->scoped[i] == tensor->id) {
            engine->scoped[i] = engine->scoped[*scope];
            engine->scoped[(*scope)++] = tensor->id;
            return true;
        }
    }
    return false;
}

void scope_end(Engine *engine, Scope scope)
{
    while (engine->scoped_count > scope)
        engine_dispose(engine, engine->scoped[--engine->scoped_count]);
    if (--engine->scope_depth == 0)
        engine->scoped_count = 0;
}
