/* Identical points, which make messages tie and trees useless unless they are taken as one. */
#ifndef PC_SPREAD_DUPLICATES_H
#define PC_SPREAD_DUPLICATES_H

#include "data/points.h"

/* A hash of each point's coordinates, not negative. Routing by it brings copies to one rank. */
int64_t *pc_point_hashes(pc_job *job, const pc_points *points);

/* For each of this rank's points, the first of them that has the same coordinates. */
int32_t *pc_first_copies(pc_job *job, const pc_points *points);

#endif
