#include "engine/model.h"
#include "tests/unit/engine/devices.h"

TEST(the_handle_table_agrees_with_a_plain_array)
{
    enum { IDS = 3000 };
    static char tensors[IDS];
    static bool present[IDS];
    Handles handles = {0};
    uint64_t seed = 1;
    for (int i = 0; i < 100000; i++) {
        const size_t n = random_next(&seed) % IDS;
        const int64_t id = (int64_t)n * 484 - 700000;
        assert_ptr_equal(handles_find(&handles, id), present[n] ? &tensors[n] : NULL);
        if (present[n])
            assert_ptr_equal(handles_remove(&handles, id), &tensors[n]);
        else
            handles_add(&handles, id, (Tensor *)(void *)&tensors[n]);
        present[n] = !present[n];
    }
    handles_free(&handles);
}

TEST(a_scope_frees_all_but_its_result_which_the_outer_scope_frees)
{
    Engine engine;
    engine_open(&engine, &CPU_BACKEND, 1);
    Scope outer = scope_begin(&engine), inner = scope_begin(&engine);
    Tensor *a = tensor_uniform(&engine, MATRIX(2, 2), 0, 1);
    assert_true(scope_keep(&engine, &inner, op_add(a, a)));
    scope_end(&engine, inner);
    assert_int_equal(device_use(&engine.device).in_use_bytes, 16);
    scope_end(&engine, outer);
    assert_int_equal(device_use(&engine.device).in_use_bytes, 0);
    engine_close(&engine);
}

TEST(a_view_keeps_its_base_alive)
{
    Engine engine;
    engine_open(&engine, &CPU_BACKEND, 1);
    Tensor *base = tensor_from(&engine, MATRIX(1, 4), (float[]){1, 2, 3, 4});
    const Tensor *view = op_reshape(base, MATRIX(2, 2));
    engine_dispose(&engine, base->id);
    assert_near(view->data[3], 4, 0);
    assert_null(op_reshape(base, MATRIX(3, 2)));
    engine_close(&engine);
}

TEST(an_affine_map_gives_the_values_worked_by_hand)
{
    Engine engine;
    engine_open(&engine, &CPU_BACKEND, 1);
    const Tensor *y = op_affine(tensor_from(&engine, MATRIX(2, 2), (float[]){1, 2, 3, 4}),
                                tensor_from(&engine, MATRIX(2, 3), (float[]){1, 0, 2, 0, 1, 3}),
                                tensor_from(&engine, MATRIX(1, 3), (float[]){10, 20, 30}));
    assert_memory_equal(y->data, ((float[]){11, 22, 38, 13, 24, 48}), 6 * sizeof(float));
    engine_close(&engine);
}

TEST(the_inline_exponential_is_as_good_as_it_claims)
{
    for (int i = -7900; i < 7900; i += 7)
        assert_near(formula_exp((float)i / 100) / exp((double)((float)i / 100)), 1, 1e-5);
}

TEST(each_optimizer_follows_its_textbook_formula)
{
    for (Rule rule = 0; rule < RULE_COUNT; rule++) {
        Optimizer optimizer = {rule, 0.01, 0.9, 0.99};
        float weight = 1, square = 0, mean = 0;
        double want = 1, m = 0, v = 0;
        for (int t = 1; t <= 20; t++) {
            const float g = sinf((float)t);
            m = 0.9 * m + 0.1 * g, v = 0.99 * v + 0.01 * g * g;
            const double adam = m / (1 - pow(0.9, t)) / (sqrt(v / (1 - pow(0.99, t))) + 1e-7);
            want -= 0.01 * (rule == RULE_SGD ? g : rule == RULE_ADAM ? adam : g / (sqrt(v) + 1e-7));
            CPU_BACKEND.update(rule, optimizer_step(&optimizer, t),
                               &(Update){&weight, &square, &mean, &g, 1});
        }
        assert_near(weight, want, 1e-5);
    }
}

typedef struct {
    bool ok;
    double loss;
    size_t tensors, in_use_bytes;
} Training;

