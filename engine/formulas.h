/* Every element-wise formula, once, for both back ends: nvcc compiles this file into kernels and
 * the C compiler into loops, so the CPU's tests cover the GPU's arithmetic. */
#pragma once

#include <math.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __CUDACC__
#define FORMULA static inline __host__ __device__
#else
#define FORMULA static inline __attribute__((always_inline)) /* into each processor's clone */
#endif

/* out = f(a, b). An activation's SLOPE takes the output's gradient as `a`, and the output as `b`.
 * X_BY_A and X_BY_B are the derivatives of X, at the same a and b. */
#define EACH_MAP(X)                                                                                \
    X(MAP_COPY, a)                                                                                 \
    X(MAP_ADD, a + b)                                                                              \
    X(MAP_MULTIPLY, (a * b))                                                                       \
    X(MAP_RELU, a > 0 ? a : 0)                                                                     \
    X(MAP_RELU_SLOPE, b > 0 ? a : 0)                                                               \
    X(MAP_SIGMOID, 1 / (1 + formula_exp(-a)))                                                      \
    X(MAP_SIGMOID_SLOPE, (a * b * (1 - b)))                                                        \
    X(MAP_TANH, 1 - 2 / (1 + formula_exp(2 * a)))                                                  \
    X(MAP_TANH_SLOPE, (a * (1 - b * b)))                                                           \
    X(MAP_SUBTRACT, a - b)                                                                         \
    X(MAP_ONE, 1)                                                                                  \
    X(MAP_MINUS_ONE, -1)                                                                           \
    X(MAP_DIVIDE, a / b)                                                                           \
    X(MAP_DIVIDE_BY_A, 1 / b)                                                                      \
    X(MAP_DIVIDE_BY_B, -a / b / b)                                                                 \
    X(MAP_POWER, powf(a, b))                                                                       \
    X(MAP_POWER_BY_A, b == 0 ? 0 : b * powf(a, b - 1))                                             \
    X(MAP_POWER_BY_B, a == 0 ? 0 : powf(a, b) * logf(a))                                           \
    X(MAP_MAXIMUM, b > a || isnan(b) ? b : a)                                                      \
    X(MAP_MAXIMUM_BY_A, b > a ? 0.f : 1.f)                                                         \
    X(MAP_MAXIMUM_BY_B, b > a ? 1.f : 0.f)                                                         \
    X(MAP_EXP, expf(a))                                                                            \
    X(MAP_LOG, logf(a))                                                                            \
    X(MAP_SQRT, sqrtf(a))                                                                          \
    X(MAP_SQRT_BY_A, 0.5f / sqrtf(a))                                                              \
    X(MAP_ABS, fabsf(a))                                                                           \
    X(MAP_ABS_BY_A, a > 0 ? 1.f : a < 0 ? -1.f : 0.f)

/* The loss of a prediction `p` for a target `t`, and its derivative in `p`. */
#define EACH_LOSS(X)                                                                               \
    X(LOSS_MAE, fabsf(p - t), copysignf(1, p - t))                                                 \
    X(LOSS_MSE, (p - t) * (p - t), 2 * (p - t))                                                    \
    X(LOSS_BCE, -t *logf(formula_clip(p)) - (1 - t) * logf(1 - formula_clip(p)),                   \
      (formula_clip(p) - t) / (formula_clip(p) * (1 - formula_clip(p))))

/* Each rule, and how many running averages it keeps for a weight. */
#define EACH_RULE(X)                                                                               \
    X(RULE_SGD, formula_sgd, 0)                                                                    \
    X(RULE_RMSPROP, formula_rmsprop, 1)                                                            \
    X(RULE_ADAM, formula_adam, 2)

#define FORMULA_ID(id, ...) id,
typedef enum { EACH_MAP(FORMULA_ID) MAP_COUNT } Map;
typedef enum { EACH_LOSS(FORMULA_ID) LOSS_COUNT } Loss;
typedef enum { EACH_RULE(FORMULA_ID) RULE_COUNT } Rule;

/* One optimizer step. The running averages are kept as plain decayed sums. The factors that would
 * make them means, and Adam's bias corrections, are already folded into `rate` and `epsilon`. */
typedef struct {
    float rate, mean_decay, square_decay, epsilon;
} Step;

typedef union {
    int32_t bits;
    float value;
} FloatBits;

/* Within 1e-5 of expf, relatively, with no call, so that its loops vectorize. */
FORMULA float formula_exp(float x)
{
    x = x < -80 ? -80 : x;
    x = x > 80 ? 80 : x;
    const int32_t twos = (int32_t)(x * 1.44269504f + 128.5f) - 128;
    const float r = x - (float)twos * 0.693147181f;
    const float tail = 1.f / 6 + r * (1.f / 24 + r * (1.f / 120 + r * (1.f / 720)));
    const FloatBits power = {(twos + 127) << 23};
    return power.value * (1 + r * (1 + r * (0.5f + r * tail)));
}

FORMULA float formula_clip(float probability)
{
    return probability < 1e-7f ? 1e-7f : probability > 1 - 1e-7f ? 1 - 1e-7f : probability;
}

/* Element `index` of the stream `seed`, in [0, 1). It needs no state, so any thread can draw it. */
FORMULA float formula_uniform(uint64_t seed, uint32_t index)
{
    uint32_t z = (uint32_t)seed + index * 0x9E3779B9u;
    z = (z ^ z >> 16) * 0x85EBCA6Bu ^ (uint32_t)(seed >> 32);
    z = (z ^ z >> 13) * 0xC2B2AE35u;
    return (float)(int32_t)((z ^ z >> 16) >> 8) * 0x1p-24f;
}

/* rate * value / sqrt(square + epsilon^2), to within 2e-5. A true root and a division would take a
 * seventh of a small model's epoch. Halving the exponent gives a guess for which y lies between
 * 0.75 and 0.85, and a parabola through three points of 1 / sqrt(y) there corrects it. */
FORMULA float formula_damp(Step step, float value, float square)
{
    const float x = square + step.epsilon * step.epsilon;
    FloatBits guess = {.value = x};
    guess.bits = 0x5F200000 - (guess.bits >> 1);
    const float y = x * guess.value * guess.value;
    return value * guess.value *
           (step.rate * 2.1021271f + y * (step.rate * -1.7603560f + y * (step.rate * 0.6627940f)));
}

/* Each returns what to take off weight `i`, given its gradient `g`. */
FORMULA float formula_sgd(Step step, float g, const float *square, const float *mean, size_t i)
{
    (void)square, (void)mean, (void)i;
    return step.rate * g;
}

FORMULA float formula_rmsprop(Step step, float g, float *square, const float *mean, size_t i)
{
    (void)mean;
    square[i] = step.square_decay * square[i] + g * g;
    return formula_damp(step, g, square[i]);
}

FORMULA float formula_adam(Step step, float g, float *square, float *mean, size_t i)
{
    mean[i] = step.mean_decay * mean[i] + g;
    square[i] = step.square_decay * square[i] + g * g;
    return formula_damp(step, mean[i], square[i]);
}
