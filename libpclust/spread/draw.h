/* Drawing points at random, without replacement, wherever they lie. */
#ifndef PC_SPREAD_DRAW_H
#define PC_SPREAD_DRAW_H

#include "base/random.h"
#include "data/points.h"

/* A point's chance is its weight times its factor. One whose chance is 0 is never drawn. */
typedef struct pc_lottery {
    uint64_t seed;
    pc_purpose purpose;
    int64_t round;
    const double *factors; /* for each of this rank's points, or NULL for 1 */
    bool replicated;       /* every rank has all the points, so nothing is exchanged */
} pc_lottery;

/* The same on all ranks, but for `own`, and in the order of drawing. */
typedef struct pc_drawn {
    int64_t count;
    double *points;
    int32_t *own; /* each one's number among this rank's points, or -1 */
} pc_drawn;

/* Collective. Gives fewer than `wanted` only if no more points have a chance. */
pc_drawn pc_draw(pc_job *job, const pc_points *points, pc_lottery lottery, int64_t wanted);

/* Collective. Leaves nothing to chance: of the points with a positive weight and score, it takes
 * those that score highest, and among equals the lowest ids. */
pc_drawn pc_draw_highest(pc_job *job, const pc_points *points, const double *scores,
                         int64_t wanted);

void pc_drawn_free(pc_job *job, const pc_drawn *drawn);

#endif
