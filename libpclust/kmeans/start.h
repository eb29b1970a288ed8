/* Choosing the centres that Lloyd's iteration starts from. */
#ifndef PC_KMEANS_START_H
#define PC_KMEANS_START_H

#include "spread/draw.h"

typedef struct pc_seeding {
    pc_job *job;
    const pc_points *points;
    const pc_survey *survey;
    int64_t clusters;
    pc_lottery lottery; /* each draw takes the next round */
} pc_seeding;

static inline pc_drawn pc_seeding_draw(pc_seeding *seeding, const double *factors, int64_t wanted)
{
    seeding->lottery.round++;
    seeding->lottery.factors = factors;
    return pc_draw(seeding->job, seeding->points, seeding->lottery, wanted);
}

/* Each is collective unless the lottery is replicated, and fills in all the centres. With too few
 * distinct points, some are equal. If the host asks to stop, they return false instead. */
bool pc_start_greedy(pc_seeding *seeding, double *centers);
bool pc_start_parallel(pc_seeding *seeding, double *centers);

#endif
