/* Logarithms and exponentials from basic operations alone. The C library picks its code by
 * processor, and the last bit of its results differs with it. */
#ifndef PC_BASE_ELEMENTARY_H
#define PC_BASE_ELEMENTARY_H

#include "base/common.h"

/* For a finite value above 0, by the series of 2 atanh. */
static inline double pc_log(double value)
{
    int exponent = 0;
    double fraction = frexp(value, &exponent);
    if (fraction < M_SQRT1_2) {
        fraction *= 2;
        exponent--;
    }
    const double ratio = (fraction - 1) / (fraction + 1);
    double series = 0;
    for (int odd = 23; odd > 0; odd -= 2)
        series = series * ratio * ratio + 1.0 / odd;
    return exponent * M_LN2 + 2 * ratio * series;
}

/* For a finite power. */
static inline double pc_exp(double power)
{
    const double twos = rint(power / M_LN2);
    const double rest = fma(-twos, M_LN2, power);
    double series = 1;
    for (int term = 14; term > 0; term--)
        series = 1 + series * rest / term;
    return ldexp(series, (int)twos);
}

#endif
