#include "kmeans/lloyd.h"

#include "data/blocks.h"
#include "kmeans/medians.h"
#include "parallel/exchange.h"
#include "spread/draw.h"

enum { PREFETCHED_MOVES = 3, VALUES_PER_TASK = 1 << 11, SCATTER_LIMBS = 4 };

pc_lloyd pc_lloyd_start(pc_job *job, const pc_points *points, const pc_survey *survey,
                        double *centers, int64_t clusters)
{
    pc_lloyd lloyd = {.job = job,
                      .points = points,
                      .survey = survey,
                      .clusters = clusters,
                      .centers = centers,
                      .variance = NAN};
    lloyd.labels = pc_alloc(job, points->rows.count, sizeof *lloyd.labels);
    lloyd.stale = pc_alloc_zero(job, clusters, sizeof *lloyd.stale);
    lloyd.movements = pc_alloc(job, clusters, sizeof *lloyd.movements);
    lloyd.centroids = pc_centroids_create(job, points, survey, clusters);

    /* Refilling takes a distance for each point, and medians take more at another time. */
    const int64_t reserved =
        points->metric == PC_MANHATTAN ? pc_median_bytes(points) : (int64_t)sizeof(double);
    lloyd.assigner = pc_assigner_create(
        job, points, (pc_assigner_plan){clusters, true, pc_point_allowance(points) - reserved});
    return lloyd;
}

void pc_lloyd_finish(const pc_lloyd *lloyd)
{
    pc_assigner_free(lloyd->assigner);
    pc_centroids_free(lloyd->centroids);
    pc_free(lloyd->job, lloyd->stale);
    pc_free(lloyd->job, lloyd->movements);
}

static double *center_of(const pc_lloyd *lloyd, int64_t cluster)
{
    return lloyd->centers + cluster * lloyd->points->norm.dims;
}

/* Movements and variances are squares under every metric. */
static double squared_distance(const pc_lloyd *lloyd, const double *a, const double *b)
{
    const pc_norm norm = {lloyd->points->norm.dims, PC_FOLD_SQUARES, NULL};
    return lloyd->points->kernels->distance->pair(&norm, a, b);
}

/* Assigning. */

static void move_points(void *context, const pc_move *moves, int64_t count, int worker,
                        double *scratch)
{
    const pc_lloyd *lloyd = context;
    const pc_points *points = lloyd->points;
    for (int64_t i = 0; i < count; i++) {
        if (i + PREFETCHED_MOVES < count && moves[i].from >= 0)
            pc_point_prefetch(points, moves[i + PREFETCHED_MOVES].point);
        pc_centroids_move(lloyd->centroids, worker, pc_point(points, moves[i].point, scratch),
                          pc_row_weight(&points->rows, moves[i].point), moves[i].from, moves[i].to);
    }
}

/* The iteration's one reduction. Returns how many points have changed their cluster. */
static int64_t share_moves(const pc_lloyd *lloyd)
{
    const int64_t moved = pc_centroids_reduce(lloyd->centroids);
    for (int64_t cluster = 0; cluster < lloyd->clusters; cluster++)
        lloyd->stale[cluster] |= pc_centroids_changed(lloyd->centroids, cluster);
    return moved;
}

void pc_lloyd_relabel(pc_lloyd *lloyd)
{
    pc_assigner_follow(lloyd->assigner, lloyd->centers, lloyd->labels, NULL, NULL);
}

/* Refilling empty clusters.
 *
 * A point that moves to an empty cluster takes its whole distance off the objective, so no state
 * can come again. That needs the distance to be real, and not the rounding of a mean. */

struct scoring {
    const pc_lloyd *lloyd;
    double *scores;
};

static bool differs_beyond_rounding(const double *point, const double *center, int64_t dims)
{
    for (int64_t axis = 0; axis < dims; axis++)
        if (fabs(point[axis] - center[axis]) > 0x1p-46 * fabs(point[axis]))
            return true;
    return false;
}

