#include "base/fixed.h"

#include <float.h>

/* A limb must hold the sum of `terms` parts in 63 bits, and one part under its rounder. */
static int limb_bits(int64_t terms)
{
    const int headroom = 64 - __builtin_clzll((uint64_t)pc_max(terms, 1));
    return (int)pc_min(62 - headroom, 50);
}

static int exponent_above(double magnitude)
{
    return ilogb(pc_greater(magnitude, DBL_TRUE_MIN)) + 1;
}

pc_fixed pc_fixed_format(double largest, int64_t terms, int limbs)
{
    pc_fixed format = {.limbs = limbs};
    int exponent = exponent_above(largest);
    for (int limb = 0; limb < limbs; limb++) {
        exponent -= limb_bits(terms);
        format.unit[limb] = pc_greater(ldexp(1, exponent), DBL_TRUE_MIN);
        format.rounder[limb] = 0x1.8p52 * format.unit[limb];
    }
    return format;
}

int pc_fixed_limbs(double largest, double finest, int64_t terms)
{
    const int span = exponent_above(largest) - exponent_above(finest) + 1;
    return (int)pc_min(pc_divide_up(pc_max(span, 1), limb_bits(terms)), PC_MOST_LIMBS);
}

/* Knuth's two-sum: `low` gains exactly what the addition rounds away. */
static pc_wide add(pc_wide sum, double term)
{
    const double high = sum.high + term;
    const double taken = high - sum.high;
    return (pc_wide){high, sum.low + ((sum.high - (high - taken)) + (term - taken))};
}

pc_wide pc_fixed_value(const pc_fixed *format, const int64_t *sum, int64_t stride)
{
    pc_wide total = {0, 0};
    for (int limb = 0; limb < format->limbs; limb++) {
        const int64_t units = sum[limb * stride];
        const double nearest = (double)units;
        total = add(total, nearest * format->unit[limb]);
        total.low += (double)(units - (int64_t)nearest) * format->unit[limb];
    }
    return add((pc_wide){total.high, 0}, total.low);
}

double pc_wide_divide(pc_wide dividend, pc_wide divisor)
{
    const double quotient = dividend.high / divisor.high;
    const double remainder =
        fma(-quotient, divisor.high, dividend.high) + (dividend.low - quotient * divisor.low);
    return quotient + remainder / divisor.high;
}
