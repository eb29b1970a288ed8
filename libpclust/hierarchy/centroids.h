/* The store for Ward, centroid and median linkage of points: a centre and a weight for each. */
#ifndef PC_HIERARCHY_CENTROIDS_H
#define PC_HIERARCHY_CENTROIDS_H

#include "hierarchy/pool.h"

pc_store pc_centroid_store(pc_pool *pool, const pc_norm *norm);

#endif
