#include "engine/layer.h"

#include "base/memory.h"

enum { KERNEL, BIAS, RECURRENT };

/* The first call makes the weights, uniform within `bound` of zero. */
static Tensor *weights_of(Tensor **weights, Engine *engine, size_t rows, size_t columns,
                          float bound)
{
    if (*weights)
        return *weights;
    *weights = tensor_own(tensor_uniform(engine, MATRIX(rows, columns), -bound, bound));
    if (*weights)
        (*weights)->wants_gradient = true;
    return *weights;
}

static Tensor *glorot(Tensor **weights, Engine *engine, size_t rows, size_t columns)
{
    return weights_of(weights, engine, rows, columns, sqrtf(6 / (float)(rows + columns)));
}

/* The kernel has a row for each feature. Those are the last axis of `x`, or one for a list. */
static Tensor *kernel_for(Layer *layer, const Tensor *x, size_t columns)
{
    const size_t rank = x->dimensions.rank, features = rank > 1 ? x->dimensions.axes[rank - 1] : 1;
    Tensor *kernel = glorot(&layer->weights[KERNEL], x->engine, features, columns);
    if (kernel && kernel->rows != features)
        return TENSOR_REFUSE(x, "this %s layer was built for a last axis of %zu, and got %s",
                             layer->kind->name, kernel->rows, tensor_shape(x).text);
    return kernel;
}

/* x[..., features] to [..., units] */
static Tensor *dense(Layer *layer, Tensor *x, Pass pass)
{
    (void)pass;
    Tensor *kernel = kernel_for(layer, x, layer->units);
    Tensor *bias = weights_of(&layer->weights[BIAS], x->engine, 1, layer->units, 0);
    Dimensions result = x->dimensions;
    if (!kernel || result.rank <= 2)
        return op_activate(op_affine(x, kernel, bias), layer->activation);
    result.axes[result.rank - 1] = layer->units;
    x = op_reshape(x, MATRIX(x->count / kernel->rows, kernel->rows));
    return op_reshape(op_activate(op_affine(x, kernel, bias), layer->activation), result);
}

enum { INPUT_GATE, FORGET_GATE, CANDIDATE, OUTPUT_GATE, GATES };
enum { HIDDEN, CELL, LSTM_STATES };

static Tensor *gate(Tensor *gates, size_t which, size_t units)
{
    return op_activate(op_slice(gates, 1, which * units, units),
                       which == CANDIDATE ? ACTIVATION_TANH : ACTIVATION_SIGMOID);
}

static bool make_recurrent_and_bias(Layer *layer, Engine *engine)
{
    Tensor **weights = layer->weights;
    const size_t units = layer->units;
    if (weights[BIAS])
        return true;
    if (!glorot(&weights[RECURRENT], engine, units, GATES * units) ||
        !weights_of(&weights[BIAS], engine, 1, GATES * units, 0))
        return false;
    /* The forget gate starts open, as in Keras. */
    engine->device.backend->uniform(weights[BIAS]->data + FORGET_GATE * units, units, 0, 1, 1);
    return true;
}

/* Advances `state` by one time step. x is [rows, 1, features]. */
static void lstm_step(const Layer *layer, Tensor *x, Tensor **state)
{
    const size_t units = layer->units;
    Tensor *from_input = op_affine(x, layer->weights[KERNEL], layer->weights[BIAS]);
    Tensor *gates = op_affine(state[HIDDEN], layer->weights[RECURRENT], from_input);
    Tensor *kept = op_multiply(gate(gates, FORGET_GATE, units), state[CELL]);
    Tensor *input = gate(gates, INPUT_GATE, units);
    state[CELL] = op_add(kept, op_multiply(input, gate(gates, CANDIDATE, units)));
    Tensor *output = gate(gates, OUTPUT_GATE, units);
    state[HIDDEN] = op_multiply(output, op_activate(state[CELL], ACTIVATION_TANH));
}

/* x[rows, time, features] to [rows, units], or with sequences to [rows, time, units] */
static Tensor *lstm(Layer *layer, Tensor *x, Pass pass)
{
    if (x->dimensions.rank != 3)
        return TENSOR_REFUSE(x, "an LSTM's input has three axes (rows, time, features), not %s",
                             tensor_shape(x).text);
    const size_t rows = x->rows, length = x->dimensions.axes[1], units = layer->units;
    if (!kernel_for(layer, x, GATES * units) || !make_recurrent_and_bias(layer, x->engine))
        return NULL;
    Tensor *fresh[LSTM_STATES] = {0}, **state = pass.state ? pass.state : fresh;
    if (!state[HIDDEN])
        state[HIDDEN] = state[CELL] = tensor_filled(x->engine, MATRIX(rows, units), 0);
    for (size_t i = 0; i < LSTM_STATES; i++)
        if (state[i] && !dimensions_match(state[i]->dimensions, MATRIX(rows, units)))
            return TENSOR_REFUSE(
                x, "an LSTM of %zu units needs a state of %zu x %zu for this input, and not %s",
                units, rows, units, tensor_shape(state[i]).text);

    Tensor **outputs = layer->gives_sequences ? memory_new(length, sizeof(Tensor *)) : NULL;
    for (size_t t = 0; t < length && state[HIDDEN]; t++) {
        lstm_step(layer, op_slice(x, 1, t, 1), state);
        if (outputs)
            outputs[t] = op_reshape(state[HIDDEN], (Dimensions){3, {rows, 1, units}});
    }
    Tensor *y = outputs ? op_join(outputs, length, 1) : state[HIDDEN];
    free(outputs);
    return y;
}

/* ids[rows, time] to [rows, time, units] */
static Tensor *embedding(Layer *layer, Tensor *x, Pass pass)
{
    (void)pass;
    const float keras_bound = 0.05f;
    return op_look_up(
        weights_of(&layer->weights[KERNEL], x->engine, layer->ids, layer->units, keras_bound), x);
}

static Tensor *dropout(Layer *layer, Tensor *x, Pass pass)
{
    return pass.is_training ? op_dropout(x, layer->rate) : x;
}

const LayerKind LAYER_KINDS[] = {
    {"dense", dense}, {"lstm", lstm, LSTM_STATES}, {"embedding", embedding}, {"dropout", dropout},
    {NULL},
};
