#include "engine/tensor.h"

#include <stdio.h>

#include "base/memory.h"
#include "base/random.h"
#include "engine/spares.h"

size_t dimensions_count(Dimensions dimensions)
{
    size_t count = 1;
    for (size_t i = 0; i < dimensions.rank; i++)
        if (__builtin_mul_overflow(count, dimensions.axes[i], &count))
            return SIZE_MAX;
    return count && count <= INT32_MAX ? count : SIZE_MAX; /* BLAS counts in 32 bits */
}

bool dimensions_match(Dimensions a, Dimensions b)
{
    for (size_t i = 0; i < MAX_OF(a.rank, b.rank); i++)
        if ((i < a.rank ? a.axes[i] : 1) != (i < b.rank ? b.axes[i] : 1))
            return false;
    return true;
}

static Tensor *adopt(Engine *engine, Dimensions dimensions, size_t count, float *data)
{
    Tensor *tensor = memory_or_abort(spares_take(sizeof *tensor));
    const size_t rows = dimensions.rank ? dimensions.axes[0] : 1;
    *tensor = (Tensor){.engine = engine,
                       .references = 1,
                       .dimensions = dimensions,
                       .count = count,
                       .rows = rows,
                       .columns = count / rows};
    tensor->data = data;
    engine_adopt(engine, tensor);
    return tensor;
}

Tensor *tensor_new(Engine *engine, Dimensions dimensions)
{
    const size_t count = dimensions_count(dimensions);
    if (count == SIZE_MAX) {
        error_set(&engine->error, ERROR_INPUT, "a tensor holds from 1 to 2^31 - 1 values");
        return NULL;
    }
    Block block;
    if (!allocator_take(engine->allocator, count * sizeof(float), &block, &engine->error))
        return NULL;
    Tensor *tensor = adopt(engine, dimensions, count, block.data);
    tensor->allocator = engine->allocator;
    tensor->block = block;
    return tensor;
}

Tensor *tensor_uniform(Engine *engine, Dimensions dimensions, float low, float high)
{
    Tensor *tensor = tensor_new(engine, dimensions);
    const uint64_t seed = random_next(&engine->random);
    if (tensor)
        engine->device.backend->uniform(tensor->data, tensor->count, seed, low, high);
    return tensor;
}

Tensor *tensor_filled(Engine *engine, Dimensions dimensions, float value)
{
    return tensor_uniform(engine, dimensions, value, value);
}

Tensor *tensor_from(Engine *engine, Dimensions dimensions, const float *values)
{
    Tensor *tensor = tensor_new(engine, dimensions);
    if (tensor)
        engine->device.backend->upload(tensor->data, values, tensor->count);
    return tensor;
}

Tensor *tensor_view(Tensor *base, Dimensions dimensions, size_t offset)
{
    if (!base)
        return NULL;
    const size_t count = dimensions_count(dimensions);
    if (offset > base->count || count > base->count - offset)
        return TENSOR_REFUSE(base, "the view does not fit in its tensor");
    Tensor *tensor = adopt(base->engine, dimensions, count, base->data + offset);
    tensor->view = memory_resize(NULL, 1, sizeof(View));
    *tensor->view = (View){tensor_retain(base)};
    return tensor;
}

/* A view would not do: it holds its base, which holds the graph. */
Tensor *tensor_detach(const Tensor *tensor)
{
    Tensor *copy = tensor ? tensor_new(tensor->engine, tensor->dimensions) : NULL;
    if (copy)
        tensor_backend(copy)->map(MAP_COPY, copy->data, tensor->data, tensor->data, copy->count,
                                  false);
    return copy;
}

bool tensor_read(const Tensor *tensor, float *values)
{
    if (!tensor)
        return false;
    Device *device = &tensor->engine->device;
    device->backend->download(values, tensor->data, tensor->count);
    return device_synchronize(device, &tensor->engine->error);
}

Tensor *tensor_retain(Tensor *tensor)
{
    if (tensor)
        tensor->references++;
    return tensor;
}

static void drop(Tensor *tensor, Tensor **dead)
{
    if (tensor && --tensor->references == 0) {
        tensor->next = *dead;
        *dead = tensor;
    }
}

/* A list and not recursion: a graph unrolled through time can be deeper than the stack. */
void tensor_release(Tensor *tensor)
{
    Tensor *dead = NULL;
    drop(tensor, &dead);
    while ((tensor = dead)) {
        dead = tensor->next;
        for (size_t i = 0; i < NODE_MOST_INPUTS; i++)
            drop(tensor->node.inputs[i], &dead);
        drop(tensor->gradient, &dead);
        drop(tensor->averages[0], &dead);
        drop(tensor->averages[1], &dead);
        if (tensor->view)
            drop(tensor->view->base, &dead);
        else
            allocator_give(tensor->allocator, tensor->block);
        if (!tensor->engine->faults[FAULT_KEEP_VIEW_RECORDS])
            free(tensor->view);
        spares_give(tensor, sizeof *tensor);
    }
}

Tensor *tensor_own(Tensor *tensor)
{
    if (tensor)
        engine_dispose(tensor->engine, tensor_retain(tensor)->id);
    return tensor;
}

ShapeText tensor_shape(const Tensor *tensor)
{
    ShapeText shape = {0};
    size_t length = 0;
    for (size_t i = 0; i < tensor->dimensions.rank; i++)
        length += (size_t)snprintf(shape.text + length, sizeof shape.text - length, "%s%zu",
                                   i ? " x " : "", tensor->dimensions.axes[i]);
    return shape;
}
