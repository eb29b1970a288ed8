/* The order of a k-d tree's points: ranges are split along their widest axis, at a power of two
 * times the leaf size. */
#include "search/search.h"

enum { FEWEST_SAMPLED = 12, MOST_SAMPLED = 128 };

struct range {
    int64_t first;
    int64_t count;
};

struct ordering {
    const pc_points *points;
    pc_entry *entries; /* each point's coordinate on the axis in hand, and its number */
    struct range *ranges;
    struct range *halves; /* for each of them; NULL to order the ranges completely */
    int64_t stride;
    double *scratch;
};

/* By the variance of a sample. */
static int64_t widest_axis(const pc_points *points, const pc_entry *entries, int64_t count,
                           double *scratch)
{
    const int64_t dims = points->norm.dims;
    double *restrict pivot = scratch + dims;
    double *restrict sums = pivot + dims;
    double *restrict squares = sums + dims;
    const int64_t sampled = pc_min(pc_max(count / 16, FEWEST_SAMPLED), MOST_SAMPLED);
    pc_point_copy(points, entries[0].id, pivot);
    memset(sums, 0, 2 * (size_t)dims * sizeof *sums);
    for (int64_t i = 1; i < sampled; i++) {
        const double *point = pc_point(points, entries[i * (count / sampled)].id, scratch);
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
    return widest;
}

/* Returns the size of the first half. */
static int64_t split(const struct ordering *ordering, struct range range, int worker)
{
    const pc_points points = *ordering->points; /* a copy, which the stores below cannot alias */
    pc_entry *entries = ordering->entries + range.first;
    const int64_t axis =
        widest_axis(&points, entries, range.count, ordering->scratch + worker * ordering->stride);
    for (int64_t i = 0; i < range.count; i++)
        entries[i].key = pc_point_coordinate(&points, entries[i].id, axis);
    int64_t half = PC_LEAF;
    while (2 * half < range.count)
        half *= 2;
    pc_select(entries, range.count, half);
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
    struct ordering ordering = {.points = points,
                                .stride = pc_round_up(4 * points->norm.dims + 8, 8)};
    ordering.entries = pc_alloc(job, count, sizeof *ordering.entries);
    ordering.scratch = pc_alloc(job, job->threads * ordering.stride, sizeof(double));
    for (int64_t point = 0; point < count; point++)
        ordering.entries[point].id = point;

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

    int32_t *order = pc_alloc(job, count, sizeof *order);
    for (int64_t place = 0; place < count; place++)
        order[place] = (int32_t)ordering.entries[place].id;
    pc_free(job, ordering.ranges);
    pc_free(job, ordering.scratch);
    pc_free(job, ordering.entries);
    return order;
}
