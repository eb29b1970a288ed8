/* Lloyd's iteration over points that are spread over the ranks. Every function is collective. */
#ifndef PC_KMEANS_LLOYD_H
#define PC_KMEANS_LLOYD_H

#include "pclust/kmeans.h"
#include "search/assign.h"
#include "spread/centroids.h"

typedef struct pc_lloyd {
    pc_job *job;
    const pc_points *points;
    const pc_survey *survey;
    int64_t clusters;
    double *centers; /* the caller's, as the view would hand them out */
    int32_t *labels;
    int64_t iterations;

    /* The iteration's own. */
    pc_assigner *assigner;
    pc_centroids *centroids;
    bool *stale;       /* clusters whose members have changed since their centre was placed */
    double *movements; /* of each centre in the last update, squared */
    double variance;   /* the columns' mean; NaN until it is needed */
} pc_lloyd;

pc_lloyd pc_lloyd_start(pc_job *job, const pc_points *points, const pc_survey *survey,
                        double *centers, int64_t clusters);

/* Iterates until one of the options' rules holds, and says which. Unless that is PC_ENDED_STABLE,
 * the centres have moved since the labels were set. */
pc_ending pc_lloyd_iterate(pc_lloyd *lloyd, const pc_kmeans_options *options, const char *phase);

/* Labels the points by the centres as they now are. No iteration may follow. */
void pc_lloyd_relabel(pc_lloyd *lloyd);

/* Frees all but the centres and the labels. */
void pc_lloyd_finish(const pc_lloyd *lloyd);

#endif
