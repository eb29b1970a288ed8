/* The pieces of the canonical distance, for every template that computes it. */
#ifndef PC_KERNELS_FOLD_H
#define PC_KERNELS_FOLD_H

#include "kernels/vector.h"

PC_INLINE doubles combine(pc_fold fold, doubles a, doubles b)
{
    return fold == PC_FOLD_MAX ? greatest(a, b) : a + b;
}

/* The one definition of a metric: how an axis's difference joins the fold. */
PC_INLINE doubles fold_in(pc_fold fold, bool periodic, doubles folded, doubles difference,
                          doubles period)
{
    if (periodic || fold != PC_FOLD_SQUARES)
        difference = magnitude(difference);
    if (periodic)
        difference = least(difference, period - difference);
    if (fold == PC_FOLD_SQUARES)
        return fused(difference, difference, folded);
    return combine(fold, folded, difference);
}

PC_INLINE doubles period_of(bool periodic, const pc_norm *norm, int64_t axis)
{
    return splat(periodic ? norm->box[axis] : 0);
}

/* The last axes of a row, followed by zeros, which no fold notices. */
PC_INLINE doubles load_last(const double *row, int64_t axis, int64_t dims)
{
    doubles vector = {0};
    UNROLLED
    for (int lane = 0; lane < DOUBLES - 1; lane++)
        vector[lane] = axis + lane < dims ? row[axis + lane] : 0;
    return vector;
}

enum { PARTS = PC_CANONICAL_LANES / DOUBLES };

PC_INLINE double fold_halves(pc_fold fold, doubles parts[PARTS])
{
    UNROLLED
    for (int half = PARTS / 2; half > 0; half /= 2) {
        UNROLLED
        for (int part = 0; part < half; part++)
            parts[part] = combine(fold, parts[part], parts[part + half]);
    }
    doubles lanes = parts[0];
    UNROLLED
    for (int half = DOUBLES / 2; half > 0; half /= 2) {
        doubles upper;
        UNROLLED
        for (int lane = 0; lane < DOUBLES; lane++)
            upper[lane] = lanes[lane ^ half];
        lanes = combine(fold, lanes, upper);
    }
    return lanes[0];
}

#endif
