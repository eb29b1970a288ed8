/* Filling a tree's leaves and tiers. */
#include "search/tree.h"

static int64_t padded_count(const pc_tier *tier)
{
    return pc_round_up(pc_max(tier->count, 1), PC_FANOUT);
}

/* A member's least coordinate on an axis. Its greatest lies PC_FANOUT further on. */
static double *box_side(const pc_tree *tree, int tier, int64_t member, int64_t axis)
{
    return tree->tiers[tier].boxes + (member / PC_FANOUT * tree->norm.dims + axis) * 2 * PC_FANOUT +
           member % PC_FANOUT;
}

static void set_box_side(double *side, const double *lows, const double *highs, int64_t count)
{
    double low = INFINITY;
    double high = -INFINITY;
    for (int64_t i = 0; i < count; i++) {
        low = pc_lesser(low, lows[i]);
        high = pc_greater(high, highs[i]);
    }
    side[0] = low;
    side[PC_FANOUT] = high;
}

static int64_t points_in_leaf(const pc_tree *tree, int64_t leaf)
{
    return pc_max(pc_min(tree->count - leaf * PC_LEAF, PC_LEAF), 0);
}

struct filling {
    pc_tree *tree;
    const pc_points *points;
    int64_t stride;
    double *scratch;
};

/* Empty slots repeat the leaf's last point, so that kernels meet no strange values. */
static void fill_leaves(void *context, int64_t first, int64_t end, int worker)
{
    const struct filling *filling = context;
    pc_tree *tree = filling->tree;
    const int64_t dims = tree->norm.dims;
    for (int64_t leaf = first; leaf < end; leaf++) {
        const int64_t count = points_in_leaf(tree, leaf);
        double *coordinates = count > 0 ? tree->leaves + leaf * dims * PC_LEAF : tree->leaves;
        for (int64_t lane = 0; lane < count; lane++)
            pc_point_prefetch(filling->points, tree->order[leaf * PC_LEAF + lane]);
        for (int64_t lane = 0; count > 0 && lane < PC_LEAF; lane++) {
            const int64_t point = tree->order[leaf * PC_LEAF + pc_min(lane, count - 1)];
            const double *values =
                pc_point(filling->points, point, filling->scratch + worker * filling->stride);
            for (int64_t axis = 0; axis < dims; axis++)
                coordinates[axis * PC_LEAF + lane] = values[axis];
            tree->ids[leaf * PC_LEAF + lane] = pc_row_id(&filling->points->rows, point);
        }
        for (int64_t axis = 0; axis < dims; axis++)
            set_box_side(box_side(tree, 0, leaf, axis), coordinates + axis * PC_LEAF,
                         coordinates + axis * PC_LEAF, count);
    }
}

static void add_tier(pc_job *job, pc_tree *tree, int64_t count)
{
    pc_tier *tier = &tree->tiers[tree->height++];
    tier->count = count;
    tier->boxes = pc_alloc(job, padded_count(tier) * 2 * tree->norm.dims, sizeof *tier->boxes);
}

static void fill_tier(pc_tree *tree, int tier)
{
    for (int64_t member = 0; member < padded_count(&tree->tiers[tier]); member++) {
        const bool exists = member < tree->tiers[tier].count;
        for (int64_t axis = 0; axis < tree->norm.dims; axis++) {
            const double *children = box_side(tree, tier - 1, exists * member * PC_FANOUT, axis);
            set_box_side(box_side(tree, tier, member, axis), children, children + PC_FANOUT,
                         exists ? PC_FANOUT : 0);
        }
    }
}

