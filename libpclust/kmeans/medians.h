/* The weighted median of each column in each cluster, over all ranks. */
#ifndef PC_KMEANS_MEDIANS_H
#define PC_KMEANS_MEDIANS_H

#include "data/points.h"

/* Collective. Returns clusters x dims values, of which only the `wanted` clusters' are set; these
 * must hold some weight. Where a gap splits the weight evenly, the median is its middle. */
double *pc_medians(pc_job *job, const pc_points *points, const pc_survey *survey,
                   const int32_t *labels, const bool *wanted, int64_t clusters);

/* What that holds for each point while it runs. */
int64_t pc_median_bytes(const pc_points *points);

#endif
