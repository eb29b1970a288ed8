/* The points that a rank searches: a compact share of them all. */
#ifndef PC_HIERARCHY_SINGLE_REGION_H
#define PC_HIERARCHY_SINGLE_REGION_H

#include "spread/gather.h"
#include "spread/partition.h"

/* Collective. As pc_place_points, but one rank's points stay where they are, with no route. */
static inline pc_placement pc_region_take(pc_job *job, const pc_points *points)
{
    return job->ranks > 1 ? pc_place_points(job, points) : (pc_placement){.held = *points};
}

static inline void pc_region_free(pc_job *job, pc_placement *region)
{
    if (job->ranks == 1)
        return;
    pc_points_free(job, &region->held);
    pc_route_free(job, &region->route);
}

#endif
