/* Finds the containers that grow, and not those that are merely large. Pure: no I/O, no clock and
 * no knowledge of any runtime. */
#pragma once

#include "base/record/holder.h"
#include "harness/holders/heap_map.h"

/* Adds the heap's holders, and keeps them in order. While there are none, the list has the types
 * that pile up. Their shares are left to the caller. */
void holders_find(const HeapMap *map, const HolderQuestion *question, Holders *holders);
