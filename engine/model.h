/* A sequence of layers, and its training in mini-batches. A model is counted. */
#pragma once

#include "engine/layer.h"
#include "engine/optimizer.h"

struct Model {
    Engine *engine;
    size_t references;
    Layer *layers;
    size_t layer_count;
    Optimizer optimizer;
    Objective objective;
    Tensor *x, *y;       /* the data of the latest fit, which the model holds, as Keras does */
    uint32_t *workspace; /* mapped room for the order of the batches */
    size_t graph_bytes;  /* of the latest step */
};

/* Copies the layers. It trains by SGD on the squared error until told otherwise. */
Model *model_new(Engine *engine, const Layer *layers, size_t count);
void model_release(Model *model);

/* How many tensors its layers carry. A pass's `state` has that many places, in their order. */
size_t model_states(const Model *model);
Tensor *model_forward(Model *model, Tensor *x, Pass pass);
/* Applies the gradients of all its weights. */
bool model_update(Model *model, Optimizer *optimizer);
/* One epoch. With `shuffle`, the batches come in a random order. Gives the mean loss. */
bool model_fit(Model *model, Tensor *x, Tensor *y, size_t batch_rows, bool shuffle, double *loss);
