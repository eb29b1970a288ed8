/* Plain hierarchical clustering, for all seven linkages, and checks of a tree against it. */
#ifndef TESTS_HIERARCHY_REFERENCE_H
#define TESTS_HIERARCHY_REFERENCE_H

#include "support/promises.h"

/* A merge table in SciPy's convention. */
struct tree {
    int64_t leaves;
    double (*rows)[4];
};

enum { TREE_LOWER, TREE_HIGHER, TREE_HEIGHT, TREE_SIZE };

extern const char *const linkage_names[];

pc_hierarchy_options options_for(pc_linkage linkage);

/* Uneven weights, some of them 0, and some masked rows. */
void add_weights_and_mask(struct sample *sample);

/* Collective. The whole table, on every rank. */
struct tree read_tree(const pc_result *result);

/* Collective. Deals the sample, solves, and returns the table. */
struct tree solve_tree(const struct team *team, const struct sample *sample, pc_linkage linkage);

/* Always merges the closest pair of a full matrix, in cubic time. Similarities are taken from their
 * largest, and masked rows and those of weight 0 are left out. */
struct tree cubic_tree(const struct sample *sample, pc_linkage linkage);

/* For data without ties: the same merges, with heights to 1e-12 of the highest. */
void expect_same_tree(struct tree actual, struct tree wanted);

/* For any data: replays the merges, each of which must be a cheapest at its turn. */
void expect_cheapest_merges(const struct sample *sample, pc_linkage linkage, struct tree tree);

/* For support/promises.h. It covers the table, the leaf order and both kinds of cut. */
struct subject hierarchy_subject(const pc_hierarchy_options *options);

#endif
