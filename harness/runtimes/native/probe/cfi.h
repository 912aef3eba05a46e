/* Reads a module's call frame information (.eh_frame), which tells how to get from a function's
 * frame to its caller's. It knows the rules that compilers write, and gives up on the rest.
 * The information may be damaged or missing, as after `strip -R .eh_frame`. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The CFA, or canonical frame address, is the caller's stack pointer. */
typedef struct {
    int32_t cfa_offset;    /* from the stack pointer, or the frame pointer */
    int32_t return_offset; /* from the CFA to the return address; 0 if there is no caller to find */
    int32_t saved_offset;  /* from the CFA to the caller's frame pointer; 0 if it is unchanged */
    bool from_frame_pointer;
    bool loses_frame_pointer; /* the caller's is somewhere that these rules cannot express */
} FrameRule;

FrameRule cfi_rule_at(const uint8_t *eh_frame_hdr, uintptr_t address);
