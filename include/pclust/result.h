/* pc_result: what every clustering returns. Each solve's header adds its own readers.
 *
 * Arrays belong to the result. Asked of NULL, or of a result that has no such thing, a reader
 * gives NULL, 0 or NaN.
 */
#ifndef PCLUST_RESULT_H
#define PCLUST_RESULT_H

#include "dataset.h"

typedef struct pc_result pc_result;

typedef enum pc_ending {
    PC_ENDED_EXACT = 0,           /* the answer needed no iteration */
    PC_ENDED_STABLE = 1,          /* the clusters stopped changing */
    PC_ENDED_ITERATION_LIMIT = 2, /* not converged */
    PC_ENDED_BY_HOST = 3,         /* not converged: a progress callback said PC_PROGRESS_STOP */
    PC_ENDED_FEW_REASSIGNED = 4,  /* few enough points changed their cluster */
    PC_ENDED_SMALL_MOVEMENT = 5   /* the centres moved little enough */
} pc_ending;

/* Local. */
PC_API void pc_result_destroy(pc_result *result);

/* Local. The number of rows that this rank brought, masked ones included. */
PC_API int64_t pc_result_local_count(const pc_result *result);

/* Local. The cluster of each of this rank's rows, counted from 0, or -1 for none. */
PC_API const int64_t *pc_result_labels(const pc_result *result);

/* Local. For each of this rank's rows of points, the distance to its centre; NaN if masked. */
PC_API const double *pc_result_distances(const pc_result *result);

/* Local. The number of clusters, and the number of rows in each over all ranks. */
PC_API int64_t pc_result_clusters(const pc_result *result);
PC_API const int64_t *pc_result_sizes(const pc_result *result);

/* Local. For points, each cluster's centre or exemplar: clusters x dims, in the host's units. */
PC_API const double *pc_result_centers(const pc_result *result);

/* Local. How many iterations ran, what ended them, and whether that counts as converged. */
PC_API int64_t pc_result_iterations(const pc_result *result);
PC_API pc_ending pc_result_ending(const pc_result *result);
PC_API int pc_result_converged(const pc_result *result);

/* Collective. Labels each point with the nearest of `count` centres or exemplars that the host
 * saved (count x dims, in its own units), under the dataset's metric, box and scaling. The result
 * has labels, distances, sizes and centres. */
PC_API pc_status pc_assign(const pc_dataset *points, const double *centers, int64_t count,
                           pc_result **result);

/* Collective over the ranks of `points`. The same for the centres of `clustering`, under the
 * metric, box and scaling that it was made with; those of `points` are not used. */
PC_API pc_status pc_result_assign(const pc_result *clustering, const pc_dataset *points,
                                  pc_result **result);

#endif
