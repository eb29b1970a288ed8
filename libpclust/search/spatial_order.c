/* The order of a k-d tree's points: ranges are split along their widest axis, at a power of two
 * times the leaf size. */
#include "search/search.h"

enum { FEWEST_SAMPLED = 10, MOST_SAMPLED = 128, MOST_BINS = 256 };

struct range {
    int64_t first;
    int64_t count;
};

/* One worker's. */
struct scratch {
    double *axes;     /* four values for each */
    pc_entry *middle; /* the points in the bin that a split falls in */
    int64_t capacity;
    char padding[40]; /* to a cache line */
};

struct ordering {
    pc_job *job;
    const pc_points *points;
    int32_t *order;
    int32_t *spare;
    uint8_t *bins;
    struct range *ranges;
    struct range *halves; /* for each of them; NULL to order the ranges completely */
    struct scratch *scratch;
};

struct direction {
    int64_t axis;
    double mean;
    double deviation;
};

/* By the variance of a sample. */
static struct direction widest_direction(const pc_points *points, const int32_t *order,
                                         int64_t count, double *scratch)
{
    const int64_t dims = points->norm.dims;
    double *restrict pivot = scratch + dims;
    double *restrict sums = pivot + dims;
    double *restrict squares = sums + dims;
    const int64_t sampled =
        pc_min(pc_max(count / 32, FEWEST_SAMPLED + dims / 2), pc_min(count, MOST_SAMPLED));
    const int64_t step = count / sampled;
    pc_point_copy(points, order[0], pivot);
    memset(sums, 0, 2 * (size_t)dims * sizeof *sums);
    for (int64_t i = 1; i < sampled; i++) {
        const double *point = pc_point(points, order[i * step], scratch);
        for (int64_t axis = 0; axis < dims; axis++) {
            const double offset = point[axis] - pivot[axis];
            sums[axis] += offset;
            squares[axis] += offset * offset;
        }
    }
    int64_t widest = 0;
    for (int64_t axis = 0; axis < dims; axis++) {
        squares[axis] = squares[axis] * (double)sampled - sums[axis] * sums[axis];
        widest = squares[axis] > squares[widest] ? axis : widest;
    }
    return (struct direction){widest, pivot[widest] + sums[widest] / (double)sampled,
                              sqrt(pc_greater(squares[widest], 0)) / (double)sampled};
}

/* Gives each point a bin by its coordinate, and returns the bin in which the place `half` falls,
 * with the number of points before that bin and in it. */
static int find_middle_bin(const pc_points *view, const int32_t *order, int64_t count, int64_t half,
                           struct direction direction, uint8_t *bins, struct range *middle)
{
    const pc_points points = *view; /* a copy, which the stores below cannot alias */
    const int bin_count = (int)pc_min(count / 2, MOST_BINS);
    const double low = direction.mean - 2 * direction.deviation;
    const double scale = bin_count / (4 * direction.deviation + 1e-300);
    const double last = bin_count - 1;
    int32_t sizes[MOST_BINS];
    memset(sizes, 0, (size_t)bin_count * sizeof *sizes);
    for (int64_t i = 0; i < count; i++) {
        const double place =
            pc_lesser((pc_point_coordinate(&points, order[i], direction.axis) - low) * scale, last);
        const int bin = (int)pc_max((int64_t)pc_greater(place, -1e9), 0);
        bins[i] = (uint8_t)bin;
        sizes[bin]++;
    }
    int bin = 0;
    int64_t before = 0;
    for (; before + sizes[bin] <= half; bin++)
        before += sizes[bin];
    *middle = (struct range){before, sizes[bin]};
    return bin;
}

