/* Setting aside identical points, of which every search would otherwise meet them all.
 *
 * Each edge at a copy comes after the same edge at its original, the lowest leaf with those
 * coordinates on this rank. So a copy has one edge in the tree, to the lowest leaf at distance 0 on
 * any rank, and the tree is the same whichever copies are set aside. */
#ifndef PC_HIERARCHY_SINGLE_COPIES_H
#define PC_HIERARCHY_SINGLE_COPIES_H

#include "hierarchy/single/watchlists.h"

typedef struct pc_copies {
    pc_points originals;
    int64_t count;
    pc_entry *merges; /* of each copy with its original; NULL if none was looked for */
} pc_copies;

pc_copies pc_copies_set_aside(pc_job *job, const pc_points *points);
void pc_copies_free(pc_job *job, pc_copies *copies);

/* Adds the copies' edges to the forest's merges, given the originals' first lists. */
void pc_copies_attach(const pc_copies *copies, const pc_watchlists *lists);

#endif
