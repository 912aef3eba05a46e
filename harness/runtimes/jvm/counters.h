/* HotSpot's counters, which jstat reads too. Pure: the file's bytes in, a few figures out. Any
 * process can write such a file, so none of it is trusted. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { JVM_COUNTERS_BYTES = 65536 }; /* those of the heap come early */

typedef struct {
    double size_bytes;
    double full_collections; /* a count, or NAN */
    /* NAN unless the latest collection was a full one that has ended. After any other kind, the old
     * generation holds garbage. */
    double live_bytes;
    double old_bytes, young_bytes; /* in use, with their garbage */
    double class_bytes, limit_bytes;
    double pause_seconds; /* of the latest full collection */
    double young_ended,
        young_pause_seconds; /* of the latest young one, in ticks; its pause, or NAN */
    bool dumps_heap;         /* at each full collection */
    bool is_compacting;      /* a full collection leaves all that lives in the old generation */
    bool has_started, takes_commands;
} JvmCounters;

/* False if they are not ready, or make no sense. */
bool jvm_counters_parse(const uint8_t *bytes, size_t size, JvmCounters *counters);
