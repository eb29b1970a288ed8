/* The first clusters: one for each distinct point. */
#ifndef PC_HIERARCHY_DISTINCT_H
#define PC_HIERARCHY_DISTINCT_H

#include "hierarchy/clusters.h"

/* Collective. Merges identical points at height 0, and gives each of the others a slot, in an order
 * that depends on the data alone. Returns a new block of the slots' coordinates, moved as near to
 * the origin as they can be without rounding. */
double *pc_clusters_of_points(pc_clusters *clusters, const pc_leaves *leaves);

#endif
