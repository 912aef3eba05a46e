/* The rules that move weights along their gradients. */
#pragma once

#include "engine/tensor.h"

extern const char *const RULE_NAMES[]; /* ends with NULL */

struct Optimizer {
    Rule rule;
    double rate, mean_decay, square_decay;
    int64_t id; /* weights that meet a new id start their averages afresh */
    int64_t cached_number;
    Step cached_step;
};

/* The factors for a tensor's step of that number, from 1. */
Step optimizer_step(Optimizer *optimizer, int64_t number);
/* Applies the gradient, if there is one, and resets it. `weights` may be NULL. */
bool optimizer_apply(Optimizer *optimizer, Tensor *weights);
/* For a backward closure: takes the engine's coming step at once, if `gradient` is all that these
 * weights will get and the back end can. If not, it returns false and does nothing. */
bool optimizer_apply_early(Tensor *weights, const Product *gradient);
