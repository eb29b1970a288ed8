#include "spread/groups.h"

#include "search/assign.h"

enum { ITERATIONS = 3, SAMPLED_PER_CENTER = 32, FEWEST_SAMPLED = 1024 };

pc_points pc_points_sample(pc_job *job, const pc_points *points, int64_t wanted, int64_t total)
{
    const uint64_t limit =
        wanted >= total ? UINT64_MAX : UINT64_MAX / (uint64_t)total * (uint64_t)wanted;
    int64_t capacity = 0;
    int64_t count = 0;
    int32_t *chosen = pc_reserve(job, NULL, 64, &capacity, sizeof *chosen);
    for (int32_t point = 0; point < points->rows.count; point++) {
        if (pc_hash(pc_hash(1, (uint64_t)pc_row_id(&points->rows, point)), (uint64_t)total) > limit)
            continue;
        chosen = pc_reserve(job, chosen, count + 1, &capacity, sizeof *chosen);
        chosen[count++] = point;
    }
    const pc_points sample = pc_points_choose(job, points, chosen, count);
    pc_free(job, chosen);
    return sample;
}

/* Each next centre is the point at which a running sum of the distances to the centres so far
 * passes a scattered share of their total, as in k-means++. */
static void seed_centers(pc_job *job, const pc_points *sample, int64_t count, double *centers)
{
    const int64_t dims = sample->norm.dims;
    double *least = pc_alloc(job, sample->rows.count, sizeof *least);
    int64_t next = 0;
    for (int64_t center = 0; center < count; center++) {
        pc_point_copy(sample, next, centers + center * dims);
        double total = 0;
        for (int64_t i = 0; i < sample->rows.count; i++) {
            const double distance =
                pc_distance(sample, pc_packed_point(sample, i), centers + center * dims);
            least[i] = center == 0 ? distance : pc_lesser(least[i], distance);
            total += least[i];
        }
        double left = total * (double)(pc_hash(7, (uint64_t)center) >> 11) * 0x1p-53;
        for (next = 0; next + 1 < sample->rows.count && left >= least[next]; next++)
            left -= least[next];
    }
    pc_free(job, least);
}

static void move_to_means(const pc_points *sample, const int32_t *labels, int64_t count,
                          int64_t *sizes, double *centers)
{
    const int64_t dims = sample->norm.dims;
    memset(sizes, 0, (size_t)count * sizeof *sizes);
    for (int64_t i = 0; i < sample->rows.count; i++) {
        const double *point = pc_packed_point(sample, i);
        double *center = centers + labels[i] * dims;
        const double share = 1 / (double)++sizes[labels[i]];
        for (int64_t axis = 0; axis < dims; axis++)
            center[axis] += share * (point[axis] - center[axis]);
    }
}

double *pc_rough_centers(pc_job *job, const pc_points *points, int64_t count)
{
    const int64_t wanted = pc_max(SAMPLED_PER_CENTER * count, FEWEST_SAMPLED);
    const pc_points chosen = pc_points_sample(job, points, wanted, points->rows.count);
    const pc_points sample = pc_points_like(points, PC_F64, pc_points_pack(job, &chosen, PC_F64),
                                            chosen.rows.count, NULL, NULL);
    double *centers = pc_alloc(job, count * points->norm.dims, sizeof *centers);
    seed_centers(job, &sample, count, centers);

    const pc_points view = pc_points_like(points, PC_F64, centers, count, NULL, NULL);
    int32_t *labels = pc_alloc(job, sample.rows.count, sizeof *labels);
    double *distances = pc_alloc(job, sample.rows.count, sizeof *distances);
    int64_t *sizes = pc_alloc(job, count, sizeof *sizes);
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        pc_nearest_centers(job, &sample, &view, labels, distances);
        move_to_means(&sample, labels, count, sizes, centers);
    }
    pc_free(job, labels);
    pc_free(job, distances);
    pc_free(job, sizes);
    pc_free(job, sample.layout.first);
    pc_free(job, chosen.rows.places);
    return centers;
}

static double unsquared(const pc_norm *norm, double reduced)
{
    return norm->fold == PC_FOLD_SQUARES ? sqrt(reduced) : reduced;
}

double *pc_cover_with_balls(pc_job *job, const pc_points *points, int64_t count, int64_t *sizes)
{
    const int64_t dims = points->norm.dims;
    double *balls = pc_alloc_zero(job, count * (dims + 1), sizeof *balls);
    for (int64_t ball = 0; ball < count; ball++)
        balls[ball * (dims + 1) + dims] = -1;
    if (points->rows.count == 0)
        return balls;

    double *centers = pc_rough_centers(job, points, count);
    const pc_points view = pc_points_like(points, PC_F64, centers, count, NULL, NULL);
    int32_t *labels = pc_alloc(job, points->rows.count, sizeof *labels);
    double *distances = pc_alloc(job, points->rows.count, sizeof *distances);
    pc_nearest_centers(job, points, &view, labels, distances);
    for (int64_t ball = 0; ball < count; ball++)
        pc_point_copy(&view, ball, balls + ball * (dims + 1));
    for (int64_t point = 0; point < points->rows.count; point++) {
        double *radius = &balls[labels[point] * (dims + 1) + dims];
        *radius = pc_greater(*radius, unsquared(&points->norm, distances[point]));
        if (sizes != NULL)
            sizes[labels[point]]++;
    }
    pc_free(job, centers);
    pc_free(job, labels);
    pc_free(job, distances);
    return balls;
}

/* By the triangle inequality, a point of the ball is at least the centre's distance less the radius
 * away. Each of the three computed distances is within (dims + 2) * 2^-53 of the true one,
 * relatively, which is below 2^-28; or within 1e-150 where squares underflow. */
bool pc_ball_in_reach(const pc_points *space, const double *ball, const double *point,
                      double threshold)
{
    const double radius = ball[space->norm.dims];
    const double reach = (radius + unsquared(&space->norm, threshold)) * (1 + 0x1p-26) + 1e-149;
    return radius >= 0 && unsquared(&space->norm, pc_distance(space, ball, point)) <= reach;
}
