/* Identical points, which make messages tie and trees useless unless they are taken as one. */
#ifndef PC_SPREAD_DUPLICATES_H
#define PC_SPREAD_DUPLICATES_H

#include "data/points.h"

/* Not negative. Summed, so that the axes need not wait for each other; adding 0 turns -0 into 0. */
static inline int64_t pc_point_hash(const double *point, int64_t dims)
{
    uint64_t sum = 0;
    for (int64_t axis = 0; axis < dims; axis++)
        sum += pc_hash((uint64_t)axis * 0x2545F4914F6CDD1DU, pc_bits(point[axis] + 0.0));
    return (int64_t)(pc_hash(0, sum) >> 1);
}

/* That hash of each point. Routing by it brings copies to one rank. */
int64_t *pc_point_hashes(pc_job *job, const pc_points *points);

/* For each of this rank's points, the first of them that has the same coordinates. */
int32_t *pc_first_copies(pc_job *job, const pc_points *points);

/* Whether this rank has more than `tolerated` identical pairs for each point, by a small sample. */
bool pc_copies_abound(pc_job *job, const pc_points *points, int64_t tolerated);

#endif
