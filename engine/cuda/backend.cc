/* The CUDA back end: a module that the worker opens on demand. It turns each call into a task for
 * the queue, and leaves large products to cuBLAS. */
#include <cublas_v2.h>
#include <stdio.h>

#include "engine/cuda/memory.h"
#include "engine/cuda/queue.h"

/* Beyond these, cuBLAS is faster by more than its launch costs. */
enum { SMALL_PRODUCT_MULTIPLICATIONS = 1 << 22, SMALL_PRODUCT_INNER = 512 };

static cublasHandle_t blas;
static cublasStatus_t blas_failure; /* the first, kept for `wait` to report */

/* Single values on their way to the host. A task writes them, so they need no transfer. */
enum { MAILBOX_VALUES = 64 };
static struct {
    float *values; /* host memory that the GPU can write */
    float *destinations[MAILBOX_VALUES];
    size_t count;
} mailbox;

static uint32_t tiles_of(size_t count, size_t per_tile)
{
    return (uint32_t)((count + per_tile - 1) / per_tile);
}

/* With a thread for each element. */
static Task new_task(TaskKind kind, float *out, const float *a, const float *b, size_t rows,
                     size_t columns, bool add)
{
    Task task = {};
    task.kind = kind, task.add = add;
    task.out = out, task.a = a, task.b = b;
    task.rows = (uint32_t)rows, task.columns = (uint32_t)columns;
    task.tiles = tiles_of(rows * columns, TILE_THREADS);
    return task;
}

static void uniform(float *out, size_t count, uint64_t seed, float low, float high)
{
    Task task = new_task(TASK_UNIFORM, out, NULL, NULL, 1, count, false);
    task.uniform = {seed, low, high};
    queue_add(task, {{out, count}}, {});
}

static Span rows_span(const float *first, size_t rows, size_t columns, size_t stride)
{
    return {first, (rows - 1) * stride + columns};
}

static void copy(const Copy *c)
{
    Task task = new_task(TASK_COPY, c->to, c->from, NULL, c->rows, c->columns, c->add);
    task.copy = {(uint32_t)c->to_stride, (uint32_t)c->from_stride};
    queue_add(task, {rows_span(c->to, c->rows, c->columns, c->to_stride)},
              {rows_span(c->from, c->rows, c->columns, c->from_stride)});
}

/* cuBLAS is column-major, so it is asked for the transpose: c' = b' * a'. */
static void large_product(const Product *p)
{
    const float one = 1, beta = p->add ? 1 : 0;
    queue_flush();
    const cublasStatus_t status =
        cublasSgemm(blas, p->transpose_b ? CUBLAS_OP_T : CUBLAS_OP_N,
                    p->transpose_a ? CUBLAS_OP_T : CUBLAS_OP_N, (int)p->columns, (int)p->rows,
                    (int)p->inner, &one, p->b, (int)(p->transpose_b ? p->inner : p->columns), p->a,
                    (int)(p->transpose_a ? p->rows : p->inner), &beta, p->c, (int)p->columns);
    if (!blas_failure)
        blas_failure = status;
}

/* Whether `task` only sets what `p` adds to, as a layer's bias does. */
static bool is_addend_of(const Task *task, const Product *p)
{
    return p->add && task && task->kind == TASK_COPY && !task->add && task->out == p->c &&
           task->rows == p->rows && task->columns == p->columns &&
           task->copy.to_stride == p->columns;
}

static void product(const Product *p)
{
    if (p->inner > SMALL_PRODUCT_INNER ||
        p->rows * p->columns * p->inner > SMALL_PRODUCT_MULTIPLICATIONS)
        return large_product(p);
    Task task = new_task(TASK_PRODUCT, p->c, p->a, p->b, p->rows, p->columns, p->add);
    task.tiles = tiles_of(p->rows, TILE_SIDE) * tiles_of(p->columns, TILE_SIDE);
    task.product = {p->add ? p->c : NULL, task.columns, (uint32_t)p->inner, p->transpose_a,
                    p->transpose_b};
    if (const Task *last = queue_last(); is_addend_of(last, p)) {
        task.product.addend = last->a;
        task.product.addend_stride = last->copy.from_stride;
        queue_drop_last();
    }
    queue_add(task, {{p->c, p->rows * p->columns}},
              {{p->a, p->rows * p->inner},
               {p->b, p->inner * p->columns},
               rows_span(task.product.addend, p->rows, p->columns, task.product.addend_stride)});
}

static void sum_rows(float *out, const float *in, size_t rows, size_t columns, bool add)
{
    Task task = new_task(TASK_SUM_ROWS, out, in, NULL, rows, columns, add);
    task.tiles = tiles_of(columns, TILE_SIDE);
    queue_add(task, {{out, columns}}, {{in, rows * columns}});
}

