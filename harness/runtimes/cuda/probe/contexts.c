/* A search starts with the newest block, and is quick beside the driver's own work. A forked child
 * inherits the list, but cannot use CUDA. */
#include "harness/runtimes/cuda/probe/contexts.h"

enum { MOST_BLOCKS = 1 << 17 };

typedef struct {
    void *address;
    const void *context;
} DeviceBlock;

static DeviceBlock blocks[MOST_BLOCKS];
static size_t block_count;

bool contexts_add_block(const void *context, void *address)
{
    if (block_count == MOST_BLOCKS)
        return false;
    blocks[block_count++] = (DeviceBlock){address, context};
    return true;
}

void contexts_remove_block(const void *address)
{
    for (size_t i = block_count; i--;) {
        if (blocks[i].address == address) {
            blocks[i] = blocks[--block_count];
            return;
        }
    }
}

void contexts_destroy(Writer *writer, const void *context)
{
    for (size_t i = block_count; i--;) {
        if (blocks[i].context == context) {
            live_remove_block(writer, blocks[i].address);
            blocks[i] = blocks[--block_count];
        }
    }
}
