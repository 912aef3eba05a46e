/* The CPU's arithmetic. Each is as described in engine/backend.h. */
#pragma once

#include "engine/backend.h"

/* Comes before any product. OpenBLAS is large, so a process that needs no tensor never loads it. */
bool cpu_load_blas(Error *error);
/* Until this is called, every product is OpenBLAS's. */
void cpu_choose_kernels(char *description, size_t size);
/* Both sides are at least 8. */
void cpu_transpose(float *to, const float *from, size_t rows, size_t columns);

void cpu_uniform(float *out, size_t count, uint64_t seed, float low, float high);
void cpu_copy(const Copy *copy);
void cpu_product(const Product *product);
bool cpu_affine(const Product *product, Addend addend);
void cpu_sum_rows(float *out, const float *in, size_t rows, size_t columns, bool add);
void cpu_map(Map map, float *out, const float *left, const float *right, size_t count, bool add);
void cpu_loss(Loss loss, float *out, const float *got, const float *want, size_t count);
void cpu_loss_slope(Loss loss, float *out, const float *outer, const float *got, const float *want,
                    size_t count, bool add);
void cpu_update(Rule rule, Step step, const Update *update);
