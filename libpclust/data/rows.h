/* The rows that take part in a solve, with their ids and weights. Masks go no further than this:
 * everything above numbers the unmasked rows from 0. */
#ifndef PC_DATA_ROWS_H
#define PC_DATA_ROWS_H

#include "data/dataset.h"

/* The limits of pclust/dataset.h. They keep weighted sums of squares within a double. */
#define PC_LARGEST_VALUE 1e120
#define PC_LARGEST_WEIGHT 1e30

typedef struct pc_rows {
    int64_t count;
    const int32_t *places; /* where each lies in the arrays, or NULL if nothing is skipped */
    const int64_t *ids;    /* or NULL for first_id plus the place */
    int64_t first_id;
    const double *weights; /* or NULL for 1 */
} pc_rows;

/* What all ranks know of the data once it has been checked. */
typedef struct pc_survey {
    int64_t count;          /* unmasked rows */
    int64_t weighted_count; /* those of positive weight */
    double lightest;        /* positive weight */
    double heaviest;

    /* For points, over those of positive weight, as the view hands them out. */
    double *least; /* coordinate on each axis */
    double *greatest;
    double largest; /* magnitude on any axis */
    double finest;  /* what the last bit of the smallest nonzero coordinate is worth */
} pc_survey;

/* Collective. Checks the ids and weights, and fills in the first part of `survey`. */
pc_rows pc_rows_open(pc_job *job, const pc_description *data, pc_survey *survey);

/* Fails if some rank gave a per-row array, as `wanted` says, and this one has rows but none. */
void pc_demand_per_row(pc_job *job, const pc_description *data, const char *name, bool wanted,
                       const void *array);

/* Fails unless some row has a positive weight. */
void pc_demand_weighted_rows(pc_job *job, const pc_survey *survey);

static inline int64_t pc_row_place(const pc_rows *rows, int64_t row)
{
    return rows->places ? rows->places[row] : row;
}

static inline int64_t pc_row_id(const pc_rows *rows, int64_t row)
{
    const int64_t place = pc_row_place(rows, row);
    return rows->ids ? rows->ids[place] : rows->first_id + place;
}

static inline double pc_row_weight(const pc_rows *rows, int64_t row)
{
    return rows->weights ? rows->weights[pc_row_place(rows, row)] : 1;
}

/* New packed arrays of the rows' ids and weights. */
int64_t *pc_rows_ids(pc_job *job, const pc_rows *rows);
double *pc_rows_weights(pc_job *job, const pc_rows *rows);

/* The `count` rows numbered in `chosen`, in that order. Its `places` are a new block. */
pc_rows pc_rows_choose(pc_job *job, const pc_rows *rows, const int32_t *chosen, int64_t count);
pc_rows pc_rows_of_positive_weight(pc_job *job, const pc_rows *rows);

#endif
