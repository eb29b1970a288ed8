/* A distance is a convex function of the difference between two points, so the distance between two
 * centres is at most the mean over the pairs of members, and that is at most the largest. The best
 * cost so far thus bounds the ball in which a better neighbour's centre must lie.
 *
 * In a periodic box that holds unless some pair's difference passes half a period. With all members
 * within r of their centres, every pair is then at least half a period less 4 r apart. For costs
 * that large, the triangle inequality widens the ball by 2 r instead. */
#include "hierarchy/members.h"

#include "hierarchy/pool.h"

enum { LAST = -1 };

struct member {
    double weight;
    int32_t next; /* a cluster's list starts with the point of its own slot */
    int32_t last; /* these three hold at the start of a list */
    int32_t count;
    int32_t depth;
};

/* One worker's copy of some clusters' members, by axis, followed by their weights. */
struct copy {
    double *values;
    int64_t capacity;
    pc_group group;
};

struct bench {
    struct copy own;
    struct copy other;
    int64_t own_stamp; /* the slot in `own`, with the number of clusters at that time */
    double *summaries;
    int64_t summary_capacity;
};

struct pc_members {
    pc_job *job;
    pc_clusters *clusters;
    const pc_points *model;
    pc_summary summary;
    double *points;
    double *centers;
    pc_pool *pool;
    struct member *lists;
    struct bench **benches;
    double rounding;    /* the most that one merge can move a centre from its true place */
    int32_t depth;      /* of the deepest cluster */
    double half_period; /* the least, or infinite */
    double *radii;      /* in a box: at least each cluster's farthest member from its centre */
    double radius;      /* the largest of them */

    /* While the table is filled. */
    struct copy all;
    int64_t *starts;
};

static double largest_magnitude(const double *values, int64_t count)
{
    double largest = 0;
    for (int64_t i = 0; i < count; i++)
        largest = pc_greater(largest, fabs(values[i]));
    return largest;
}

static void prepare_bounds(pc_members *members)
{
    const pc_norm *norm = &members->model->norm;
    double magnitude = largest_magnitude(members->points, members->clusters->slots * norm->dims);
    members->half_period = INFINITY;
    for (int64_t axis = 0; norm->box != NULL && axis < norm->dims; axis++) {
        members->half_period = pc_lesser(members->half_period, norm->box[axis] / 2);
        /* A period enters the rounding only where differences reach half of it. */
        magnitude =
            norm->box[axis] < 4 * magnitude ? pc_greater(magnitude, norm->box[axis]) : magnitude;
    }
    members->rounding = 0x1p-49 * (double)norm->dims * magnitude;
    if (norm->box != NULL)
        members->radii = pc_alloc_zero(members->job, members->clusters->slots, sizeof(double));
}

pc_members *pc_members_create(pc_clusters *clusters, const pc_points *model, double *coordinates)
{
    pc_job *job = clusters->job;
    const int64_t values = clusters->slots * model->norm.dims;
    pc_members *members = pc_alloc_zero(job, 1, sizeof *members);
    members->job = job;
    members->clusters = clusters;
    members->model = model;
    members->summary = pc_averages_roots(clusters->linkage, model->metric) ? PC_SUMMARY_SUM_OF_ROOTS
                       : clusters->linkage == PC_LINKAGE_COMPLETE          ? PC_SUMMARY_MAX
                                                                           : PC_SUMMARY_SUM;
    members->points = coordinates;
    members->centers = pc_duplicate(job, coordinates, values, sizeof(double));
    members->pool = pc_pool_create(clusters, model, members->centers);
    prepare_bounds(members);
    members->lists = pc_alloc(job, clusters->slots, sizeof *members->lists);
    for (int32_t slot = 0; slot < clusters->slots; slot++) {
        const double weight = clusters->linkage == PC_LINKAGE_AVERAGE ? clusters->weights[slot] : 1;
        members->lists[slot] = (struct member){weight, LAST, slot, 1, 0};
    }
    members->benches = pc_alloc(job, job->threads, sizeof(struct bench *));
    for (int worker = 0; worker < job->threads; worker++)
        members->benches[worker] = pc_alloc_zero(job, 1, sizeof(struct bench));
    return members;
}

static void free_members(pc_members *members)
{
    pc_job *job = members->job;
    for (int worker = 0; worker < job->threads; worker++) {
        pc_free(job, members->benches[worker]->own.values);
        pc_free(job, members->benches[worker]->other.values);
        pc_free(job, members->benches[worker]->summaries);
        pc_free(job, members->benches[worker]);
    }
    pc_free(job, members->benches);
    pc_free(job, members->lists);
    pc_free(job, members->radii);
    pc_free(job, members->points);
    pc_free(job, members->all.values);
    pc_free(job, members->starts);
    pc_free(job, members);
}