static void map(Map formula, float *out, const float *a, const float *b, size_t count, bool add)
{
    Task task = new_task(TASK_MAP, out, a, b, 1, count, add);
    task.formula = (uint8_t)formula;
    queue_add(task, {{out, count}}, {{a, count}, {b, count}});
}

static void loss(Loss formula, float *out, const float *got, const float *want, size_t count)
{
    Task task = new_task(TASK_LOSS, out, got, want, 1, count, false);
    task.formula = (uint8_t)formula;
    task.tiles = 1;
    queue_add(task, {{out, 1}}, {{got, count}, {want, count}});
}

static void loss_slope(Loss formula, float *out, const float *outer, const float *got,
                       const float *want, size_t count, bool add)
{
    Task task = new_task(TASK_LOSS_SLOPE, out, got, want, 1, count, add);
    task.formula = (uint8_t)formula;
    task.outer = outer;
    queue_add(task, {{out, count}}, {{outer, 1}, {got, count}, {want, count}});
}

static void update(Rule rule, Step step, const Update *u)
{
    Task task = new_task(TASK_UPDATE, u->weights, u->gradient, NULL, 1, u->count, false);
    task.formula = (uint8_t)rule;
    task.update = {u->square, u->mean, step};
    queue_add(task, {{u->weights, u->count}, {u->square, u->count}, {u->mean, u->count}},
              {{u->gradient, u->count}});
}

/* The driver has taken the values by the time that this returns. */
static void upload(float *to, const float *from, size_t count)
{
    cudaMemcpyAsync(to, from, count * sizeof *to, cudaMemcpyHostToDevice, queue_flush());
}

static void download(float *to, const float *from, size_t count)
{
    if (count > 1 || mailbox.count == MAILBOX_VALUES) {
        cudaMemcpyAsync(to, from, count * sizeof *to, cudaMemcpyDeviceToHost, queue_flush());
        return;
    }
    const Copy one_value = {&mailbox.values[mailbox.count], from, 1, 1, 1, 1, false};
    mailbox.destinations[mailbox.count++] = to;
    copy(&one_value);
}

static bool fail(Error *error, const char *what, const char *cause)
{
    error->kind = ERROR_SYSTEM;
    snprintf(error->message, sizeof error->message, "%s%s", what, cause);
    return false;
}

static bool wait_for_gpu(Error *error)
{
    cudaStreamSynchronize(queue_flush());
    for (size_t i = 0; i < mailbox.count; i++)
        *mailbox.destinations[i] = mailbox.values[i];
    mailbox.count = 0;
    const cudaError_t status = cudaGetLastError();
    if (status)
        return fail(error, "the GPU failed: ", cudaGetErrorString(status));
    return !blas_failure || fail(error, "cuBLAS failed: ", cublasGetStatusString(blas_failure));
}

static bool open_gpu(char *description, size_t size, size_t *memory_bytes, Error *error)
{
    int driver = 0, count = 0;
    cudaDriverGetVersion(&driver); /* the only call that tells no driver from an old one */
    if (!driver)
        return fail(error, "no NVIDIA driver is installed", "");
    cudaDeviceProp gpu;
    cudaError_t status = cudaGetDeviceCount(&count);
    if (!status)
        status = cudaGetDeviceProperties(&gpu, 0);
    if (!status)
        status = cudaSetDevice(0);
    if (!status)
        status = queue_open(gpu);
    if (!status)
        status = cudaMallocHost(&mailbox.values, MAILBOX_VALUES * sizeof(float));
    if (status)
        return fail(error, "no GPU can be opened: ", cudaGetErrorString(status));
    blas_failure = cublasCreate(&blas);
    if (!blas_failure)
        blas_failure = cublasSetStream(blas, queue_stream());
    if (blas_failure)
        return fail(error, "cuBLAS cannot start: ", cublasGetStatusString(blas_failure));
    snprintf(description, size, "cuBLAS %d on %.100s", CUBLAS_VER_MAJOR, gpu.name);
    *memory_bytes = gpu.totalGlobalMem;
    return wait_for_gpu(error);
}

static void close_gpu(void)
{
    cublasDestroy(blas);
    cudaDeviceReset();
}

extern "C" const Backend CUDA_BACKEND = {
    .open = open_gpu,
    .close = close_gpu,
    .reserve = cuda_reserve,
    .release = cuda_release,
    .pool = &CUDA_POOL,
    .upload = upload,
    .download = download,
    .wait = wait_for_gpu,
    .uniform = uniform,
    .copy = copy,
    .product = product,
    .affine = nullptr,
    .sum_rows = sum_rows,
    .map = map,
    .loss = loss,
    .loss_slope = loss_slope,
    .update = update,
    .descend = nullptr,
};
