/* The engine is correct by default. A fault is a switch that puts one reported bug back. */
#pragma once

typedef enum {
    FAULT_NARROW_IDS,
    FAULT_SKIP_NEGATIVE_IDS,
    FAULT_KEEP_VIEW_RECORDS,
    FAULT_FORGET_WORKSPACE,
    FAULT_CLOSURE_CYCLE,
    FAULT_NEVER_RESET_GRADIENTS,
    FAULT_KEEP_INTERMEDIATES,
    FAULT_HISTORY_KEEPS_MODEL,
    FAULT_COUNT
} FaultId;

typedef struct {
    const char *name, *effect;
} Fault;

extern const Fault FAULTS[FAULT_COUNT];