/* Empties `copy`, with room for `count` points. */
static inline void clear_copy(const pc_members *members, struct copy *copy, int64_t count)
{
    const int64_t dims = members->model->norm.dims;
    if (count + PC_PANEL > copy->capacity) {
        pc_free(members->job, copy->values);
        copy->capacity = pc_max(count + PC_PANEL, 2 * copy->capacity + PC_PANEL);
        copy->values = pc_alloc_zero(members->job, (dims + 1) * copy->capacity, sizeof(double));
    }
    copy->group = (pc_group){copy->values, copy->capacity, copy->values + dims * copy->capacity, 0};
}

static inline void append_cluster(const pc_members *members, struct copy *copy, int32_t slot)
{
    const int64_t dims = members->model->norm.dims;
    for (int32_t point = slot; point != LAST; point = members->lists[point].next) {
        double *column = copy->values + copy->group.count++;
        for (int64_t axis = 0; axis < dims; axis++)
            column[axis * copy->capacity] = members->points[point * dims + axis];
        column[dims * copy->capacity] = members->lists[point].weight;
    }
}

static void copy_cluster(const pc_members *members, struct copy *copy, int32_t slot)
{
    clear_copy(members, copy, members->lists[slot].count);
    append_cluster(members, copy, slot);
}

static const double *summarize(const pc_members *members, struct bench *bench,
                               const pc_group *group, const pc_group *points)
{
    if (points->count + PC_PANEL > bench->summary_capacity)
        bench->summaries = pc_reserve(members->job, bench->summaries, points->count + PC_PANEL,
                                      &bench->summary_capacity, sizeof(double));
    members->model->kernels->pairs->summarize(&members->model->norm, members->summary, group,
                                              points, bench->summaries);
    return bench->summaries;
}

/* The cost of two clusters, from the summaries and weights of the second's members. */
static inline double finish_cost(const pc_members *members, int64_t one, int64_t other,
                                 const double *summaries, const double *weights, int64_t count)
{
    if (members->summary == PC_SUMMARY_MAX)
        return largest_magnitude(summaries, count);
    double total = 0;
    for (int64_t i = 0; i < count; i++)
        total += weights[i] * summaries[i];
    const pc_clusters *clusters = members->clusters;
    if (clusters->linkage == PC_LINKAGE_WEIGHTED)
        return total;
    return total / (clusters->weights[one] * clusters->weights[other]);
}

/* The roles depend on the pair and not on who asks, so that both get the same rounding. */
static double measure(const pc_members *members, struct bench *bench, int32_t own, int32_t other)
{
    const int64_t stamp = pc_name(members->clusters->count, own);
    if (bench->own_stamp != stamp)
        copy_cluster(members, &bench->own, own);
    bench->own_stamp = stamp;
    copy_cluster(members, &bench->other, other);
    const bool own_is_smaller =
        pc_name(bench->own.group.count, own) < pc_name(bench->other.group.count, other);
    const pc_group *smaller = own_is_smaller ? &bench->own.group : &bench->other.group;
    const pc_group *larger = own_is_smaller ? &bench->other.group : &bench->own.group;
    return finish_cost(members, own, other, summarize(members, bench, smaller, larger),
                       larger->weights, larger->count);
}

/* The largest gap between centres that clusters of at most this cost can have. The factor covers
 * the rounding of sums of up to 2^30 terms. */
static double reach_of(const pc_members *members, double cost)
{
    const bool squares = members->model->norm.fold == PC_FOLD_SQUARES;
    const double length =
        squares && members->summary != PC_SUMMARY_SUM_OF_ROOTS ? sqrt(cost) : cost;
    double reach = length * (1 + 0x1p-20) + 2 * members->depth * members->rounding;
    if (reach + 4 * members->radius >= members->half_period)
        reach += 2 * members->radius;
    return squares ? reach * reach : reach;
}

/* Moves the least gap to the front. Most of the others are out of reach once it is measured. */
static void bring_least_forward(pc_entry *gaps, int64_t count)
{
    int64_t least = 0;
    for (int64_t i = 1; i < count; i++)
        least = gaps[i].key < gaps[least].key ? i : least;
    const pc_entry first = gaps[0];
    gaps[0] = gaps[least];
    gaps[least] = first;
}

