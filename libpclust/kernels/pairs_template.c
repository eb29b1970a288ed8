/* Work on many pairs at once. */
#include "kernels/fold.h"

enum { RUN = 32 };

/* Only the best run is remembered, which keeps places out of the loop. */
static int64_t first_least(const double *values, int64_t count)
{
    double best = INFINITY;
    int64_t place = 0;
    for (int64_t first = 0; first < count; first += RUN) {
        doubles lowest = load(values + first);
        UNROLLED
        for (int v = 1; v < RUN / DOUBLES; v++)
            lowest = least(lowest, load(values + first + v * DOUBLES));
        if (at_most(splat(best), lowest) == (1U << DOUBLES) - 1)
            continue;
        for (int lane = 0; lane < DOUBLES; lane++)
            best = pc_lesser(best, lowest[lane]);
        place = first;
    }
    while (values[place] > best)
        place++;
    return place;
}

const pc_pairs_kernels AT_THIS_LEVEL(pc_pairs_kernels) = {first_least};
