/* k-means|| (Bahmani et al., 2012): a few rounds each draw many candidates by their share of the
 * objective. Weighted by the points nearest to them, the candidates are then clustered. */
#include "data/blocks.h"
#include "kmeans/lloyd.h"
#include "kmeans/start.h"
#include "parallel/exchange.h"

enum { ROUNDS = 5, LEAST_DRAWN = 16, POLISHING_ITERATIONS = 8, POINTS_PER_TASK = 1 << 15 };

struct candidates {
    pc_seeding *seeding;
    int64_t count;
    int64_t earlier; /* those from before the round in hand */
    double *values;
    int32_t *labels; /* each point's nearest candidate, and the distance to it */
    double *distances;
};

static void measure_from_first(void *context, const double *block, int64_t first, int64_t count,
                               int worker)
{
    (void)worker;
    const struct candidates *candidates = context;
    const pc_points *points = candidates->seeding->points;
    for (int64_t point = first; point < first + count; point++, block += points->norm.dims) {
        candidates->labels[point] = 0;
        candidates->distances[point] = pc_distance(points, block, candidates->values);
    }
}

static void take_nearer(void *context, const pc_move *moves, int64_t count, int worker,
                        double *scratch)
{
    (void)worker;
    const struct candidates *candidates = context;
    const pc_points *points = candidates->seeding->points;
    for (const pc_move *move = moves; move < moves + count; move++) {
        if (move + 2 < moves + count)
            pc_point_prefetch(points, move[2].point);
        const int64_t candidate = candidates->earlier + move->to;
        const double distance = pc_distance(points, pc_point(points, move->point, scratch),
                                            candidates->values + candidate * points->norm.dims);
        if (distance < candidates->distances[move->point]) {
            candidates->distances[move->point] = distance;
            candidates->labels[move->point] = (int32_t)candidate;
        }
    }
}

/* Returns how many it has added. */
static int64_t draw_more(struct candidates *candidates, int64_t wanted)
{
    pc_job *job = candidates->seeding->job;
    const int64_t dims = candidates->seeding->points->norm.dims;
    const pc_drawn drawn = pc_seeding_draw(
        candidates->seeding, candidates->count > 0 ? candidates->distances : NULL, wanted);
    candidates->earlier = candidates->count;
    candidates->count += drawn.count;
    candidates->values =
        pc_resize(job, candidates->values, candidates->count * dims, sizeof(double));
    pc_copy(candidates->values + candidates->earlier * dims, drawn.points, drawn.count * dims,
            sizeof(double));
    pc_drawn_free(job, &drawn);
    return drawn.count;
}

struct weighing {
    const struct candidates *candidates;
    pc_fixed format;
    int64_t stride;
    int64_t *sums; /* for each worker */
};

static void add_weights(void *context, int64_t first, int64_t end, int worker)
{
    const struct weighing *weighing = context;
    const pc_rows *rows = &weighing->candidates->seeding->points->rows;
    const int32_t *labels = weighing->candidates->labels;
    int64_t *sums = weighing->sums + worker * weighing->stride;
    for (int64_t point = first; point < end; point++)
        pc_fixed_add(&weighing->format, pc_row_weight(rows, point),
                     sums + (int64_t)labels[point] * weighing->format.limbs, 1);
}

/* Returns the candidates' weights, and describes them in `survey`. Of equal candidates, only the
 * first has any. */
static double *weigh(const struct candidates *candidates, pc_survey *survey)
{
    const pc_seeding *seeding = candidates->seeding;
    pc_job *job = seeding->job;
    struct weighing weighing = {candidates, pc_weight_format(seeding->survey), 0, NULL};
    weighing.stride = pc_round_up(candidates->count * weighing.format.limbs, 8);
    weighing.sums = pc_alloc_zero(job, job->threads * weighing.stride, sizeof *weighing.sums);
    pc_parallel(job, NULL, seeding->points->rows.count, POINTS_PER_TASK, add_weights, &weighing);
    pc_reduce_workers(job, weighing.sums, weighing.stride);

    double *weights = pc_alloc(job, candidates->count, sizeof *weights);
    *survey = *seeding->survey;
    survey->count = candidates->count;
    survey->weighted_count = 0;
    for (int64_t i = 0; i < candidates->count; i++) {
        weights[i] =
            pc_fixed_value(&weighing.format, weighing.sums + i * weighing.format.limbs, 1).high;
        survey->weighted_count += weights[i] > 0;
        survey->heaviest = pc_greater(survey->heaviest, weights[i]);
    }
    pc_free(job, weighing.sums);
    return weights;
}

