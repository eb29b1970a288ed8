/* Greedy k-means++ (Arthur and Vassilvitskii, 2007): each centre is the best of a few points that
 * are drawn by their share of the objective. */
#include "base/elementary.h"
#include "kmeans/start.h"
#include "parallel/exchange.h"
#include "search/assign.h"

enum { MOST_TRIALS = 32, GAIN_LIMBS = 2, POINTS_PER_TASK = 8192 };

struct tally {
    _Alignas(64) int64_t gains[MOST_TRIALS][GAIN_LIMBS];
    double largest_cost;
};

struct greedy {
    pc_seeding *seeding;
    pc_assigner *assigner;
    double *distances; /* from each point to its nearest centre so far */
    uint32_t *nearer;  /* for each point, a bit for each trial that is nearer than that */
    pc_drawn trials;
    int winner;
    int32_t numbers[MOST_TRIALS];
    pc_fixed format;
    struct tally *tallies; /* for each worker */
    int64_t stride;
    double *scratch;
};

static void add_gains(void *context, const pc_move *moves, int64_t count, int worker,
                      double *scratch)
{
    const struct greedy *greedy = context;
    const pc_points *points = greedy->seeding->points;
    for (const pc_move *move = moves; move < moves + count; move++) {
        double distances[MOST_TRIALS];
        points->kernels->distance->chosen(&points->norm, pc_point(points, move->point, scratch),
                                          greedy->trials.points, greedy->numbers,
                                          greedy->trials.count, distances);
        const double weight = pc_row_weight(&points->rows, move->point);
        uint32_t nearer = 0;
        for (int trial = 0; trial < greedy->trials.count; trial++) {
            const double gain = pc_greater(greedy->distances[move->point] - distances[trial], 0);
            nearer |= (uint32_t)(gain > 0) << trial;
            double rest = weight * gain;
            for (int limb = 0; limb < GAIN_LIMBS; limb++)
                greedy->tallies[worker].gains[trial][limb] +=
                    pc_fixed_take(&greedy->format, limb, &rest);
        }
        greedy->nearer[move->point] = nearer;
    }
}

/* The trial that takes the most off the objective. */
static int best_trial(struct greedy *greedy)
{
    pc_job *job = greedy->seeding->job;
    pc_assigner_offer(greedy->assigner, greedy->trials.points, greedy->trials.count,
                      greedy->distances, add_gains, greedy);
    int64_t(*gains)[GAIN_LIMBS] = greedy->tallies[0].gains;
    for (int worker = 1; worker < job->threads; worker++)
        for (int trial = 0; trial < greedy->trials.count; trial++)
            for (int limb = 0; limb < GAIN_LIMBS; limb++)
                gains[trial][limb] += greedy->tallies[worker].gains[trial][limb];
    if (!greedy->seeding->lottery.replicated)
        pc_reduce(job, PC_SUM, gains[0], greedy->trials.count * GAIN_LIMBS);
    int best = 0;
    for (int trial = 1; trial < greedy->trials.count; trial++)
        if (pc_fixed_value(&greedy->format, gains[trial], 1).high >
            pc_fixed_value(&greedy->format, gains[best], 1).high)
            best = trial;
    return best;
}

static void approach_winner(void *context, int64_t first, int64_t end, int worker)
{
    const struct greedy *greedy = context;
    const pc_points *points = greedy->seeding->points;
    const double *center = greedy->trials.points + greedy->winner * points->norm.dims;
    double *scratch = greedy->scratch + worker * greedy->stride;
    double largest = greedy->tallies[worker].largest_cost;
    for (int64_t point = first; point < end; point++) {
        if (greedy->nearer[point] >> greedy->winner & 1)
            greedy->distances[point] =
                pc_distance(points, pc_point(points, point, scratch), center);
        greedy->nearer[point] = 0;
        largest =
            pc_greater(largest, greedy->distances[point] * pc_row_weight(&points->rows, point));
    }
    greedy->tallies[worker].largest_cost = largest;
}

/* Makes the winner a centre, and finds a format for the next gains: none exceeds a point's cost. */
static void adopt_winner(struct greedy *greedy, double *center)
{
    const pc_seeding *seeding = greedy->seeding;
    pc_job *job = seeding->job;
    const int64_t dims = seeding->points->norm.dims;
    pc_copy(center, greedy->trials.points + greedy->winner * dims, dims, sizeof *center);
    memset(greedy->tallies, 0, (size_t)job->threads * sizeof *greedy->tallies);
    pc_parallel(job, NULL, seeding->points->rows.count, POINTS_PER_TASK, approach_winner, greedy);
    double largest = 0;
    for (int worker = 0; worker < job->threads; worker++)
        largest = pc_greater(largest, greedy->tallies[worker].largest_cost);
    if (!seeding->lottery.replicated)
        largest = pc_reduce_real(job, PC_MAX, largest);
    greedy->format = pc_fixed_format(largest, seeding->survey->weighted_count, GAIN_LIMBS);
}

static struct greedy open_greedy(pc_seeding *seeding, int64_t trials)
{
    pc_job *job = seeding->job;
    const pc_points *points = seeding->points;
    struct greedy greedy = {.seeding = seeding, .stride = pc_round_up(points->norm.dims, 8)};
    greedy.distances = pc_alloc(job, points->rows.count, sizeof *greedy.distances);
    greedy.nearer = pc_alloc(job, points->rows.count, sizeof *greedy.nearer);
    memset(greedy.nearer, 1, (size_t)points->rows.count * sizeof *greedy.nearer);
    greedy.tallies = pc_alloc(job, job->threads, sizeof *greedy.tallies);
    greedy.scratch = pc_alloc(job, job->threads * greedy.stride, sizeof *greedy.scratch);
    const pc_assigner_plan plan = {trials, false, pc_point_allowance(points) - 12};
    greedy.assigner = pc_assigner_create(job, points, plan);
    for (int32_t trial = 0; trial < MOST_TRIALS; trial++)
        greedy.numbers[trial] = trial;
    return greedy;
}

bool pc_start_greedy(pc_seeding *seeding, double *centers)
{
    pc_job *job = seeding->job;
    const int64_t dims = seeding->points->norm.dims;
    const int64_t trials = 2 + (int64_t)pc_log((double)seeding->clusters);
    struct greedy greedy = open_greedy(seeding, trials);
    int64_t chosen = 0;
    for (bool exhausted = false; chosen < seeding->clusters && !exhausted && !job->stopping;) {
        pc_progress_report(job, "choosing centres", chosen, seeding->clusters, NAN);
        greedy.trials = chosen == 0 ? pc_seeding_draw(seeding, NULL, 1)
                                    : pc_seeding_draw(seeding, greedy.distances, trials);
        exhausted = greedy.trials.count == 0;
        if (!exhausted) {
            greedy.winner = chosen == 0 ? 0 : best_trial(&greedy);
            adopt_winner(&greedy, centers + chosen++ * dims);
        }
        pc_drawn_free(job, &greedy.trials);
    }
    for (; chosen < seeding->clusters && !job->stopping; chosen++)
        pc_copy(centers + chosen * dims, centers, dims, sizeof *centers);
    pc_assigner_free(greedy.assigner);
    pc_free(job, greedy.scratch);
    pc_free(job, greedy.tallies);
    pc_free(job, greedy.nearer);
    pc_free(job, greedy.distances);
    return chosen == seeding->clusters;
}
