/* The CPU back end: host memory, and matrix products on OpenBLAS. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "engine/cpu/loops.h"
#include "engine/spares.h"
#include "os/self.h"

/* From this size up, memory is mapped, so that releasing it really gives it back. */
enum { MAPPED_BYTES = 1 << 20 };

static void *reserve(size_t bytes)
{
    if (bytes >= MAPPED_BYTES)
        return os_pages_map(bytes);
    /* Aligned by hand: glibc's aligned_alloc leaves slivers, which a soak shows as creep. */
    uint8_t *raw = spares_take(bytes + BACKEND_ALIGNMENT);
    if (!raw)
        return NULL;
    const uint8_t padding = (uint8_t)(BACKEND_ALIGNMENT - (uintptr_t)raw % BACKEND_ALIGNMENT);
    raw[padding - 1] = padding;
    return raw + padding;
}

static void release(void *data, size_t bytes)
{
    uint8_t *aligned = data;
    if (bytes >= MAPPED_BYTES)
        os_pages_unmap(data, bytes);
    else
        spares_give(aligned - aligned[-1], bytes + BACKEND_ALIGNMENT);
}

/* OpenBLAS commits a 128 MiB buffer at its first large product and keeps it. Provoke that now,
 * so that it is part of the baseline and not a step in the middle of a run. */
static void warm_up_blas(void)
{
    const size_t side = 256, bytes = MAPPED_BYTES;
    float *a = reserve(bytes);
    if (!a)
        return;
    cpu_product(&(Product){a + side * side, a, a, side, side, side, .transpose_b = true});
    release(a, bytes);
}

static bool open_cpu(char *description, size_t size, size_t *memory_bytes, Error *error)
{
    if (!cpu_load_blas(error))
        return false;
    cpu_choose_kernels(description, size);
    warm_up_blas();
    *memory_bytes = SIZE_MAX;
    return true;
}

static void close_cpu(void)
{
}

static void transfer(float *to, const float *from, size_t count)
{
    memcpy(to, from, count * sizeof *to);
}

/* Every layer's gradient passes through the same memory, which so stays in the cache. */
static bool descend(Rule rule, Step step, const Update *update, const Product *gradient)
{
    _Alignas(BACKEND_ALIGNMENT) float scratch[1 << 14];
    if (update->count > COUNT_OF(scratch))
        return false;
    Product product = *gradient;
    Update with_gradient = *update;
    with_gradient.gradient = product.c = scratch;
    cpu_product(&product);
    cpu_update(rule, step, &with_gradient);
    return true;
}

static bool wait_for_nothing(Error *error)
{
    (void)error;
    return true;
}

const Backend CPU_BACKEND = {
    .open = open_cpu,
    .close = close_cpu,
    .reserve = reserve,
    .release = release,
    .upload = transfer,
    .download = transfer,
    .wait = wait_for_nothing,
    .uniform = cpu_uniform,
    .copy = cpu_copy,
    .product = cpu_product,
    .affine = cpu_affine,
    .sum_rows = cpu_sum_rows,
    .map = cpu_map,
    .loss = cpu_loss,
    .loss_slope = cpu_loss_slope,
    .update = cpu_update,
    .descend = descend,
};
