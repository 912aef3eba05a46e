#include "engine/cpu/loops.h"

#include <string.h>

#include "engine/cpu/widest.h"

/* Stores or adds `value` at each index, after `inputs` has declared what it uses. */
#define STORE_EACH(inputs, value)                                                                  \
    if (add) {                                                                                     \
        EACH_INDEX (count) {                                                                       \
            inputs;                                                                                \
            out[i] += (value);                                                                     \
        }                                                                                          \
    } else {                                                                                       \
        EACH_INDEX (count) {                                                                       \
            inputs;                                                                                \
            out[i] = (value);                                                                      \
        }                                                                                          \
    }
#define MAP_INPUTS __attribute__((unused)) const float a = left[i], b = right[i]
#define LOSS_INPUTS const float p = got[i], t = want[i]

WIDEST(cpu_uniform, (float *out, size_t count, uint64_t seed, float low, float high),
       (out, count, seed, low, high))
{
    if (low == high) { /* how the engine fills a tensor with zeros */
        EACH_INDEX (count)
            out[i] = low;
        return;
    }
    /* An index as narrow as the values, or it would take two vectors for one of theirs. */
#pragma omp simd
    for (int32_t i = 0; i < (int32_t)count; i++)
        out[i] = low + (high - low) * formula_uniform(seed, (uint32_t)i);
}

/* Rows are short, so a loop beats memcpy. */
WIDEST(cpu_copy, (const Copy *copy), (copy))
{
    const size_t count = copy->columns;
    const bool add = copy->add;
    for (size_t row = 0; row < copy->rows; row++) {
        float *out = copy->to + row * copy->to_stride;
        const float *from = copy->from + row * copy->from_stride;
        STORE_EACH(, from[i])
    }
}

/* Four rows at a time, so that each sum is loaded and stored a quarter as often. */
WIDEST(cpu_sum_rows, (float *out, const float *in, size_t rows, size_t columns, bool add),
       (out, in, rows, columns, add))
{
    if (!add)
        memset(out, 0, columns * sizeof *out);
    for (; rows >= 4; rows -= 4, in += 4 * columns) {
        EACH_INDEX (columns)
            out[i] += in[i] + in[columns + i] + in[2 * columns + i] + in[3 * columns + i];
    }
    for (; rows; rows--, in += columns) {
        EACH_INDEX (columns)
            out[i] += in[i];
    }
}

WIDEST(cpu_map,
       (Map map, float *out, const float *left, const float *right, size_t count, bool add),
       (map, out, left, right, count, add))
{
#define CASE(id, value)                                                                            \
    case id:                                                                                       \
        STORE_EACH(MAP_INPUTS, value) break;
    switch (map) {
        EACH_MAP(CASE)
    case MAP_COUNT:
        break;
    }
#undef CASE
}

WIDEST(cpu_loss, (Loss loss, float *out, const float *got, const float *want, size_t count),
       (loss, out, got, want, count))
{
    float sum = 0;
#define CASE(id, value, slope)                                                                     \
    case id:                                                                                       \
        _Pragma("omp simd reduction(+ : sum)") for (size_t i = 0; i < count; i++)                  \
        {                                                                                          \
            LOSS_INPUTS;                                                                           \
            sum += (value);                                                                        \
        }                                                                                          \
        break;
    switch (loss) {
        EACH_LOSS(CASE)
    case LOSS_COUNT:
        break;
    }
#undef CASE
    *out = sum / (float)count;
}

WIDEST(cpu_loss_slope,
       (Loss loss, float *out, const float *outer, const float *got, const float *want,
        size_t count, bool add),
       (loss, out, outer, got, want, count, add))
{
    const float scale = *outer / (float)count;
#define CASE(id, value, slope)                                                                     \
    case id:                                                                                       \
        STORE_EACH(LOSS_INPUTS, (slope)*scale) break;
    switch (loss) {
        EACH_LOSS(CASE)
    case LOSS_COUNT:
        break;
    }
#undef CASE
}

WIDEST(cpu_update, (Rule rule, Step step, const Update *update), (rule, step, update))
{
    const Update u = *update;
#define CASE(id, formula, averages)                                                                \
    case id:                                                                                       \
        EACH_INDEX (u.count)                                                                       \
            u.weights[i] -= formula(step, u.gradient[i], u.square, u.mean, i);                     \
        break;
    switch (rule) {
        EACH_RULE(CASE)
    case RULE_COUNT:
        break;
    }
#undef CASE
}
