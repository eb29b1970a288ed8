/* Below, u = 2^-24 is a float's rounding error, and x and y are points in the frame.
 *
 * Coordinates are clamped so that squares cannot overflow. Clamping never moves two points apart,
 * so lower bounds survive it; an upper bound is infinite wherever it may have happened.
 */
#include "search/filter.h"

#include "base/sort.h"

enum { FRAME_SAMPLE = 512 };

static const float clamp = PC_CLAMP;
static const float unclamped = PC_UNCLAMPED;
static const float underflow = PC_UNDERFLOW;

static void average(const pc_points *points, const pc_entry *sample, int64_t count, double *scratch,
                    double *mean)
{
    const int64_t dims = points->norm.dims;
    memset(mean, 0, (size_t)dims * sizeof *mean);
    for (int64_t i = 0; i < count; i++) {
        const double *point = pc_point(points, sample[i].id, scratch);
        for (int64_t axis = 0; axis < dims; axis++)
            mean[axis] += point[axis];
    }
    for (int64_t axis = 0; axis < dims && count > 0; axis++)
        mean[axis] /= (double)count;
}

/* The mean of a sample, less its farthest eighth, which outliers cannot drag away. Returns the
 * reduced distance from it that is typical. */
static double find_origin(pc_job *job, const pc_points *points, double *origin)
{
    const int64_t count = pc_min(points->rows.count, FRAME_SAMPLE);
    const int64_t kept = count - count / 8;
    pc_entry sample[FRAME_SAMPLE] = {{0}};
    for (int64_t i = 0; i < count; i++)
        sample[i].id = i * points->rows.count / count;
    double *scratch = pc_alloc(job, points->norm.dims, sizeof *scratch);
    average(points, sample, count, scratch, origin);
    for (int round = 0; round < 2; round++) {
        for (int64_t i = 0; i < count; i++)
            sample[i].key = pc_distance(points, pc_point(points, sample[i].id, scratch), origin);
        pc_sort(sample, count);
        if (round == 0)
            average(points, sample, kept, scratch, origin);
    }
    pc_free(job, scratch);
    return sample[pc_max(kept - 1, 0)].key;
}

pc_frame pc_frame_fit(pc_job *job, const pc_points *points)
{
    const pc_norm *norm = &points->norm;
    pc_frame frame = {.norm = *norm,
                      .kernels = points->kernels->filter,
                      .origin = pc_alloc(job, norm->dims, sizeof(double)),
                      .slack = (float)(norm->dims + 32) * 0x1p-23F};
    const double reduced = find_origin(job, points, frame.origin);
    const bool squares = norm->fold == PC_FOLD_SQUARES;
    const double typical = squares ? sqrt(reduced) : reduced;
    frame.scale = typical > 1e-140 ? ldexp(1, -ilogb(typical)) : 1;
    frame.reduced_scale = squares ? frame.scale * frame.scale : frame.scale;
    if (norm->box == NULL)
        return frame;

    frame.box = pc_alloc(job, norm->dims, sizeof *frame.box);
    for (int64_t axis = 0; axis < norm->dims; axis++) {
        const double period = norm->box[axis] * frame.scale;
        frame.box[axis] = period < unclamped ? (float)period : INFINITY;
        if (norm->box[axis] < INFINITY)
            frame.box_length += frame.box[axis];
    }
    return frame;
}

void pc_frame_free(pc_job *job, pc_frame *frame)
{
    pc_free(job, frame->origin);
    pc_free(job, frame->box);
}

/* Let D be the distance, not squared, and |.| its norm. Narrowing moves x by at most u|x|, and y by
 * u|y| <= u(|x| + D + |box|). Subtracting and wrapping add u(D + 3|box|) at most, and folding a
 * relative error that the slack covers along with the terms in D. So the fold's root lies within
 * slack * D + error of D, for an error of 2u|x| + 4u|box|; twice that is returned. */
float pc_narrow(const pc_frame *frame, const double *point, float *narrowed)
{
    const int64_t dims = frame->norm.dims;
    const float square =
        frame->kernels->narrow(point, frame->origin, frame->scale, clamp, dims, narrowed);
    /* The other norms are at most sqrt(dims) times the Euclidean one. */
    const float length = sqrtf(frame->norm.fold == PC_FOLD_SUM ? square * (float)dims : square);
    if (!(length < unclamped))
        return INFINITY;
    return 0x1p-22F * (length + 2 * frame->box_length) + underflow;
}

void pc_float_panels_put(const pc_frame *frame, float *panels, int64_t place, const float *narrowed)
{
    const int64_t width = frame->kernels->panel_width;
    const int64_t lane = place & (width - 1);
    float *column = panels + (place - lane) * frame->norm.dims + lane;
    for (int64_t axis = 0; axis < frame->norm.dims; axis++)
        column[axis * width] = narrowed[axis];
}

pc_interval pc_fold_interval(const pc_frame *frame, float fold, float error)
{
    const bool squares = frame->norm.fold == PC_FOLD_SQUARES;
    const float root = squares ? sqrtf(fold) : fold;
    const float below = (root - error) * (1 - frame->slack);
    const float lower = below > 0 ? (below < clamp ? below : clamp) : 0;
    const float upper = root < unclamped ? (root + error) * (1 + 2 * frame->slack) : INFINITY;
    return squares ? (pc_interval){lower * lower, upper * upper} : (pc_interval){lower, upper};
}

float pc_fold_limit(const pc_frame *frame, float limit, float error)
{
    if (limit < 0)
        return -1;
    const bool squares = frame->norm.fold == PC_FOLD_SQUARES;
    const float root = (squares ? sqrtf(limit) : limit) * (1 + frame->slack) + error;
    return squares ? root * root : root;
}
