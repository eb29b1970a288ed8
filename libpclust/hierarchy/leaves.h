/* The leaves of a hierarchy: the unmasked rows of positive weight, numbered by ascending id. */
#ifndef PC_HIERARCHY_LEAVES_H
#define PC_HIERARCHY_LEAVES_H

#include "data/matrix.h"
#include "data/points.h"

/* So that an int32_t can number the nodes too. */
enum { PC_MOST_LEAVES = 1 << 30 };

typedef struct pc_leaves {
    int64_t count;      /* on all ranks; at least 1 */
    const int64_t *ids; /* the host's id of each leaf, or NULL if that is its number */
    pc_survey survey;

    /* One of these views holds this rank's leaves. In it, a row's id is its leaf's number. */
    bool from_matrix;
    pc_points points;
    pc_matrix matrix;
    const int32_t *column_leaves; /* the leaf that each column of the matrix stands for */
    double cost_offset;           /* a cost of the matrix plus this is a distance */

    /* For each row that this rank brought: its leaf, the nearest if it has no weight, or -1. */
    int32_t *row_leaves;
} pc_leaves;

/* Collective. Checks the data. `top_similarity` is the option of that name. */
pc_leaves pc_leaves_open(pc_job *job, const pc_description *data, double top_similarity);

/* Collective. Fill in row_leaves for the rows of weight 0 in a view of all unmasked rows. */
void pc_attach_weightless_points(pc_job *job, const pc_points *all, pc_leaves *leaves);
void pc_attach_weightless_rows(pc_job *job, const pc_matrix *all, pc_leaves *leaves);

#endif
