/* Sums that do not depend on the order of their terms.
 *
 * Each term is split into a few integers, its limbs, at binary places that all ranks share. Limbs
 * are added as integers, so threads and ranks may add in any order and subtract without drift.
 */
#ifndef PC_BASE_FIXED_H
#define PC_BASE_FIXED_H

#include "base/common.h"

enum { PC_MOST_LIMBS = 8 };

typedef struct pc_fixed {
    int limbs;
    double unit[PC_MOST_LIMBS]; /* what 1 is worth in each limb, largest first */
    /* 1.5 * 2^52 units. Adding it rounds a term to whole units, and leaves their number in the low
     * bits of the sum. */
    double rounder[PC_MOST_LIMBS];
} pc_fixed;

/* A format for up to `terms` terms of magnitude up to `largest`, which is below 1e290. */
pc_fixed pc_fixed_format(double largest, int64_t terms, int limbs);

/* The limbs that keep every bit worth `finest` or more, up to PC_MOST_LIMBS. */
int pc_fixed_limbs(double largest, double finest, int64_t terms);

/* Takes what limb `limb` can hold out of `*value`. Limbs must be taken in order. */
static inline int64_t pc_fixed_take(const pc_fixed *format, int limb, double *value)
{
    const double rounder = format->rounder[limb];
    const double rounded = *value + rounder;
    *value -= rounded - rounder;
    return (int64_t)(pc_bits(rounded) - pc_bits(rounder));
}

/* In these, a sum's limbs lie `stride` apart. Adding -value undoes adding value exactly. */
static inline void pc_fixed_add(const pc_fixed *format, double value, int64_t *sum, int64_t stride)
{
    for (int limb = 0; limb < format->limbs; limb++)
        sum[limb * stride] += pc_fixed_take(format, limb, &value);
}

/* A number as the unevaluated sum of two doubles, where `high` is the nearest double. */
typedef struct pc_wide {
    double high;
    double low;
} pc_wide;

pc_wide pc_fixed_value(const pc_fixed *format, const int64_t *sum, int64_t stride);

/* Rounded once, in effect, so that the mean of identical values is that value. */
double pc_wide_divide(pc_wide dividend, pc_wide divisor);

#endif
