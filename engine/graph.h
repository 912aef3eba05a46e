/* Reverse-mode differentiation over the graph that the ops record. */
#pragma once

#include "engine/tensor.h"

/* Records how `output` came about, if any input wants a gradient. Returns `output`. */
Tensor *graph_record(Tensor *output, Node node);

/* For a backward closure: where the gradient of `input` goes, and whether to add to what is
 * there. Both are zero if the input wants none. */
typedef struct {
    float *data;
    bool add;
} Gradient;
bool graph_gradient(Tensor *input, Gradient *gradient);
/* The gradient of `input` += map(the gradient of `output`, other). False if `other` is NULL. */
bool graph_pass_back(const Tensor *output, Tensor *input, Map map, const Tensor *other);

/* Adds the gradient of the scalar `loss` to each tensor that wants it, and gives the size of the
 * graph. Call it inside a scope, which will own the intermediate gradients. The graph
 * lives for as long as `loss` does, and can be walked again. */
bool graph_backward(Tensor *loss, size_t *graph_bytes);
