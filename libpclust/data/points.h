/* The point view. It hands out points as packed doubles: scaled, wrapped into the periodic box
 * and, for cosine distance, of unit length. Layouts, types and scaling go no further than this. */
#ifndef PC_DATA_POINTS_H
#define PC_DATA_POINTS_H

#include "data/rows.h"

typedef enum pc_access {
    PC_ACCESS_DIRECT, /* the rows are what the view hands out */
    PC_ACCESS_WIDEN,  /* they would be, but are floats */
    PC_ACCESS_GENERAL
} pc_access;

typedef struct pc_points {
    pc_rows rows;
    pc_norm norm;
    pc_metric metric;
    const pc_kernels *kernels;

    /* The view's own. */
    pc_access access;
    pc_layout layout;
    const double *offsets;
    const double *scales;
    const double *box;     /* to wrap into, if any coordinate lies outside it */
    const double *lengths; /* to divide by, at each place */
} pc_points;

/* Collective. Checks every value, and describes them all in `survey`. */
pc_points pc_points_open(pc_job *job, const pc_description *data, pc_survey *survey);

/* The same for this rank's copy of points that all ranks have, such as saved centres. Errors call
 * a row `noun`. */
pc_points pc_points_open_copy(pc_job *job, const pc_space *space, const double *values,
                              int64_t count, const char *noun);

/* A view of packed values that a view like `model` has handed out. `ids` and `weights` may be
 * NULL. Nothing is copied. */
pc_points pc_points_like(const pc_points *model, pc_type type, const void *values, int64_t count,
                         const int64_t *ids, const double *weights);

/* The `count` points numbered in `chosen`, in that order. Only rows.places is new. */
pc_points pc_points_choose(pc_job *job, const pc_points *points, const int32_t *chosen,
                           int64_t count);

/* The narrowest type that holds the view's coordinates exactly. */
pc_type pc_points_type(const pc_points *points);

/* A new array of all the view's points, in PC_F64 or its own type. */
void *pc_points_pack(pc_job *job, const pc_points *points, pc_type type);

void pc_point_copy(const pc_points *points, int64_t point, double *out);

/* The same in PC_F64 or the view's own type. */
void pc_point_store(const pc_points *points, int64_t point, pc_type type, void *out);

static inline const char *pc_point_address(const pc_points *points, int64_t point)
{
    return points->layout.first + pc_row_place(&points->rows, point) * points->layout.row_stride;
}

/* For a view of PC_F64 values from pc_points_like. */
static inline const double *pc_packed_point(const pc_points *points, int64_t point)
{
    return (const void *)pc_point_address(points, point);
}

/* One point's coordinates, where they lie or else in `scratch`. */
static inline const double *pc_point(const pc_points *points, int64_t point, double *scratch)
{
    if (points->access == PC_ACCESS_DIRECT)
        return pc_packed_point(points, point);
    if (points->access == PC_ACCESS_WIDEN && points->norm.dims <= 4) {
        const char *row = pc_point_address(points, point);
        for (int axis = 0; axis < 4 && axis < points->norm.dims; axis++)
            scratch[axis] = pc_load_value(PC_F32, row + 4 * axis);
    } else {
        pc_point_copy(points, point, scratch);
    }
    return scratch;
}

/* The same for `count` consecutive points. */
const double *pc_points_block(const pc_points *points, int64_t first, int64_t count,
                              double *scratch);

double pc_point_coordinate_slowly(const pc_points *points, int64_t point, int64_t axis);

static inline double pc_point_coordinate(const pc_points *points, int64_t point, int64_t axis)
{
    if (points->access == PC_ACCESS_GENERAL)
        return pc_point_coordinate_slowly(points, point, axis);
    return pc_load_value(points->layout.type,
                         pc_point_address(points, point) + axis * points->layout.column_stride);
}

/* Asks for the start of a point that will be read soon; the hardware follows on from there. */
static inline void pc_point_prefetch(const pc_points *points, int64_t point)
{
    if (points->layout.columns != NULL)
        return;
    const char *row = pc_point_address(points, point);
    const int64_t bytes = pc_min(points->norm.dims * pc_type_size(points->layout.type), 1024);
    for (int64_t byte = 0; byte < bytes; byte += 64)
        __builtin_prefetch(row + byte);
}

/* The canonical reduced distance. */
static inline double pc_distance(const pc_points *points, const double *a, const double *b)
{
    return points->kernels->distance->pair(&points->norm, a, b);
}

/* The same from `a` to one of the view's points. */
static inline double pc_distance_to(const pc_points *points, const double *a, int64_t point,
                                    double *scratch)
{
    if (points->access == PC_ACCESS_WIDEN && points->norm.dims > PC_CANONICAL_LANES)
        return points->kernels->distance->pair_with_floats(&points->norm, a,
                                                           pc_point_address(points, point));
    return pc_distance(points, a, pc_point(points, point, scratch));
}

/* How many points make a block that stays in the first-level cache. */
static inline int64_t pc_points_per_block(const pc_points *points)
{
    return pc_max(1024 / points->norm.dims, 1);
}

/* Weighted, over all ranks. */
typedef struct pc_moments {
    double weight;
    double *means;
    double *variances;
} pc_moments;

/* Collective. `survey` must cover the points. */
pc_moments pc_points_moments(pc_job *job, const pc_points *points, const pc_survey *survey);

/* Formats in which the surveyed points' weights, and their weighted coordinates, add up exactly. */
pc_fixed pc_weight_format(const pc_survey *survey);
pc_fixed pc_coordinate_format(const pc_survey *survey);

#endif
