/* From the messages' evidence to clusters. All of these are collective. */
#ifndef PC_AFFINITY_EXEMPLARS_H
#define PC_AFFINITY_EXEMPLARS_H

#include "affinity/problem.h"

/* Assigns each point to its most similar candidate, elects in each cluster the member that serves
 * it best, and assigns again. Candidates are the points with positive evidence or, while there is
 * none, those with the most. */
pc_clustering pc_clustering_by_evidence(pc_job *job, const pc_problem *problem,
                                        const double *preferences, const double *evidence);

/* All points in one cluster, with its first member as the exemplar. */
pc_clustering pc_clustering_whole(pc_job *job, const pc_problem *problem);

/* Elects the best exemplar for that cluster, given its weighted column sums. The net similarity is
 * -INFINITY if no point is related to all others. */
void pc_clustering_elect_single(const pc_problem *problem, const double *preferences,
                                const pc_column_sums *sums, pc_clustering *whole);

void pc_clustering_free(pc_job *job, const pc_clustering *clustering);

#endif
