/* The GPU's element-wise work. Each is as described in engine/backend.h, and is only queued. */
#pragma once

#include "engine/backend.h"

void cuda_uniform(float *out, size_t count, uint64_t seed, float low, float high);
void cuda_copy(const Copy *copy);
void cuda_sum_rows(float *out, const float *in, size_t rows, size_t columns, bool add);
void cuda_map(Map map, float *out, const float *left, const float *right, size_t count, bool add);
void cuda_loss(Loss loss, float *out, const float *got, const float *want, size_t count);
void cuda_loss_slope(Loss loss, float *out, const float *outer, const float *got, const float *want,
                     size_t count, bool add);
void cuda_update(Rule rule, Step step, const Update *update);
