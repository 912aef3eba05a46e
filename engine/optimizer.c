#include "engine/optimizer.h"

const char *const RULE_NAMES[] = {"sgd", "rmsprop", "adam", NULL};

Step optimizer_next_step(Optimizer *optimizer)
{
    const double steps = (double)++optimizer->steps, mean = optimizer->mean_decay, square = optimizer->square_decay;
    double mean_weight = 1, square_weight = 1; /* the sum of the weights in each decayed sum */
    if (optimizer->rule == RULE_RMSPROP)
        square_weight = 1 / (1 - square);
    if (optimizer->rule == RULE_ADAM) {
        mean_weight = (1 - pow(mean, steps)) / (1 - mean);
        square_weight = (1 - pow(square, steps)) / (1 - square);
    }
    const double rate = optimizer->rate * sqrt(square_weight) / mean_weight, epsilon = 1e-7 * sqrt(square_weight);
    return (Step){(float)rate, (float)optimizer->mean_decay, (float)optimizer->square_decay,
                  (float)epsilon};
}

#define AVERAGES_OF(id, formula, averages) averages,

bool optimizer_apply(Rule rule, Step step, Tensor *weights)
{
    static const size_t AVERAGES[] = {EACH_RULE(AVERAGES_OF)};
    if (!weights || !weights->has_gradient)
        return true;
    Engine *engine = weights->engine;
    float *averages[2] = {NULL, NULL};
    for (size_t i = 0; i < AVERAGES[rule]; i++) {
        if (!weights->averages[i])
            weights->averages[i] = tensor_own(tensor_filled(engine, weights->dimensions, 0));
        if (!weights->averages[i])
            return false;
        averages[i] = weights->averages[i]->data;
    }
    const Update update = {weights->data, averages[0], averages[1], weights->gradient->data,
                           weights->count};
    engine->device.backend->update(rule, step, &update);
    weights->has_gradient = engine->faults[FAULT_NEVER_RESET_GRADIENTS];
    return true;
}
