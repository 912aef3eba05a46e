#include "engine/model.h"

#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "engine/graph.h"
#include "os/self.h"

/* Sized for the worst case. Only a shuffled fit touches it, and only as far as it needs. */
enum { MOST_SHUFFLED_BATCHES = 16384, WORKSPACE_BYTES = MOST_SHUFFLED_BATCHES * sizeof(uint32_t) };

Model *model_new(Engine *engine, const Layer *layers, size_t count)
{
    Model *model = memory_new(1, sizeof *model);
    *model = (Model){engine,
                     1,
                     memory_new(count, sizeof *layers),
                     count,
                     .optimizer = {.rule = RULE_SGD, .rate = 0.01},
                     .objective = OBJECTIVE_MSE};
    memcpy(model->layers, layers, count * sizeof *layers);
    return model;
}

void model_release(Model *model)
{
    if (!model || --model->references)
        return;
    for (size_t i = 0; i < model->layer_count; i++)
        for (size_t j = 0; j < LAYER_MOST_WEIGHTS; j++)
            tensor_release(model->layers[i].weights[j]);
    tensor_release(model->x);
    tensor_release(model->y);
    if (model->workspace)
        os_pages_unmap(model->workspace, WORKSPACE_BYTES);
    free(model->layers);
    free(model);
}

size_t model_states(const Model *model)
{
    size_t count = 0;
    for (size_t i = 0; i < model->layer_count; i++)
        count += model->layers[i].kind->states;
    return count;
}

Tensor *model_forward(Model *model, Tensor *x, Pass pass)
{
    for (Layer *layer = model->layers; x && layer < model->layers + model->layer_count; layer++) {
        x = layer->kind->forward(layer, x, pass);
        if (pass.state)
            pass.state += layer->kind->states;
    }
    return x;
}

bool model_update(Model *model, Optimizer *optimizer)
{
    for (size_t i = 0; i < model->layer_count; i++)
        for (size_t j = 0; j < LAYER_MOST_WEIGHTS; j++)
            if (!optimizer_apply(optimizer, model->layers[i].weights[j]))
                return false;
    return true;
}

static Tensor *rows_of(Tensor *tensor, size_t first, size_t count)
{
    Dimensions dimensions = tensor->dimensions;
    dimensions.axes[0] = count;
    return tensor_view(tensor, dimensions, first * tensor->columns);
}

/* The loss reaches `value` when the device is next synchronized. */
static bool train_batch(Model *model, size_t first, size_t count, float *value)
{
    const Scope scope = scope_begin(model->engine);
    Tensor *got =
        model_forward(model, rows_of(model->x, first, count), (Pass){.is_training = true});
    Tensor *loss = op_objective(model->objective, got, rows_of(model->y, first, count));
    Optimizer *optimizer = model->engine->optimizer = &model->optimizer;
    const bool ok = graph_backward(loss, &model->graph_bytes) && model_update(model, optimizer);
    model->engine->optimizer = NULL;
    if (ok)
        model->engine->device.backend->download(value, loss->data, 1);
    scope_end(model->engine, scope);
    return ok;
}

/* Reading a loss makes the host wait for the device, so many are read at once. */
enum { MOST_UNREAD_LOSSES = 64 };

/* `order` lists the batches, or is NULL for their natural order. */
static bool train_epoch(Model *model, const uint32_t *order, size_t batches, size_t batch_rows,
                        double *loss)
{
    Engine *engine = model->engine;
    const size_t rows = model->x->rows;
    bool ok = true;
    *loss = 0;
    for (size_t batch = 0; ok && batch < batches;) {
        float values[MOST_UNREAD_LOSSES];
        size_t counts[MOST_UNREAD_LOSSES], unread = 0;
        for (; ok && batch < batches && unread < MOST_UNREAD_LOSSES; batch++, unread++) {
            const size_t first = (order ? order[batch] : batch) * batch_rows;
            counts[unread] = MIN_OF(batch_rows, rows - first);
            ok = train_batch(model, first, counts[unread], &values[unread]);
        }
        /* After a failure too, or the device would write to `values` once they are gone. */
        ok = device_synchronize(&engine->device, &engine->error) && ok;
        for (size_t i = 0; ok && i < unread; i++)
            *loss += (double)values[i] * (double)counts[i] / (double)rows;
    }
    return ok;
}

static bool map_workspace(Model *model)
{
    if (model->workspace && !model->engine->faults[FAULT_FORGET_WORKSPACE])
        return true;
    void *workspace = os_pages_map(WORKSPACE_BYTES);
    if (!workspace)
        return error_set(&model->engine->error, ERROR_MEMORY,
                         "The system refused to commit a workspace.");
    model->workspace = workspace;
    return true;
}

static bool shuffle_batches(Model *model, size_t batches)
{
    if (batches > MOST_SHUFFLED_BATCHES)
        return error_input(&model->engine->error,
                           "at most %d batches can be shuffled; use larger ones",
                           MOST_SHUFFLED_BATCHES);
    for (uint32_t i = 0; i < batches; i++) {
        const size_t other = random_next(&model->engine->random) % (i + 1);
        model->workspace[i] = model->workspace[other];
        model->workspace[other] = i;
    }
    return true;
}

static void hold(Tensor **held, Tensor *tensor)
{
    tensor_retain(tensor);
    tensor_release(*held);
    *held = tensor;
}

bool model_fit(Model *model, Tensor *x, Tensor *y, size_t batch_rows, bool shuffle, double *loss)
{
    Engine *engine = model->engine;
    if (x->rows != y->rows)
        return error_input(&engine->error, "there are %zu inputs but %zu targets", x->rows,
                           y->rows);
    if (!model->x && engine->faults[FAULT_HISTORY_KEEPS_MODEL]) {
        model->references++;
        APPEND(engine->history, engine->history_count, model);
    }
    hold(&model->x, x);
    hold(&model->y, y);

    const size_t batches = (x->rows + batch_rows - 1) / batch_rows;
    if (!map_workspace(model) || (shuffle && !shuffle_batches(model, batches)))
        return false;
    return train_epoch(model, shuffle ? model->workspace : NULL, batches, batch_rows, loss);
}
