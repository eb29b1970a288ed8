/* The canonical distance, which decides every comparison. */
#ifndef PC_KERNELS_DISTANCE_H
#define PC_KERNELS_DISTANCE_H

#include "base/common.h"

/* Every metric is one of three folds over the axes' differences. Its result is the "reduced"
 * distance, which orders pairs as the metric does. */
typedef enum pc_fold { PC_FOLD_SQUARES, PC_FOLD_SUM, PC_FOLD_MAX } pc_fold;

typedef struct pc_norm {
    int64_t dims;
    pc_fold fold;
    const double *box; /* each axis's period, infinite if it has none; or NULL */
} pc_norm;

/* The canonical distance. Axis j gives |a - b|, or the period less that where it is smaller. It is
 * folded into lane j mod 16, with a fused multiply-add for squares, and the lanes are then folded
 * by halves. With up to 16 axes there is just one lane. */
enum { PC_CANONICAL_LANES = 16 };

/* A tree's leaf is [dims][PC_LEAF] coordinates. A node is [dims][2][PC_FANOUT]: the least and the
 * greatest coordinate in each child. */
enum { PC_LEAF = 32, PC_FANOUT = 8 };

/* Seeks the references with distance + bias_factor * bias <= threshold, in reduced units. */
typedef struct pc_query {
    const double *point;
    double threshold;
    double bias_factor; /* not negative */
    int64_t wanted;     /* if not 0, only this many of the nearest matter; not with biases */
    int64_t excluded;   /* the label of references to pass over */
    void *state;        /* the caller's */
} pc_query;

typedef struct pc_leaf_hits {
    double distances[PC_LEAF];
    uint32_t sought; /* a bit for each */
} pc_leaf_hits;

enum { PC_MOST_LIVE = 256 };

typedef struct pc_node_bounds {
    /* For each live query, a lower bound on what the leaf kernel gives for any point in each child,
     * bias included; and a bit for each child that may hold a point it seeks. */
    double lower[PC_MOST_LIVE][PC_FANOUT];
    uint8_t sought[PC_MOST_LIVE];
    double least[PC_FANOUT]; /* over all those queries */
} pc_node_bounds;

typedef struct pc_distance_kernels {
    double (*pair)(const pc_norm *norm, const double *a, const double *b);

    /* The same to floats of any alignment, for more than PC_CANONICAL_LANES axes. */
    double (*pair_with_floats)(const pc_norm *norm, const double *a, const void *b);

    /* From `point` to the packed rows numbered in `which`. */
    void (*chosen)(const pc_norm *norm, const double *point, const double *rows,
                   const int32_t *which, int64_t count, double *distances);

    /* Goes through the queries numbered in `live` until one seeks any of a leaf's points, and
     * returns its place there, or `count`. The distances are folded in one lane. `biases` may be
     * NULL. */
    int (*leaf)(const pc_norm *norm, const pc_query *queries, const uint8_t *live, int count,
                const double *leaf, const double *biases, pc_leaf_hits *hits);

    void (*node)(const pc_norm *norm, const pc_query *queries, const uint8_t *live, int count,
                 const double *node, const double *biases, pc_node_bounds *bounds);
} pc_distance_kernels;

#endif
