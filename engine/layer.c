#include "engine/layer.h"

enum { KERNEL, BIAS, RECURRENT };

static Tensor *glorot(Weights *weights, Engine *engine, size_t rows, size_t columns)
{
    if (!weights->values)
        weights_create(weights, engine, MATRIX(rows, columns), sqrtf(6 / (float)(rows + columns)));
    return weights->values;
}

static Tensor *zeros(Weights *weights, Engine *engine, size_t columns)
{
    if (!weights->values)
        weights_create(weights, engine, MATRIX(1, columns), 0);
    return weights->values;
}

/* x[rows, n] to [rows, units] */
static Tensor *dense(Layer *layer, Tensor *x)
{
    Tensor *kernel = glorot(&layer->weights[KERNEL], x->engine, x->columns, layer->units);
    Tensor *bias = zeros(&layer->weights[BIAS], x->engine, layer->units);
    return op_activate(op_affine(x, kernel, bias), layer->activation);
}

enum { INPUT_GATE, FORGET_GATE, CANDIDATE, OUTPUT_GATE, GATES };

static Tensor *gate(Tensor *gates, size_t which, size_t units)
{
    return op_activate(op_columns(gates, which * units, units),
                       which == CANDIDATE ? ACTIVATION_TANH : ACTIVATION_SIGMOID);
}

/* x[rows, time, features] to the last hidden state, [rows, units] */
static Tensor *lstm(Layer *layer, Tensor *x)
{
    Engine *engine = x->engine;
    if (x->dimensions.rank != 3) {
        error_set(&engine->error, ERROR_INPUT,
                  "an LSTM's input has three axes: rows, time, features");
        return NULL;
    }
    const size_t units = layer->units, length = x->dimensions.axes[1],
                 features = x->dimensions.axes[2];
    const bool is_new = !layer->weights[BIAS].values;
    Tensor *kernel = glorot(&layer->weights[KERNEL], engine, features, GATES * units);
    Tensor *recurrent = glorot(&layer->weights[RECURRENT], engine, units, GATES * units);
    Tensor *bias = zeros(&layer->weights[BIAS], engine, GATES * units);
    if (is_new && bias) /* start out remembering */
        engine->device.backend->uniform(bias->data + FORGET_GATE * units, units, 0, 1, 1);

    Tensor *hidden = tensor_uniform(engine, MATRIX(x->rows, units), 0, 0), *cell = hidden;
    for (size_t t = 0; t < length && hidden; t++) {
        Tensor *from_input = op_affine(op_columns(x, t * features, features), kernel, bias);
        Tensor *gates = op_affine(hidden, recurrent, from_input);
        Tensor *kept = op_multiply(gate(gates, FORGET_GATE, units), cell);
        Tensor *input = gate(gates, INPUT_GATE, units);
        cell = op_add(kept, op_multiply(input, gate(gates, CANDIDATE, units)));
        Tensor *output = gate(gates, OUTPUT_GATE, units);
        hidden = op_multiply(output, op_activate(cell, ACTIVATION_TANH));
    }
    return hidden;
}

const LayerKind LAYER_KINDS[] = {{"dense", dense}, {"lstm", lstm}, {NULL, NULL}};
