/* k-means: Lloyd's iteration, with the answer that its textbook form gives.
 *
 * The dataset's metric decides what a centre is: the weighted mean under both Euclidean metrics,
 * that mean's direction under PC_COSINE, and each column's weighted median under PC_MANHATTAN.
 * PC_CHEBYSHEV and periodic boxes are refused. A point that is equally near to several centres
 * goes to the first. Points never leave their rank.
 */
#ifndef PCLUST_KMEANS_H
#define PCLUST_KMEANS_H

#include "result.h"

typedef enum pc_kmeans_start {
    PC_START_PARALLEL = 0, /* k-means||: the quality of the next, in a few collective rounds */
    PC_START_GREEDY = 1,   /* greedy k-means++: a pass over the points for every centre */
    PC_START_RANDOM = 2    /* different rows, drawn by weight */
} pc_kmeans_start;

/* A run ends when no label changes, or by the first of the last three rules that holds. */
typedef struct pc_kmeans_options {
    uint64_t size;
    int64_t clusters;      /* k; it has no default */
    int64_t start;         /* a pc_kmeans_start; default PC_START_PARALLEL */
    const double *centers; /* or start from these: k x dims in the host's units, on all ranks */
    int64_t restarts;      /* runs, of which the one with the least inertia stands; default 1 */
    uint64_t seed;         /* default 0 */

    int64_t max_iterations; /* default 300; with 0 the centres stay where they start */
    /* Stop once less than this share of the points of positive weight changes its cluster in an
     * iteration. Default 0, never. */
    double reassigned_fraction;
    /* Stop once the centres' squared movements add up to at most this times the columns' mean
     * variance. Default 1e-4; 0 is never. */
    double tolerance;
} pc_kmeans_options;

/* Local. Fills the first `size` bytes of `options` with the defaults. */
PC_API void pc_kmeans_options_init(pc_kmeans_options *options, size_t size);

static inline pc_kmeans_options pc_kmeans_defaults(void)
{
    pc_kmeans_options options;
    pc_kmeans_options_init(&options, sizeof options);
    return options;
}

/* Collective. The result has k centres, and labels every unmasked row with the nearest of them,
 * however the run ended. A cluster that falls empty takes the point that is farthest from its
 * centre, so in a run that ends as PC_ENDED_STABLE, one is empty only for want of distinct
 * points. */
PC_API pc_status pc_kmeans_solve(const pc_dataset *points, const pc_kmeans_options *options,
                                 pc_result **result);

/* Local. The weighted sum of the points' distances to their centres, squared if Euclidean. */
PC_API double pc_result_inertia(const pc_result *result);

/* Local. The number of clusters that hold a row. */
PC_API int64_t pc_result_clusters_in_use(const pc_result *result);

#endif
