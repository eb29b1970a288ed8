/* The tree that every linkage returns, and the merges from which it is made. */
#ifndef PC_HIERARCHY_DENDROGRAM_H
#define PC_HIERARCHY_DENDROGRAM_H

#include "data/result.h"
#include "hierarchy/leaves.h"

/* A merge is an entry: its height, and the numbers of any one leaf on either side. Sorting merges
 * thus orders them by height, then by the lower of those leaves, then by the higher. */
static inline pc_entry pc_merge_of(double height, int64_t one, int64_t other)
{
    return (pc_entry){height, pc_min(one, other) << 32 | pc_max(one, other)};
}

static inline int32_t pc_merge_lower(pc_entry merge)
{
    return (int32_t)(merge.id >> 32);
}

static inline int32_t pc_merge_higher(pc_entry merge)
{
    return (int32_t)(merge.id & INT32_MAX);
}

typedef enum pc_merge_order {
    PC_MERGES_SPREAD,    /* each is on one rank, and they are to be sorted */
    PC_MERGES_BY_HEIGHT, /* every rank has all, to be sorted by height with ties left in order */
    PC_MERGES_IN_ORDER   /* every rank has all, in the order of the table */
} pc_merge_order;

/* They form no cycle. With fewer than would join all leaves, the tree is a forest. */
typedef struct pc_merges {
    pc_entry *entries; /* one of the job's blocks */
    int64_t count;
    pc_merge_order order;
} pc_merges;

typedef struct pc_node {
    int32_t children[2]; /* lower first */
    int32_t size;
} pc_node;

/* Every rank holds all of it, but for `row_leaves`. */
typedef struct pc_dendrogram {
    int64_t leaves;
    int64_t merges;
    const pc_node *nodes; /* for each merge */
    const double *heights;
    const int64_t *ids; /* these two as in pc_leaves */
    const int32_t *row_leaves;
} pc_dendrogram;

/* Collective. Makes `result` the tree of these merges, whose block it frees. */
const pc_dendrogram *pc_result_set_dendrogram(pc_job *job, pc_result *result,
                                              const pc_leaves *leaves, pc_merges merges);

/* Fails unless `result` is a tree. */
const pc_dendrogram *pc_dendrogram_of(pc_job *job, const pc_result *result);

/* Fails unless `merges` merges of `leaves` leaves pass through that many clusters. */
void pc_demand_clusters(pc_job *job, int64_t clusters, int64_t leaves, int64_t merges);

/* Collective. Set the labels and sizes of `cut`. */
void pc_cut_by_count(pc_job *job, const pc_dendrogram *tree, int64_t clusters, pc_result *cut);
void pc_cut_by_height(pc_job *job, const pc_dendrogram *tree, double height, pc_result *cut);

#endif
