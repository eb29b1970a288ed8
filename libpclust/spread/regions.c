/* The regions around each rank's points, and the ranks that a search must therefore visit. */
#include "spread/partition.h"

enum { BALLS_IN_ALL = 256, FEWEST_BALLS = 4, MOST_BALLS = 64 };

/* An empty box has its least coordinates above its greatest. */
static double *own_box(pc_job *job, const pc_points *held)
{
    const int64_t dims = held->norm.dims;
    double *box = pc_alloc(job, 3 * dims, sizeof *box);
    for (int64_t axis = 0; axis < dims; axis++) {
        box[axis] = INFINITY;
        box[dims + axis] = -INFINITY;
    }
    for (int64_t point = 0; point < held->rows.count; point++) {
        const double *values = pc_point(held, point, box + 2 * dims);
        for (int64_t axis = 0; axis < dims; axis++) {
            box[axis] = pc_lesser(box[axis], values[axis]);
            box[dims + axis] = pc_greater(box[dims + axis], values[axis]);
        }
    }
    return box;
}

static double *box_of(const pc_partition *partition, int64_t dims, int first, int end)
{
    if (end - first == 1)
        return partition->rank_boxes + 2 * dims * first;
    return partition->node_boxes + 2 * dims * pc_middle_rank(first, end);
}

static const double *join_boxes(const pc_partition *partition, int64_t dims, int first, int end)
{
    double *box = box_of(partition, dims, first, end);
    if (end - first == 1)
        return box;
    const double *near = join_boxes(partition, dims, first, pc_middle_rank(first, end));
    const double *far = join_boxes(partition, dims, pc_middle_rank(first, end), end);
    for (int64_t axis = 0; axis < dims; axis++) {
        box[axis] = pc_lesser(near[axis], far[axis]);
        box[dims + axis] = pc_greater(near[dims + axis], far[dims + axis]);
    }
    return box;
}

void pc_partition_cover(pc_job *job, pc_partition *partition, const pc_points *held)
{
    const int64_t dims = held->norm.dims;
    double *box = own_box(job, held);
    partition->rank_boxes = pc_gather(job, box, 2 * dims, sizeof *box, NULL);
    partition->node_boxes = pc_alloc(job, 2 * dims * job->ranks, sizeof *box);
    join_boxes(partition, dims, 0, job->ranks);
    pc_free(job, box);
    if (partition->directions == NULL || job->ranks == 1)
        return;
    partition->ball_count = pc_min(pc_max(BALLS_IN_ALL / job->ranks, FEWEST_BALLS), MOST_BALLS);
    double *balls = pc_cover_with_balls(job, held, partition->ball_count, NULL);
    partition->balls =
        pc_gather(job, balls, partition->ball_count * (dims + 1), sizeof *balls, NULL);
    pc_free(job, balls);
}

/* One worker's. Its size keeps the next worker's out of its cache line. */
struct planner {
    pc_job *job;
    const pc_partition *partition;
    const pc_points *points;
    const double *thresholds;
    double *scratch; /* a point, then a corner of a box */
    pc_visits visits;
    int64_t capacities[2];
    char padding[48];
};

static double wrapped_gap(double a, double b, double period)
{
    return pc_lesser(fabs(a - b), period - fabs(a - b));
}

/* On each axis, no coordinate in the box has a smaller rounded gap than the one chosen here, since
 * rounding is monotonic; and the canonical fold of smaller gaps is no larger. No margin is needed.
 */
static bool box_in_reach(const struct planner *planner, const double *box, const double *point,
                         double threshold)
{
    const pc_norm *norm = &planner->points->norm;
    if (box[0] > box[norm->dims])
        return false;
    double *nearest = planner->scratch + norm->dims;
    for (int64_t axis = 0; axis < norm->dims; axis++) {
        const double low = box[axis];
        const double high = box[norm->dims + axis];
        nearest[axis] = pc_lesser(pc_greater(point[axis], low), high);
        if (norm->box == NULL || nearest[axis] == point[axis])
            continue;
        const double period = norm->box[axis];
        nearest[axis] =
            wrapped_gap(point[axis], low, period) < wrapped_gap(point[axis], high, period) ? low
                                                                                           : high;
    }
    return pc_distance(planner->points, point, nearest) <= threshold;
}

static bool any_ball_in_reach(const struct planner *planner, int rank, const double *point,
                              double threshold)
{
    const pc_partition *partition = planner->partition;
    const int64_t size = planner->points->norm.dims + 1;
    for (int64_t i = 0; i < partition->ball_count; i++)
        if (pc_ball_in_reach(planner->points,
                             partition->balls + (rank * partition->ball_count + i) * size, point,
                             threshold))
            return true;
    return partition->ball_count == 0;
}

static void plan_visits(struct planner *planner, int32_t number, const double *point, int first,
                        int end)
{
    pc_job *job = planner->job;
    const double threshold = planner->thresholds[number];
    const bool is_home = first <= job->rank && job->rank < end;
    const double *box = box_of(planner->partition, planner->points->norm.dims, first, end);
    if (!is_home && !box_in_reach(planner, box, point, threshold))
        return;
    if (end - first > 1) {
        plan_visits(planner, number, point, first, pc_middle_rank(first, end));
        plan_visits(planner, number, point, pc_middle_rank(first, end), end);
    } else if (!is_home && any_ball_in_reach(planner, first, point, threshold)) {
        pc_visits *visits = &planner->visits;
        const int64_t count = ++visits->count;
        visits->points =
            pc_reserve(job, visits->points, count, &planner->capacities[0], sizeof(int32_t));
        visits->ranks =
            pc_reserve(job, visits->ranks, count, &planner->capacities[1], sizeof(int32_t));
        visits->points[count - 1] = number;
        visits->ranks[count - 1] = first;
    }
}

static void plan_points(void *context, int64_t first, int64_t end, int worker)
{
    struct planner *planner = (struct planner *)context + worker;
    for (int64_t number = first; number < end; number++)
        if (planner->thresholds[number] >= 0)
            plan_visits(planner, (int32_t)number,
                        pc_point(planner->points, number, planner->scratch), 0,
                        planner->partition->ranks);
}

pc_visits pc_partition_visits(pc_job *job, const pc_partition *partition, const pc_points *points,
                              const double *thresholds)
{
    struct planner *planners = pc_alloc(job, job->threads, sizeof *planners);
    for (int worker = 0; worker < job->threads; worker++)
        planners[worker] =
            (struct planner){job, partition, points, thresholds,
                             .scratch = pc_alloc(job, 2 * points->norm.dims, sizeof(double))};
    pc_parallel(job, NULL, points->rows.count, 1024, plan_points, planners);

    int64_t total = 0;
    for (int worker = 0; worker < job->threads; worker++)
        total += planners[worker].visits.count;
    pc_visits all = {0, pc_alloc(job, total, sizeof(int32_t)),
                     pc_alloc(job, total, sizeof(int32_t))};
    for (int worker = 0; worker < job->threads; worker++) {
        const pc_visits *own = &planners[worker].visits;
        pc_copy(all.points + all.count, own->points, own->count, sizeof(int32_t));
        pc_copy(all.ranks + all.count, own->ranks, own->count, sizeof(int32_t));
        all.count += own->count;
        pc_free(job, own->points);
        pc_free(job, own->ranks);
        pc_free(job, planners[worker].scratch);
    }
    pc_free(job, planners);
    return all;
}
