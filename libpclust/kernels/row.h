/* Passes over rows of values. */
#ifndef PC_KERNELS_ROW_H
#define PC_KERNELS_ROW_H

#include "base/fixed.h"

typedef struct pc_row_kernels {
    /* Floats of any alignment to doubles. */
    void (*widen)(const void *floats, int64_t count, double *out);

    /* Widens each place's least and greatest value, and least magnitude above 0, to cover `values`.
     * Returns false if one is not finite. */
    bool (*extend_ranges)(const double *values, int64_t count, double *least, double *greatest,
                          double *finest);

    /* Adds weight * values[j] to the sum whose limbs are sums[j], sums[count + j] and so on. */
    void (*accumulate)(const pc_fixed *format, const double *values, int64_t count, double weight,
                       int64_t *sums);
} pc_row_kernels;

#endif