static void judge(void *context, pc_probe *probe, pc_entry *gaps, int64_t count)
{
    const pc_members *members = context;
    for (int64_t i = 0; i < count; i++) {
        bring_least_forward(gaps + i, count - i);
        if (gaps[i].key > probe->reach)
            return;
        const int32_t other = pc_name_slot(gaps[i].id);
        pc_entry cost = gaps[i];
        if (members->lists[probe->slot].count + members->lists[other].count > 2)
            cost.key = measure(members, members->benches[probe->worker], probe->slot, other);
        else if (members->summary == PC_SUMMARY_SUM_OF_ROOTS)
            cost.key = sqrt(cost.key);
        if (pc_before(cost, *probe->nearest)) {
            *probe->nearest = cost;
            probe->reach = reach_of(members, cost.key);
        }
    }
}

static void find_nearest(void *state, const int32_t *slots, int64_t count, pc_entry *nearest)
{
    pc_members *members = state;
    pc_pool_find_nearest(members->pool, &(pc_jury){judge, members, 1}, slots, count, nearest);
}

static void widen_radius(pc_members *members, pc_pair pair)
{
    const pc_points *model = members->model;
    const double gap = pc_distance(model, members->centers + pair.kept * model->norm.dims,
                                   members->centers + pair.gone * model->norm.dims);
    const double length = (model->norm.fold == PC_FOLD_SQUARES ? sqrt(gap) : gap) * (1 + 0x1p-20);
    const double share = pc_clusters_share(members->clusters, pair.gone, pair.kept);
    double *radii = members->radii;
    radii[pair.kept] = members->rounding + pc_greater(radii[pair.kept] + share * length,
                                                      radii[pair.gone] + (1 - share) * length);
    members->radius = pc_greater(members->radius, radii[pair.kept]);
}

static void merge(void *state, const pc_pair *pairs, int64_t count)
{
    pc_members *members = state;
    struct member *lists = members->lists;
    for (int64_t i = 0; i < count && members->radii != NULL; i++)
        widen_radius(members, pairs[i]);
    pc_pool_merge(members->pool, pairs, count);
    for (int64_t i = 0; i < count; i++) {
        struct member *kept = &lists[pairs[i].kept];
        const struct member *gone = &lists[pairs[i].gone];
        lists[kept->last].next = pairs[i].gone;
        kept->last = gone->last;
        kept->count += gone->count;
        kept->depth = (int32_t)pc_max(kept->depth, gone->depth) + 1;
        members->depth = (int32_t)pc_max(members->depth, kept->depth);
        if (members->clusters->linkage == PC_LINKAGE_WEIGHTED)
            for (int32_t point = pairs[i].kept; point != LAST; point = lists[point].next)
                lists[point].weight /= 2;
    }
}

pc_store pc_members_store(pc_members *members)
{
    return (pc_store){members, find_nearest,
                      merge,   1,
                      false,   pc_cost_units(members->clusters->linkage, members->model->metric)};
}

static pc_group members_of(const pc_members *members, int64_t first, int64_t end)
{
    const pc_group *all = &members->all.group;
    const int64_t start = members->starts[first];
    return (pc_group){all->coordinates + start, all->stride, all->weights + start,
                      members->starts[end] - start};
}

static void measure_tile(void *context, int worker, int64_t top, int64_t left,
                         double tile[PC_TILE][PC_TILE])
{
    const pc_members *members = context;
    const int64_t end = pc_min(left + PC_TILE, members->clusters->slots);
    for (int64_t row = top; row < pc_min(top + PC_TILE, end - 1); row++) {
        const int64_t first = pc_max(left, row + 1);
        const pc_group group = members_of(members, row, row + 1);
        const pc_group points = members_of(members, first, end);
        const double *summaries = summarize(members, members->benches[worker], &group, &points);
        for (int64_t column = first; column < end; column++) {
            const pc_group other = members_of(members, column, column + 1);
            tile[row - top][column - left] =
                finish_cost(members, row, column, summaries, other.weights, other.count);
            summaries += other.count;
        }
    }
}

pc_table *pc_table_of_members(pc_members *members)
{
    pc_job *job = members->job;
    pc_clusters *clusters = members->clusters;
    pc_pool_free(members->pool);
    pc_free(job, members->centers);
    clear_copy(members, &members->all, clusters->slots);
    int32_t *origins = pc_clusters_pack(clusters);
    members->starts = pc_alloc_zero(job, clusters->slots + 1, sizeof *members->starts);
    for (int64_t slot = 0; slot < clusters->slots; slot++) {
        append_cluster(members, &members->all, origins[slot]);
        members->starts[slot + 1] = members->all.group.count;
    }
    pc_free(job, origins);

    pc_table *table =
        pc_table_create(clusters, pc_cost_units(clusters->linkage, members->model->metric));
    pc_table_fill(table, measure_tile, members);
    free_members(members);
    return table;
}
