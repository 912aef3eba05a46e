/* Arithmetic. Each op's backward closure stands just before its forward pass. */
#include "engine/ops.h"

#include "engine/graph.h"
#include "engine/optimizer.h"

const char *const ACTIVATION_NAMES[] = {"linear", "relu", "sigmoid", "tanh", NULL};

static Tensor *mismatch(const char *op, const Tensor *a, const Tensor *b)
{
    return TENSOR_REFUSE(a, "%s cannot combine %s with %s", op, tensor_shape(a).text,
                         tensor_shape(b).text);
}

static Tensor *mapped(Map map, const Tensor *a, const Tensor *b)
{
    Tensor *y = tensor_new(a->engine, a->dimensions);
    if (y)
        tensor_backend(y)->map(map, y->data, a->data, b->data, y->count, false);
    return y;
}

static bool product_backward(const Tensor *y)
{
    const Backend *backend = tensor_backend(y);
    Tensor *x = y->node.inputs[0], *w = y->node.inputs[1];
    const float *dy = y->gradient->data;
    Gradient dx, dw;
    if (!graph_gradient(x, &dx))
        return false;
    if (dx.data) /* dx[rows, n] = dy[rows, m] * w' */
        backend->product(&(Product){dx.data, dy, w->data, x->rows, w->rows, w->columns,
                                    .transpose_b = true, .add = dx.add});
    /* dw[n, m] = x' * dy[rows, m] */
    Product product = {NULL, x->data, dy, w->rows, w->columns, x->rows, .transpose_a = true};
    if (!w->wants_gradient || optimizer_apply_early(w, &product))
        return true;
    if (!graph_gradient(w, &dw))
        return false;
    product.c = dw.data, product.add = dw.add;
    backend->product(&product);
    return true;
}

Tensor *op_product(Tensor *a, Tensor *b)
{
    if (!a || !b)
        return NULL;
    if (a->dimensions.rank != 2 || b->dimensions.rank != 2 || a->columns != b->rows)
        return TENSOR_REFUSE(a, "a product takes two matrices, n x k and k x m, and not %s and %s",
                             tensor_shape(a).text, tensor_shape(b).text);
    Tensor *y = tensor_new(a->engine, MATRIX(a->rows, b->columns));
    if (!y)
        return NULL;
    tensor_backend(y)->product(&(Product){y->data, a->data, b->data, y->rows, y->columns, b->rows});
    return graph_record(y, (Node){product_backward, .inputs = {a, b}});
}

static bool affine_backward(const Tensor *y)
{
    Tensor *addend = y->node.inputs[2];
    if (!product_backward(y))
        return false;
    if (addend->count == y->count)
        return graph_pass_back(y, addend, MAP_COPY, y);
    Gradient db;
    if (!graph_gradient(addend, &db))
        return false;
    if (db.data)
        tensor_backend(y)->sum_rows(db.data, y->gradient->data, y->rows, y->columns, db.add);
    return true;
}

Tensor *op_affine(Tensor *x, Tensor *weights, Tensor *addend)
{
    if (!x || !weights || !addend)
        return NULL;
    const size_t rows = x->rows, m = weights->columns;
    if (x->columns != weights->rows || (addend->count != m && addend->count != rows * m))
        return mismatch("a layer", x, weights);
    Tensor *y = tensor_new(x->engine, MATRIX(rows, m));
    if (!y)
        return NULL;
    const Backend *backend = tensor_backend(y);
    const size_t stride = addend->count == m ? 0 : m;
    const Product product = {y->data, x->data, weights->data, rows, m, x->columns, .add = true};
    if (!backend->affine || !backend->affine(&product, (Addend){addend->data, stride})) {
        backend->copy(&(Copy){y->data, addend->data, rows, m, m, stride, false});
        backend->product(&product);
    }
    return graph_record(y, (Node){affine_backward, .inputs = {x, weights, addend}});
}

static bool add_backward(const Tensor *y)
{
    return graph_pass_back(y, y->node.inputs[0], MAP_COPY, y) &&
           graph_pass_back(y, y->node.inputs[1], MAP_COPY, y);
}

static bool multiply_backward(const Tensor *y)
{
    Tensor *a = y->node.inputs[0], *b = y->node.inputs[1];
    return graph_pass_back(y, a, MAP_MULTIPLY, b) && graph_pass_back(y, b, MAP_MULTIPLY, a);
}

static bool chain_rule(const Tensor *y);

