/* Building the PCL-tree, a level at a time. Points stay where they are until the end: only a sample
 * of each node's goes to the node's first rank, which finds the cut. Moving the 2-means boundary to
 * a quantile keeps the shares equal, however the data is clustered or sorted. */
#include "spread/partition.h"

#include "spread/gather.h"

enum { MOST_SAMPLED = 4096, FEWEST_SAMPLED = 256 };

struct range {
    int32_t first;
    int32_t end;
};

static pc_entry project(const pc_partition *partition, int node, const pc_points *points,
                        int64_t point, double *scratch)
{
    const int64_t dims = points->norm.dims;
    pc_entry projection = {0,
                           (int64_t)(pc_hash(2, (uint64_t)pc_row_id(&points->rows, point)) >> 1)};
    if (partition->directions == NULL) {
        projection.key = pc_point_coordinate(points, point, partition->cuts[node].axis);
        return projection;
    }
    const double *values = pc_point(points, point, scratch);
    const double *direction = partition->directions + node * dims;
    double lanes[8] = {0};
    int64_t axis = 0;
    for (; axis + 8 <= dims; axis += 8)
        for (int lane = 0; lane < 8; lane++)
            lanes[lane] += values[axis + lane] * direction[axis + lane];
    for (; axis < dims; axis++)
        projection.key += values[axis] * direction[axis];
    for (int lane = 0; lane < 8; lane++)
        projection.key += lanes[lane];
    return projection;
}

struct descent {
    const pc_partition *partition;
    const pc_points *points;
    struct range *ranges;
    int levels; /* to go down */
    int64_t stride;
    double *scratch;
};

static void descend_points(void *context, int64_t first, int64_t end, int worker)
{
    const struct descent *descent = context;
    for (int64_t point = first; point < end; point++) {
        struct range range = descent->ranges[point];
        for (int level = 0; level < descent->levels && range.end - range.first > 1; level++) {
            const int node = pc_middle_rank(range.first, range.end);
            const bool near = pc_before(project(descent->partition, node, descent->points, point,
                                                descent->scratch + worker * descent->stride),
                                        descent->partition->cuts[node].at);
            range = (struct range){near ? range.first : node, near ? node : range.end};
        }
        descent->ranges[point] = range;
    }
}

static struct descent start_descent(pc_job *job, const pc_partition *partition,
                                    const pc_points *points, int levels)
{
    struct descent descent = {partition, points, NULL, levels, pc_round_up(points->norm.dims, 8),
                              NULL};
    descent.ranges = pc_alloc(job, points->rows.count, sizeof *descent.ranges);
    descent.scratch = pc_alloc(job, job->threads * descent.stride, sizeof(double));
    for (int64_t point = 0; point < points->rows.count; point++)
        descent.ranges[point] = (struct range){0, job->ranks};
    return descent;
}

static void descend(pc_job *job, struct descent *descent)
{
    pc_parallel(job, NULL, descent->points->rows.count, 16 * pc_points_per_block(descent->points),
                descend_points, descent);
}

static int32_t *finish_descent(pc_job *job, struct descent *descent)
{
    int32_t *homes = pc_alloc(job, descent->points->rows.count, sizeof *homes);
    for (int64_t point = 0; point < descent->points->rows.count; point++)
        homes[point] = descent->ranges[point].first;
    pc_free(job, descent->ranges);
    pc_free(job, descent->scratch);
    return homes;
}

int32_t *pc_partition_homes(pc_job *job, const pc_partition *partition, const pc_points *points)
{
    struct descent descent = start_descent(job, partition, points, INT32_MAX);
    descend(job, &descent);
    return finish_descent(job, &descent);
}

