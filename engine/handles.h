/* The handle table: ids to tensors. Starts as {0}. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct Tensor Tensor;

typedef struct {
    int64_t id;
    Tensor *tensor; /* NULL in an empty slot */
} Handle;

typedef struct {
    Handle *slots;
    size_t count, capacity;
} Handles;

void handles_add(Handles *handles, int64_t id, Tensor *tensor); /* the id must be free */
Tensor *handles_find(const Handles *handles, int64_t id);       /* NULL if absent */
Tensor *handles_remove(Handles *handles, int64_t id);
void handles_free(Handles *handles);