/* Draws rounds until there are enough distinct candidates, or no other point is left. Returns
 * their weights. */
static double *gather_candidates(struct candidates *candidates, pc_survey *survey)
{
    pc_seeding *seeding = candidates->seeding;
    pc_job *job = seeding->job;
    const pc_points *points = seeding->points;
    const int64_t per_round = pc_max(seeding->clusters * 3 / 4, LEAST_DRAWN);
    draw_more(candidates, 1);
    pc_for_blocks(job, points, measure_from_first, candidates);
    pc_assigner *assigner = pc_assigner_create(
        job, points, (pc_assigner_plan){per_round, false, pc_point_allowance(points) - 12});
    for (int64_t round = 1;; round++) {
        pc_progress_report(job, "drawing candidates", pc_min(round - 1, ROUNDS), ROUNDS, NAN);
        const int64_t drawn = draw_more(candidates, per_round);
        if (drawn > 0)
            pc_assigner_offer(assigner,
                              candidates->values + candidates->earlier * points->norm.dims, drawn,
                              candidates->distances, take_nearer, candidates);
        const bool last = drawn < per_round || job->stopping;
        if (round < ROUNDS && !last)
            continue;
        double *weights = weigh(candidates, survey);
        if (last || survey->weighted_count >= 2 * seeding->clusters) {
            pc_assigner_free(assigner);
            return weights;
        }
        pc_free(job, weights);
    }
}

/* A few of Lloyd's iterations, with each rank taking a share of the candidates. */
static void polish(const pc_seeding *seeding, double *centers)
{
    pc_job *job = seeding->job;
    const pc_points *all = seeding->points;
    const int64_t first = all->rows.count * job->rank / job->ranks;
    const int64_t end = all->rows.count * (job->rank + 1) / job->ranks;
    pc_points share = pc_points_like(all, PC_F64, pc_point_address(all, first), end - first, NULL,
                                     all->rows.weights + first);
    share.rows.first_id = first;
    pc_lloyd lloyd = pc_lloyd_start(job, &share, seeding->survey, centers, seeding->clusters);
    pc_lloyd_iterate(&lloyd, &(pc_kmeans_options){.max_iterations = POLISHING_ITERATIONS},
                     "clustering candidates");
    pc_lloyd_finish(&lloyd);
    pc_free(job, lloyd.labels);
}

bool pc_start_parallel(pc_seeding *seeding, double *centers)
{
    pc_job *job = seeding->job;
    const pc_points *points = seeding->points;
    struct candidates candidates = {.seeding = seeding};
    candidates.labels = pc_alloc(job, points->rows.count, sizeof *candidates.labels);
    candidates.distances = pc_alloc(job, points->rows.count, sizeof *candidates.distances);
    pc_survey survey;
    double *weights = gather_candidates(&candidates, &survey);
    pc_free(job, candidates.labels);
    pc_free(job, candidates.distances);

    const pc_points view =
        pc_points_like(points, PC_F64, candidates.values, candidates.count, NULL, weights);
    pc_seeding among_candidates = {job, &view, &survey, seeding->clusters, seeding->lottery};
    among_candidates.lottery.replicated = true;
    const bool whole = pc_start_greedy(&among_candidates, centers);
    seeding->lottery.round = among_candidates.lottery.round;
    if (whole)
        polish(&among_candidates, centers);
    pc_free(job, weights);
    pc_free(job, candidates.values);
    return whole;
}
