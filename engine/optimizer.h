/* The rules that move weights along their gradients. */
#pragma once

#include "engine/tensor.h"

extern const char *const RULE_NAMES[]; /* ends with NULL */

typedef struct {
    Rule rule;
    double rate, mean_decay, square_decay;
    int64_t steps;
} Optimizer;

Step optimizer_next_step(Optimizer *optimizer);
/* Applies the gradient, if there is one, and resets it. `weights` may be NULL. */
bool optimizer_apply(Rule rule, Step step, Tensor *weights);
