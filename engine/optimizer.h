/* Weights, and the rules that move them along their gradients. */
#pragma once

#include "engine/tensor.h"

extern const char *const RULE_NAMES[]; /* ends with NULL */

typedef struct {
    Rule rule;
    double rate, mean_decay, square_decay;
    int64_t steps;
} Optimizer;

/* It owns its tensors. The running averages appear at the first step that needs them. */
typedef struct {
    Tensor *values;
    Tensor *averages[2]; /* of the gradient's square, and of the gradient */
} Weights;

bool weights_create(Weights *weights, Engine *engine, Dimensions dimensions, float bound);
void weights_free(Weights *weights);

Step optimizer_next_step(Optimizer *optimizer);
/* Applies the gradient, and resets it. */
bool optimizer_apply(const Optimizer *optimizer, Step step, Weights *weights);