static void score_block(void *context, const double *block, int64_t first, int64_t count,
                        int worker)
{
    (void)worker;
    const struct scoring *scoring = context;
    const pc_lloyd *lloyd = scoring->lloyd;
    const int64_t dims = lloyd->points->norm.dims;
    for (int64_t point = first; point < first + count; point++, block += dims) {
        const double *center = center_of(lloyd, lloyd->labels[point]);
        scoring->scores[point] = differs_beyond_rounding(block, center, dims)
                                     ? pc_distance(lloyd->points, block, center)
                                     : 0;
    }
}

/* Returns how many it has refilled. */
static int64_t refill_empty_clusters(const pc_lloyd *lloyd)
{
    pc_job *job = lloyd->job;
    const pc_points *points = lloyd->points;
    int64_t empty = 0;
    for (int64_t cluster = 0; cluster < lloyd->clusters; cluster++)
        empty += pc_centroids_members(lloyd->centroids, cluster) == 0;
    if (empty == 0)
        return 0;

    struct scoring scoring = {lloyd, pc_alloc(job, points->rows.count, sizeof(double))};
    pc_for_blocks(job, points, score_block, &scoring);
    const pc_drawn farthest = pc_draw_highest(job, points, scoring.scores, empty);
    pc_free(job, scoring.scores);
    for (int32_t cluster = 0, taken = 0; taken < farthest.count; cluster++) {
        if (pc_centroids_members(lloyd->centroids, cluster) > 0)
            continue;
        const int32_t point = farthest.own[taken];
        const double *values = farthest.points + taken++ * points->norm.dims;
        if (point < 0)
            continue;
        pc_centroids_move(lloyd->centroids, 0, values, pc_row_weight(&points->rows, point),
                          lloyd->labels[point], cluster);
        lloyd->labels[point] = cluster;
        pc_assigner_forget(lloyd->assigner, point);
    }
    pc_drawn_free(job, &farthest);
    return share_moves(lloyd);
}

/* Updating. */

/* Returns false for a mean too short to have a direction. */
static bool normalise(const pc_lloyd *lloyd, double *mean, const double *zeros)
{
    const double length = sqrt(squared_distance(lloyd, mean, zeros));
    for (int64_t axis = 0; axis < lloyd->points->norm.dims && length > 1e-100; axis++)
        mean[axis] /= length;
    return length > 1e-100;
}

struct updating {
    const pc_lloyd *lloyd;
    const double *medians; /* or NULL for means */
    int64_t stride;
    double *scratch; /* a centre for each worker, and then zeros */
};

static void update_centers(void *context, int64_t first, int64_t end, int worker)
{
    const struct updating *updating = context;
    const pc_lloyd *lloyd = updating->lloyd;
    const int64_t dims = lloyd->points->norm.dims;
    double *mean = updating->scratch + worker * updating->stride;
    const double *zeros = updating->scratch + lloyd->job->threads * updating->stride;
    for (int64_t cluster = first; cluster < end; cluster++) {
        lloyd->movements[cluster] = 0;
        if (!lloyd->stale[cluster])
            continue;
        if (updating->medians == NULL)
            pc_centroids_mean(lloyd->centroids, cluster, mean);
        if (lloyd->points->metric == PC_COSINE && !normalise(lloyd, mean, zeros))
            continue;
        const double *placed = updating->medians ? updating->medians + cluster * dims : mean;
        lloyd->movements[cluster] = squared_distance(lloyd, center_of(lloyd, cluster), placed);
        pc_copy(center_of(lloyd, cluster), placed, dims, sizeof *placed);
    }
}

/* Returns the sum of their squared movements. An empty cluster's centre stays. */
static double move_centers(const pc_lloyd *lloyd)
{
    pc_job *job = lloyd->job;
    const int64_t dims = lloyd->points->norm.dims;
    for (int64_t cluster = 0; cluster < lloyd->clusters; cluster++)
        lloyd->stale[cluster] &= pc_centroids_members(lloyd->centroids, cluster) > 0;
    struct updating updating = {lloyd, NULL, pc_round_up(dims, 8), NULL};
    updating.scratch = pc_alloc_zero(job, (job->threads + 1) * updating.stride, sizeof(double));
    if (lloyd->points->metric == PC_MANHATTAN)
        updating.medians = pc_medians(job, lloyd->points, lloyd->survey, lloyd->labels,
                                      lloyd->stale, lloyd->clusters);
    pc_parallel(job, NULL, lloyd->clusters, VALUES_PER_TASK / dims, update_centers, &updating);
    pc_free(job, updating.medians);
    pc_free(job, updating.scratch);

    double movement = 0;
    for (int64_t cluster = 0; cluster < lloyd->clusters; cluster++) {
        movement += lloyd->movements[cluster];
        lloyd->stale[cluster] = false;
    }
    return movement;
}

