/* Float32 tensors. Each is counted, and is also a node of the graph that computed it. */
#pragma once

#include "engine/engine.h"

enum { TENSOR_MOST_AXES = 4, NODE_MOST_INPUTS = 3 };

typedef struct {
    size_t rank, axes[TENSOR_MOST_AXES];
} Dimensions;

#define MATRIX(rows, columns) ((Dimensions){2, {rows, columns}})

/* Ties a view to the tensor that owns its data. */
typedef struct {
    Tensor *base;
} View;

/* How a tensor was computed: its backward closure. It holds a reference to each tensor in it. */
typedef struct {
    bool (*backward)(const Tensor *output);
    Tensor *inputs[NODE_MOST_INPUTS];
    Tensor *self; /* only under FAULT_CLOSURE_CYCLE */
    uint32_t argument, axis;
} Node;

struct Tensor {
    Engine *engine;
    int64_t id, session;
    size_t references;
    Dimensions dimensions;
    size_t count, rows, columns; /* as a matrix, the first axis is the rows */
    float *data;                 /* on the device */
    Allocator *allocator;
    Block block;
    View *view; /* in place of the block */

    Node node;
    Tensor *gradient;
    Tensor *averages[2];         /* an optimizer's, of the gradient's square and of the gradient */
    int64_t optimizer_id, steps; /* whose averages those are, and how many steps they cover */
    bool wants_gradient;
    bool has_gradient; /* otherwise `gradient` is only room for one, to be overwritten */
    size_t consumers;  /* in a walk of the graph: the nodes that have yet to pass it a gradient */
    Tensor *next;      /* links the lists of such walks */
};

Tensor *tensor_new(Engine *engine, Dimensions dimensions); /* its values are undefined */
Tensor *tensor_uniform(Engine *engine, Dimensions dimensions, float low, float high);
Tensor *tensor_filled(Engine *engine, Dimensions dimensions, float value);
Tensor *tensor_from(Engine *engine, Dimensions dimensions, const float *values);
/* Shares the base's data from element `offset` on. No gradient flows through it. */
Tensor *tensor_view(Tensor *base, Dimensions dimensions, size_t offset);
/* The same values in memory of their own, with no graph. */
Tensor *tensor_detach(const Tensor *tensor);
bool tensor_read(const Tensor *tensor, float *values);

Tensor *tensor_retain(Tensor *tensor);
void tensor_release(Tensor *tensor);
/* Trades the tensor's handle for a reference of the caller's own, which no scope can end. */
Tensor *tensor_own(Tensor *tensor);

/* SIZE_MAX if there would be none, or more than a tensor may hold. */
size_t dimensions_count(Dimensions dimensions);
/* Axes of length 1 at the end make no difference, so a list of n matches a column of n. */
bool dimensions_match(Dimensions a, Dimensions b);

typedef struct {
    char text[TENSOR_MOST_AXES * sizeof "2147483647 x "];
} ShapeText;
ShapeText tensor_shape(const Tensor *tensor); /* 32 x 100 */

/* Sets the engine's error to a mistake of the script's, and gives NULL. */
#define TENSOR_REFUSE(x, ...) (error_set(&(x)->engine->error, ERROR_INPUT, __VA_ARGS__), NULL)

static inline const Backend *tensor_backend(const Tensor *tensor)
{
    return tensor->engine->device.backend;
}
