/* Below, u = 2^-24 is a float's rounding error, and x and y are points in the frame.
 *
 * Coordinates are clamped so that squares cannot overflow. Clamping never moves two points apart,
 * so lower bounds survive it; an upper bound is infinite wherever it may have happened.
 */
#include "search/filter.h"

#include "base/sort.h"

enum { FRAME_SAMPLE = 512, FEWEST_BYTE_DIMS = 12, MOST_BYTE_DIMS = 1 << 15 };

static const float clamp = 1e15F;
static const float unclamped = 1e14F;

/* More than can be lost where coordinates or their squares underflow. */
static const float underflow = 1e-15F;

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
                      .slack = (float)(norm->dims + 32) * 0x1p-23F,
                      .words = pc_divide_up(norm->dims, 4)};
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

bool pc_bytes_suit(const pc_norm *norm)
{
    return norm->fold == PC_FOLD_SQUARES && norm->box == NULL && norm->dims >= FEWEST_BYTE_DIMS &&
           norm->dims <= MOST_BYTE_DIMS;
}

/* With x' and y' for the rounded points, whose dot product is exact in integers,
 *     |x.y - x'.y'| = |(x - x').y + x'.(y - y')| <= error(x) length(y) + length(x) error(y).
 * The kernel puts the largest such x.y into |x|^2 + |y|^2 - 2 x.y. Its own few roundings are at
 * most 16u (|x|^2 + |y|^2), which the slack taken off each square covers. */
pc_rounding pc_round(const pc_frame *frame, const double *point, float *narrowed, int8_t *bytes)
{
    const int64_t dims = frame->norm.dims;
    const float square =
        frame->kernels->narrow(point, frame->origin, frame->scale, clamp, dims, narrowed);
    pc_rounding rounding;
    frame->kernels->round(narrowed, dims, bytes, &rounding);
    const float length = sqrtf(square) * (1 + 0x1p-21F);
    rounding.error = sqrtf(rounding.error) * (1 + frame->slack) + 0x1p-21F * length + underflow;
    rounding.length = length + rounding.error;
    rounding.square = square * (1 - 0x1p-18F);
    return rounding;
}

static float *panel_of(const pc_frame *frame, const void *panels, int64_t place)
{
    const int64_t lane = place & (frame->kernels->panel_width - 1);
    return (float *)panels + (place - lane) * (frame->words + PC_PANEL_TERMS) + lane;
}

float pc_byte_upper(const pc_frame *frame, float lower, const pc_rounding *query,
                    const void *panels, int64_t place)
{
    const int64_t width = frame->kernels->panel_width;
    const float *terms = panel_of(frame, panels, place) + frame->words * width;
    const float error = terms[width];
    const float length = terms[2 * width];
    const float both = query->length + length;
    if (!(both < unclamped))
        return INFINITY;
    return lower + 4 * (query->error * length + query->length * error) + 0x1p-16F * both * both;
}

struct packing {
    const pc_frame *frame;
    const pc_points *points;
    void *panels;
    int64_t stride; /* of each worker's scratch */
    double *rows;
    float *narrowed;
    uint32_t *words;
};

static void pack_bytes(void *context, int64_t first, int64_t end, int worker)
{
    const struct packing *packing = context;
    const pc_frame *frame = packing->frame;
    const int64_t width = frame->kernels->panel_width;
    const int64_t word_count = frame->words;
    const uint32_t offsets = 0x01010101U * (uint32_t)frame->kernels->byte_offset;
    uint32_t *words = packing->words + worker * packing->stride;
    memset(panel_of(frame, packing->panels, (end - 1) & -width), 0,
           (size_t)pc_byte_panels_size(frame, 1));
    for (int64_t place = first; place < end; place++) {
        const double *point =
            pc_point(packing->points, place, packing->rows + worker * packing->stride);
        const pc_rounding rounding =
            pc_round(frame, point, packing->narrowed + worker * packing->stride, (int8_t *)words);
        float *column = panel_of(frame, packing->panels, place);
        for (int64_t word = 0; word < word_count; word++, column += width) {
            /* Four additions of bytes, with no carry between them. */
            const uint32_t low = (words[word] & 0x7F7F7F7FU) + (offsets & 0x7F7F7F7FU);
            const uint32_t sum = low ^ ((words[word] ^ offsets) & 0x80808080U);
            memcpy(column, &sum, sizeof sum);
        }
        column[0] = rounding.step;
        column[width] = rounding.error;
        column[2 * width] = rounding.length;
        column[3 * width] = rounding.square;
    }
}

void *pc_byte_panels(pc_job *job, const pc_frame *frame, const pc_points *points)
{
    const int64_t count = points->rows.count;
    struct packing packing = {.frame = frame, .points = points, .stride = pc_narrow_length(frame)};
    packing.panels = pc_alloc(job, pc_byte_panels_size(frame, count), 1);
    packing.rows = pc_alloc(job, job->threads * packing.stride, sizeof(double));
    packing.narrowed = pc_alloc_zero(job, job->threads * packing.stride, sizeof(float));
    packing.words = pc_alloc(job, job->threads * packing.stride, sizeof(uint32_t));
    pc_parallel(job, NULL, count, 8 * PC_MOST_PANEL_WIDTH, pack_bytes, &packing);
    pc_free(job, packing.rows);
    pc_free(job, packing.narrowed);
    pc_free(job, packing.words);
    return packing.panels;
}