/* Stopping. */

struct scattering {
    const pc_lloyd *lloyd;
    const double *mean;
    pc_fixed format;
    int64_t (*sums)[PC_MOST_LIMBS]; /* for each worker */
};

static void add_scatter(void *context, const double *block, int64_t first, int64_t count,
                        int worker)
{
    const struct scattering *scattering = context;
    const pc_points *points = scattering->lloyd->points;
    for (int64_t point = first; point < first + count; point++, block += points->norm.dims) {
        const double weight = pc_row_weight(&points->rows, point);
        const double square = squared_distance(scattering->lloyd, block, scattering->mean);
        pc_fixed_add(&scattering->format, weight * square, scattering->sums[worker], 1);
    }
}

static double squared_diameter(const pc_lloyd *lloyd)
{
    return squared_distance(lloyd, lloyd->survey->least, lloyd->survey->greatest);
}

/* One pass, where pc_points_moments takes two, since the clusters' sums already give the mean. */
static double mean_variance(const pc_lloyd *lloyd)
{
    pc_job *job = lloyd->job;
    const pc_survey *survey = lloyd->survey;
    const int64_t dims = lloyd->points->norm.dims;
    double *mean = pc_alloc(job, dims, sizeof *mean);
    const double weight = pc_centroids_overall_mean(lloyd->centroids, mean);
    struct scattering scattering = {lloyd, mean,
                                    pc_fixed_format(2 * survey->heaviest * squared_diameter(lloyd),
                                                    survey->weighted_count, SCATTER_LIMBS),
                                    pc_alloc_zero(job, job->threads, sizeof *scattering.sums)};
    pc_for_blocks(job, lloyd->points, add_scatter, &scattering);
    pc_reduce_workers(job, scattering.sums[0], PC_MOST_LIMBS);
    const double scatter = pc_fixed_value(&scattering.format, scattering.sums[0], 1).high;
    pc_free(job, scattering.sums);
    pc_free(job, mean);
    return scatter / weight / (double)dims;
}

static bool moved_little(pc_lloyd *lloyd, double movement, double tolerance)
{
    /* No column's variance is above a quarter of its squared range. */
    const double most_variance = squared_diameter(lloyd) / 4 / (double)lloyd->points->norm.dims;
    if (tolerance == 0 || movement > tolerance * most_variance)
        return false;
    if (isnan(lloyd->variance))
        lloyd->variance = mean_variance(lloyd);
    return movement <= tolerance * lloyd->variance;
}

pc_ending pc_lloyd_iterate(pc_lloyd *lloyd, const pc_kmeans_options *options, const char *phase)
{
    const double few = options->reassigned_fraction * (double)lloyd->survey->weighted_count;
    while (lloyd->iterations < options->max_iterations) {
        if (lloyd->job->stopping)
            return PC_ENDED_BY_HOST;
        pc_progress_report(lloyd->job, phase, lloyd->iterations++, options->max_iterations, NAN);
        pc_assigner_follow(lloyd->assigner, lloyd->centers, lloyd->labels, move_points, lloyd);
        const int64_t reassigned = share_moves(lloyd);
        const int64_t refilled = refill_empty_clusters(lloyd);
        if (reassigned + refilled == 0)
            return PC_ENDED_STABLE;
        const double movement = move_centers(lloyd);
        if (refilled == 0 && (double)reassigned < few)
            return PC_ENDED_FEW_REASSIGNED;
        if (refilled == 0 && moved_little(lloyd, movement, options->tolerance))
            return PC_ENDED_SMALL_MOVEMENT;
    }
    return PC_ENDED_ITERATION_LIMIT;
}
