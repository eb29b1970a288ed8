/* Measures of a clustering's quality. */
#ifndef PCLUST_QUALITY_H
#define PCLUST_QUALITY_H

#include "dataset.h"

/* Collective. Compares this rank's `local_count` cluster labels with the rows' known classes.
 * Neither need be consecutive numbers. A row with a negative label or class is left out, and it is
 * an error if none remains. Any of the three outputs may be NULL.
 *
 *   entropy        of the classes within a cluster, over log(classes), averaged by size; 0 is best
 *   purity         the share of rows that belong to their cluster's largest class; 1 is best
 *   adjusted_rand  Hubert and Arabie's index; 1 is best, and chance gives about 0
 */
PC_API pc_status pc_quality_compare(pc_comm *comm, const int64_t *labels, const int64_t *classes,
                                    int64_t local_count, double *entropy, double *purity,
                                    double *adjusted_rand);

/* The next two judge labels by the points alone, so they can compare numbers of clusters. `labels`
 * has one for each of this rank's rows, and they need not be consecutive. Rows count by their
 * weight; one that is masked or has a negative label is left out. Two clusters must remain. */

/* Collective. Rousseeuw's mean silhouette under the dataset's metric, from -1 to 1; higher is
 * better, and a point alone in its cluster scores 0. Of more than `sample_size` rows (0 means
 * 10,000), it is that of a sample of this size, which `seed` decides and every rank copies. The
 * time grows as the square of the sample. */
PC_API pc_status pc_quality_silhouette(const pc_dataset *points, const int64_t *labels,
                                       int64_t sample_size, uint64_t seed, double *silhouette);

/* Collective. Davies and Bouldin's index, for Euclidean points outside a periodic box; lower is
 * better, and 0 is best. A pair of clusters with the same mean is passed over. */
PC_API pc_status pc_quality_davies_bouldin(const pc_dataset *points, const int64_t *labels,
                                           double *index);

#endif
