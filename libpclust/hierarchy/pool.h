/* The clusters' centres, kept searchable while they merge.
 *
 * An index cannot change, so centres lie in generations of indexes whose sizes grow geometrically,
 * and the newest lie loose. A centre that has merged stays in its index, and is ignored, until that
 * generation is built anew. None of this affects what a search finds.
 */
#ifndef PC_HIERARCHY_POOL_H
#define PC_HIERARCHY_POOL_H

#include "hierarchy/clusters.h"
#include "search/search.h"

typedef struct pc_pool pc_pool;

/* One cluster's search for its nearest neighbour. The "gap" between two clusters is the reduced
 * distance of their centres, or Ward's cost under that linkage. */
typedef struct pc_probe {
    int32_t slot;
    int worker;
    double reach;      /* the largest gap that still matters */
    pc_entry *nearest; /* so far, in order; infinite at first */
} pc_probe;

/* Weighs some other clusters within reach, given as gaps with names, which it may reorder. It
 * improves the probe's nearest, and lowers its reach to match. */
typedef void (*pc_judge)(void *context, pc_probe *probe, pc_entry *gaps, int64_t count);

typedef struct pc_jury {
    pc_judge judge;
    void *context;
    int64_t wanted; /* nearest clusters for each search; 1 but for Ward linkage */
} pc_jury;

/* `centers` has a row for each slot, as `model` hands them out, and is updated in place. */
pc_pool *pc_pool_create(const pc_clusters *clusters, const pc_points *model, double *centers);
void pc_pool_free(pc_pool *pool);

/* These two do what pc_store asks. The first is collective, and gives jury->wanted entries for
 * each slot. */
void pc_pool_find_nearest(pc_pool *pool, const pc_jury *jury, const int32_t *slots, int64_t count,
                          pc_entry *nearest);
void pc_pool_merge(pc_pool *pool, const pc_pair *pairs, int64_t count);

#endif
