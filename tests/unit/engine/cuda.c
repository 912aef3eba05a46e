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
                assert_true(backends[b]->download(results[b][i], data[i], COUNT, &error));
                backends[b]->release(data[i], sizeof results[0][0]);
            }
        }
        for (size_t i = 0; i < BUFFERS; i++)
            for (size_t j = 0; j < COUNT; j++)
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
           *y = op_columns(x, 0, 1);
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

static int waits;

static bool count_download(float *to, const float *from, size_t count, Error *error)
{
    waits++;
    return gpu_or_skip()->download(to, from, count, error);
}

TEST(gpu_training_waits_for_the_device_only_to_read_each_loss)
{
    Backend counting = *gpu_or_skip();
    counting.download = count_download;
    counting.upload = NULL, counting.reserve = NULL, counting.release = NULL; /* these would wait */
    train_lstm(&counting);
    assert_int_equal(waits, 30 * 2);
}
