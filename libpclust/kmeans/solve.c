/* k-means: the solve, from options to result. */
#include "kmeans/lloyd.h"
#include "kmeans/start.h"
#include "parallel/exchange.h"
#include "parallel/options.h"
#include "parallel/statistics.h"
#include "spread/labels.h"

static const pc_kmeans_options defaults = {.size = sizeof defaults,
                                           .start = PC_START_PARALLEL,
                                           .restarts = 1,
                                           .max_iterations = 300,
                                           .tolerance = 1e-4};

#define FIELD(name) PC_FIELD(pc_kmeans_options, name)
static const pc_field fields[] = {
    {FIELD(clusters), PC_FIELD_INTEGER, 1, 1 << 28},
    {FIELD(start), PC_FIELD_INTEGER, PC_START_PARALLEL, PC_START_RANDOM},
    {FIELD(centers), PC_FIELD_POINTER, 0, 0},
    {FIELD(restarts), PC_FIELD_INTEGER, 1, 1 << 20},
    {FIELD(seed), PC_FIELD_SEED, 0, 0},
    {FIELD(max_iterations), PC_FIELD_INTEGER, 0, INT32_MAX},
    {FIELD(reassigned_fraction), PC_FIELD_REAL, 0, 1},
    {FIELD(tolerance), PC_FIELD_REAL, 0, 1e30},
};
static const pc_options_table table = {"k-means", &defaults, sizeof defaults, fields,
                                       PC_LENGTH(fields)};

void pc_kmeans_options_init(pc_kmeans_options *options, size_t size)
{
    pc_options_init(&table, options, size);
}

/* What all runs share. */
struct solver {
    pc_job *job;
    const pc_space *space;
    pc_kmeans_options options;
    pc_points points;
    pc_survey survey;
    pc_seeding seeding;
};

struct outcome {
    double *centers; /* in the host's units */
    int32_t *labels;
    double *distances; /* reduced */
    double inertia;
    int64_t iterations;
    pc_ending ending;
};

static void open_problem(struct solver *solver, const pc_description *data)
{
    pc_job *job = solver->job;
    const pc_kmeans_options *options = &solver->options;
    pc_demand(job, data->space.periods == NULL,
              "k-means cannot work in a periodic box, where points have no one mean");
    pc_demand(job, data->space.metric != PC_CHEBYSHEV,
              "k-means needs the Euclidean, Manhattan or cosine metric, not Chebyshev's");
    const int64_t given = options->centers != NULL;
    pc_demand_same(job, "whether the option centers is set", &given, 1);
    pc_demand(job, !given || (options->start == defaults.start && options->restarts == 1),
              "the option centers leaves no choice of start, and nothing for restarts to vary");

    solver->points = pc_points_open(job, data, &solver->survey);
    const pc_survey *survey = &solver->survey;
    pc_demand_weighted_rows(job, survey);
    if (options->clusters > survey->weighted_count)
        pc_fail(job, PC_ERROR_ARGUMENT,
                "%" PRId64 " clusters are wanted, but there are only %" PRId64 " points%s",
                options->clusters, survey->weighted_count,
                survey->weighted_count < survey->count ? " of positive weight" : "");
    solver->seeding = (pc_seeding){job,
                                   &solver->points,
                                   survey,
                                   options->clusters,
                                   {.seed = options->seed, .purpose = PC_RANDOM_KMEANS}};
}

static double *choose_start(struct solver *solver)
{
    pc_job *job = solver->job;
    const pc_kmeans_options *options = &solver->options;
    if (options->centers != NULL) {
        const pc_points given =
            pc_centers_open(job, solver->space, options->centers, options->clusters);
        return pc_points_pack(job, &given, PC_F64);
    }
    double *centers = pc_alloc(job, options->clusters * solver->space->dims, sizeof *centers);
    if (options->start == PC_START_PARALLEL && pc_start_parallel(&solver->seeding, centers))
        return centers;
    if (options->start == PC_START_GREEDY && pc_start_greedy(&solver->seeding, centers))
        return centers;

    /* Also the quickest way to a whole result, once the host has asked to stop. */
    pc_free(job, centers);
    const pc_drawn drawn = pc_seeding_draw(&solver->seeding, NULL, options->clusters);
    pc_free(job, drawn.own);
    return drawn.points;
}

/* Returns the centres in the host's units, and replaces them by what reading those back gives, so
 * that pc_result_assign agrees with the labels to the last bit. */
