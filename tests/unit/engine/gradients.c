/* Every backward closure against finite differences of its forward pass. */
#include <float.h>

#include "base/memory.h"
#include "engine/graph.h"
#include "engine/model.h"
#include "tests/unit/test.h"

typedef Tensor *Function(Tensor **inputs, int choice);

static float evaluate(Function *function, Tensor **inputs, int choice)
{
    const Scope scope = scope_begin(inputs[0]->engine);
    inputs[0]->engine->random = 7; /* the same dropout each time */
    float value;
    assert_true(tensor_read(function(inputs, choice), &value));
    scope_end(inputs[0]->engine, scope);
    return value;
}

/* Central differences. Where they differ with the step size there is a kink, as ReLU has. They also
 * differ by the loss's rounding, which depends on the processor and the compiler. */
static void check_input(Function *function, Tensor **inputs, int choice, const Tensor *input)
{
    const double rounding = FLT_EPSILON * fabsf(evaluate(function, inputs, choice)) / 4e-3;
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
    inputs[0]->engine->random = 7;
    const Scope scope = scope_begin(inputs[0]->engine);
    assert_true(graph_backward(function(inputs, choice), &bytes));
    scope_end(inputs[0]->engine, scope);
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
    Tensor *want = op_slice(op_reshape(in[4], MATRIX(1, 15)), 1, 0, 8);
    return op_loss(op_add(op_slice(y, 1, 1, 8), op_slice(y, 1, 6, 8)), want, LOSS_MSE);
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

/* One number that depends on each value in another way. */
static Tensor *weighed(Tensor *y)
{
    assert_non_null(y);
    return op_loss(y, tensor_uniform(y->engine, y->dimensions, -1, 1), LOSS_MSE);
}

static Tensor *positive(Tensor *x)
{
    return op_add(op_activate(x, ACTIVATION_SIGMOID),
                  tensor_filled(x->engine, x->dimensions, 0.5f));
}

/* The bias is repeated for each row, on either side. */
static Tensor *operated(Tensor **in, int choice)
{
    const Operator kind = choice / 2;
    Tensor *y = op_product(in[0], in[1]), *row = positive(in[2]);
    y = kind == OPERATOR_ABS       ? y
        : kind == OPERATOR_MAXIMUM ? op_add(y, positive(in[3]))
                                   : positive(y);
    if (kind >= OPERATOR_EXP)
        return weighed(op_elementwise(kind, y, y));
    return weighed(choice % 2 ? op_broadcast(kind, y, row) : op_broadcast(kind, row, y));
}

TEST(each_operator_has_the_right_gradient_for_both_operands)
{
    for (int choice = 0; choice < 2 * OPERATOR_COUNT; choice++)
        check(operated, choice);
}

static Tensor *cube(Tensor *x)
{
    return op_reshape(x, (Dimensions){3, {2, 3, 2}});
}

/* The reduced axis is repeated again, so that each is also broadcast along every axis. */
static Tensor *reduced(Tensor **in, int choice)
{
    Tensor *(*const reductions[])(Tensor *, size_t) = {op_sum, op_mean, op_max};
    Tensor *x = cube(in[0]);
    return weighed(op_broadcast(OPERATOR_MULTIPLY, x, reductions[choice / 3](x, choice % 3)));
}

TEST(each_reduction_has_the_right_gradient_along_each_axis)
{
    for (int choice = 0; choice < 9; choice++)
        check(reduced, choice);
}

static Tensor *joined(Tensor **in, int axis)
{
    Tensor *x = cube(in[0]);
    Tensor *parts[] = {op_slice(x, axis, 1, 1), op_multiply(x, x),
                       tensor_filled(x->engine, x->dimensions, 1), x, op_slice(x, axis, 0, 1)};
    return weighed(op_join(parts, 5, axis));
}

TEST(slices_and_joins_have_the_right_gradient_along_each_axis)
{
    for (int axis = 0; axis < 3; axis++)
        check(joined, axis);
}

static Tensor *ids_of(Engine *engine)
{
    return tensor_from(engine, (Dimensions){1, {3}}, (const float[]){3, 1, 3});
}

enum { TRANSPOSE, SOFTMAX, CLASSES, PROBABILITIES, LOOK_UP, DROPOUT, TARGET, OTHERS };

static Tensor *other(Tensor **in, int choice)
{
    Tensor *y = op_product(in[0], in[1]);
    switch (choice) {
    case TRANSPOSE:
        return weighed(op_product(op_transpose(y), op_add(y, in[3])));
    case SOFTMAX:
        return weighed(op_softmax(y));
    case CLASSES:
        return op_objective(OBJECTIVE_CROSS_ENTROPY, y, ids_of(y->engine));
    case PROBABILITIES:
        return op_objective(OBJECTIVE_CROSS_ENTROPY, y, op_softmax(in[3]));
    case LOOK_UP:
        return weighed(op_look_up(y, ids_of(y->engine)));
    case DROPOUT:
        return weighed(op_dropout(y, 0.4f));
    default:
        return op_loss(in[3], y, LOSS_MSE);
    }
}

TEST(transpose_softmax_cross_entropy_look_up_dropout_and_a_target_have_the_right_gradients)
{
    for (int choice = 0; choice < OTHERS; choice++)
        check(other, choice);
}

static Model *model_under_test;

/* Two batches, with the state carried from the first to the second. */
static Tensor *predicted(Tensor **in, int unused)
{
    (void)unused;
    Tensor *state[4] = {0};
    assert_non_null(model_forward(model_under_test, in[0], (Pass){true, state}));
    return weighed(model_forward(model_under_test, in[0], (Pass){true, state}));
}

TEST(every_weight_of_a_model_with_each_kind_of_layer_has_the_right_gradient)
{
    enum { DENSE, LSTM, EMBEDDING, DROPOUT_LAYER };
    const Layer layers[] = {{&LAYER_KINDS[EMBEDDING], 2, .ids = 3},
                            {&LAYER_KINDS[LSTM], 3, .gives_sequences = true},
                            {&LAYER_KINDS[DROPOUT_LAYER], .rate = 0.2f},
                            {&LAYER_KINDS[LSTM], 2, .gives_sequences = true},
                            {&LAYER_KINDS[DENSE], 2, ACTIVATION_TANH}};
    Engine engine;
    engine_open(&engine, &CPU_BACKEND, 5);
    model_under_test = model_new(&engine, layers, COUNT_OF(layers));
    Tensor *ids = tensor_from(&engine, MATRIX(2, 3), (const float[]){1, 2, 3, 3, 3, 2});
    evaluate(predicted, &ids, 0);
    Tensor *table = model_under_test->layers[0].weights[0];
    /* Larger values, so that no gradient is too small to check. */
    CPU_BACKEND.uniform(table->data, table->count, 1, -2, 2);
    backward(predicted, &ids, 0);
    size_t checked = 0;
    for (size_t i = 0; i < COUNT_OF(layers); i++)
        for (size_t j = 0; j < LAYER_MOST_WEIGHTS; j++)
            if (model_under_test->layers[i].weights[j])
                check_input(predicted, &ids, 0, model_under_test->layers[i].weights[j]), checked++;
    assert_int_equal(checked, 9);
    model_release(model_under_test);
    engine_close(&engine);
}
