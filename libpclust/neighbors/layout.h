/* Which rank holds which references. */
#ifndef PC_NEIGHBORS_LAYOUT_H
#define PC_NEIGHBORS_LAYOUT_H

#include "neighbors/holding.h"
#include "pclust/neighbors.h"
#include "spread/partition.h"

typedef struct pc_references {
    pc_neighbors_method method; /* never automatic */
    int64_t total;
    /* Ring and grid: the references are in this many parts, and rank r holds part r mod parts. */
    int parts;
    pc_placement placement; /* the tree's; of the others, only `held` */
    pc_holding holding;
} pc_references;

/* What the references will be asked, by all ranks together. */
typedef struct pc_workload {
    pc_neighbors_method method;
    double queries;
    int64_t neighbors;
    bool must_own; /* the host's arrays may go away */
} pc_workload;

/* Collective. Places and indexes the references. */
pc_references pc_references_lay_out(pc_job *job, const pc_points *points, pc_workload workload);

/* Collective. Whether no rank has much more than its share of something. */
bool pc_is_balanced(pc_job *job, int64_t count);

/* The rank that holds `part` for the queries of `rank`. A mesh's last row may be short. */
static inline int pc_holder_of(int part, int parts, int rank, int ranks)
{
    const int holders = (ranks - part + parts - 1) / parts;
    return part + rank / parts % holders * parts;
}

#endif
