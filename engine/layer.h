/* Layers. Each makes its weights when it first sees an input, and so learns its width. */
#pragma once

#include "engine/ops.h"

typedef struct Layer Layer;

/* One pass of an input through a layer. */
typedef struct {
    bool is_training;
    /* NULL, or the layer's carried tensors (NULL for zeros), which the pass replaces. */
    Tensor **state;
} Pass;

typedef struct {
    const char *name;
    Tensor *(*forward)(Layer *layer, Tensor *x, Pass pass);
    size_t states; /* tensors that it can carry from one pass to the next */
} LayerKind;

enum { LAYER_MOST_WEIGHTS = 3 };

struct Layer {
    const LayerKind *kind;
    size_t units;
    Activation activation; /* of a dense layer */
    bool gives_sequences;  /* an LSTM: the hidden state of every time, and not only of the last */
    size_t ids;            /* how many an embedding knows */
    float rate;            /* of a dropout */
    Tensor *weights[LAYER_MOST_WEIGHTS]; /* owned */
};

extern const LayerKind LAYER_KINDS[]; /* ends with a NULL name */