static Training train(const Backend *backend, uint64_t seed, int epochs, bool wrap)
{
    Engine engine;
    engine_open(&engine, backend, seed);
    engine.faults[FAULT_NARROW_IDS] = engine.faults[FAULT_SKIP_NEGATIVE_IDS] = wrap;
    engine.ids_issued = INT32_MAX - 200;
    const Layer layers[] = {{LAYER_KINDS, 8}, {LAYER_KINDS, 8}};
    Model *model = model_new(&engine, layers, 2);
    model->optimizer = (Optimizer){RULE_ADAM, 0.005, 0.9, 0.999};
    model->objective = OBJECTIVE_MAE;
    Tensor *x = tensor_uniform(&engine, MATRIX(5, 8), 0, 1),
           *y = tensor_uniform(&engine, MATRIX(5, 8), 0, 1);
    Training result = {.ok = x && y};
    for (int i = 0; result.ok && i < epochs; i++)
        result.ok = model_fit(model, x, y, 3, true, &result.loss);
    assert_true(result.ok || engine.error.kind == ERROR_MEMORY);
    model_release(model);
    result.tensors = engine.handles.count;
    result.in_use_bytes = device_use(&engine.device).in_use_bytes;
    engine_close(&engine);
    return result;
}

TEST(training_learns_and_a_seeded_run_repeats_exactly)
{
    const double loss = train(&CPU_BACKEND, 7, 500, false).loss;
    assert_true(loss < 0.1 * train(&CPU_BACKEND, 7, 1, false).loss);
    assert_near(train(&CPU_BACKEND, 7, 500, false).loss, loss, 0);
    assert_true(train(&CPU_BACKEND, 8, 500, false).loss != loss);
}

TEST(wrapped_ids_leak_tensors_and_leave_the_loss_alone)
{
    const Training fixed = train(&CPU_BACKEND, 1, 100, false),
                   leaky = train(&CPU_BACKEND, 1, 100, true);
    assert_int_equal(fixed.tensors, 2);
    assert_true(leaky.tensors > 1000);
    assert_near(leaky.loss, fixed.loss, 0);
}

TEST(an_epochs_loss_is_the_mean_over_its_rows_and_takes_few_waits)
{
    const Backend counting = count_waits(&CPU_BACKEND);
    Engine engine;
    engine_open(&engine, &counting, 1);
    Model *model = model_new(&engine, &(Layer){LAYER_KINDS, 1}, 1);
    model->optimizer.rate = 0; /* so that it predicts 0 throughout */
    model->objective = OBJECTIVE_MAE;
    float targets[301];
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        targets[i] = (float)i;
    Tensor *x = tensor_uniform(&engine, MATRIX(301, 1), 0, 0),
           *y = tensor_from(&engine, MATRIX(301, 1), targets);
    double loss;
    assert_true(model_fit(model, x, y, 2, true, &loss));
    assert_near(loss, 150, 1e-9);
    assert_in_range(waits, 1, 3); /* for 151 batches */
    model_release(model);
    engine_close(&engine);
}

static int allocations_left;

static void *reserve_until_spent(size_t bytes)
{
    return allocations_left-- > 0 ? CPU_BACKEND.reserve(bytes) : NULL;
}

TEST(failing_the_nth_allocation_leaves_nothing_behind)
{
    Backend failing = CPU_BACKEND;
    failing.reserve = reserve_until_spent;
    Training result = {0};
    int n = 0;
    for (; !result.ok; n++) {
        allocations_left = n;
        result = train(&failing, 1, 2, false);
        assert_int_equal(result.in_use_bytes, MIN_OF(n, 2) * 5 * 8 * sizeof(float));
    }
    assert_true(n > 30);
}

TEST(every_product_matches_three_plain_loops)
{
    static float a[128 * 128], b[128 * 128], c[128 * 128], before[128 * 128];
    for (uint64_t trial = 0, seed = 1; trial < 200; trial++) {
        const size_t rows = 1 + random_next(&seed) % 70, columns = 50 + random_next(&seed) % 78,
                     inner = 50 + random_next(&seed) % 78;
        const Product p = {c, a, b, rows, columns, inner, trial & 1, trial & 2, trial & 4};
        CPU_BACKEND.uniform(a, COUNT_OF(a), trial, -1, 1);
        CPU_BACKEND.uniform(b, COUNT_OF(b), trial + 1000, -1, 1);
        CPU_BACKEND.uniform(c, COUNT_OF(c), trial + 2000, -1, 1);
        memcpy(before, c, sizeof c);
        CPU_BACKEND.product(&p);
        for (size_t i = 0; i < rows * columns; i++) {
            double want = p.add ? before[i] : 0;
            for (size_t k = 0, row = i / columns, column = i % columns; k < inner; k++)
                want += (double)a[p.transpose_a ? k * rows + row : row * inner + k] *
                        b[p.transpose_b ? column * inner + k : k * columns + column];
            assert_near(c[i], want, 1e-4);
        }
        assert_near(c[rows * columns], before[rows * columns], 0);
    }
}
