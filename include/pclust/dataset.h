/* pc_dataset: this rank's rows, borrowed from the host, and what describes them.
 *
 * A rank brings any number of rows from 0 to 2^31 - 1. Arrays with an entry per row are borrowed,
 * never changed, and read anew by each solve; other arguments are copied. A borrowed pointer may
 * be NULL on a rank without rows.
 *
 * Coordinates must be finite. So that squares neither overflow nor vanish, a solve refuses data
 * whose largest magnitude, after scaling, is above 1e120 or is between 0 and 1e-120. In other
 * data, Euclidean and cosine distances take a difference below about 1e-162 as 0.
 */
#ifndef PCLUST_DATASET_H
#define PCLUST_DATASET_H

#include "comm.h"

typedef struct pc_dataset pc_dataset;

typedef enum pc_type { PC_F32 = 1, PC_F64 = 2 } pc_type;

typedef enum pc_metric {
    PC_EUCLIDEAN = 0,
    PC_SQUARED_EUCLIDEAN = 1,
    PC_MANHATTAN = 2,
    PC_CHEBYSHEV = 3,
    PC_COSINE = 4 /* 1 - cos(angle); a row of zeros is an error */
} pc_metric;

typedef enum pc_matrix_kind {
    PC_SIMILARITIES = 1, /* larger is closer; -INFINITY means unrelated */
    PC_DISTANCES = 2     /* smaller is closer, and not negative; INFINITY means unrelated */
} pc_matrix_kind;

/* Collective. Wraps this rank's `local_count` packed rows of `dims` values each. */
PC_API pc_status pc_dataset_wrap(pc_comm *comm, pc_type type, const void *rows, int64_t local_count,
                                 int64_t dims, pc_dataset **dataset);

/* Collective. Wraps an array of structs, a column-major matrix or the like: this rank's value
 * (i, j) lies i * row_stride + j * column_stride bytes from `first`, with any alignment. */
PC_API pc_status pc_dataset_wrap_strided(pc_comm *comm, pc_type type, const void *first,
                                         int64_t local_count, int64_t dims, int64_t row_stride,
                                         int64_t column_stride, pc_dataset **dataset);

/* Collective. Wraps one array for each coordinate. The list of `dims` pointers is copied. */
PC_API pc_status pc_dataset_wrap_columns(pc_comm *comm, pc_type type, const void *const *columns,
                                         int64_t local_count, int64_t dims, pc_dataset **dataset);

/* Collective. Wraps this rank's packed rows of an n x n matrix, where n is the sum of
 * `local_count` over the ranks. Column j stands for the j-th row in rank order, whatever its id.
 * The diagonal and the columns of masked rows are ignored. Entry (i, j) says how well j suits i;
 * each solve says whether it may differ from entry (j, i). */
PC_API pc_status pc_dataset_wrap_dense(pc_comm *comm, pc_matrix_kind kind, pc_type type,
                                       const void *rows, int64_t local_count, pc_dataset **dataset);

/* Collective. The same in compressed sparse rows: row i holds the entries from offsets[i] up to
 * offsets[i + 1], in any order and with no column twice. A missing entry means unrelated. */
PC_API pc_status pc_dataset_wrap_sparse(pc_comm *comm, pc_matrix_kind kind, pc_type type,
                                        const int64_t *offsets, const int64_t *columns,
                                        const void *values, int64_t local_count,
                                        pc_dataset **dataset);

/* Collective. Points a dataset at other rows, as after particles migrate, and keeps its settings.
 * That includes the pointers to ids, weights and mask: set again any of those that moved.
 * pc_dataset_rebind keeps the strides, and also serves a dense matrix. */
PC_API pc_status pc_dataset_rebind(pc_dataset *dataset, const void *rows, int64_t local_count);
PC_API pc_status pc_dataset_rebind_strided(pc_dataset *dataset, const void *first,
                                           int64_t local_count, int64_t row_stride,
                                           int64_t column_stride);
PC_API pc_status pc_dataset_rebind_columns(pc_dataset *dataset, const void *const *columns,
                                           int64_t local_count);

/* Local. */
PC_API void pc_dataset_destroy(pc_dataset *dataset);

/* Collective. The ids by which results name this rank's rows: not negative, and unique among the
 * unmasked rows of all ranks. With NULL everywhere, a row's id is its place in rank order. */
PC_API pc_status pc_dataset_set_ids(pc_dataset *dataset, const int64_t *ids);

/* Collective. This rank's weights, each 0 or between 1e-30 and 1e30; NULL everywhere means 1. A
 * point of weight 0 gets a label and influences nothing. */
PC_API pc_status pc_dataset_set_weights(pc_dataset *dataset, const double *weights);

/* Collective. Leaves out this rank's rows where `masked` is not 0: their coordinates, weights and
 * ids are never read, and their label is -1. NULL masks none of this rank's rows. */
PC_API pc_status pc_dataset_set_mask(pc_dataset *dataset, const uint8_t *masked);

/* Collective. The default is PC_EUCLIDEAN. Not for matrices. */
PC_API pc_status pc_dataset_set_metric(pc_dataset *dataset, pc_metric metric);

/* Collective. A length for each of the `dims` axes, in the host's units, or 0 where an axis is not
 * periodic; NULL removes the box. Coordinates need not lie in the box: distances are to the
 * nearest image. Not for matrices or PC_COSINE. */
PC_API pc_status pc_dataset_set_periodic_box(pc_dataset *dataset, const double *lengths);

/* Collective. Column j is read as (value - offsets[j]) / scales[j], with scales[j] > 0. NULL means
 * offsets of 0, or scales of 1. Distances are then in scaled units; centres stay in the host's. */
PC_API pc_status pc_dataset_set_scaling(pc_dataset *dataset, const double *offsets,
                                        const double *scales);

/* Collective. Sets the scaling to each column's weighted mean and standard deviation, as they are
 * now. A constant column gets a scale of 1. */
PC_API pc_status pc_dataset_standardize(pc_dataset *dataset);

/* Local. Copies the `dims` offsets and scales in force. Either pointer may be NULL. */
PC_API void pc_dataset_scaling(const pc_dataset *dataset, double *offsets, double *scales);

/* Collective. Fetches per-row data by id, from whichever rank holds it. `payload` has one item of
 * `item_bytes` for each of this rank's rows, and `fetched` receives one for each of this rank's
 * `count` ids. An id of -1 leaves its item as it is; an id that no unmasked row has is an error. */
PC_API pc_status pc_dataset_fetch(const pc_dataset *dataset, const void *payload,
                                  int64_t item_bytes, const int64_t *ids, int64_t count,
                                  void *fetched);

#endif
