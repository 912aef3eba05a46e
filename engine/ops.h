/* Differentiable operations. Each treats a tensor as a matrix whose rows are its first axis. */
#pragma once

#include "engine/tensor.h"

typedef enum { ACTIVATION_LINEAR, ACTIVATION_RELU, ACTIVATION_SIGMOID, ACTIVATION_TANH } Activation;

extern const char *const ACTIVATION_NAMES[]; /* these lists end with NULL */
extern const char *const LOSS_NAMES[];

/* x[rows, n] * weights[n, m] + addend, which is [rows, m], or one row for all. */
Tensor *op_affine(Tensor *x, Tensor *weights, Tensor *addend);
Tensor *op_add(Tensor *a, Tensor *b);
Tensor *op_multiply(Tensor *a, Tensor *b);
Tensor *op_activate(Tensor *x, Activation activation);
Tensor *op_columns(Tensor *x, size_t first, size_t count);
/* A view of the same values. */
Tensor *op_reshape(Tensor *x, Dimensions dimensions);
/* The mean over all elements. */
Tensor *op_loss(Tensor *got, Tensor *want, Loss loss);
