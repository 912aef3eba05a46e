/* Every function of the GPU's back end against the CPU's. */
#include "engine/model.h"
#include "tests/unit/engine/devices.h"

enum { ROWS = 37, COLUMNS = 53, INNER = 41, COUNT = COLUMNS * COLUMNS, BUFFERS = 4 };

typedef void Case(const Backend *backend, float **data, int choice, bool add);

static void compare(Case *run, int choices, float low)
{
    const Backend *backends[] = {&CPU_BACKEND, gpu_or_skip()};
    static float results[2][BUFFERS][COUNT];
    for (int trial = 0; trial < 2 * choices; trial++) {
        for (size_t b = 0; b < 2; b++) {
            float *data[BUFFERS];
            Error error;
            for (size_t i = 0; i < BUFFERS; i++) {
                data[i] = backends[b]->reserve(sizeof results[0][0]);
                backends[b]->uniform(data[i], COUNT, i + 1, low, 0.95f);
            }
            run(backends[b], data, trial / 2, trial % 2);
            for (size_t i = 0; i < BUFFERS; i++) {
                backends[b]->download(results[b][i], data[i], COUNT);
                assert_true(backends[b]->wait(&error));
                backends[b]->release(data[i], sizeof results[0][0]);
            }
        }
        for (size_t i = 0; i < BUFFERS; i++)
            for (size_t j = 0; j < COUNT; j++)
                if (!isnan(results[0][i][j]) ||
                    !isnan(results[1][i][j])) /* as a negative's root is */
                    assert_near(results[1][i][j], results[0][i][j],
                                1e-5 * (1 + fabsf(results[0][i][j])));
    }
}

static void maps(const Backend *backend, float **d, int map, bool add)
{
    backend->map(map, d[0], d[1], d[2], COUNT, add);
}

static void products(const Backend *backend, float **d, int turned, bool add)
{
    backend->product(
        &(Product){d[0], d[1], d[2], ROWS, COLUMNS, INNER, turned & 1, turned & 2, add});
}

static void rows(const Backend *backend, float **d, int repeat, bool add)
{
    backend->copy(&(Copy){d[0] + 3, d[1], ROWS, INNER, COLUMNS, repeat ? 0 : INNER + 1, add});
    backend->sum_rows(d[2], d[1], ROWS, COLUMNS, add);
    backend->upload(d[3], (float[]){1, 2, 3}, 3);
}

static void losses(const Backend *backend, float **d, int loss, bool add)
{
    backend->loss(loss, d[3], d[1], d[2], COUNT);
    backend->loss_slope(loss, d[0], d[3], d[1], d[2], 100, add);
}

static void rules(const Backend *backend, float **d, int rule, bool unused)
{
    (void)unused;
    backend->update(rule, (Step){0.1f, 0.9f, 0.99f, 1e-7f},
                    &(Update){d[0], d[1], d[2], d[3], COUNT});
}

TEST(gpu_maps_match_the_cpu)
{
    compare(maps, MAP_COUNT, -3);
}

TEST(gpu_products_match_the_cpu)
{
    compare(products, 4, -1);
}

TEST(gpu_copies_and_sums_match_the_cpu)
{
    compare(rows, 2, -1);
}

TEST(gpu_losses_match_the_cpu)
{
    compare(losses, LOSS_COUNT, 0.05f);
}

TEST(gpu_optimizers_match_the_cpu)
{
    compare(rules, RULE_COUNT, 0.05f);
}

static double train_lstm(const Backend *backend)
{
    Engine engine;
    engine_open(&engine, backend, 3);
    const Layer layers[] = {{&LAYER_KINDS[1], 8}, {LAYER_KINDS, 1, ACTIVATION_SIGMOID}};
    Model *model = model_new(&engine, layers, 2);
    model->optimizer = (Optimizer){RULE_ADAM, 0.01, 0.9, 0.999};
    Tensor *x = tensor_uniform(&engine, (Dimensions){3, {16, 5, 2}}, 0, 1),
           *y = op_slice(op_reshape(x, MATRIX(x->rows, x->columns)), 1, 0, 1);
    double loss;
    for (int i = 0; i < 30; i++)
        assert_true(model_fit(model, x, y, 8, false, &loss));
    model_release(model);
    engine_close(&engine);
    return loss;
}

TEST(gpu_training_matches_the_cpu_and_repeats_exactly)
{
    const double loss = train_lstm(gpu_or_skip());
    assert_near(loss / train_lstm(&CPU_BACKEND), 1, 1e-3);
    assert_near(train_lstm(gpu_or_skip()), loss, 0);
}

TEST(gpu_training_waits_for_the_device_once_an_epoch)
{
    Backend counting = count_waits(gpu_or_skip());
    counting.upload = NULL, counting.reserve = NULL, counting.release = NULL; /* these would wait */
    train_lstm(&counting);
    assert_int_equal(waits, 30);
}

static double train_on_words(const Backend *backend)
{
    Engine engine;
    engine_open(&engine, backend, 3);
    const Layer layers[] = {{&LAYER_KINDS[2], 4, .ids = 3},
                            {&LAYER_KINDS[1], 8, .gives_sequences = true},
                            {&LAYER_KINDS[3], .rate = 0.1f},
                            {&LAYER_KINDS[1], 8},
                            {LAYER_KINDS, 3}};
    Model *model = model_new(&engine, layers, 5);
    model->objective = OBJECTIVE_CROSS_ENTROPY;
    Tensor *x = tensor_from(&engine, MATRIX(3, 2), (const float[]){1, 2, 3, 3, 2, 1});
    double loss;
    for (int i = 0; i < 30; i++)
        assert_true(model_fit(model, x, op_slice(x, 1, 0, 1), 2, false, &loss));
    model_release(model);
    engine_close(&engine);
    return loss;
}

