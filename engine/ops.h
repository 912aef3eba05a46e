/* Differentiable operations. Axes are counted from 0 here, and from 1 in messages, as in Lua. */
#pragma once

#include "engine/tensor.h"

typedef enum { ACTIVATION_LINEAR, ACTIVATION_RELU, ACTIVATION_SIGMOID, ACTIVATION_TANH } Activation;

typedef enum {
    OPERATOR_ADD,
    OPERATOR_MULTIPLY,
    OPERATOR_SUBTRACT,
    OPERATOR_DIVIDE,
    OPERATOR_POWER,
    OPERATOR_MAXIMUM,
    OPERATOR_EXP, /* from here on they have one operand, which is given twice */
    OPERATOR_LOG,
    OPERATOR_SQRT,
    OPERATOR_ABS,
    OPERATOR_COUNT
} Operator;

/* What training minimises: one of the element-wise losses, or the cross-entropy. */
typedef enum {
    OBJECTIVE_MAE = LOSS_MAE,
    OBJECTIVE_MSE = LOSS_MSE,
    OBJECTIVE_BCE = LOSS_BCE,
    OBJECTIVE_CROSS_ENTROPY
} Objective;

extern const char *const ACTIVATION_NAMES[]; /* these lists end with NULL */
extern const char *const OBJECTIVE_NAMES[];

/* ops.c: arithmetic. Nothing here broadcasts. */

/* x[rows, n] * weights[n, m] + addend, which is [rows, m], or one row for all. */
Tensor *op_affine(Tensor *x, Tensor *weights, Tensor *addend);
Tensor *op_product(Tensor *a, Tensor *b);
Tensor *op_elementwise(Operator kind, Tensor *a, Tensor *b);
Tensor *op_activate(Tensor *x, Activation activation);
/* The mean over all elements. */
Tensor *op_loss(Tensor *got, Tensor *want, Loss loss);

static inline Tensor *op_add(Tensor *a, Tensor *b)
{
    return op_elementwise(OPERATOR_ADD, a, b);
}

static inline Tensor *op_multiply(Tensor *a, Tensor *b)
{
    return op_elementwise(OPERATOR_MULTIPLY, a, b);
}

/* shapes.c: moving values about. The caller has checked that the tensor has such an axis. */

Tensor *op_reshape(Tensor *x, Dimensions dimensions); /* a view of the same values */
Tensor *op_transpose(Tensor *x);
Tensor *op_slice(Tensor *x, size_t axis, size_t first, size_t count);
/* Uses the list for its intermediate results. */
Tensor *op_join(Tensor **parts, size_t count, size_t axis);
/* These two undo each other's shape: a sum leaves its axis 1 long, and such an axis can repeat. */
Tensor *op_sum(Tensor *x, size_t axis);
Tensor *op_repeat(Tensor *x, size_t axis, size_t count);
/* For each of `ids`, which count from 1, that row of `table`. The result has one more axis. */
Tensor *op_look_up(Tensor *table, Tensor *ids);
/* A constant: for each of `ids`, a row of `classes` zeros with a 1 at that place. */
Tensor *op_one_hot(const Tensor *ids, size_t classes);

/* composed.c: made of the ops above, which give them their gradients. */

/* An axis of length 1, or one that is missing at the front, is repeated to fit, as in NumPy. */
Tensor *op_broadcast(Operator kind, Tensor *a, Tensor *b);
Tensor *op_mean(Tensor *x, size_t axis);
Tensor *op_max(Tensor *x, size_t axis);
Tensor *op_softmax(Tensor *x); /* along the last axis */
/* For the cross-entropy, `got` has scores before the softmax. `want` has probabilities of the
 * same shape, or else the right class for each row of scores. */
Tensor *op_objective(Objective objective, Tensor *got, Tensor *want);
/* Zeroes a share `rate` of the values, and scales the rest up to keep the mean. */
Tensor *op_dropout(Tensor *x, float rate);
