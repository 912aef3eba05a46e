/* What the engine asks of a device. Matrices are row-major. Work may be queued: only `wait`
 * waits for it, and reports what went wrong. With `add`, a result is added to what is there. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"
#include "engine/formulas.h"

enum { BACKEND_ALIGNMENT = 64 };

/* c[rows, columns] = a[rows, inner] * b[inner, columns], either of which may be stored turned. */
typedef struct {
    float *c;
    const float *a, *b;
    size_t rows, columns, inner;
    bool transpose_a, transpose_b, add;
} Product;

/* A stride is the distance between rows. A `from_stride` of 0 repeats one row. */
typedef struct {
    float *to;
    const float *from;
    size_t rows, columns, to_stride, from_stride;
    bool add;
} Copy;

/* Rows to add to a product's. A `stride` of 0 repeats one row. */
typedef struct {
    const float *values;
    size_t stride;
} Addend;

typedef struct {
    float *weights, *square, *mean;
    const float *gradient;
    size_t count;
} Update;

/* A driver's own stream-ordered pool. */
typedef struct {
    void *(*create)(size_t release_threshold);
    void (*destroy)(void *pool);
    void *(*allocate)(void *pool, size_t bytes);
    void (*free)(void *pool, void *data, size_t bytes);
    void (*trim)(void *pool, size_t keep_bytes); /* waits for queued frees first */
    size_t (*reserved)(void *pool);
} DriverPool;

typedef struct {
    /* Names the hardware and its kernels, and tells its memory: SIZE_MAX if the host's. */
    bool (*open)(char *description, size_t size, size_t *memory_bytes, Error *error);
    void (*close)(void); /* on a GPU, resets the device, which frees its context */

    void *(*reserve)(size_t bytes); /* NULL if it has no room */
    void (*release)(void *data, size_t bytes);
    const DriverPool *pool; /* NULL if it has none */

    void (*upload)(float *to, const float *from, size_t count);
    void (*download)(float *to, const float *from, size_t count); /* `to` must last until `wait` */
    bool (*wait)(Error *error);
    void (*uniform)(float *out, size_t count, uint64_t seed, float low, float high);
    void (*copy)(const Copy *copy);
    void (*product)(const Product *product);
    /* c = a * b + addend, in one pass. It may be NULL, or decline and return false. */
    bool (*affine)(const Product *product, Addend addend);
    void (*sum_rows)(float *out, const float *in, size_t rows, size_t columns, bool add);
    void (*map)(Map map, float *out, const float *a, const float *b, size_t count, bool add);
    /* The mean loss into out[0]; and its gradient, times outer[0]. */
    void (*loss)(Loss loss, float *out, const float *got, const float *want, size_t count);
    void (*loss_slope)(Loss loss, float *out, const float *outer, const float *got,
                       const float *want, size_t count, bool add);
    void (*update)(Rule rule, Step step, const Update *update);
    /* `update`, with a product for the gradient, which then needs no memory of its own. It may be
     * NULL, or decline and return false. */
    bool (*descend)(Rule rule, Step step, const Update *update, const Product *gradient);
} Backend;

extern const Backend CPU_BACKEND;
