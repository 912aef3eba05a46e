/* Ops that move values about. Each backward closure stands just before its forward pass. */
#include "base/memory.h"
#include "engine/graph.h"
#include "engine/ops.h"

/* A tensor as seen from one axis: `outer` blocks, each of `length` runs of `inner` values. */
typedef struct {
    size_t outer, length, inner;
} Layout;

static Layout layout_of(const Tensor *x, size_t axis)
{
    Layout layout = {1, x->dimensions.axes[axis], 1};
    for (size_t i = 0; i < axis; i++)
        layout.outer *= x->dimensions.axes[i];
    for (size_t i = axis + 1; i < x->dimensions.rank; i++)
        layout.inner *= x->dimensions.axes[i];
    return layout;
}

static Tensor *new_with_length(const Tensor *x, size_t axis, size_t length)
{
    Dimensions dimensions = x->dimensions;
    dimensions.axes[axis] = length;
    return tensor_new(x->engine, dimensions);
}

static Tensor *record(Tensor *y, bool (*backward)(const Tensor *y), Tensor *x, size_t axis)
{
    return graph_record(y, (Node){backward, .inputs = {x}, .axis = (uint32_t)axis});
}

/* For an op that adds to only a part of its input's gradient. NULL if there is no room. */
static float *gradient_to_add_to(Tensor *x)
{
    Gradient dx;
    if (graph_gradient(x, &dx) && !dx.add)
        tensor_backend(x)->uniform(dx.data, x->count, 0, 0, 0);
    return dx.data;
}

static bool reshape_backward(const Tensor *y)
{
    return graph_pass_back(y, y->node.inputs[0], MAP_COPY, y);
}

Tensor *op_reshape(Tensor *x, Dimensions dimensions)
{
    if (x && dimensions_count(dimensions) != x->count)
        return TENSOR_REFUSE(x, "a reshape of %s must keep all %zu values", tensor_shape(x).text,
                             x->count);
    Tensor *y = tensor_view(x, dimensions, 0);
    return y ? record(y, reshape_backward, x, 0) : NULL;
}

/* Each row of `from` becomes a column. */
static void copy_transposed(Gradient to, const Tensor *from)
{
    for (size_t row = 0; row < from->rows; row++)
        tensor_backend(from)->copy(&(Copy){to.data + row, from->data + row * from->columns,
                                           from->columns, 1, from->rows, 1, to.add});
}

static bool transpose_backward(const Tensor *y)
{
    Gradient dx;
    if (!graph_gradient(y->node.inputs[0], &dx))
        return false;
    copy_transposed(dx, y->gradient);
    return true;
}

Tensor *op_transpose(Tensor *x)
{
    if (x && x->dimensions.rank != 2)
        return TENSOR_REFUSE(x, "only a matrix can be transposed, and this is %s",
                             tensor_shape(x).text);
    Tensor *y = x ? tensor_new(x->engine, MATRIX(x->columns, x->rows)) : NULL;
    if (!y)
        return NULL;
    copy_transposed((Gradient){y->data, false}, x);
    return record(y, transpose_backward, x, 0);
}

/* Copies `part` out of `whole`, where it starts at place `first` of the axis. */
static void copy_out(Gradient part, size_t length, const Tensor *whole, size_t axis, size_t first)
{
    const Layout l = layout_of(whole, axis);
    const size_t run = length * l.inner;
    tensor_backend(whole)->copy(&(Copy){part.data, whole->data + first * l.inner, l.outer, run, run,
                                        l.length * l.inner, part.add});
}

/* The reverse, into a whole whose axis is `length` long. */
static void copy_in(Gradient whole, size_t length, const Tensor *part, size_t axis, size_t first)
{
    const Layout l = layout_of(part, axis);
    const size_t run = l.length * l.inner;
    tensor_backend(part)->copy(&(Copy){whole.data + first * l.inner, part->data, l.outer, run,
                                       length * l.inner, run, whole.add});
}

static bool slice_backward(const Tensor *y)
{
    Tensor *x = y->node.inputs[0];
    const Gradient dx = {gradient_to_add_to(x), true};
    if (dx.data)
        copy_in(dx, x->dimensions.axes[y->node.axis], y->gradient, y->node.axis, y->node.argument);
    return dx.data != NULL;
}

Tensor *op_slice(Tensor *x, size_t axis, size_t first, size_t count)
{
    if (!x)
        return NULL;
    const size_t length = x->dimensions.axes[axis];
    if (first > length || count > length - first)
        return TENSOR_REFUSE(x, "axis %zu of %s has no places %zu to %zu", axis + 1,
                             tensor_shape(x).text, first + 1, first + count);
    Tensor *y = new_with_length(x, axis, count);
    if (!y)
        return NULL;
    copy_out((Gradient){y->data, false}, count, x, axis, first);
    return graph_record(y, (Node){slice_backward, .inputs = {x}, .argument = (uint32_t)first,
                                  .axis = (uint32_t)axis});
}

static bool join_backward(const Tensor *y)
{
    for (size_t i = 0, first = 0; i < 2; i++) {
        const size_t length = y->node.inputs[i]->dimensions.axes[y->node.axis];
        Gradient part;
        if (!graph_gradient(y->node.inputs[i], &part))
            return false;
        if (part.data)
            copy_out(part, length, y->gradient, y->node.axis, first);
        first += length;
    }
    return true;
}

static bool can_join(const Tensor *a, const Tensor *b, size_t axis)
{
    bool fits = a->dimensions.rank == b->dimensions.rank;
    for (size_t i = 0; fits && i < a->dimensions.rank; i++)
        fits = i == axis || a->dimensions.axes[i] == b->dimensions.axes[i];
    return fits || TENSOR_REFUSE(a, "%s and %s cannot be joined along axis %zu: other axes differ",
                                 tensor_shape(a).text, tensor_shape(b).text, axis + 1);
}

