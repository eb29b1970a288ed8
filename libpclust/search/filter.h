/* Cheap bounds on reduced distances, from points rounded to floats or to bytes.
 *
 * Points are first moved into a frame where typical ones have a length near 1, so that neither a
 * far origin nor the data's units cost precision. Bounds are in the frame's units, and hold for the
 * canonical distance. The frame affects only how tight they are, so ranks need not share it.
 */
#ifndef PC_SEARCH_FILTER_H
#define PC_SEARCH_FILTER_H

#include "data/points.h"

typedef struct pc_frame {
    pc_norm norm;
    const pc_filter_kernels *kernels;
    double *origin;
    double scale;         /* a power of two */
    double reduced_scale; /* what it does to reduced distances */
    float *box;
    float box_length;
    float slack; /* covers the relative error of a float sum over the axes */
} pc_frame;

pc_frame pc_frame_fit(pc_job *job, const pc_points *points);
void pc_frame_free(pc_job *job, pc_frame *frame);

/* A reduced distance in the frame's units, rounded up. */
static inline float pc_frame_limit(const pc_frame *frame, double reduced)
{
    const double scaled = pc_lesser(pc_greater(reduced * frame->reduced_scale, -1), 1e38);
    return scaled < 1e38 ? (float)(scaled + fabs(scaled) * 0x1p-22 + 1e-37) : INFINITY;
}

/* Floats. A narrowed point takes this many, and those past its axes must stay zero. */
static inline int64_t pc_narrow_length(const pc_frame *frame)
{
    return pc_round_up(frame->norm.dims + PC_MOST_PANEL_WIDTH, 16);
}

/* Returns the point's error, which the functions below take when it is the query. */
float pc_narrow(const pc_frame *frame, const double *point, float *narrowed);

void pc_float_panels_put(const pc_frame *frame, float *panels, int64_t place,
                         const float *narrowed);

typedef struct pc_interval {
    float lower;
    float upper;
} pc_interval;

/* Where a pair's distance lies, given its float fold. */
pc_interval pc_fold_interval(const pc_frame *frame, float fold, float error);

/* The largest float fold of any pair whose distance is at most `limit`. */
float pc_fold_limit(const pc_frame *frame, float limit, float error);

#endif
