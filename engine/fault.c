#include "engine/fault.h"

const Fault FAULTS[FAULT_COUNT] = {
    {"narrow-ids", "Tensor ids are signed 32-bit numbers, so they wrap at 2^31"},
    {"skip-negative-ids", "A tensor with a negative id is never disposed of"},
    {"keep-view-records", "The record that ties a view to its base is never freed"},
    {"forget-workspace", "Each fit maps a new workspace, and the last one is never unmapped"},
    {"closure-cycle", "Each graph node's backward closure holds a counted reference to the node"},
    {"never-reset-gradients", "Gradients are summed from step to step"},
    {"keep-intermediates", "The gradient matrices of intermediate nodes are never destroyed"},
    {"history-keeps-model", "The engine's training history refers to every model ever fitted"},
};
