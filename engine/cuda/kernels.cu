/* The GPU's arithmetic. Every sum has a fixed order, so that a seeded run repeats exactly.
 *
 * Small tasks are bound by the latency of memory. So a thread asks for all the values that it
 * needs before it uses or stores any, and waits for them once. */
#include <cooperative_groups.h>

#include "engine/cuda/task.h"

enum { WARP_THREADS = 32 };

#define RETURN_VALUE(id, value, ...)                                                               \
    case id:                                                                                       \
        return value;
#define RETURN_SLOPE(id, value, slope)                                                             \
    case id:                                                                                       \
        return slope;
#define RETURN_CHANGE(id, formula, averages)                                                       \
    case id:                                                                                       \
        return formula(task.update.step, gradient, square, mean, 0);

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

static __device__ float rule_change(const Task &task, float gradient, float *square, float *mean)
{
    switch (task.formula) {
        EACH_RULE(RETURN_CHANGE)
    default:
        return 0;
    }
}

static __device__ void update_weight(const Task &task, uint32_t i)
{
    float *const squares = task.update.square, *const means = task.update.mean;
    const float weight = task.out[i], gradient = task.a[i];
    float square = squares ? squares[i] : 0, mean = means ? means[i] : 0;
    task.out[i] = weight - rule_change(task, gradient, &square, &mean);
    if (squares)
        squares[i] = square;
    if (means)
        means[i] = mean;
}

static __device__ void element_tile(const Task &task, uint32_t tile)
{
    const uint32_t i = tile * TILE_THREADS + threadIdx.x;
    if (i >= task.rows * task.columns)
        return;
    float *out = task.out + i, value;
    switch (task.kind) {
    case TASK_UNIFORM:
        value = task.uniform.low;
        if (task.uniform.high != value) /* a fill with infinity would give NaN */
            value += (task.uniform.high - value) * formula_uniform(task.uniform.seed, i);
        break;
    case TASK_COPY:
        out = task.out + i / task.columns * task.copy.to_stride + i % task.columns;
        value = task.a[i / task.columns * task.copy.from_stride + i % task.columns];
        break;
    case TASK_MAP:
        value = map_value((Map)task.formula, task.a[i], task.b[i]);
        break;
    case TASK_LOSS_SLOPE:
        value = *task.outer / (float)task.columns *
                loss_slope((Loss)task.formula, task.a[i], task.b[i]);
        break;
    default:
        return update_weight(task, i);
    }
    *out = task.add ? *out + value : value;
}

/* Gives each of the first `width` threads the sum over the threads that are a multiple of `width`
 * further on. */
static __device__ float sum_over_threads(float value, unsigned width)
{
    __shared__ float sums[TILE_THREADS];
    __syncthreads(); /* the last sum may still be read */
    sums[threadIdx.x] = value;
    __syncthreads();
    float sum = 0;
    if (threadIdx.x < width)
        for (unsigned i = threadIdx.x; i < TILE_THREADS; i += width)
            sum += sums[i];
    return sum;
}

/* TILE_SIDE columns. */
static __device__ void sum_rows_tile(const Task &task, uint32_t tile)
{
    const uint32_t column = tile * TILE_SIDE + threadIdx.x % TILE_SIDE;
    float sum = 0;
    if (column < task.columns)
        for (uint32_t row = threadIdx.x / TILE_SIDE; row < task.rows; row += TILE_SIDE)
            sum += task.a[row * task.columns + column];
    sum = sum_over_threads(sum, TILE_SIDE);
    if (threadIdx.x < TILE_SIDE && column < task.columns)
        task.out[column] = task.add ? task.out[column] + sum : sum;
}

/* The whole loss is one tile. */
static __device__ void loss_tile(const Task &task)
{
    enum { AT_ONCE = 8 };
    const uint32_t count = task.columns;
    float sum = 0;
    for (uint32_t first = threadIdx.x; first < count; first += AT_ONCE * TILE_THREADS) {
        float got[AT_ONCE], want[AT_ONCE];
#pragma unroll
        for (uint32_t j = 0; j < AT_ONCE; j++) {
            const uint32_t i = min(first + j * TILE_THREADS, count - 1);
            got[j] = task.a[i], want[j] = task.b[i];
        }
#pragma unroll
        for (uint32_t j = 0; j < AT_ONCE; j++)
            if (first + j * TILE_THREADS < count)
                sum += loss_value((Loss)task.formula, got[j], want[j]);
    }
    sum = sum_over_threads(sum, WARP_THREADS);
    for (unsigned half = WARP_THREADS / 2; half; half /= 2)
        sum += __shfl_down_sync(~0u, sum, half);
    if (threadIdx.x == 0)
        *task.out = sum / (float)count;
}

/* A product goes through its inner axis a strip at a time. A strip is TILE_SIDE lines, which are
 * rows of `a` or columns of `b`. The padding puts neighbouring lines in different banks. */
enum { STRIP_DEPTH = 128, STRIP_LOADS = STRIP_DEPTH / TILE_SIDE };
struct alignas(float4) Strip {
    float lines[TILE_SIDE][STRIP_DEPTH + 4];
};

/* One thread's share of a strip. Neighbouring threads read neighbouring addresses. */
struct Share {
    uint32_t line, depth;
    float values[STRIP_LOADS];
};

