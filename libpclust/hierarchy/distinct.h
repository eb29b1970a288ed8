/* The first clusters: one for each distinct point. */
#ifndef PC_HIERARCHY_DISTINCT_H
#define PC_HIERARCHY_DISTINCT_H

#include "hierarchy/clusters.h"

typedef struct pc_distinct {
    pc_points points; /* one for each slot */
    const pc_survey *survey;
    pc_points gathered; /* what `points` reads, if it is not the host's data */
} pc_distinct;

/* Collective. Merges identical points at height 0, and gives each of the others a slot, in an order
 * that depends on the data alone. */
pc_distinct pc_clusters_of_points(pc_clusters *clusters, const pc_leaves *leaves);
void pc_distinct_free(pc_job *job, const pc_distinct *distinct);

/* Frees `distinct`, and returns a new block of its coordinates, moved as near to the origin as they
 * can be without rounding. */
double *pc_distinct_take(pc_job *job, const pc_distinct *distinct);

#endif
