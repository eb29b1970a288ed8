/* A quick, rough k-means of the points on one rank, for placing work. */
#ifndef PC_SPREAD_GROUPS_H
#define PC_SPREAD_GROUPS_H

#include "base/sort.h"
#include "data/points.h"

/* Returns `count` new centres, some perhaps the same. There must be at least one point. */
double *pc_rough_centers(pc_job *job, const pc_points *points, int64_t count);

/* New balls about such centres that cover all the points, each a centre and then a radius. The
 * radius is not squared, and is negative for an empty ball. `sizes` may be NULL. */
double *pc_cover_with_balls(pc_job *job, const pc_points *points, int64_t count, int64_t *sizes);

/* Whether the ball may hold a point within the reduced `threshold` of `point`. */
bool pc_ball_in_reach(const pc_points *space, const double *ball, const double *point,
                      double threshold);

/* About `wanted` of the `total` points that all ranks have between them, chosen by a hash of their
 * ids. Only rows.places is new. */
pc_points pc_points_sample(pc_job *job, const pc_points *points, int64_t wanted, int64_t total);

#endif
