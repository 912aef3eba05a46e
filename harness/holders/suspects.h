/* What the ways of finding a holder share. There are three, for three kinds of evidence:
 *
 *   births.c   samples that are placed on objects, and know their age    one snapshot
 *   counts.c   the objects on each path, from snapshot to snapshot       three
 *   sizes.c    samples that only know their size                         one */
#pragma once

#include "harness/holders/heap_map.h"

#define NO_SITE SIZE_MAX

typedef struct {
    uint32_t path; /* hoisted */
    double weight; /* bytes a second, or those that are retained */
    double items_per_second;
    double *site_weights; /* for each site, how much of it is held here */
    bool is_guess;
    Name item_type;        /* of what it gains, or 0 */
    bool has_unlike_items; /* so items_per_second may be far off, and is not reported */
} Suspect;

typedef struct {
    const HeapMap *map;
    const HolderQuestion *question;
    size_t *sample_sites; /* for each sample, its site's position or NO_SITE */
    double *items;        /* by path, in the latest snapshot */
    Suspect *suspects;
    size_t count;
    double *type_weights; /* by Name: how fast each type piles up, whatever holds it */
} Inquiry;

Inquiry inquiry_open(const HeapMap *map, const HolderQuestion *question);
double inquiry_weight(const Inquiry *inquiry); /* of all that there is to explain */
/* The suspect that this path is hoisted to, which is added if need be. Good until the next call. */
Suspect *inquiry_suspect(Inquiry *inquiry, uint32_t path);
/* Where bytes gather under one object. `bytes` has each path's own. For each path, it gives the
 * nearest one at or above it that has a single object and `least` bytes or more, leaving out those
 * that a path further down has gathered; or else TOP_PATH. The caller frees the result. */
uint32_t *inquiry_gather(const Inquiry *inquiry, const double *bytes, double least);
/* Turns a mark for each claiming path, which is its own position, into the claimant of each. */
void inquiry_spread_claims(const Inquiry *inquiry, uint32_t *claims);
void inquiry_close(Inquiry *inquiry);

void births_find(Inquiry *inquiry);
void counts_find(Inquiry *inquiry);
void sizes_guess(Inquiry *inquiry);
void sizes_tie_to_sites(Inquiry *inquiry); /* for suspects that counts have found */
