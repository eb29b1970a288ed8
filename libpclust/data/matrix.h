/* The matrix view. It hands out this rank's rows of a dense or sparse matrix as costs: distances,
 * or negated similarities. A cost is infinite on the diagonal and between unrelated points.
 * Columns are numbered as the unmasked rows are, in rank order. */
#ifndef PC_DATA_MATRIX_H
#define PC_DATA_MATRIX_H

#include "base/sort.h"
#include "data/rows.h"

typedef struct pc_matrix {
    pc_rows rows;
    int64_t size;         /* columns */
    int64_t first_column; /* the one that stands for this rank's first row */
    bool sparse;
    double largest; /* finite magnitude, on any rank */
    double least;   /* cost on any rank, or INFINITY */

    /* The view's own. */
    pc_layout layout;
    double sign;
    const int32_t *places;  /* dense: each column's place in the host's row, or NULL */
    const int64_t *starts;  /* sparse: of each row's entries, and their end */
    const pc_entry *stored; /* sparse: finite costs with their columns, by ascending column */
} pc_matrix;

/* Collective. Checks every entry. At most 2^31 - 1 columns. */
pc_matrix pc_matrix_open(pc_job *job, const pc_description *data, pc_survey *survey);

/* The most entries that a row can have. */
static inline int64_t pc_matrix_row_limit(const pc_matrix *matrix, int64_t row)
{
    return matrix->sparse ? matrix->starts[row + 1] - matrix->starts[row] : matrix->size;
}

/* A row's finite costs with their columns, by ascending column, where they lie or else in
 * `scratch`, which has room for pc_matrix_row_limit of them. */
const pc_entry *pc_matrix_row(const pc_matrix *matrix, int64_t row, pc_entry *scratch,
                              int64_t *count);

/* All `size` costs of a dense row. */
void pc_matrix_copy_row(const pc_matrix *matrix, int64_t row, double *costs);

double pc_matrix_cost(const pc_matrix *matrix, int64_t row, int64_t column);

#endif
