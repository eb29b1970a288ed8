/* Passes over rows of values. The compiler turns the plain loops into vector code. */
#include "kernels/vector.h"

static void widen(const void *restrict from, int64_t count, double *restrict out)
{
    for (int64_t i = 0; i < count; i++) {
        float value;
        memcpy(&value, (const char *)from + i * (int64_t)sizeof value, sizeof value);
        out[i] = value;
    }
}

static bool extend_ranges(const double *restrict values, int64_t count, double *restrict lowest,
                          double *restrict highest, double *restrict finest)
{
    uint64_t not_finite = 0;
    for (int64_t i = 0; i < count; i++) {
        const double value = values[i];
        lowest[i] = pc_lesser(lowest[i], value);
        highest[i] = pc_greater(highest[i], value);
        finest[i] = pc_lesser(finest[i], value != 0 ? fabs(value) : INFINITY);
        not_finite |= pc_bits(value * 0) << 1;
    }
    return not_finite == 0;
}

PC_INLINE void accumulate_limbs(int limbs, const pc_fixed *restrict format,
                                const double *restrict values, int64_t count, double weight,
                                int64_t *restrict sums)
{
    int64_t i = 0;
    for (; i + DOUBLES <= count; i += DOUBLES) {
        doubles rest = weight * load(values + i);
        for (int limb = 0; limb < limbs; limb++) {
            /* pc_fixed_take, a vector at a time. */
            const doubles rounder = splat(format->rounder[limb]);
            const doubles rounded = rest + rounder;
            rest -= rounded - rounder;
            longs sum;
            memcpy(&sum, sums + limb * count + i, sizeof sum);
            sum += (longs)rounded - (longs)rounder;
            memcpy(sums + limb * count + i, &sum, sizeof sum);
        }
    }
    for (; i < count; i++)
        pc_fixed_add(format, weight * values[i], sums + i, count);
}

static void accumulate(const pc_fixed *format, const double *values, int64_t count, double weight,
                       int64_t *sums)
{
    if (format->limbs == 2)
        accumulate_limbs(2, format, values, count, weight, sums);
    else
        accumulate_limbs(format->limbs, format, values, count, weight, sums);
}

const pc_row_kernels AT_THIS_LEVEL(pc_row_kernels) = {widen, extend_ranges, accumulate};
