/* Ops that are made of others, and so need no backward closure. */
#include "engine/ops.h"

const char *const OBJECTIVE_NAMES[] = {"mae", "mse", "bce", "cross_entropy", NULL};

/* The length of an axis, where a tensor is taken to have `rank` axes, the new ones in front. */
static size_t length_in(const Tensor *x, size_t rank, size_t axis)
{
    const size_t missing = rank - x->dimensions.rank;
    return axis < missing ? 1 : x->dimensions.axes[axis - missing];
}

/* The last axis goes first, since a repeat costs a call for each index of the axes before it. */
static Tensor *stretch(Tensor *x, Dimensions to)
{
    Dimensions from = {.rank = to.rank};
    for (size_t axis = 0; axis < to.rank; axis++)
        from.axes[axis] = length_in(x, to.rank, axis);
    if (x->dimensions.rank < to.rank)
        x = op_reshape(x, from);
    for (size_t axis = to.rank; axis-- > 0;)
        if (from.axes[axis] != to.axes[axis])
            x = op_repeat(x, axis, to.axes[axis]);
    return x;
}

Tensor *op_broadcast(Operator kind, Tensor *a, Tensor *b)
{
    if (!a || !b)
        return NULL;
    /* A list of n and a column of n pair up. NumPy's n x n table is seldom what was meant. */
    if (a->columns == 1 && dimensions_match(a->dimensions, b->dimensions))
        return op_elementwise(kind, a, b);
    Dimensions both = a->dimensions.rank > b->dimensions.rank ? a->dimensions : b->dimensions;
    for (size_t axis = 0; axis < both.rank; axis++) {
        const size_t of_a = length_in(a, both.rank, axis), of_b = length_in(b, both.rank, axis);
        if (of_a != of_b && of_a != 1 && of_b != 1)
            return TENSOR_REFUSE(
                a, "%s and %s cannot be combined: from the last, axes must match or be 1",
                tensor_shape(a).text, tensor_shape(b).text);
        both.axes[axis] = of_a == 1 ? of_b : of_a;
    }
    Tensor *left = stretch(a, both);
    return op_elementwise(kind, left, stretch(b, both));
}

static Tensor *divided(Tensor *x, float divisor)
{
    return x ? op_elementwise(OPERATOR_DIVIDE, x, tensor_filled(x->engine, x->dimensions, divisor))
             : NULL;
}

Tensor *op_mean(Tensor *x, size_t axis)
{
    return x ? divided(op_sum(x, axis), (float)x->dimensions.axes[axis]) : NULL;
}

/* Each round takes the larger of the two halves, which share the middle of an odd length. */
Tensor *op_max(Tensor *x, size_t axis)
{
    while (x && x->dimensions.axes[axis] > 1) {
        const size_t length = x->dimensions.axes[axis], half = (length + 1) / 2;
        Tensor *front = op_slice(x, axis, 0, half);
        x = op_elementwise(OPERATOR_MAXIMUM, front, op_slice(x, axis, length - half, half));
    }
    return x;
}

/* x minus its maximum along the last axis: the softmax is the same, and exp cannot overflow. */
static Tensor *shifted(Tensor *x)
{
    return op_broadcast(OPERATOR_SUBTRACT, x, op_max(tensor_detach(x), x->dimensions.rank - 1));
}

static Tensor *apply(Operator kind, Tensor *x)
{
    return op_elementwise(kind, x, x);
}

Tensor *op_softmax(Tensor *x)
{
    if (!x)
        return NULL;
    Tensor *powers = apply(OPERATOR_EXP, shifted(x));
    return op_broadcast(OPERATOR_DIVIDE, powers, op_sum(powers, x->dimensions.rank - 1));
}

static Tensor *cross_entropy(Tensor *scores, Tensor *want)
{
    const size_t classes = scores->dimensions.axes[scores->dimensions.rank - 1];
    const size_t rows = scores->count / classes;
    if (classes < 2)
        return TENSOR_REFUSE(scores, "cross_entropy needs two classes or more. For one, use bce");
    Dimensions per_row = scores->dimensions;
    per_row.rank--;
    const bool is_flat = per_row.rank == 1 || want->columns == 1; /* so no axes can be swapped */
    if (is_flat ? want->count == rows : dimensions_match(want->dimensions, per_row))
        want = op_one_hot(want, classes);
    else if (dimensions_match(want->dimensions, scores->dimensions))
        want = op_reshape(want, MATRIX(rows, classes));
    else
        return TENSOR_REFUSE(
            scores, "scores of %s need a class for each row, or as many probabilities, and not %s",
            tensor_shape(scores).text, tensor_shape(want).text);
    if (!want)
        return NULL;
    Tensor *z = op_reshape(shifted(scores), MATRIX(rows, classes));
    Tensor *total = apply(OPERATOR_LOG, op_sum(apply(OPERATOR_EXP, z), 1));
    Tensor *losses = op_broadcast(OPERATOR_SUBTRACT, total, z); /* -log(softmax(z)) */
    return divided(op_sum(op_sum(op_multiply(want, losses), 0), 1), (float)rows);
}

Tensor *op_objective(Objective objective, Tensor *got, Tensor *want)
{
    if (!got || !want)
        return NULL;
    return objective == OBJECTIVE_CROSS_ENTROPY ? cross_entropy(got, want)
                                                : op_loss(got, want, (Loss)objective);
}

Tensor *op_dropout(Tensor *x, float rate)
{
    if (!x)
        return NULL;
    const Tensor *draws = tensor_uniform(x->engine, x->dimensions, -rate, 1 - rate);
    Tensor *mask = draws ? tensor_filled(x->engine, x->dimensions, 1 / (1 - rate)) : NULL;
    if (mask && rate > 0) /* zero wherever the draw is not positive */
        tensor_backend(x)->map(MAP_RELU_SLOPE, mask->data, mask->data, draws->data, x->count,
                               false);
    return op_multiply(x, mask);
}