pc_tree *pc_tree_build(pc_job *job, const pc_points *points)
{
    const int64_t dims = points->norm.dims;
    const int64_t slots = pc_round_up(points->rows.count, PC_LEAF);
    pc_tree *tree = pc_alloc_zero(job, 1, sizeof *tree);
    tree->norm = points->norm;
    tree->kernels = points->kernels->distance;
    tree->count = points->rows.count;
    tree->order = pc_spatial_order(job, points);
    tree->leaves = pc_alloc(job, slots * dims, sizeof *tree->leaves);
    tree->labels = tree->ids = pc_alloc(job, slots, sizeof *tree->ids);

    add_tier(job, tree, slots / PC_LEAF);
    struct filling filling = {tree, points, pc_round_up(dims, 8), NULL};
    filling.scratch = pc_alloc(job, job->threads * filling.stride, sizeof(double));
    pc_parallel(job, NULL, padded_count(&tree->tiers[0]), 8 * PC_FANOUT, fill_leaves, &filling);
    pc_free(job, filling.scratch);
    while (tree->tiers[tree->height - 1].count > PC_FANOUT) {
        add_tier(job, tree, pc_divide_up(tree->tiers[tree->height - 1].count, PC_FANOUT));
        fill_tier(tree, tree->height - 1);
    }
    return tree;
}

void pc_tree_free(pc_job *job, pc_tree *tree)
{
    for (int tier = 0; tier < tree->height; tier++) {
        pc_free(job, tree->tiers[tier].boxes);
        pc_free(job, tree->tiers[tier].biases);
        pc_free(job, tree->tiers[tier].labels);
    }
    if (tree->labels != tree->ids)
        pc_free(job, tree->labels);
    pc_free(job, tree->biases);
    pc_free(job, tree->leaves);
    pc_free(job, tree->ids);
    pc_free(job, tree->order);
    pc_free(job, tree);
}

void pc_tree_set_biases(pc_job *job, pc_tree *tree, const double *biases)
{
    if (tree->biases == NULL) {
        tree->biases = pc_alloc_zero(job, pc_round_up(tree->count, PC_LEAF), sizeof(double));
        for (int tier = 0; tier < tree->height; tier++)
            tree->tiers[tier].biases =
                pc_alloc_zero(job, padded_count(&tree->tiers[tier]), sizeof(double));
    }
    for (int64_t slot = 0; slot < tree->count; slot++)
        tree->biases[slot] = biases[tree->order[slot]];

    const double *below = tree->biases;
    int64_t below_count = tree->count;
    for (int tier = 0, width = PC_LEAF; tier < tree->height; tier++, width = PC_FANOUT) {
        for (int64_t member = 0; member < tree->tiers[tier].count; member++) {
            double least = INFINITY;
            for (int64_t i = member * width; i < pc_min((member + 1) * width, below_count); i++)
                least = pc_lesser(least, below[i]);
            tree->tiers[tier].biases[member] = least;
        }
        below = tree->tiers[tier].biases;
        below_count = tree->tiers[tier].count;
    }
}

void pc_tree_set_labels(pc_job *job, pc_tree *tree, const int64_t *labels)
{
    if (tree->labels == tree->ids) {
        tree->labels = pc_alloc(job, tree->count, sizeof(int64_t));
        for (int tier = 0; tier < tree->height; tier++)
            tree->tiers[tier].labels = pc_alloc(job, tree->tiers[tier].count, sizeof(int64_t));
    }
    for (int64_t slot = 0; slot < tree->count; slot++)
        tree->labels[slot] = labels[tree->order[slot]];

    const int64_t *below = tree->labels;
    int64_t below_count = tree->count;
    for (int tier = 0, width = PC_LEAF; tier < tree->height; tier++, width = PC_FANOUT) {
        for (int64_t member = 0; member < tree->tiers[tier].count; member++) {
            const int64_t label = below[member * width];
            int64_t differences = 0;
            for (int64_t i = member * width; i < pc_min((member + 1) * width, below_count); i++)
                differences |= below[i] ^ label;
            tree->tiers[tier].labels[member] = differences ? PC_MIXED_LABELS : label;
        }
        below = tree->tiers[tier].labels;
        below_count = tree->tiers[tier].count;
    }
}
