/* Work on many pairs at once, for the linkages that need every distance. */
#ifndef PC_KERNELS_PAIRS_H
#define PC_KERNELS_PAIRS_H

#include "kernels/distance.h"

/* A tile holds the distances between two blocks of PC_TILE points. A block is a series of panels,
 * each [dims][PC_PANEL] coordinates, with the axes of one canonical lane after another. */
enum { PC_TILE = 96, PC_PANEL = 8, PC_ROW_MULTIPLE = 32 };

static inline int64_t pc_canonical_lanes(int64_t dims)
{
    return dims > PC_CANONICAL_LANES ? PC_CANONICAL_LANES : 1;
}

/* Points by axis, of at most PC_CANONICAL_LANES axes. Each axis is readable to PC_PANEL beyond. */
typedef struct pc_group {
    const double *coordinates;
    int64_t stride; /* between axes */
    const double *weights;
    int64_t count;
} pc_group;

/* What is made of a point's reduced distances to a group. Sums are weighted, and taken in order. */
typedef enum pc_summary { PC_SUMMARY_MAX, PC_SUMMARY_SUM, PC_SUMMARY_SUM_OF_ROOTS } pc_summary;

/* Lance and Williams's updates, from a third cluster's costs x and y to the parts of a merge. */
typedef enum pc_update_rule {
    PC_UPDATE_MAX,
    PC_UPDATE_LINEAR, /* a x + b y - c */
    PC_UPDATE_WARD    /* ((a + w) x + (b + w) y - w c) / (a + b + w), where the third weighs w */
} pc_update_rule;

typedef struct pc_update {
    int32_t kept; /* the places of x, which takes the result, and of y */
    int32_t gone;
    double a;
    double b;
    double c;
} pc_update;

typedef struct pc_pairs_kernels {
    /* Canonical distances, or their roots, as [PC_TILE][PC_TILE]. `norm` has its box in the panels'
     * order of axes. Of a block against itself, only the upper triangle is filled. */
    void (*tile)(const pc_norm *norm, bool roots, const double *rows, const double *columns,
                 double *tile);

    /* For each of `points`, the summary over `group`. It may write PC_PANEL beyond. */
    void (*summarize)(const pc_norm *norm, pc_summary summary, const pc_group *group,
                      const pc_group *points, double *out);

    /* Applies merges to the columns of one cluster's row. Those that go become infinite. */
    void (*merge_columns)(pc_update_rule rule, const pc_update *updates, int64_t count,
                          double weight, double *row);

    /* Applies one merge to its parts' rows, with the same rounding. */
    void (*merge_rows)(pc_update_rule rule, const pc_update *update, const double *weights,
                       int64_t count, double *kept, const double *gone);

    /* The first place of the least of `count` values: a multiple of PC_ROW_MULTIPLE, none NaN. */
    int64_t (*first_least)(const double *values, int64_t count);
} pc_pairs_kernels;

#endif
