/* Every backward closure against finite differences of its forward pass. */
#include <float.h>

#include "engine/graph.h"
#include "engine/model.h"
#include "tests/unit/test.h"

typedef Tensor *Function(Tensor **inputs, int choice);

static float evaluate(Function *function, Tensor **inputs, int choice)
{
    const Scope scope = scope_begin(inputs[0]->engine);
    float value;
    assert_true(tensor_read(function(inputs, choice), &value));
    scope_end(inputs[0]->engine, scope, NULL);
    return value;
}

/* Central differences. Where they differ with the step size there is a kink, as ReLU has. They also
 * differ by the loss's rounding, which depends on the processor and the compiler. */
static void check_input(Function *function, Tensor **inputs, int choice, const Tensor *input)
{
    const double rounding = FLT_EPSILON * evaluate(function, inputs, choice) / 4e-3;
    size_t checked = 0;
    for (size_t i = 0; i < input->count; i++) {
        double slopes[2];
        const float original = input->data[i];
        for (int k = 0; k < 2; k++) {
            const float h = k ? 4e-3f : 1e-2f;
            input->data[i] = original + h;
            const double above = evaluate(function, inputs, choice);
            input->data[i] = original - h;
            slopes[k] = (above - evaluate(function, inputs, choice)) / (2 * h);
        }
        input->data[i] = original;
        if (fabs(slopes[0] - slopes[1]) < 1e-4 + 5e-4 * fabs(slopes[0]) + 2 * rounding) {
            assert_near(input->gradient->data[i], slopes[0], 1.5e-4 + 2e-3 * fabs(slopes[0]));
            checked++;
        }
    }
    assert_true(checked >= 0.75 * (double)input->count);
}

static void backward(Function *function, Tensor **inputs, int choice)
{
    size_t bytes;
    const Scope scope = scope_begin(inputs[0]->engine);
    assert_true(graph_backward(function(inputs, choice), &bytes));
    scope_end(inputs[0]->engine, scope, NULL);
}

/* The inputs are x[3, 4], weights[4, 5], a bias[5], another[3, 5], and a target[3, 5]. */
static void check(Function *function, int choice)
{
    const Dimensions sizes[] = {MATRIX(3, 4), MATRIX(4, 5), MATRIX(1, 5), MATRIX(3, 5)};
    for (uint64_t seed = 1; seed <= 3; seed++) {
        Engine engine;
        engine_open(&engine, &CPU_BACKEND, seed);
        Tensor *inputs[5] = {[4] = tensor_uniform(&engine, MATRIX(3, 5), 0, 1)};
        for (size_t i = 0; i < 4; i++) {
            inputs[i] = tensor_uniform(&engine, sizes[i], -1, 1);
            inputs[i]->wants_gradient = true;
        }
        backward(function, inputs, choice);
        assert_true(inputs[0]->has_gradient);
        for (size_t i = 0; i < 4; i++)
            if (inputs[i]->has_gradient)
                check_input(function, inputs, choice, inputs[i]);
        engine_close(&engine);
    }
}

static Tensor *activated(Tensor **in, int activation)
{
    return op_loss(op_activate(op_affine(in[0], in[1], in[2]), activation), in[4], LOSS_MSE);
}

static Tensor *scored(Tensor **in, int loss)
{
    return op_loss(op_activate(op_affine(in[0], in[1], in[3]), ACTIVATION_SIGMOID), in[4], loss);
}

static Tensor *shared(Tensor **in, int unused)
{
    (void)unused;
    Tensor *y = op_affine(in[0], in[1], in[2]);
    return op_loss(op_add(op_multiply(y, y), op_multiply(y, in[3])), in[4], LOSS_MSE);
}

static Tensor *sliced(Tensor **in, int unused)
{
    (void)unused;
    Tensor *y = op_reshape(op_affine(in[0], in[1], in[2]), MATRIX(1, 15));
    Tensor *want = op_columns(op_reshape(in[4], MATRIX(1, 15)), 0, 8);
    return op_loss(op_add(op_columns(y, 1, 8), op_columns(y, 6, 8)), want, LOSS_MSE);
}

TEST(each_activation_has_the_right_gradient)
{
    for (int activation = 0; ACTIVATION_NAMES[activation]; activation++)
        check(activated, activation);
}

TEST(each_loss_has_the_right_gradient)
{
    for (int loss = 0; loss < LOSS_COUNT; loss++)
        check(scored, loss);
}

TEST(a_tensor_used_several_times_sums_its_gradients)
{
    check(shared, 0);
}

TEST(gradients_flow_through_reshapes_and_overlapping_columns)
{
    check(sliced, 0);
}

static Model *model_under_test;

static Tensor *predicted(Tensor **in, int unused)
{
    (void)unused;
    return op_loss(model_predict(model_under_test, in[0]), in[1], LOSS_MSE);
}

TEST(each_kind_of_layer_has_the_right_gradients)
{
    for (const LayerKind *kind = LAYER_KINDS; kind->name; kind++) {
        Engine engine;
        engine_open(&engine, &CPU_BACKEND, 5);
        const Layer layers[] = {{kind, 3, ACTIVATION_TANH}, {LAYER_KINDS, 2, ACTIVATION_LINEAR}};
        model_under_test = model_new(&engine, layers, 2);
        Tensor *inputs[] = {tensor_uniform(&engine, (Dimensions){3, {2, 4, 2}}, -1, 1),
                            tensor_uniform(&engine, MATRIX(2, 2), -1, 1)};
        backward(predicted, inputs, 0);
        for (size_t i = 0; i < LAYER_MOST_WEIGHTS; i++)
            if (model_under_test->layers[0].weights[i].values)
                check_input(predicted, inputs, 0, model_under_test->layers[0].weights[i].values);
        model_release(model_under_test);
        engine_close(&engine);
    }
}
