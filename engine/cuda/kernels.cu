#include "engine/cuda/kernels.h"

enum { THREADS = 256, SUM_THREADS = 1024 };

template <typename Body> static __global__ void each_kernel(size_t count, Body body)
{
    const size_t i = (size_t)blockIdx.x * THREADS + threadIdx.x;
    if (i < count)
        body(i);
}

template <typename Body> static void each_index(size_t count, Body body)
{
    each_kernel<<<(unsigned)((count + THREADS - 1) / THREADS), THREADS>>>(count, body);
}

static __device__ void store(float *out, float value, bool add)
{
    *out = add ? *out + value : value;
}

void cuda_uniform(float *out, size_t count, uint64_t seed, float low, float high)
{
    each_index(count, [=] __device__(size_t i) {
        out[i] = low + (high - low) * formula_uniform(seed, (uint32_t)i);
    });
}

void cuda_copy(const Copy *copy)
{
    const Copy c = *copy;
    each_index(c.rows * c.columns, [=] __device__(size_t i) {
        const size_t row = i / c.columns, column = i % c.columns;
        store(&c.to[row * c.to_stride + column], c.from[row * c.from_stride + column], c.add);
    });
}

void cuda_sum_rows(float *out, const float *in, size_t rows, size_t columns, bool add)
{
    each_index(columns, [=] __device__(size_t i) {
        float sum = 0;
        for (size_t row = 0; row < rows; row++)
            sum += in[row * columns + i];
        store(&out[i], sum, add);
    });
}

#define RETURN_VALUE(id, value, ...)                                                               \
    case id:                                                                                       \
        return value;
#define RETURN_SLOPE(id, value, slope)                                                             \
    case id:                                                                                       \
        return slope;
#define RETURN_CHANGE(id, formula, averages)                                                       \
    case id:                                                                                       \
        return formula(step, u.gradient[i], u.square, u.mean, i);

static __device__ float map_value(Map map, float a, float b)
{
    switch (map) {
        EACH_MAP(RETURN_VALUE)
    default:
        return 0;
    }
}

static __device__ float loss_value(Loss loss, float p, float t)
{
    switch (loss) {
        EACH_LOSS(RETURN_VALUE)
    default:
        return 0;
    }
}

static __device__ float loss_slope(Loss loss, float p, float t)
{
    switch (loss) {
        EACH_LOSS(RETURN_SLOPE)
    default:
        return 0;
    }
}

static __device__ float rule_change(Rule rule, Step step, Update u, size_t i)
{
    switch (rule) {
        EACH_RULE(RETURN_CHANGE)
    default:
        return 0;
    }
}

void cuda_map(Map map, float *out, const float *left, const float *right, size_t count, bool add)
{
    each_index(count, [=] __device__(size_t i) {
        store(&out[i], map_value(map, left[i], right[i]), add);
    });
}

/* One block and no atomics, so that the sum has one order and a seeded run repeats exactly. */
static __global__ void loss_kernel(Loss loss, float *out, const float *got, const float *want,
                                   size_t count)
{
    __shared__ float sums[SUM_THREADS];
    float sum = 0;
    for (size_t i = threadIdx.x; i < count; i += SUM_THREADS)
        sum += loss_value(loss, got[i], want[i]);
    sums[threadIdx.x] = sum;
    for (unsigned half = SUM_THREADS / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            sums[threadIdx.x] += sums[threadIdx.x + half];
    }
    if (threadIdx.x == 0)
        *out = sums[0] / (float)count;
}

void cuda_loss(Loss loss, float *out, const float *got, const float *want, size_t count)
{
    loss_kernel<<<1, SUM_THREADS>>>(loss, out, got, want, count);
}

void cuda_loss_slope(Loss loss, float *out, const float *outer, const float *got, const float *want,
                     size_t count, bool add)
{
    each_index(count, [=] __device__(size_t i) {
        store(&out[i], loss_slope(loss, got[i], want[i]) * (*outer / (float)count), add);
    });
}

void cuda_update(Rule rule, Step step, const Update *update)
{
    const Update u = *update;
    each_index(u.count,
               [=] __device__(size_t i) { u.weights[i] -= rule_change(rule, step, u, i); });
}
