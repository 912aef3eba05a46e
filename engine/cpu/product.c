/* Matrix products: which kernel takes each, and in what form. */
#include <cblas.h>
#include <stdio.h>
#include <string.h>

#include "engine/cpu/loops.h"
#include "engine/cpu/small.h"
#include "engine/cpu/transpose.h"
#include "os/self.h"

enum { SCRATCH = 8192, NARROWEST_TURNED = 64 };

static bool own_small_kernel; /* a fact about the machine, so one for the process */
static __typeof__(cblas_sgemm) *blas_multiply;
static __typeof__(openblas_get_corename) *blas_core_name;

bool cpu_load_blas(Error *error)
{
    Error cause = {.message = "it lacks the functions of OpenBLAS"};
    void *library = os_library_open(OS_BLAS_LIBRARY, &cause);
    blas_multiply = os_library_find(library, "cblas_sgemm");
    blas_core_name = os_library_find(library, "openblas_get_corename");
    return (blas_multiply && blas_core_name) ||
           error_set(error, ERROR_SYSTEM, "cannot load %s: %s. Install OpenBLAS, or soak again.",
                     OS_BLAS_LIBRARY, cause.message);
}

WIDEST(cpu_transpose, (float *to, const float *from, size_t rows, size_t columns),
       (to, from, rows, columns))
{
    transpose(to, from, rows, columns);
}

void cpu_choose_kernels(char *description, size_t size)
{
    const char *core = blas_core_name();
    own_small_kernel = small_can_run() && !strstr("SkylakeX Cooperlake SapphireRapids", core);
    snprintf(description, size, "OpenBLAS %s%s", core,
             own_small_kernel ? ", and soak's AVX2 kernel for small products" : "");
}

bool cpu_affine(const Product *p, Addend addend)
{
    return own_small_kernel && small_multiply(p, addend);
}

static void multiply_by_blas(const Product *p)
{
    blas_multiply(CblasRowMajor, p->transpose_a ? CblasTrans : CblasNoTrans,
                  p->transpose_b ? CblasTrans : CblasNoTrans, (int)p->rows, (int)p->columns,
                  (int)p->inner, 1, p->a, (int)(p->transpose_a ? p->rows : p->inner), p->b,
                  (int)(p->transpose_b ? p->inner : p->columns), p->add ? 1 : 0, p->c,
                  (int)p->columns);
}

static void multiply(const Product *p)
{
    if (!cpu_affine(p, (Addend){p->add ? p->c : NULL, p->columns}))
        multiply_by_blas(p);
}

/* The small-matrix kernels are near the limit, except where only b is turned. That product is
 * taken as c' = b * a', which turns the batch and not the larger weights. soak's own kernel gains
 * by that only if the batch fills whole vectors. */
void cpu_product(const Product *p)
{
    const size_t narrow = p->columns < p->inner ? p->columns : p->inner,
                 wide = p->columns + p->inner - narrow;
    if (p->transpose_a || !p->transpose_b || p->rows < EIGHT || narrow < NARROWEST_TURNED ||
        p->rows * wide > SCRATCH || (own_small_kernel && p->rows % EIGHT)) {
        multiply(p);
        return;
    }
    _Alignas(BACKEND_ALIGNMENT) float a[SCRATCH], c[SCRATCH];
    cpu_transpose(a, p->a, p->rows, p->inner);
    if (p->add)
        cpu_transpose(c, p->c, p->rows, p->columns);
    multiply(&(Product){c, p->b, a, p->columns, p->rows, p->inner, .add = p->add});
    cpu_transpose(p->c, c, p->columns, p->rows);
}
