#include "neighbors/layout.h"

#include "spread/gather.h"

enum { TRIAL_POINTS = 2048, TRIAL_BALLS = 64, PROBES = 32, DIMS_THAT_BOXES_PRUNE = 12 };

bool pc_is_balanced(pc_job *job, int64_t count)
{
    const int64_t share = pc_reduce_one(job, PC_SUM, count) / job->ranks;
    return pc_reduce_one(job, PC_MAX, count) <= share + share / 8 + 16;
}

/* The share of a sample that lies in balls which a search for a point's neighbours would touch. */
static double share_in_reach(pc_job *job, const pc_points *sample, int64_t neighbors)
{
    const int64_t count = sample->rows.count;
    int64_t sizes[TRIAL_BALLS] = {0};
    double *balls = pc_cover_with_balls(job, sample, TRIAL_BALLS, sizes);
    pc_search_index *index =
        pc_search_build(job, sample, (pc_search_plan){PROBES, neighbors, PC_ENGINE_SCAN});
    pc_searcher **searchers = pc_searchers_create(job, &sample->norm);
    int32_t probes[PROBES];
    for (int i = 0; i < PROBES; i++)
        probes[i] = (int32_t)(i * count / PROBES);
    pc_query *queries = pc_search_queries(searchers[0], sample, probes, 0, PROBES);
    for (int i = 0; i < PROBES; i++)
        queries[i].wanted = pc_min(neighbors + 1, count);
    const pc_found *found = pc_search_nearest(searchers[0], index, queries, PROBES);

    int64_t touched = 0;
    for (int i = 0; i < PROBES; i++)
        for (int ball = 0; ball < TRIAL_BALLS; ball++)
            if (pc_ball_in_reach(sample, balls + ball * (sample->norm.dims + 1), queries[i].point,
                                 found[i].entries[found[i].count - 1].key))
                touched += sizes[ball];
    pc_searchers_free(job, searchers);
    pc_search_free(job, index);
    pc_free(job, balls);
    return (double)touched / PROBES / (double)count;
}

/* Collective. Every rank judges the same sample. */
static bool balls_would_prune(pc_job *job, const pc_points *points, int64_t total,
                              int64_t neighbors)
{
    if (total < 8 * TRIAL_POINTS)
        return false;
    const pc_points mine = pc_points_sample(job, points, TRIAL_POINTS, total);
    const pc_points sample = pc_points_gather(job, &mine);
    const double share = share_in_reach(job, &sample, 1 + neighbors * TRIAL_POINTS / total);
    pc_points_free(job, &sample);
    pc_free(job, mine.rows.places);
    return pc_reduce_real(job, PC_MAX, share) < 0.4;
}

/* Collective. With more parts a rank indexes fewer references but answers more visits, and a visit
 * costs about four references. A part must also leave most of the memory free. */
static int grid_parts(pc_job *job, const pc_points *points, int64_t total, double queries)
{
    const double by_traffic = round(sqrt((double)job->ranks * (double)total / (4 * queries + 1)));
    const double bytes = (double)total * (24 * (double)points->norm.dims + 48);
    const double room = (double)pc_reduce_one(job, PC_MIN, pc_memory_left(job)) / 2;
    const double by_memory = ceil(bytes / pc_greater(room, 1));
    return (int)pc_lesser(pc_greater(pc_greater(by_traffic, by_memory), 1), job->ranks);
}

/* Collective. Sets the method and the parts. */
static void choose_method(pc_job *job, const pc_points *points, pc_workload workload,
                          pc_references *references)
{
    references->method = workload.method;
    references->parts = job->ranks;
    if (job->ranks == 1 && workload.method == PC_NEIGHBORS_AUTO)
        references->method = PC_NEIGHBORS_RING;
    if (references->method == PC_NEIGHBORS_RING || references->method == PC_NEIGHBORS_TREE)
        return;
    /* An index cannot know its queries, so it spends no memory on them. */
    const bool shares_memory = workload.must_own && workload.method == PC_NEIGHBORS_AUTO;
    const double queries = workload.must_own ? (double)references->total : workload.queries;
    if (!shares_memory)
        references->parts = grid_parts(job, points, references->total, queries);
    if (workload.method == PC_NEIGHBORS_GRID)
        return;

    /* Placing the references pays only for enough queries. */
    bool prunes = queries * (double)points->norm.dims > (double)references->total / 4;
    if (prunes && points->norm.dims > DIMS_THAT_BOXES_PRUNE)
        prunes = !pc_cuts_follow_axes(&points->norm) &&
                 balls_would_prune(job, points, references->total, workload.neighbors);
    references->method = prunes ? PC_NEIGHBORS_TREE : PC_NEIGHBORS_GRID;
    references->parts = prunes ? job->ranks : references->parts;
}

/* Collective. Cuts the references, in rank order, into equal parts, and copies each to its ranks.
 */
static pc_points deal_parts(pc_job *job, const pc_points *points, const pc_references *references)
{
    const int64_t before = pc_sum_before(job, points->rows.count);
    const int64_t part_size = pc_divide_up(references->total, references->parts);
    const int64_t room = points->rows.count * pc_divide_up(job->ranks, references->parts);
    int32_t *chosen = pc_alloc(job, room, sizeof *chosen);
    int32_t *ranks = pc_alloc(job, room, sizeof *ranks);
    int64_t count = 0;
    for (int32_t point = 0; point < points->rows.count; point++) {
        for (int64_t rank = (before + point) / part_size; rank < job->ranks;
             rank += references->parts) {
            chosen[count] = point;
            ranks[count++] = (int32_t)rank;
        }
    }
    pc_route route = pc_route_plan(job, ranks, count);
    pc_free(job, ranks);
    const pc_points held = pc_points_send(job, points, &route, chosen);
    pc_route_free(job, &route);
    pc_free(job, chosen);
    return held;
}

pc_references pc_references_lay_out(pc_job *job, const pc_points *points, pc_workload workload)
{
    pc_references references = {.total = pc_reduce_one(job, PC_SUM, points->rows.count)};
    choose_method(job, points, workload, &references);
    pc_points *held = &references.placement.held;
    double queries = workload.queries * references.parts / job->ranks;
    if (job->ranks > 1 && references.method == PC_NEIGHBORS_TREE) {
        references.placement = pc_place_points(job, points);
        queries = workload.queries / job->ranks;
    } else if (references.parts == job->ranks && pc_is_balanced(job, points->rows.count)) {
        *held = workload.must_own ? pc_points_own(job, points) : *points;
    } else {
        *held = references.parts == 1 ? pc_points_gather(job, points)
                                      : deal_parts(job, points, &references);
    }
    references.holding =
        pc_holding_build(job, held, (pc_search_plan){queries, workload.neighbors, PC_ENGINE_AUTO});
    return references;
}
