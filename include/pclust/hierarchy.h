/* Hierarchical clustering: a tree of merges, and cuts through it.
 *
 * The leaves are the unmasked rows of positive weight, at most 2^30, numbered from 0 by ascending
 * id. A row of weight 0 is no leaf: in a cut it gets the label of its nearest one. Weights count as
 * multiplicities in average, Ward and centroid linkage, and mean nothing more to the others.
 *
 * Ward, centroid and median linkage need Euclidean distances: points under PC_EUCLIDEAN without a
 * periodic box, or a matrix of finite entries, which they take to be such. Only single linkage
 * takes a sparse matrix. Where entries (i, j) and (j, i) differ, single linkage uses the nearer,
 * and the others the one in the row with the lower id. Unrelated clusters merge at INFINITY.
 *
 * Except under single linkage, every rank holds a copy of the points, though not of a matrix.
 * A tree is whole only at the end, so PC_PROGRESS_STOP does not shorten these solves.
 */
#ifndef PCLUST_HIERARCHY_H
#define PCLUST_HIERARCHY_H

#include "result.h"

/* The distance between two clusters, which is the height of their merge, as SciPy defines it. */
typedef enum pc_linkage {
    PC_LINKAGE_SINGLE = 0,   /* that of their nearest members */
    PC_LINKAGE_COMPLETE = 1, /* that of their farthest members */
    PC_LINKAGE_AVERAGE = 2,  /* the mean over all pairs of members (UPGMA) */
    PC_LINKAGE_WEIGHTED = 3, /* the mean over the two parts of either cluster (WPGMA) */
    PC_LINKAGE_WARD = 4,     /* the root of twice the rise in the sum of squares */
    PC_LINKAGE_CENTROID = 5, /* that of their centroids (UPGMC); heights may fall */
    PC_LINKAGE_MEDIAN = 6    /* the same, with a centre midway between its parts' (WPGMC) */
} pc_linkage;

/* With one of `clusters` and `height`, the result is also that cut of the tree. */
typedef struct pc_hierarchy_options {
    uint64_t size;
    int64_t linkage;  /* a pc_linkage; default PC_LINKAGE_WARD */
    int64_t clusters; /* default 0, for none */
    double height;    /* default NaN, for none */
    /* A similarity s becomes the distance top_similarity - s, which must not be negative. The
     * default, NaN, stands for the largest similarity between two leaves. */
    double top_similarity;
} pc_hierarchy_options;

/* Local. Fills the first `size` bytes of `options` with the defaults. */
PC_API void pc_hierarchy_options_init(pc_hierarchy_options *options, size_t size);

static inline pc_hierarchy_options pc_hierarchy_defaults(void)
{
    pc_hierarchy_options options;
    pc_hierarchy_options_init(&options, sizeof options);
    return options;
}

/* Collective. Each merge is a cheapest one at its turn, and the data and ids decide among ties. */
PC_API pc_status pc_hierarchy_solve(const pc_dataset *data, const pc_hierarchy_options *options,
                                    pc_result **tree);

/* Local. The number of leaves, and of merges: one fewer in a whole tree. */
PC_API int64_t pc_result_leaves(const pc_result *tree);
PC_API int64_t pc_result_merges(const pc_result *tree);

/* In the next three, each rank asks for a range of its own, which may be empty. */

/* Collective. Copies `count` rows of the merge table from row `first` on, as count x 4 values in
 * SciPy's convention: the two nodes that merge, lower first, the height, and the number of leaves
 * below. A node is a leaf's number, or the number of leaves plus the row that made it. */
PC_API pc_status pc_hierarchy_table(const pc_result *tree, int64_t first, int64_t count,
                                    double *rows);

/* Collective. Copies the ids of the `count` leaves numbered from `first` on. */
PC_API pc_status pc_hierarchy_leaf_ids(const pc_result *tree, int64_t first, int64_t count,
                                       int64_t *ids);

/* Collective. The same from place `first` on in a dendrogram that draws each lower node on the
 * left, so that every cluster is a run. */
PC_API pc_status pc_hierarchy_leaf_order(const pc_result *tree, int64_t first, int64_t count,
                                         int64_t *ids);

/* Collective. Makes exactly `clusters` clusters, by the first rows of the table. The cut has labels
 * for this rank's rows, and sizes. Clusters are numbered in the order of their lowest leaves. */
PC_API pc_status pc_hierarchy_cut(const pc_result *tree, int64_t clusters, pc_result **cut);

/* Collective. The same for the largest clusters that hold no merge above `height`. */
PC_API pc_status pc_hierarchy_cut_at(const pc_result *tree, double height, pc_result **cut);

#endif
