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

#endif
