#include "engine/optimizer.h"

const char *const RULE_NAMES[] = {"sgd", "rmsprop", "adam", NULL};

Step optimizer_step(Optimizer *optimizer, int64_t number)
{
    if (number == optimizer->cached_number)
        return optimizer->cached_step;
    optimizer->cached_number = number;
    const double steps = (double)number, mean = optimizer->mean_decay,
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
    return optimizer->cached_step = (Step){(float)rate, (float)mean, (float)square, (float)epsilon};
}

#define AVERAGES_OF(id, formula, averages) averages,

/* The running averages appear at the first step that needs them. */
static bool prepare(const Optimizer *optimizer, Tensor *weights, Update *update)
{
    static const size_t AVERAGES[] = {EACH_RULE(AVERAGES_OF)};
    if (weights->optimizer_id != optimizer->id)
        weights->optimizer_id = optimizer->id, weights->steps = 0;
    float *averages[2] = {NULL, NULL};
    for (size_t i = 0; i < AVERAGES[optimizer->rule]; i++) {
        if (!weights->averages[i])
            weights->averages[i] = tensor_own(tensor_new(weights->engine, weights->dimensions));
        if (!weights->averages[i])
            return false;
        averages[i] = weights->averages[i]->data;
        if (weights->steps == 0)
            tensor_backend(weights)->uniform(averages[i], weights->count, 0, 0, 0);
    }
    *update = (Update){weights->data, averages[0], averages[1], .count = weights->count};
    return true;
}

bool optimizer_apply(Optimizer *optimizer, Tensor *weights)
{
    if (!weights || !weights->has_gradient)
        return true;
    Update update;
    if (!prepare(optimizer, weights, &update))
        return false;
    update.gradient = weights->gradient->data;
    const Step step = optimizer_step(optimizer, ++weights->steps);
    tensor_backend(weights)->update(optimizer->rule, step, &update);
    weights->has_gradient = weights->engine->faults[FAULT_NEVER_RESET_GRADIENTS];
    return true;
}

bool optimizer_apply_early(Tensor *weights, const Product *gradient)
{
    Optimizer *optimizer = weights->engine->optimizer;
    const Backend *backend = tensor_backend(weights);
    const bool is_whole = !weights->node.backward && weights->consumers == 1 &&
                          !weights->has_gradient &&
                          !weights->engine->faults[FAULT_NEVER_RESET_GRADIENTS];
    Update update;
    if (!optimizer || !backend->descend || !is_whole || !prepare(optimizer, weights, &update))
        return false;
    const Step step = optimizer_step(optimizer, weights->steps + 1);
    const bool applied = backend->descend(optimizer->rule, step, &update, gradient);
    weights->steps += applied;
    return applied;
}
