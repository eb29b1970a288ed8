/* Work on many pairs at once, for the linkages that need every distance. */
#ifndef PC_KERNELS_PAIRS_H
#define PC_KERNELS_PAIRS_H

#include "kernels/distance.h"

typedef struct pc_pairs_kernels {
    /* The first place of the least of `count` values, a multiple of 32 and none of them NaN. */
    int64_t (*first_least)(const double *values, int64_t count);
} pc_pairs_kernels;

#endif
