#include "engine/optimizer.h"

const char *const RULE_NAMES[] = {"sgd", "rmsprop", "adam", NULL};

Descent optimizer_next_step(Optimizer *optimizer)
{
    const double steps = (double)++optimizer->steps, mean = optimizer->mean_decay,
                 square = optimizer->square_decay;
    double mean_weight = 1, square_weight = 1; /* the sum of the weights in each decayed sum */
    if (optimizer->rule == RULE_RMSPROP)
        square_weight = 1 / (1 - square);
    if (optimizer->rule == RULE_ADAM) {
        mean_weight = (1 - pow(mean, steps)) / (1 - mean);
        square_weight = (1 - pow(square, steps)) / (1 - square);
    }
    const double rate = optimizer->rate * sqrt(square_weight) / mean_weight,
                 epsilon = 1e-7 * sqrt(square_weight);
    return (Descent){optimizer->rule, {(float)rate, (float)mean, (float)square, (float)epsilon}};
}

#define AVERAGES_OF(id, formula, averages) averages,

/* The running averages appear at the first step that needs them. */
static bool prepare(Rule rule, Tensor *weights, Update *update)
{
    static const size_t AVERAGES[] = {EACH_RULE(AVERAGES_OF)};
    float *averages[2] = {NULL, NULL};
    for (size_t i = 0; i < AVERAGES[rule]; i++) {
        if (!weights->averages[i])
            weights->averages[i] =
                tensor_own(tensor_filled(weights->engine, weights->dimensions, 0));
        if (!weights->averages[i])
            return false;
        averages[i] = weights->averages[i]->data;
    }
    *update = (Update){weights->data, averages[0], averages[1], .count = weights->count};
    return true;
}

bool optimizer_apply(Descent descent, Tensor *weights)
{
    if (!weights || !weights->has_gradient)
        return true;
    Update update;
    if (!prepare(descent.rule, weights, &update))
        return false;
    update.gradient = weights->gradient->data;
    tensor_backend(weights)->update(descent.rule, descent.step, &update);
    weights->has_gradient = weights->engine->faults[FAULT_NEVER_RESET_GRADIENTS];
    return true;
}

bool optimizer_apply_early(Tensor *weights, const Product *gradient)
{
    const Descent *descent = weights->engine->descent;
    const Backend *backend = tensor_backend(weights);
    const bool is_whole = !weights->node.backward && weights->consumers == 1 &&
                          !weights->has_gradient &&
                          !weights->engine->faults[FAULT_NEVER_RESET_GRADIENTS];
    Update update;
    return descent && backend->descend && is_whole && prepare(descent->rule, weights, &update) &&
           backend->descend(descent->rule, descent->step, &update, gradient);
}
