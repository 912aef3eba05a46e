#include "engine/optimizer.h"

const char *const RULE_NAMES[] = {"sgd", "rmsprop", "adam", NULL};

bool weights_create(Weights *weights, Engine *engine, Dimensions dimensions, float bound)
{
    weights->values = tensor_own(tensor_uniform(engine, dimensions, -bound, bound));
    if (weights->values)
        weights->values->wants_gradient = true;
    return weights->values != NULL;
}

void weights_free(Weights *weights)
{
    tensor_release(weights->values);
    tensor_release(weights->averages[0]);
    tensor_release(weights->averages[1]);
    *weights = (Weights){0};
}

Step optimizer_next_step(Optimizer *optimizer)
{
    double rate = optimizer->rate, epsilon = 1e-7;
    const double steps = (double)++optimizer->steps;
    if (optimizer->rule == RULE_ADAM) {
        const double correction = sqrt(1 - pow(optimizer->square_decay, steps));
        rate *= correction / (1 - pow(optimizer->mean_decay, steps));
        epsilon *= correction;
    }
    return (Step){(float)rate, (float)optimizer->mean_decay, (float)optimizer->square_decay,
                  (float)epsilon};
}

#define AVERAGES_OF(id, formula, averages) averages,

bool optimizer_apply(const Optimizer *optimizer, Step step, Weights *weights)
{
    static const size_t AVERAGES[] = {EACH_RULE(AVERAGES_OF)};
    Tensor *values = weights->values;
    if (!values || !values->has_gradient)
        return true;
    Engine *engine = values->engine;
    float *averages[2] = {NULL, NULL};
    for (size_t i = 0; i < AVERAGES[optimizer->rule]; i++) {
        if (!weights->averages[i])
            weights->averages[i] = tensor_own(tensor_uniform(engine, values->dimensions, 0, 0));
        if (!weights->averages[i])
            return false;
        averages[i] = weights->averages[i]->data;
    }
    const Update update = {values->data, averages[0], averages[1], values->gradient->data,
                           values->count};
    engine->device.backend->update(optimizer->rule, step, &update);
    values->has_gradient = engine->faults[FAULT_NEVER_RESET_GRADIENTS];
    return true;
}
