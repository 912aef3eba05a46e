/* Layers. Each makes its weights when it first sees an input, and so learns its width. */
#pragma once

#include "engine/ops.h"
#include "engine/optimizer.h"

typedef struct Layer Layer;

typedef struct {
    const char *name;
    Tensor *(*forward)(Layer *layer, Tensor *x);
} LayerKind;

enum { LAYER_MOST_WEIGHTS = 3 };

struct Layer {
    const LayerKind *kind;
    size_t units;
    Activation activation;
    Weights weights[LAYER_MOST_WEIGHTS];
};

extern const LayerKind LAYER_KINDS[]; /* ends with a NULL name */
