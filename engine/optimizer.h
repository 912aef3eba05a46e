/* The rules that move weights along their gradients. */
#pragma once

#include "engine/tensor.h"

extern const char *const RULE_NAMES[]; /* ends with NULL */

typedef struct {
    Rule rule;
    double rate, mean_decay, square_decay;
    int64_t steps;
} Optimizer;

Descent optimizer_next_step(Optimizer *optimizer);
/* Applies the gradient, if there is one, and resets it. `weights` may be NULL. */
bool optimizer_apply(Descent descent, Tensor *weights);
/* For a backward closure: takes the engine's coming step at once, if `gradient` is all that these
 * weights will get and the back end can. If not, it returns false and does nothing. */
bool optimizer_apply_early(Tensor *weights, const Product *gradient);
