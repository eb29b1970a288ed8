/* The passes of affinity propagation over a stretch of one row's listed points. */
#ifndef PC_KERNELS_MESSAGE_H
#define PC_KERNELS_MESSAGE_H

#include "base/fixed.h"

enum { PC_MESSAGE_LIMBS = 2, PC_MESSAGE_STRETCH = 256 };

/* The responsibility at a cost is offset - slope * cost. */
typedef struct pc_line {
    double offset;
    double slope;
} pc_line;

typedef struct pc_message_kernels {
    /* Adds each positive responsibility to its point's sum, whose limbs are adjacent. The costs
     * ascend. Returns how many were positive. */
    int64_t (*send)(const pc_fixed *format, pc_line line, const double *costs,
                    const int32_t *points, int64_t count, int64_t *sums);

    /* Adds step * max(0, responsibility - the point's surplus) to each deficit. */
    void (*deepen)(pc_line line, const double *costs, const int32_t *points, int64_t count,
                   const double *surpluses, double step, double *deficits);
} pc_message_kernels;

#endif
