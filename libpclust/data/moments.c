/* Exact sums over points: their formats, and the columns' means and variances. */
#include <float.h>

#include "data/points.h"
#include "parallel/exchange.h"

static pc_fixed exact_format(double largest, double finest, int64_t terms)
{
    return pc_fixed_format(largest, terms, pc_fixed_limbs(largest, finest, terms));
}

pc_fixed pc_weight_format(const pc_survey *survey)
{
    const bool all_one = survey->lightest == 1 && survey->heaviest == 1;
    return exact_format(survey->heaviest, all_one ? 1 : survey->lightest * (DBL_EPSILON / 2),
                        survey->weighted_count);
}

pc_fixed pc_coordinate_format(const pc_survey *survey)
{
    return exact_format(survey->largest * survey->heaviest, survey->finest * survey->lightest,
                        survey->weighted_count);
}

/* Sums the weighted coordinates or, given a centre, their squared deviations from it. */
struct summing {
    const pc_points *points;
    const double *center;
    const double *factors; /* what each axis's deviations are multiplied by */
    pc_fixed format;
    pc_fixed weight_format;
    int64_t length; /* of the sums: the coordinates' limbs, then the weight's */
    int64_t *sums;  /* for each worker */
    double *scratch;
};

static void sum_points(void *context, int64_t first, int64_t end, int worker)
{
    const struct summing *summing = context;
    const pc_points *points = summing->points;
    const int64_t dims = points->norm.dims;
    int64_t *sums = summing->sums + worker * summing->length;
    double *scratch = summing->scratch + worker * pc_round_up(dims, 8);
    for (int64_t point = first; point < end; point++) {
        const double weight = pc_row_weight(&points->rows, point);
        if (weight == 0)
            continue;
        const double *values = pc_point(points, point, scratch);
        if (summing->center != NULL) {
            for (int64_t axis = 0; axis < dims; axis++) {
                const double deviation =
                    (values[axis] - summing->center[axis]) * summing->factors[axis];
                scratch[axis] = deviation * deviation;
            }
            values = scratch;
        }
        points->kernels->row->accumulate(&summing->format, values, dims, weight, sums);
        pc_fixed_add(&summing->weight_format, weight, sums + summing->format.limbs * dims, 1);
    }
}

static double *weighted_means(pc_job *job, struct summing *summing, double *total_weight)
{
    const pc_points *points = summing->points;
    const int64_t dims = points->norm.dims;
    const int64_t weight_place = summing->format.limbs * dims;
    summing->length = pc_round_up(weight_place + summing->weight_format.limbs, 8);
    int64_t *sums = pc_alloc_zero(job, job->threads * summing->length, sizeof *sums);
    summing->sums = sums;
    pc_parallel(job, NULL, points->rows.count, 16 * pc_points_per_block(points), sum_points,
                summing);
    pc_reduce_workers(job, sums, summing->length);

    const pc_wide weight = pc_fixed_value(&summing->weight_format, sums + weight_place, 1);
    double *means = pc_alloc(job, dims, sizeof *means);
    for (int64_t axis = 0; axis < dims; axis++)
        means[axis] = pc_wide_divide(pc_fixed_value(&summing->format, sums + axis, dims), weight);
    pc_free(job, sums);
    *total_weight = weight.high;
    return means;
}

pc_moments pc_points_moments(pc_job *job, const pc_points *points, const pc_survey *survey)
{
    const int64_t dims = points->norm.dims;
    struct summing summing = {.points = points,
                              .format = pc_coordinate_format(survey),
                              .weight_format = pc_weight_format(survey)};
    summing.scratch = pc_alloc(job, job->threads * pc_round_up(dims, 8), sizeof(double));
    pc_moments moments;
    moments.means = weighted_means(job, &summing, &moments.weight);

    /* Scaled by a power of two to at most 1, the deviations of narrow and wide columns alike keep
     * their precision in one format. */
    double *factors = pc_alloc(job, dims, sizeof *factors);
    for (int64_t axis = 0; axis < dims; axis++) {
        const double width = survey->greatest[axis] - survey->least[axis];
        factors[axis] = ldexp(0.5, -ilogb(pc_greater(width, 1e-150)));
    }
    summing.center = moments.means;
    summing.factors = factors;
    summing.format =
        exact_format(survey->heaviest, survey->lightest * 0x1p-80, survey->weighted_count);
    moments.variances = weighted_means(job, &summing, &moments.weight);
    for (int64_t axis = 0; axis < dims; axis++)
        moments.variances[axis] /= factors[axis] * factors[axis];
    pc_free(job, factors);
    pc_free(job, summing.scratch);
    return moments;
}
