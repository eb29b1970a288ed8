/* The PCL-tree (Moon et al., 2011): k-means splits points and ranks together, down to single ranks.
 *
 * It only places work, so unlike a result it may depend on the number of ranks. Callers get the
 * same answers whatever it does, because the regions that it publishes are true bounds.
 */
#ifndef PC_SPREAD_PARTITION_H
#define PC_SPREAD_PARTITION_H

#include "parallel/exchange.h"
#include "spread/groups.h"

/* The ranks from `first` up to `end` are split at the middle one, whose number names that node. */
static inline int pc_middle_rank(int first, int end)
{
    return first + (end - first) / 2;
}

/* Points on the far side of a plane go to the later ranks; those on it are split by their ids. */
typedef struct pc_cut {
    int64_t axis; /* that the plane is normal to, or -1 if it has a direction of its own */
    pc_entry at;  /* a projection and a hash of an id */
} pc_cut;

/* All ranks hold all of it. */
typedef struct pc_partition {
    int ranks;
    pc_cut *cuts;       /* for each node */
    double *directions; /* for each node, or NULL if the cuts are along axes */
    double *rank_boxes; /* for each rank: its least coordinates, then its greatest */
    double *node_boxes;
    int64_t ball_count; /* for each rank; 0 if the cuts are along axes */
    double *balls;      /* each a centre and then a radius, which is negative if it is empty */
} pc_partition;

typedef struct pc_placement {
    pc_partition partition;
    pc_points held; /* as pc_points_send gives them */
    pc_route route; /* that they came by, for other arrays and for replies */
} pc_placement;

/* Collective. Gives each rank a compact region with an equal share of the points. */
pc_placement pc_place_points(pc_job *job, const pc_points *points);

/* A new array with the rank whose region each point falls in. */
int32_t *pc_partition_homes(pc_job *job, const pc_partition *partition, const pc_points *points);

/* Pairs of one of this rank's points and another rank. */
typedef struct pc_visits {
    int64_t count;
    int32_t *points;
    int32_t *ranks;
} pc_visits;

/* For each point, the other ranks that may hold a point within its reduced threshold. A negative
 * threshold reaches none. */
pc_visits pc_partition_visits(pc_job *job, const pc_partition *partition, const pc_points *points,
                              const double *thresholds);

/* Collective, for pc_place_points. Publishes the region around each rank's points. */
void pc_partition_cover(pc_job *job, pc_partition *partition, const pc_points *held);

/* In few dimensions boxes prune better than balls, and they alone know a periodic box. */
static inline bool pc_cuts_follow_axes(const pc_norm *norm)
{
    return norm->dims <= 16 || norm->box != NULL;
}

#endif
