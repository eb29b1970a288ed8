/* The minimum spanning tree of each kind of input. All are collective, and return this rank's share
 * of its edges, with their heights. */
#ifndef PC_HIERARCHY_SINGLE_SOURCES_H
#define PC_HIERARCHY_SINGLE_SOURCES_H

#include "hierarchy/dendrogram.h"

pc_merges pc_span_points(pc_job *job, const pc_leaves *leaves);
pc_merges pc_span_dense(pc_job *job, const pc_leaves *leaves);
pc_merges pc_span_sparse(pc_job *job, const pc_leaves *leaves);

#endif
