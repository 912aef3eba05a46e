/* The CUDA back end: a module that the worker opens on demand. All work goes on one stream. */
#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <stdio.h>

#include "engine/cuda/kernels.h"

static cublasHandle_t blas;
static cublasStatus_t blas_failure; /* the first, kept for `download` to report */

static bool fail(Error *error, const char *what, const char *cause)
{
    error->kind = ERROR_SYSTEM;
    snprintf(error->message, sizeof error->message, "%s%s", what, cause);
    return false;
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
    if (status)
        return fail(error, "no GPU can be opened: ", cudaGetErrorString(status));
    blas_failure = cublasCreate(&blas);
    if (blas_failure)
        return fail(error, "cuBLAS cannot start: ", cublasGetStatusString(blas_failure));
    snprintf(description, size, "cuBLAS %d on %.100s", CUBLAS_VER_MAJOR, gpu.name);
    *memory_bytes = gpu.totalGlobalMem;
    return true;
}

static void close_gpu(void)
{
    cublasDestroy(blas);
    cudaDeviceReset();
}

/* A refusal is an answer, and must not linger as the stream's error. */
static void *unless_refused(cudaError_t status, void *const *data)
{
    if (status == cudaErrorMemoryAllocation)
        cudaGetLastError();
    return status ? NULL : *data;
}

static void *reserve(size_t bytes)
{
    void *data;
    return unless_refused(cudaMalloc(&data, bytes), &data);
}

static void release(void *data, size_t)
{
    cudaFree(data);
}

static void *pool_create(size_t release_threshold)
{
    cudaMemPoolProps properties = {};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    cudaMemPool_t pool;
    uint64_t threshold = release_threshold;
    if (cudaMemPoolCreate(&pool, &properties))
        return NULL;
    cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold);
    return pool;
}

static void pool_destroy(void *pool)
{
    cudaMemPoolDestroy((cudaMemPool_t)pool);
}

static void *pool_allocate(void *pool, size_t bytes)
{
    void *data;
    return unless_refused(cudaMallocAsync(&data, bytes, (cudaMemPool_t)pool, 0), &data);
}

static void pool_free(void *data)
{
    cudaFreeAsync(data, 0);
}

static void pool_trim(void *pool, size_t keep_bytes)
{
    cudaStreamSynchronize(0);
    cudaMemPoolTrimTo((cudaMemPool_t)pool, keep_bytes);
}

static size_t pool_reserved(void *pool)
{
    uint64_t bytes = 0;
    cudaMemPoolGetAttribute((cudaMemPool_t)pool, cudaMemPoolAttrReservedMemCurrent, &bytes);
    return bytes;
}

static const DriverPool POOL = {pool_create, pool_destroy, pool_allocate,
                                pool_free,   pool_trim,    pool_reserved};

static void upload(float *to, const float *from, size_t count)
{
    cudaMemcpy(to, from, count * sizeof *to, cudaMemcpyHostToDevice);
}

static bool download(float *to, const float *from, size_t count, Error *error)
{
    cudaMemcpy(to, from, count * sizeof *to, cudaMemcpyDeviceToHost);
    const cudaError_t status = cudaGetLastError();
    if (status)
        return fail(error, "the GPU failed: ", cudaGetErrorString(status));
    return !blas_failure || fail(error, "cuBLAS failed: ", cublasGetStatusString(blas_failure));
}

/* cuBLAS is column-major, so it is asked for the transpose: c' = b' * a'. */
static void product(const Product *p)
{
    const float one = 1, beta = p->add ? 1 : 0;
    const cublasStatus_t status =
        cublasSgemm(blas, p->transpose_b ? CUBLAS_OP_T : CUBLAS_OP_N,
                    p->transpose_a ? CUBLAS_OP_T : CUBLAS_OP_N, (int)p->columns, (int)p->rows,
                    (int)p->inner, &one, p->b, (int)(p->transpose_b ? p->inner : p->columns), p->a,
                    (int)(p->transpose_a ? p->rows : p->inner), &beta, p->c, (int)p->columns);
    if (!blas_failure)
        blas_failure = status;
}

extern "C" const Backend CUDA_BACKEND = {
    .open = open_gpu,
    .close = close_gpu,
    .reserve = reserve,
    .release = release,
    .pool = &POOL,
    .upload = upload,
    .download = download,
    .uniform = cuda_uniform,
    .copy = cuda_copy,
    .product = product,
    .sum_rows = cuda_sum_rows,
    .map = cuda_map,
    .loss = cuda_loss,
    .loss_slope = cuda_loss_slope,
    .update = cuda_update,
};
