/* The points that a rank searches: a compact share of them all. */
#ifndef PC_HIERARCHY_SINGLE_REGION_H
#define PC_HIERARCHY_SINGLE_REGION_H

#include "spread/partition.h"

typedef struct pc_region {
    pc_points points;       /* a view that skips no row */
    pc_partition partition; /* this and the route are set only if there are several ranks */
    pc_route route;
    int32_t *places; /* in `points`, of those that the route brought; NULL if they kept theirs */
    bool borrowed;   /* the points are the caller's */
} pc_region;

/* Collective. */
pc_region pc_region_take(pc_job *job, const pc_points *points);
void pc_region_free(pc_job *job, pc_region *region);

/* Collective. The region's point i has the value values[keys[i]], or -1 if that key is -1.
 * Returns the values of the points that this rank gave. */
int64_t *pc_region_reply(pc_job *job, const pc_region *region, const int32_t *keys,
                         const int64_t *values);

#endif
