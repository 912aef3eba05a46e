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

const LayerKind LAYER_KINDS[] = {{"dense", dense}, {NULL, NULL}};