static Tensor *join_two(Tensor *a, Tensor *b, size_t axis)
{
    if (!a || !b)
        return NULL;
    const size_t first = a->dimensions.axes[axis], length = first + b->dimensions.axes[axis];
    Tensor *y = new_with_length(a, axis, length);
    if (!y)
        return NULL;
    copy_in((Gradient){y->data, false}, length, a, axis, 0);
    copy_in((Gradient){y->data, false}, length, b, axis, first);
    return graph_record(y, (Node){join_backward, .inputs = {a, b}, .axis = (uint32_t)axis});
}

/* In rounds of pairs, so that no value is copied more than log2(count) times. */
Tensor *op_join(Tensor **parts, size_t count, size_t axis)
{
    for (size_t i = 0; i < count; i++)
        if (!parts[i] || !can_join(parts[0], parts[i], axis))
            return NULL;
    for (size_t gap = 1; gap < count; gap *= 2)
        for (size_t i = 0; i + gap < count; i += 2 * gap)
            parts[i] = join_two(parts[i], parts[i + gap], axis);
    return parts[0];
}

static void sum_along(Gradient to, const Tensor *from, size_t axis)
{
    const Layout l = layout_of(from, axis);
    for (size_t i = 0; i < l.outer; i++)
        tensor_backend(from)->sum_rows(to.data + i * l.inner, from->data + i * l.length * l.inner,
                                       l.length, l.inner, to.add);
}

static void repeat_along(Gradient to, size_t length, const Tensor *from, size_t axis)
{
    const Layout l = layout_of(from, axis);
    for (size_t i = 0; i < l.outer; i++)
        tensor_backend(from)->copy(&(Copy){to.data + i * length * l.inner, from->data + i * l.inner,
                                           length, l.inner, l.inner, 0, to.add});
}

static bool sum_backward(const Tensor *y)
{
    Tensor *x = y->node.inputs[0];
    Gradient dx;
    if (!graph_gradient(x, &dx))
        return false;
    repeat_along(dx, x->dimensions.axes[y->node.axis], y->gradient, y->node.axis);
    return true;
}

Tensor *op_sum(Tensor *x, size_t axis)
{
    Tensor *y = x ? new_with_length(x, axis, 1) : NULL;
    if (!y)
        return NULL;
    sum_along((Gradient){y->data, false}, x, axis);
    return record(y, sum_backward, x, axis);
}

static bool repeat_backward(const Tensor *y)
{
    Gradient dx;
    if (!graph_gradient(y->node.inputs[0], &dx))
        return false;
    sum_along(dx, y->gradient, y->node.axis);
    return true;
}

Tensor *op_repeat(Tensor *x, size_t axis, size_t count)
{
    Tensor *y = x ? new_with_length(x, axis, count) : NULL;
    if (!y)
        return NULL;
    repeat_along((Gradient){y->data, false}, count, x, axis);
    return record(y, repeat_backward, x, axis);
}

/* The values, for the caller to free. NULL unless each is a whole number from 1 to `most`. */
static float *read_ids(const Tensor *ids, size_t most)
{
    float *values = memory_new(ids->count, sizeof *values);
    bool ok = tensor_read(ids, values);
    for (size_t i = 0; ok && i < ids->count; i++)
        if (values[i] < 1 || (double)values[i] > (double)most || values[i] != floorf(values[i]))
            ok = TENSOR_REFUSE(ids, "an id or a class is a whole number from 1 to %zu, and not %g",
                               most, (double)values[i]);
    if (!ok)
        free(values);
    return ok ? values : NULL;
}

static bool look_up_backward(const Tensor *y)
{
    Tensor *table = y->node.inputs[0];
    const size_t width = table->columns;
    float *rows = gradient_to_add_to(table);
    float *ids = rows ? read_ids(y->node.inputs[1], table->rows) : NULL;
    const bool ok = ids != NULL;
    for (size_t i = 0; ok && i < y->count / width; i++)
        tensor_backend(y)->copy(&(Copy){rows + ((size_t)ids[i] - 1) * width,
                                        y->gradient->data + i * width, 1, width, width, width,
                                        true});
    free(ids);
    return ok;
}

Tensor *op_look_up(Tensor *table, Tensor *ids)
{
    if (!table || !ids)
        return NULL;
    Dimensions dimensions = ids->dimensions;
    if (dimensions.rank == TENSOR_MOST_AXES || ids->wants_gradient)
        return TENSOR_REFUSE(ids, "ids have up to %d axes, and do not come from weights",
                             TENSOR_MOST_AXES - 1);
    const size_t width = dimensions.axes[dimensions.rank++] = table->columns;
    float *values = read_ids(ids, table->rows);
    Tensor *y = values ? tensor_new(table->engine, dimensions) : NULL;
    for (size_t i = 0; y && i < ids->count; i++)
        tensor_backend(y)->copy(&(Copy){y->data + i * width,
                                        table->data + ((size_t)values[i] - 1) * width, 1, width,
                                        width, width, false});
    free(values);
    return y ? graph_record(y, (Node){look_up_backward, .inputs = {table, ids}}) : NULL;
}

Tensor *op_one_hot(const Tensor *ids, size_t classes)
{
    float *values = read_ids(ids, classes);
    Tensor *y = values ? tensor_filled(ids->engine, MATRIX(ids->count, classes), 0) : NULL;
    for (size_t i = 0; y && i < ids->count; i++)
        tensor_backend(y)->uniform(y->data + i * classes + (size_t)values[i] - 1, 1, 0, 1, 1);
    free(values);
    return y;
}
