/* A k-d tree with vector leaves and eight-way nodes. It holds its own copy of the points.
 *
 * Tier 0 is the leaves, and member m of a tier has members 8m to 8m + 7 of the tier below as its
 * children. Points fill the leaves' slots from the left, so the shape needs no pointers.
 */
#ifndef PC_SEARCH_TREE_H
#define PC_SEARCH_TREE_H

#include "search/search.h"

enum { PC_MOST_TIERS = 10, PC_MIXED_LABELS = -2 };

typedef struct pc_tier {
    int64_t count;
    double *boxes;   /* a node, as kernels.h has it, for each eight members */
    double *biases;  /* the least in each member, or NULL */
    int64_t *labels; /* that of all points in each member, or PC_MIXED_LABELS; or NULL */
} pc_tier;

typedef struct pc_tree {
    pc_norm norm;
    const pc_distance_kernels *kernels;
    int64_t count;
    int32_t *order; /* the reference in each slot */
    int64_t *ids;
    double *leaves;
    double *biases;  /* for each slot, or NULL */
    int64_t *labels; /* for each slot; the ids until labels are set */
    int height;      /* the top tier has at most eight members */
    pc_tier tiers[PC_MOST_TIERS];
} pc_tree;

pc_tree *pc_tree_build(pc_job *job, const pc_points *points);
void pc_tree_free(pc_job *job, pc_tree *tree);
void pc_tree_set_biases(pc_job *job, pc_tree *tree, const double *biases);
void pc_tree_set_labels(pc_job *job, pc_tree *tree, const int64_t *labels);
void pc_tree_search(pc_searcher *searcher, const pc_tree *tree, pc_query *queries, int count,
                    pc_accept accept);

#endif
