/* The paging files. */
#pragma once

/* How far they can all still grow: each to its largest size, if its volume has the room. What
 * cannot be learned counts as no growth. */
double paging_growth_bytes(double ram_bytes);
