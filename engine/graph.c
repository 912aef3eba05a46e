#include "engine/graph.h"

static bool wants_gradient(const Tensor *tensor)
{
    return tensor && tensor->wants_gradient;
}

Tensor *graph_record(Tensor *output, Node node)
{
    if (output->engine->without_gradients)
        return output;
    for (size_t i = 0; i < NODE_MOST_INPUTS; i++)
        output->wants_gradient |= wants_gradient(node.inputs[i]);
    if (!output->wants_gradient)
        return output;
    for (size_t i = 0; i < NODE_MOST_INPUTS; i++)
        tensor_retain(node.inputs[i]);
    if (output->engine->faults[FAULT_CLOSURE_CYCLE])
        node.self = tensor_retain(output);
    output->node = node;
    return output;
}

static Tensor *new_gradient(const Tensor *tensor)
{
    Tensor *gradient = tensor_new(tensor->engine, tensor->dimensions);
    if (!tensor->node.backward) /* a weight's gradient outlives the step */
        return tensor_own(gradient);
    if (tensor->engine->faults[FAULT_KEEP_INTERMEDIATES])
        tensor_retain(gradient);
    return tensor_retain(gradient);
}

bool graph_gradient(Tensor *input, Gradient *gradient)
{
    *gradient = (Gradient){0};
    if (!wants_gradient(input))
        return true;
    if (!input->gradient)
        input->gradient = new_gradient(input);
    if (!input->gradient)
        return false;
    *gradient = (Gradient){input->gradient->data, input->has_gradient};
    input->has_gradient = true;
    return true;
}

bool graph_pass_back(const Tensor *output, Tensor *input, Map map, const Tensor *other)
{
    Gradient g;
    if (!other || !graph_gradient(input, &g))
        return false;
    if (g.data)
        tensor_backend(output)->map(map, g.data, output->gradient->data, other->data, output->count,
                                    g.add);
    return true;
}

static void push(Tensor **stack, Tensor *tensor)
{
    tensor->next = *stack;
    *stack = tensor;
}

static void count_consumers(Tensor *loss)
{
    Tensor *stack = NULL;
    for (push(&stack, loss); stack;) {
        const Tensor *tensor = stack;
        stack = tensor->next;
        for (size_t i = 0; i < NODE_MOST_INPUTS; i++) {
            Tensor *input = tensor->node.inputs[i];
            if (input && input->consumers++ == 0 && input->node.backward)
                push(&stack, input);
        }
    }
}

static size_t bytes_of(const Tensor *tensor)
{
    return tensor ? sizeof *tensor + tensor->block.bytes : 0;
}

bool graph_backward(Tensor *loss, size_t *graph_bytes)
{
    if (!loss)
        return false;
    if (loss->count != 1)
        return TENSOR_REFUSE(loss, "backward needs one number, not %s. Take its sum or mean first",
                             tensor_shape(loss).text);
    if (!loss->node.backward)
        return TENSOR_REFUSE(loss, "this number has no graph: it was not computed from weights, or "
                                   "is detached, or was made without gradients");
    Gradient seed;
    if (!graph_gradient(loss, &seed))
        return false;
    tensor_backend(loss)->uniform(seed.data, 1, 0, 1, 1);

    /* A node is ready once all its consumers have added their parts of its gradient. After a
     * failure the walk goes on without the arithmetic, to bring every count back to zero. */
    count_consumers(loss);
    bool ok = true;
    Tensor *ready = NULL;
    *graph_bytes = 0;
    for (push(&ready, loss); ready;) {
        Tensor *tensor = ready;
        ready = tensor->next;
        ok = ok && tensor->node.backward(tensor);
        tensor->has_gradient = false; /* it has been passed on, and a later walk starts afresh */
        *graph_bytes += bytes_of(tensor) + bytes_of(tensor->gradient);
        for (size_t i = 0; i < NODE_MOST_INPUTS; i++) {
            Tensor *input = tensor->node.inputs[i];
            if (input && --input->consumers == 0 && input->node.backward)
                push(&ready, input);
            else if (input && !input->wants_gradient)
                *graph_bytes += bytes_of(input);
        }
    }
    return ok;
}