/* Sums and products, which layers are made of, need no tensor for their derivatives. */
static const struct {
    const char *name;
    Map value;
    bool (*backward)(const Tensor *y);
    Map derivatives[2];
} OPERATORS[OPERATOR_COUNT] = {
    [OPERATOR_ADD] = {"+", MAP_ADD, add_backward},
    [OPERATOR_MULTIPLY] = {"*", MAP_MULTIPLY, multiply_backward},
    [OPERATOR_SUBTRACT] = {"-", MAP_SUBTRACT, chain_rule, {MAP_ONE, MAP_MINUS_ONE}},
    [OPERATOR_DIVIDE] = {"/", MAP_DIVIDE, chain_rule, {MAP_DIVIDE_BY_A, MAP_DIVIDE_BY_B}},
    [OPERATOR_POWER] = {"^", MAP_POWER, chain_rule, {MAP_POWER_BY_A, MAP_POWER_BY_B}},
    [OPERATOR_MAXIMUM] = {"maximum", MAP_MAXIMUM, chain_rule, {MAP_MAXIMUM_BY_A, MAP_MAXIMUM_BY_B}},
    [OPERATOR_EXP] = {"exp", MAP_EXP, chain_rule, {MAP_EXP}},
    [OPERATOR_LOG] = {"log", MAP_LOG, chain_rule, {MAP_DIVIDE_BY_A}},
    [OPERATOR_SQRT] = {"sqrt", MAP_SQRT, chain_rule, {MAP_SQRT_BY_A}},
    [OPERATOR_ABS] = {"abs", MAP_ABS, chain_rule, {MAP_ABS_BY_A}},
};

static bool chain_rule(const Tensor *y)
{
    Tensor *const *inputs = y->node.inputs;
    const Map *derivatives = OPERATORS[y->node.argument].derivatives;
    const size_t operands = y->node.argument < OPERATOR_EXP ? 2 : 1;
    const Scope scope = scope_begin(y->engine);
    bool ok = true;
    for (size_t i = 0; ok && i < operands; i++)
        if (inputs[i]->wants_gradient)
            ok = graph_pass_back(y, inputs[i], MAP_MULTIPLY,
                                 mapped(derivatives[i], inputs[0], inputs[1]));
    scope_end(y->engine, scope);
    return ok;
}

Tensor *op_elementwise(Operator kind, Tensor *a, Tensor *b)
{
    if (!a || !b)
        return NULL;
    Tensor *y = dimensions_match(a->dimensions, b->dimensions)
                    ? mapped(OPERATORS[kind].value, a, b)
                    : mismatch(OPERATORS[kind].name, a, b);
    const Node node = {OPERATORS[kind].backward, .inputs = {a, b}, .argument = kind};
    return y ? graph_record(y, node) : NULL;
}

static const struct {
    Map value, slope;
} ACTIVATIONS[] = {
    [ACTIVATION_RELU] = {MAP_RELU, MAP_RELU_SLOPE},
    [ACTIVATION_SIGMOID] = {MAP_SIGMOID, MAP_SIGMOID_SLOPE},
    [ACTIVATION_TANH] = {MAP_TANH, MAP_TANH_SLOPE},
};

static bool activate_backward(const Tensor *y)
{
    return graph_pass_back(y, y->node.inputs[0], ACTIVATIONS[y->node.argument].slope, y);
}

Tensor *op_activate(Tensor *x, Activation activation)
{
    if (!x || activation == ACTIVATION_LINEAR)
        return x;
    Tensor *y = mapped(ACTIVATIONS[activation].value, x, x);
    return y ? graph_record(y, (Node){activate_backward, .inputs = {x}, .argument = activation})
             : NULL;
}

/* MAE and MSE are symmetric, so swapping the operands gives the target's gradient. */
static bool loss_backward(const Tensor *y)
{
    for (size_t i = 0; i < 2; i++) {
        Tensor *input = y->node.inputs[i];
        Gradient g;
        if (!graph_gradient(input, &g))
            return false;
        if (g.data)
            tensor_backend(y)->loss_slope((Loss)y->node.argument, g.data, y->gradient->data,
                                          input->data, y->node.inputs[1 - i]->data, input->count,
                                          g.add);
    }
    return true;
}

Tensor *op_loss(Tensor *got, Tensor *want, Loss loss)
{
    if (!got || !want)
        return NULL;
    if (!dimensions_match(got->dimensions, want->dimensions))
        return mismatch("the loss", got, want);
    if (loss == LOSS_BCE && want->wants_gradient && !want->engine->without_gradients)
        return TENSOR_REFUSE(want, "bce has no gradient for its target. Detach the target");
    Tensor *y = tensor_new(got->engine, MATRIX(1, 1));
    if (!y)
        return NULL;
    tensor_backend(y)->loss(loss, y->data, got->data, want->data, got->count);
    return graph_record(y, (Node){loss_backward, .inputs = {got, want}, .argument = loss});
}