/* The matrix is [lines, inner] or, if `turned`, [inner, lines]. Beyond it lie zeros. */
static __device__ Share load_share(const float *matrix, uint32_t lines, uint32_t inner, bool turned,
                                   uint32_t first_line, uint32_t first_k)
{
    const uint32_t fast = threadIdx.x % TILE_SIDE, slow = threadIdx.x / TILE_SIDE;
    Share share = {turned ? fast : slow, turned ? slow : fast, {}};
    const uint32_t line = first_line + share.line;
    const uint32_t start = turned ? line : line * inner, stride = turned ? lines : 1;
#pragma unroll
    for (uint32_t j = 0; j < STRIP_LOADS; j++) {
        const uint32_t k = first_k + share.depth + j * TILE_SIDE;
        if (line < lines && k < inner)
            share.values[j] = matrix[start + k * stride];
    }
    return share;
}

static __device__ void store_share(Strip &strip, const Share &share)
{
#pragma unroll
    for (uint32_t j = 0; j < STRIP_LOADS; j++)
        strip.lines[share.line][share.depth + j * TILE_SIDE] = share.values[j];
}

/* A square of the result, with one element for each thread. */
static __device__ void product_tile(const Task &task, uint32_t tile)
{
    __shared__ Strip a, b;
    const auto p = task.product;
    const uint32_t across = (task.columns + TILE_SIDE - 1) / TILE_SIDE;
    const uint32_t top = tile / across * TILE_SIDE, left = tile % across * TILE_SIDE;
    const uint32_t y = threadIdx.x / TILE_SIDE, x = threadIdx.x % TILE_SIDE;
    const bool inside = top + y < task.rows && left + x < task.columns;
    const float addend = inside && p.addend ? p.addend[(top + y) * p.addend_stride + left + x] : 0;
    float4 sums = {};
    for (uint32_t first = 0; first < p.inner; first += STRIP_DEPTH) {
        const Share of_a = load_share(task.a, task.rows, p.inner, p.transpose_a, top, first);
        const Share of_b = load_share(task.b, task.columns, p.inner, !p.transpose_b, left, first);
        __syncthreads(); /* the last strips may still be read */
        store_share(a, of_a);
        store_share(b, of_b);
        __syncthreads();
        const uint32_t depth = min(p.inner - first, (uint32_t)STRIP_DEPTH);
#pragma unroll 4
        for (uint32_t k = 0; k < depth; k += 4) {
            const float4 u = *(const float4 *)&a.lines[y][k], v = *(const float4 *)&b.lines[x][k];
            sums.x += u.x * v.x, sums.y += u.y * v.y, sums.z += u.z * v.z, sums.w += u.w * v.w;
        }
    }
    if (inside)
        task.out[(top + y) * task.columns + left + x] = addend + sums.x + sums.y + sums.z + sums.w;
}

static __device__ __forceinline__ void run_tile(const Task &task, uint32_t tile)
{
    switch (task.kind) {
    case TASK_PRODUCT:
        return product_tile(task, tile);
    case TASK_SUM_ROWS:
        return sum_rows_tile(task, tile);
    case TASK_LOSS:
        return loss_tile(task);
    default:
        return element_tile(task, tile);
    }
}

/* Few enough registers to fill the GPU with threads, which large tasks need. */
static __global__ void __launch_bounds__(TILE_THREADS) element_kernel(const Task task)
{
    element_tile(task, blockIdx.x);
}

static __global__ void __launch_bounds__(TILE_THREADS) task_kernel(const Task task)
{
    run_tile(task, blockIdx.x);
}

/* Between two waits, the tiles of all tasks are dealt out to the blocks in turn. */
static __global__ void __launch_bounds__(TILE_THREADS) batch_kernel(const Batch batch)
{
#if __CUDA_ARCH__ >= 600
    /* The first use of each part of an argument misses the cache, so all warps fetch it at once. */
    __shared__ Task tasks[BATCH_MOST_TASKS];
    const uint32_t warp = threadIdx.x / WARP_THREADS;
    if (threadIdx.x % WARP_THREADS == 0)
        for (uint32_t i = warp; i < batch.count; i += TILE_THREADS / WARP_THREADS)
            tasks[i] = batch.tasks[i];
    __syncthreads();
    uint32_t tile = blockIdx.x;
    for (uint32_t i = 0; i < batch.count; i++) {
        const Task &task = tasks[i];
        if (task.waits) {
            cooperative_groups::this_grid().sync();
            tile = blockIdx.x;
        }
        for (; tile < task.tiles; tile += gridDim.x)
            run_tile(task, tile);
        tile -= task.tiles;
    }
#endif
}

unsigned kernels_most_blocks(const cudaDeviceProp &gpu)
{
    cudaFuncAttributes built;
    const bool can_wait = !cudaFuncGetAttributes(&built, batch_kernel) && built.ptxVersion >= 60;
    return can_wait && gpu.cooperativeLaunch ? (unsigned)gpu.multiProcessorCount : 0;
}

void kernels_run_task(const Task &task, cudaStream_t stream)
{
    if (task.kind == TASK_PRODUCT || task.kind == TASK_SUM_ROWS || task.kind == TASK_LOSS)
        task_kernel<<<task.tiles, TILE_THREADS, 0, stream>>>(task);
    else
        element_kernel<<<task.tiles, TILE_THREADS, 0, stream>>>(task);
}

void kernels_run_batch(const Batch &batch, unsigned blocks, cudaStream_t stream)
{
    void *arguments[] = {(void *)&batch};
    cudaLaunchCooperativeKernel((void *)batch_kernel, blocks, TILE_THREADS, arguments, 0, stream);
}
