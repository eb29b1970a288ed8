/* Low-precision bounds on the distances from points to their two nearest centres.
 *
 * All work in a frame of search/filter.h, where the proofs for floats are. Distances here are not
 * squared, so that the triangle inequality holds for them.
 */
#ifndef PC_KERNELS_ASSIGN_H
#define PC_KERNELS_ASSIGN_H

#include "kernels/distance.h"

/* Coordinates are clamped to PC_CLAMP, and a point shorter than PC_UNCLAMPED was not. PC_UNDERFLOW
 * is more than can be lost where coordinates or their squares underflow. */
#define PC_CLAMP 1e15F
#define PC_UNCLAMPED 1e14F
#define PC_UNDERFLOW 1e-15F

/* A point rounded to shorts is (dims + 1) / 2 words of two shorts, then these two floats: x is
 * about step * shorts, and the square is at most |x|^2. A panel holds the same for panel_width
 * centres, a word at a time. Where it has no centre, it holds zeros and the square PC_NO_CENTER. */
enum { PC_SHORT_STEP, PC_SHORT_SQUARE, PC_SHORT_TERMS };
#define PC_NO_CENTER 1e37F

/* One item for each point, with room up to a whole panel. */
typedef struct pc_two_nearest {
    int32_t *places; /* of the centre that looks nearest */
    float *lowers;   /* bounds on the distance to it */
    float *uppers;
    float *seconds; /* a lower bound for all the other centres */
} pc_two_nearest;

/* What the float kernel needs of a frame. */
typedef struct pc_float_frame {
    const pc_norm *norm;
    const float *box;
    float box_length;
    float slack;
} pc_float_frame;

typedef struct pc_assign_kernels {
    /* Each rounds (point - origin) * scale for `count` packed points. `scratch` has dims floats. */
    void (*round_to_floats)(const double *points, int64_t count, const double *origin, double scale,
                            int64_t dims, float *out);
    void (*round_to_shorts)(const double *points, int64_t count, const double *origin, double scale,
                            int64_t dims, float *scratch, float *out);

    /* Each compares the rounded points numbered in `which` with all the centres given. Float
     * centres are packed, and `scratch` has room for a panel. */
    void (*nearest_by_floats)(const pc_float_frame *frame, const float *points,
                              const int32_t *which, int64_t count, const float *centers,
                              int64_t center_count, float *scratch, const pc_two_nearest *out);
    void (*nearest_by_shorts)(int64_t dims, const float *points, const int32_t *which,
                              int64_t count, const float *panels, int64_t panel_count,
                              const pc_two_nearest *out);

    /* A lower bound on the squared distance from one point to each centre. */
    void (*short_bounds)(int64_t dims, const float *point, const float *panels, int64_t panel_count,
                         float *out);

    /* Raises each upper bound by its label's drift, and lowers each row of `lowers`, `stride`
     * apart, by its group's. */
    void (*loosen)(const int32_t *labels, const float *drifts, const float *group_drifts,
                   int64_t groups, int64_t count, float *uppers, float *lowers, int64_t stride);

    /* The places where some row of `lowers` is not above the upper bound, ascending. Both are
     * readable up to a whole panel, and `places` is writable. Returns how many. */
    int64_t (*doubtful)(const float *uppers, const float *lowers, int64_t groups, int64_t stride,
                        int64_t count, int32_t *places);
} pc_assign_kernels;

#endif
