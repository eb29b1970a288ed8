/* Affinity propagation as the textbook has it, with three n x n matrices. */
#ifndef TESTS_AFFINITY_DENSE_H
#define TESTS_AFFINITY_DENSE_H

#include "support/sample.h"

struct dense_outcome {
    int64_t iterations;
    bool converged;
    int64_t clusters;
    int64_t *exemplars;
    int64_t *labels;
    double net_similarity;
};

/* The sample's unweighted similarities, with the diagonal left 0. */
double *dense_similarities(const struct sample *sample);

/* `preferences` has one for each row. */
struct dense_outcome dense_affinity(const struct sample *sample, const double *preferences,
                                    const pc_affinity_options *options);

#endif