/* Returns the size of the first half. Only the few points in the middle bin are compared. */
static int64_t split(const struct ordering *ordering, struct range range, int worker)
{
    struct scratch *scratch = &ordering->scratch[worker];
    int32_t *order = ordering->order + range.first;
    int32_t *spare = ordering->spare + range.first;
    uint8_t *bins = ordering->bins + range.first;
    int64_t half = PC_LEAF;
    while (2 * half < range.count)
        half *= 2;
    const struct direction direction =
        widest_direction(ordering->points, order, range.count, scratch->axes);
    struct range middle;
    const int middle_bin =
        find_middle_bin(ordering->points, order, range.count, half, direction, bins, &middle);

    /* Every point is written to both sides, and only its own side moves on. The places that get
     * written in vain are the middle's, which has at least one. */
    scratch->middle = pc_reserve(ordering->job, scratch->middle, pc_max(middle.count, 64),
                                 &scratch->capacity, sizeof(pc_entry));
    pc_entry *entries = scratch->middle;
    for (int64_t i = 0, near = 0, far = range.count - 1, between = 0; i < range.count; i++) {
        const int32_t point = order[i];
        const int bin = bins[i];
        spare[near] = spare[far] = point;
        near += bin < middle_bin;
        far -= bin > middle_bin;
        if (bin == middle_bin)
            entries[between++] =
                (pc_entry){pc_point_coordinate(ordering->points, point, direction.axis), point};
    }
    pc_select(entries, middle.count, half - middle.first);
    for (int64_t i = 0; i < middle.count; i++)
        spare[middle.first + i] = (int32_t)entries[i].id;
    pc_copy(order, spare, range.count, sizeof *order);
    return half;
}

static void order_completely(const struct ordering *ordering, struct range whole, int worker)
{
    while (whole.count > PC_LEAF) {
        const int64_t half = split(ordering, whole, worker);
        order_completely(ordering, (struct range){whole.first, half}, worker);
        whole = (struct range){whole.first + half, whole.count - half};
    }
}

static void order_ranges(void *context, int64_t first, int64_t end, int worker)
{
    const struct ordering *ordering = context;
    for (int64_t i = first; i < end; i++) {
        const struct range whole = ordering->ranges[i];
        if (ordering->halves == NULL) {
            order_completely(ordering, whole, worker);
            continue;
        }
        const int64_t half = whole.count > PC_LEAF ? split(ordering, whole, worker) : whole.count;
        ordering->halves[2 * i] = (struct range){whole.first, half};
        ordering->halves[2 * i + 1] = (struct range){whole.first + half, whole.count - half};
    }
}

int32_t *pc_spatial_order(pc_job *job, const pc_points *points)
{
    const int64_t count = points->rows.count;
    struct ordering ordering = {job,
                                points,
                                pc_alloc(job, count, sizeof(int32_t)),
                                pc_alloc(job, count, sizeof(int32_t)),
                                pc_alloc(job, count, 1),
                                .scratch =
                                    pc_alloc_zero(job, job->threads, sizeof(struct scratch))};
    for (int worker = 0; worker < job->threads; worker++)
        ordering.scratch[worker].axes = pc_alloc(job, 4 * points->norm.dims, sizeof(double));
    for (int32_t point = 0; point < count; point++)
        ordering.order[point] = point;

    /* The top is split a level at a time, until there are enough ranges to keep all threads busy.
     */
    ordering.ranges = pc_duplicate(job, &(struct range){0, count}, 1, sizeof(struct range));
    int64_t range_count = 1;
    while (job->threads > 1 && range_count < 8 * job->threads && count / range_count > 512) {
        ordering.halves = pc_alloc(job, 2 * range_count, sizeof(struct range));
        pc_parallel(job, NULL, range_count, 1, order_ranges, &ordering);
        pc_free(job, ordering.ranges);
        ordering.ranges = ordering.halves;
        range_count *= 2;
    }
    ordering.halves = NULL;
    pc_parallel(job, "building a tree", range_count, 1, order_ranges, &ordering);

    for (int worker = 0; worker < job->threads; worker++) {
        pc_free(job, ordering.scratch[worker].axes);
        pc_free(job, ordering.scratch[worker].middle);
    }
    pc_free(job, ordering.scratch);
    pc_free(job, ordering.ranges);
    pc_free(job, ordering.spare);
    pc_free(job, ordering.bins);
    return ordering.order;
}
