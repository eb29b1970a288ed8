/* Moving points between ranks. All but pc_points_free are collective.
 *
 * Each returns a view of new, packed blocks that hold the points as `points` hands them out, with
 * their ids and, if any rank has them, their weights. Floats travel as floats. */
#ifndef PC_SPREAD_GATHER_H
#define PC_SPREAD_GATHER_H

#include "data/points.h"
#include "parallel/exchange.h"

/* This rank's points. */
pc_points pc_points_own(pc_job *job, const pc_points *points);

/* All ranks' points, in rank order. At most 2^31 - 1. */
pc_points pc_points_gather(pc_job *job, const pc_points *points);

/* The points that arrive by `route`, whose item i is the point chosen[i], or i if that is NULL. */
pc_points pc_points_send(pc_job *job, const pc_points *points, const pc_route *route,
                         const int32_t *chosen);

/* Frees the blocks behind such a view. */
void pc_points_free(pc_job *job, const pc_points *points);

#endif
