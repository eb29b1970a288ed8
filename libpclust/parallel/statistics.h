/* Sums and order statistics of values that are spread over the ranks. All are collective, and
 * none depends on where the values lie. */
#ifndef PC_PARALLEL_STATISTICS_H
#define PC_PARALLEL_STATISTICS_H

#include "parallel/job.h"

/* The sum of finite values, in which each keeps its bits down to 2^-90 of the largest. */
double pc_total(pc_job *job, const double *values, int64_t count);

typedef struct pc_terms {
    const double *values;
    int64_t count;
    const double *weights; /* or NULL for 1 */
    const int32_t *places; /* of the values' weights, or NULL if they are in step */
} pc_terms;

/* The same for the values times their weights. */
double pc_weighted_total(pc_job *job, pc_terms terms);

/* Local. Unsigned integers that are ordered as the doubles are. */
static inline uint64_t pc_ordered_bits(double value)
{
    const uint64_t bits = pc_bits(value + 0.0);
    return bits >> 63 ? ~bits : bits | (uint64_t)1 << 63;
}

/* The value that would stand at `place` if all ranks' values were sorted. Reorders `values`. */
double pc_order_statistic(pc_job *job, double *values, int64_t count, int64_t place);

/* Interpolates linearly between order statistics; NaN if there is no value. Reorders `values`. */
double pc_quantile(pc_job *job, double *values, int64_t count, double fraction);

#endif