static double *export_centers(const struct solver *solver, double *centers)
{
    pc_job *job = solver->job;
    const int64_t dims = solver->space->dims;
    const int64_t clusters = solver->options.clusters;
    double *exported = pc_duplicate(job, centers, clusters * dims, sizeof *centers);
    for (int64_t cluster = 0; cluster < clusters; cluster++)
        pc_space_unscale(solver->space, exported + cluster * dims);
    const pc_points read_back =
        pc_points_open_copy(job, solver->space, exported, clusters, "centre");
    for (int64_t cluster = 0; cluster < clusters; cluster++)
        pc_point_copy(&read_back, cluster, centers + cluster * dims);
    pc_free(job, read_back.lengths);
    return exported;
}

static struct outcome run(struct solver *solver)
{
    pc_job *job = solver->job;
    const pc_points *points = &solver->points;
    double *centers = choose_start(solver);
    pc_lloyd lloyd =
        pc_lloyd_start(job, points, &solver->survey, centers, solver->options.clusters);
    struct outcome outcome = {.labels = lloyd.labels};
    outcome.ending = pc_lloyd_iterate(&lloyd, &solver->options, "moving centres");
    outcome.iterations = lloyd.iterations;
    outcome.centers = export_centers(solver, centers);
    pc_lloyd_relabel(&lloyd);
    pc_lloyd_finish(&lloyd);

    outcome.distances = pc_alloc(job, points->rows.count, sizeof *outcome.distances);
    pc_center_distances(job, points, centers, outcome.labels, outcome.distances);
    const double total =
        pc_weighted_total(job, (pc_terms){outcome.distances, points->rows.count,
                                          points->rows.weights, points->rows.places});
    outcome.inertia = points->metric == PC_COSINE ? pc_true_distance(PC_COSINE, total) : total;
    pc_free(job, centers);
    return outcome;
}

/* Only the best run's centres are held while others run, so its labels are found again. */
static struct outcome best_of_runs(struct solver *solver)
{
    pc_job *job = solver->job;
    struct outcome best = {.inertia = INFINITY};
    for (int64_t runs = 0; runs < solver->options.restarts && !(runs > 0 && job->stopping);
         runs++) {
        const struct outcome next = run(solver);
        pc_free(job, next.labels);
        pc_free(job, next.distances);
        const bool better = next.inertia < best.inertia;
        pc_free(job, better ? best.centers : next.centers);
        if (better)
            best = next;
    }
    const pc_points centers =
        pc_points_open_copy(job, solver->space, best.centers, solver->options.clusters, "centre");
    best.labels = pc_alloc(job, solver->points.rows.count, sizeof *best.labels);
    best.distances = pc_alloc(job, solver->points.rows.count, sizeof *best.distances);
    pc_nearest_centers(job, &solver->points, &centers, best.labels, best.distances);
    if (job->stopping)
        best.ending = PC_ENDED_BY_HOST;
    return best;
}

static void solve(pc_job *job, const pc_description *data, const void *options, pc_result *result)
{
    struct solver solver = {.job = job, .space = &data->space};
    pc_options_load(job, &table, options, &solver.options);
    open_problem(&solver, data);
    const struct outcome outcome =
        solver.options.restarts > 1 ? best_of_runs(&solver) : run(&solver);

    pc_result_set_labels(job, result, &solver.points.rows, outcome.labels, solver.options.clusters);
    pc_free(job, outcome.labels);
    pc_result_set_distances(job, result, &solver.points.rows, outcome.distances);
    result->centers = pc_keep(job, outcome.centers);
    result->iterations = outcome.iterations;
    result->ending = outcome.ending;
    pc_result_set_details(job, result, &table, &outcome.inertia, sizeof outcome.inertia);
}

pc_status pc_kmeans_solve(const pc_dataset *points, const pc_kmeans_options *options,
                          pc_result **result)
{
    return pc_solve(points, __func__, solve, options, result);
}

double pc_result_inertia(const pc_result *result)
{
    const double *inertia = pc_result_details(result, &table);
    return inertia ? *inertia : NAN;
}

int64_t pc_result_clusters_in_use(const pc_result *result)
{
    const int64_t *sizes = pc_result_sizes(result);
    int64_t in_use = 0;
    for (int64_t cluster = 0; sizes != NULL && cluster < pc_result_clusters(result); cluster++)
        in_use += sizes[cluster] > 0;
    return in_use;
}
