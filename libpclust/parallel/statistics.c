#include "parallel/statistics.h"

#include "base/fixed.h"
#include "parallel/exchange.h"

enum { TOTAL_LIMBS = 4, TERMS_PER_TASK = 1 << 15, DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

/* More values than any machine holds. A constant keeps the format the same when ranks add up their
 * values in different groups. */
static const int64_t most_terms = (int64_t)1 << 38;

/* A worker's share of a total, in a cache line of its own. */
struct partial {
    _Alignas(64) double largest;
    int64_t sum[TOTAL_LIMBS];
};

struct totalling {
    pc_terms terms;
    pc_fixed format;
    struct partial *partials;
};

static inline double term_at(const pc_terms *terms, int64_t i)
{
    if (terms->weights == NULL)
        return terms->values[i];
    return terms->values[i] * terms->weights[terms->places ? terms->places[i] : i];
}

static void find_largest(void *context, int64_t first, int64_t end, int worker)
{
    const struct totalling *totalling = context;
    double largest = totalling->partials[worker].largest;
    for (int64_t i = first; i < end; i++)
        largest = pc_greater(largest, fabs(term_at(&totalling->terms, i)));
    totalling->partials[worker].largest = largest;
}

static void add_terms(void *context, int64_t first, int64_t end, int worker)
{
    const struct totalling *totalling = context;
    struct partial partial = totalling->partials[worker];
    for (int64_t i = first; i < end; i++) {
        double rest = term_at(&totalling->terms, i);
        for (int limb = 0; limb < TOTAL_LIMBS; limb++)
            partial.sum[limb] += pc_fixed_take(&totalling->format, limb, &rest);
    }
    totalling->partials[worker] = partial;
}

double pc_weighted_total(pc_job *job, pc_terms terms)
{
    struct partial *partials = pc_alloc_zero(job, job->threads, sizeof *partials);
    struct totalling totalling = {.terms = terms, .partials = partials};
    pc_parallel(job, NULL, terms.count, TERMS_PER_TASK, find_largest, &totalling);
    double largest = 0;
    for (int worker = 0; worker < job->threads; worker++)
        largest = pc_greater(largest, partials[worker].largest);
    totalling.format =
        pc_fixed_format(pc_reduce_real(job, PC_MAX, largest), most_terms, TOTAL_LIMBS);

    pc_parallel(job, NULL, terms.count, TERMS_PER_TASK, add_terms, &totalling);
    int64_t sum[TOTAL_LIMBS] = {0};
    for (int worker = 0; worker < job->threads; worker++)
        for (int limb = 0; limb < TOTAL_LIMBS; limb++)
            sum[limb] += partials[worker].sum[limb];
    pc_free(job, partials);
    pc_reduce(job, PC_SUM, sum, TOTAL_LIMBS);
    return pc_fixed_value(&totalling.format, sum, 1).high;
}

double pc_total(pc_job *job, const double *values, int64_t count)
{
    return pc_weighted_total(job, (pc_terms){.values = values, .count = count});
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
            histogram[pc_ordered_bits(values[i]) >> shift & (DIGITS - 1)]++;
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
            matching += pc_ordered_bits(value) >> shift == answer >> shift;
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