/* Collective. Returns the sample of the node whose first rank this is. */
static pc_points collect_samples(pc_job *job, const struct descent *descent, int64_t per_rank,
                                 int level)
{
    const pc_points *points = descent->points;
    const double wanted = (double)pc_min(pc_max(per_rank, FEWEST_SAMPLED), MOST_SAMPLED);
    int32_t *chosen = pc_alloc(job, points->rows.count, sizeof *chosen);
    int32_t *leaders = pc_alloc(job, points->rows.count, sizeof *leaders);
    int64_t count = 0;
    for (int32_t point = 0; point < points->rows.count; point++) {
        const struct range range = descent->ranges[point];
        const uint64_t lot =
            pc_hash(pc_hash(3, (uint64_t)pc_row_id(&points->rows, point)), (uint64_t)level);
        const double in_node = (double)per_rank * (range.end - range.first);
        chosen[count] = point;
        leaders[count] = range.first;
        count += range.end - range.first > 1 &&
                 (double)(int64_t)(lot >> 11) * 0x1p-53 * in_node < wanted;
    }
    pc_route route = pc_route_plan(job, leaders, count);
    const pc_points sample = pc_points_send(job, points, &route, chosen);
    pc_route_free(job, &route);
    pc_free(job, chosen);
    pc_free(job, leaders);
    return sample;
}

/* Sets the node's entries in a partition that is otherwise zero. */
static void find_cut(pc_job *job, pc_partition *found, struct range range, const pc_points *sample)
{
    const int64_t dims = sample->norm.dims;
    const int node = pc_middle_rank(range.first, range.end);
    double *centers = pc_rough_centers(job, sample, 2);
    int64_t widest = 0;
    for (int64_t axis = 0; axis < dims; axis++) {
        centers[axis] -= centers[dims + axis];
        widest = fabs(centers[axis]) > fabs(centers[widest]) ? axis : widest;
    }
    found->cuts[node].axis = found->directions ? -1 : widest;
    if (found->directions != NULL)
        pc_copy(found->directions + node * dims, centers, dims, sizeof *centers);

    const int64_t count = sample->rows.count;
    pc_entry *projections = pc_alloc(job, count, sizeof *projections);
    for (int64_t i = 0; i < count; i++)
        projections[i] = project(found, node, sample, i, centers);
    const int64_t place = count * (node - range.first) / (range.end - range.first);
    pc_select(projections, count, place);
    found->cuts[node].at = projections[place];
    pc_free(job, projections);
    pc_free(job, centers);
}

/* Collective. `found` holds the cuts that this rank has found, and zeros for all others. */
static void share_cuts(pc_job *job, const pc_partition *found, pc_partition *partition,
                       int64_t dims)
{
    pc_copy(partition->cuts, found->cuts, job->ranks, sizeof(pc_cut));
    pc_share(job, partition->cuts, job->ranks * (int64_t)sizeof(pc_cut) / 8);
    if (found->directions == NULL)
        return;
    pc_copy(partition->directions, found->directions, job->ranks * dims, sizeof(double));
    pc_share(job, partition->directions, job->ranks * dims);
}

static pc_partition blank_partition(pc_job *job, const pc_norm *norm)
{
    pc_partition partition = {.ranks = job->ranks,
                              .cuts = pc_alloc_zero(job, job->ranks, sizeof(pc_cut))};
    if (!pc_cuts_follow_axes(norm))
        partition.directions = pc_alloc_zero(job, job->ranks * norm->dims, sizeof(double));
    return partition;
}

pc_placement pc_place_points(pc_job *job, const pc_points *points)
{
    const int64_t per_rank = pc_reduce_one(job, PC_SUM, points->rows.count) / job->ranks;
    pc_placement placement = {.partition = blank_partition(job, &points->norm)};
    pc_partition found = blank_partition(job, &points->norm);
    struct descent descent = start_descent(job, &placement.partition, points, 1);
    struct range own = {0, job->ranks};
    for (int level = 0; (job->ranks - 1) >> level > 0; level++) {
        const pc_points sample = collect_samples(job, &descent, per_rank, level);
        if (sample.rows.count > 0)
            find_cut(job, &found, own, &sample);
        pc_points_free(job, &sample);
        share_cuts(job, &found, &placement.partition, points->norm.dims);
        descend(job, &descent);
        const int node = pc_middle_rank(own.first, own.end);
        own = job->rank < node ? (struct range){own.first, node} : (struct range){node, own.end};
    }
    pc_free(job, found.cuts);
    pc_free(job, found.directions);

    int32_t *homes = finish_descent(job, &descent);
    placement.route = pc_route_plan(job, homes, points->rows.count);
    pc_free(job, homes);
    placement.held = pc_points_send(job, points, &placement.route, NULL);
    pc_partition_cover(job, &placement.partition, &placement.held);
    return placement;
}