TEST(gpu_embedding_dropout_and_cross_entropy_match_the_cpu)
{
    const double on_cpu = train_on_words(&CPU_BACKEND);
    assert_near(train_on_words(gpu_or_skip()) / on_cpu, 1, 1e-3);
}

enum { ARENA = 1 << 21 };

static float *new_arena(const Backend *backend)
{
    float *arena = backend->reserve(ARENA * sizeof *arena);
    backend->uniform(arena, ARENA, 1, -1, 1);
    return arena;
}

static void read_and_release(const Backend *backend, float *arena, float *values)
{
    Error error;
    backend->download(values, arena, ARENA);
    assert_true(backend->wait(&error));
    backend->release(arena, ARENA * sizeof *arena);
}

static size_t up_to(size_t most, uint64_t *seed)
{
    return 1 + random_next(seed) % most;
}

/* Shapes on both sides of each limit: a tile, a strip, the small products and the small tasks. */
TEST(gpu_work_of_any_size_matches_the_cpu)
{
    static const size_t SHAPES[][3] = {{1, 1, 1},     {16, 16, 128},  {17, 15, 129}, {3, 700, 512},
                                       {20, 20, 513}, {300, 300, 50}, {400, 400, 3}, {512, 1, 16}};
    static float results[2][ARENA];
    const Backend *backends[] = {&CPU_BACKEND, gpu_or_skip()};
    for (size_t trial = 0; trial < 4 * COUNT_OF(SHAPES); trial++) {
        const size_t rows = SHAPES[trial / 4][0], columns = SHAPES[trial / 4][1],
                     inner = SHAPES[trial / 4][2], part = ARENA / 4;
        for (size_t i = 0; i < 2; i++) {
            const Backend *backend = backends[i];
            float *c = new_arena(backend), *a = c + part, *b = a + part, *rest = b + part;
            backend->copy(&(Copy){c, rest, rows, columns, columns, trial % 3 ? 0 : columns, false});
            backend->product(&(Product){c, a, b, rows, columns, inner, trial & 1, trial & 2, true});
            backend->sum_rows(rest, a, rows, columns, true);
            backend->loss(LOSS_MAE, a, c, b, rows * columns);
            read_and_release(backend, c, results[i]);
        }
        for (size_t j = 0; j < ARENA; j++)
            assert_near(results[1][j], results[0][j], 1e-4 * (1 + fabsf(results[0][j])));
    }
}

/* Three parts of the arena that do not overlap each other, but do overlap earlier calls' parts. */
static void call_at_random(const Backend *backend, float *arena, uint64_t *seed)
{
    enum { SIDE = 24, PART = 2 * SIDE * SIDE, PARTS = 7 };
    const size_t first = up_to(PARTS, seed), gap = up_to(PARTS - 1, seed);
    float *parts[3];
    for (size_t i = 0; i < 3; i++)
        parts[i] = arena + (first + i * gap) % PARTS * PART + up_to(PART / 2, seed);
    float *out = parts[0], *a = parts[1], *b = parts[2];
    const size_t rows = up_to(SIDE, seed), columns = up_to(SIDE, seed), count = rows * columns;
    const uint64_t bits = random_next(seed);
    const bool add = bits & 1;
    switch (up_to(9, seed)) {
    case 1:
        return backend->uniform(out, count, bits, -0.2f, 0.2f);
    case 2:
        return backend->copy(&(Copy){out, a, rows, columns, SIDE, bits & 2 ? SIDE : 0, add});
    case 3:
        backend->copy(&(Copy){out, b, rows, columns, columns, 0, false});
        /* fall through */
    case 4:
        return backend->product(&(Product){out, a, b, rows, columns, 3, bits & 2, bits & 4, add});
    case 5:
        return backend->sum_rows(out, a, 2, columns, add);
    case 6:
        return backend->map(bits & 2 ? MAP_MULTIPLY : MAP_TANH, out, a, b, count, add);
    case 7:
        return backend->loss(LOSS_MAE, out, a, b, count);
    case 8:
        return backend->loss_slope(LOSS_MSE, out, b + count - 1, a, b, count, add);
    default:
        backend->map(MAP_SIGMOID, b, a, a, count, false); /* a square is positive */
        backend->update(RULE_RMSPROP, (Step){0.01f, 0, 0.9f, 1e-7f},
                        &(Update){out, b, NULL, a, count});
    }
}

TEST(gpu_calls_that_share_memory_act_as_if_run_in_turn)
{
    static float results[2][ARENA];
    const Backend *gpu = gpu_or_skip();
    for (uint64_t trial = 1; trial <= 40; trial++) {
        for (size_t in_turn = 0; in_turn < 2; in_turn++) {
            float *arena = new_arena(gpu);
            uint64_t seed = trial;
            Error error;
            for (int call = 0; call < 100; call++) {
                call_at_random(gpu, arena, &seed);
                assert_true(!in_turn || gpu->wait(&error));
            }
            read_and_release(gpu, arena, results[in_turn]);
        }
        assert_memory_equal(results[0], results[1], sizeof results[0]);
    }
}

TEST(gpu_single_values_are_read_as_they_were_when_asked_for)
{
    const Backend *gpu = gpu_or_skip();
    float values[200], *cell = gpu->reserve(sizeof *cell);
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        gpu->uniform(cell, 1, 0, (float)i, (float)i);
        gpu->download(&values[i], cell, 1);
    }
    Error error;
    assert_true(gpu->wait(&error));
    for (size_t i = 0; i < COUNT_OF(values); i++)
        assert_near(values[i], i, 0);
    gpu->release(cell, sizeof *cell);
}
