/* Affinity propagation (Frey and Dueck, 2007): chooses exemplars among the points, and how many.
 *
 * For points, the similarity s(i, k) is minus the squared distance under both Euclidean metrics,
 * and minus the distance under the others. A matrix of similarities is taken as it is, and one of
 * distances is negated; either may be asymmetric. A weight multiplies its row of similarities.
 * Identical points count as one point with the sum of their weights.
 *
 * At most 2^31 - 1 rows in all. Every rank holds a copy of the points, though not of a matrix.
 */
#ifndef PCLUST_AFFINITY_H
#define PCLUST_AFFINITY_H

#include "result.h"

/* Statistics of the finite, unweighted similarities between different rows of positive weight. */
typedef enum pc_preference_rule {
    /* Exact for sparse input and up to 2,048 rows; above that, from a seeded sample of at least
     * 2^20 pairs. It interpolates linearly between the two nearest values. */
    PC_PREFERENCE_QUANTILE = 0,
    PC_PREFERENCE_MEAN = 1
} pc_preference_rule;

/* The preference is what a point gains by being an exemplar: higher gives more clusters. Set at
 * most one of `preference`, `preferences`, `clusters` and the rule. Among `preferences`, -INFINITY
 * means never, unless a matrix relates the row to no exemplar; it then counts as a very low one. */
typedef struct pc_affinity_options {
    uint64_t size;
    double preference;          /* one for all points; default NaN, for none */
    const double *preferences;  /* one for each of this rank's rows, or NULL */
    int64_t clusters;           /* search for a preference that gives this many; default 0, no */
    int64_t preference_rule;    /* a pc_preference_rule; default PC_PREFERENCE_QUANTILE */
    double preference_quantile; /* from 0 to 1; default 0.5, the median */
    double damping;             /* from 0.5 to below 1; default 0.9 */
    int64_t adapt_damping;      /* 1, the default, raises the damping if messages oscillate */
    int64_t max_iterations;     /* default 1000 */
    int64_t stable_iterations;  /* converged once exemplars stand for this long; default 100 */
    uint64_t seed;              /* for sampling and for breaking symmetry; default 0 */
} pc_affinity_options;

/* Local. Fills the first `size` bytes of `options` with the defaults. */
PC_API void pc_affinity_options_init(pc_affinity_options *options, size_t size);

static inline pc_affinity_options pc_affinity_defaults(void)
{
    pc_affinity_options options;
    pc_affinity_options_init(&options, sizeof options);
    return options;
}

/* Collective. Labels every unmasked row, even if the iteration does not converge; the exception
 * is a matrix row of weight 0 that is unrelated to every exemplar, which gets -1. A state with a
 * lower net similarity than the best single cluster never counts as converged, and is never
 * returned. A search for `clusters` returns the nearest count that it found. */
PC_API pc_status pc_affinity_solve(const pc_dataset *data, const pc_affinity_options *options,
                                   pc_result **result);

/* Local. The exemplars' ids, ascending: label j belongs to exemplar j. */
PC_API const int64_t *pc_result_exemplars(const pc_result *result);

/* Local. The exemplars' preferences plus every other point's weighted similarity to its own. */
PC_API double pc_result_net_similarity(const pc_result *result);

/* Local. The preference that was used; NaN if each point had its own. */
PC_API double pc_result_preference(const pc_result *result);

/* Local. The damping at the end: above the option's if the messages oscillated. */
PC_API double pc_result_damping(const pc_result *result);

#endif
