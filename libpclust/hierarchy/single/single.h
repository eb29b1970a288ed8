/* Single linkage. */
#ifndef PC_HIERARCHY_SINGLE_SINGLE_H
#define PC_HIERARCHY_SINGLE_SINGLE_H

#include "hierarchy/dendrogram.h"

/* Collective. The edges of a minimum spanning tree of the leaves, as merges. */
pc_merges pc_single_linkage(pc_job *job, const pc_leaves *leaves);

#endif
