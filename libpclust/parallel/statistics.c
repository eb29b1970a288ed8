#include "parallel/statistics.h"

#include "base/fixed.h"
#include "parallel/exchange.h"

enum { TOTAL_LIMBS = 4, DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

/* More values than any machine holds. A constant keeps the format the same when ranks add up their
 * values in different groups. */
static const int64_t most_terms = (int64_t)1 << 38;

double pc_total(pc_job *job, const double *values, int64_t count)
{
    double largest = 0;
    for (int64_t i = 0; i < count; i++)
        largest = pc_greater(largest, fabs(values[i]));
    const pc_fixed format =
        pc_fixed_format(pc_reduce_real(job, PC_MAX, largest), most_terms, TOTAL_LIMBS);
    int64_t sum[TOTAL_LIMBS] = {0};
    for (int64_t i = 0; i < count; i++) {
        double rest = values[i];
        for (int limb = 0; limb < TOTAL_LIMBS; limb++)
            sum[limb] += pc_fixed_take(&format, limb, &rest);
    }
    pc_reduce(job, PC_SUM, sum, TOTAL_LIMBS);
    return pc_fixed_value(&format, sum, 1).high;
}

/* Unsigned integers that are ordered as the doubles are. */
static uint64_t ordered_bits(double value)
{
    const uint64_t bits = pc_bits(value + 0.0);
    return bits >> 63 ? ~bits : bits | (uint64_t)1 << 63;
}

static double from_ordered_bits(uint64_t bits)
{
    return pc_from_bits(bits >> 63 ? bits & ~((uint64_t)1 << 63) : ~bits);
}

/* Finds the answer's bits a digit at a time, from histograms of the values that still match. */
double pc_order_statistic(pc_job *job, double *values, int64_t count, int64_t place)
{
    uint64_t answer = 0;
    for (int shift = 64 - 64 % DIGIT_BITS; shift >= 0; shift -= DIGIT_BITS) {
        int64_t histogram[DIGITS] = {0};
        for (int64_t i = 0; i < count; i++)
            histogram[ordered_bits(values[i]) >> shift & (DIGITS - 1)]++;
        pc_reduce(job, PC_SUM, histogram, DIGITS);
        uint64_t digit = 0;
        for (; place >= histogram[digit]; digit++)
            place -= histogram[digit];
        answer |= digit << shift;

        int64_t matching = 0;
        for (int64_t i = 0; i < count; i++) {
            const double value = values[i];
            values[i] = values[matching];
            values[matching] = value;
            matching += ordered_bits(value) >> shift == answer >> shift;
        }
        count = matching;
    }
    return from_ordered_bits(answer);
}

double pc_quantile(pc_job *job, double *values, int64_t count, double fraction)
{
    const int64_t total = pc_reduce_one(job, PC_SUM, count);
    if (total == 0)
        return NAN;
    const double position = fraction * (double)(total - 1);
    const int64_t place = (int64_t)position;
    const double lower = pc_order_statistic(job, values, count, place);

    int64_t up_to_lower = 0;
    double upper = INFINITY;
    for (int64_t i = 0; i < count; i++) {
        up_to_lower += values[i] <= lower;
        upper = pc_lesser(upper, values[i] > lower ? values[i] : INFINITY);
    }
    if (position == (double)place || pc_reduce_one(job, PC_SUM, up_to_lower) > place + 1)
        return lower;
    return lower + (position - (double)place) * (pc_reduce_real(job, PC_MIN, upper) - lower);
}
