/* Affinity propagation: the solve, from options to result. */
#include "affinity/exemplars.h"
#include "affinity/messages.h"
#include "affinity/preference.h"
#include "base/elementary.h"
#include "parallel/options.h"
#include "parallel/order.h"
#include "pclust/affinity.h"

enum { MOST_SEARCH_RUNS = 40 };

static const double highest_raised_damping = 0.99;

static const pc_affinity_options defaults = {.size = sizeof defaults,
                                             .preference = NAN,
                                             .preference_rule = PC_PREFERENCE_QUANTILE,
                                             .preference_quantile = 0.5,
                                             .damping = 0.9,
                                             .adapt_damping = 1,
                                             .max_iterations = 1000,
                                             .stable_iterations = 100};

#define FIELD(name) PC_FIELD(pc_affinity_options, name)
static const pc_field fields[] = {
    {FIELD(preference), PC_FIELD_OPTIONAL_REAL, -PC_LARGEST_PREFERENCE, PC_LARGEST_PREFERENCE},
    {FIELD(preferences), PC_FIELD_POINTER, 0, 0},
    {FIELD(clusters), PC_FIELD_INTEGER, 0, INT32_MAX},
    {FIELD(preference_rule), PC_FIELD_INTEGER, PC_PREFERENCE_QUANTILE, PC_PREFERENCE_MEAN},
    {FIELD(preference_quantile), PC_FIELD_REAL, 0, 1},
    {FIELD(damping), PC_FIELD_REAL, 0.5, 0.999999},
    {FIELD(adapt_damping), PC_FIELD_INTEGER, 0, 1},
    {FIELD(max_iterations), PC_FIELD_INTEGER, 1, INT32_MAX},
    {FIELD(stable_iterations), PC_FIELD_INTEGER, 1, INT32_MAX},
    {FIELD(seed), PC_FIELD_SEED, 0, 0},
};
static const pc_options_table table = {"affinity", &defaults, sizeof defaults, fields,
                                       PC_LENGTH(fields)};

void pc_affinity_options_init(pc_affinity_options *options, size_t size)
{
    pc_options_init(&table, options, size);
}

/* What all runs on one problem share. */
struct solver {
    pc_job *job;
    pc_affinity_options options;
    pc_problem problem;
    pc_neighbor_lists lists;
    pc_column_sums whole_sums; /* with all points in one cluster */
};

struct outcome {
    pc_clustering clustering;
    double preference;
    double damping;
    int64_t iterations;
    pc_ending ending;
};

/* Two exemplars or more give at most every point's best similarity, less what two of them lose by
 * having their preference instead. If one cluster matches that, there is nothing to iterate for,
 * and the messages would be at their densest and least stable. */
static bool single_cluster_is_best(const struct solver *solver, const double *preferences,
                                   const pc_clustering *single)
{
    const pc_problem *problem = &solver->problem;
    double most = 0;
    double least_loss = INFINITY;
    for (int64_t i = 0; i < problem->id_order_count; i++) {
        const double best = solver->lists.best_similarities[problem->id_order[i]];
        most += best;
        least_loss = pc_lesser(least_loss, best - preferences[problem->id_order[i]]);
    }
    return problem->id_order_count == 1 ||
           (least_loss >= 0 && single->net_similarity >= most - 2 * least_loss);
}

/* Replaces the outcome's single cluster by the messages' clusters, unless they are worse. */
static bool adopt_clusters(const struct solver *solver, const pc_messages *messages,
                           const double *preferences, struct outcome *outcome)
{
    double *evidence = pc_messages_evidence(messages);
    const pc_clustering found =
        pc_clustering_by_evidence(solver->job, &solver->problem, preferences, evidence);
    pc_free(solver->job, evidence);
    const double single = outcome->clustering.net_similarity;
    const bool sensible = found.net_similarity >= single - 1e-9 * fabs(single);
    pc_clustering_free(solver->job, sensible ? &outcome->clustering : &found);
    if (sensible)
        outcome->clustering = found;
    return sensible;
}

static void iterate(const struct solver *solver, pc_messages *messages, const double *preferences,
                    struct outcome *outcome)
{
    pc_job *job = solver->job;
    const pc_affinity_options *options = &solver->options;
    int64_t standing = 0; /* iterations for which the exemplars have been what they are */
    bool rejected = false;
    while (outcome->iterations < options->max_iterations) {
        pc_progress_report(job, "passing messages", outcome->iterations, options->max_iterations,
                           NAN);
        const pc_tally tally = pc_messages_iterate(messages);
        outcome->iterations++;
        standing = tally.changed > 0 ? 1 : standing + 1;
        rejected &= tally.changed == 0;

        if (standing >= options->stable_iterations && tally.exemplars > 0 && !rejected &&
            outcome->iterations > options->stable_iterations) {
            rejected = !adopt_clusters(solver, messages, preferences, outcome);
            if (!rejected) {
                outcome->ending = PC_ENDED_STABLE;
                return;
            }
        }
        if (job->stopping)
            break;
        if (options->adapt_damping && tally.restless > 0 &&
            messages->damping < highest_raised_damping)
            pc_messages_raise_damping(
                messages, pc_lesser((1 + messages->damping) / 2, highest_raised_damping));
    }
    outcome->ending =
        outcome->iterations < options->max_iterations ? PC_ENDED_BY_HOST : PC_ENDED_ITERATION_LIMIT;
    adopt_clusters(solver, messages, preferences, outcome);
}

static struct outcome run(struct solver *solver, double preference)
{
    pc_job *job = solver->job;
    const pc_problem *problem = &solver->problem;
    double *preferences = pc_spread_preference(job, problem, preference);
    struct outcome outcome = {pc_clustering_whole(job, problem), preference,
                              solver->options.damping, 0, PC_ENDED_EXACT};
    pc_clustering_elect_single(problem, preferences, &solver->whole_sums, &outcome.clustering);
    if (!single_cluster_is_best(solver, preferences, &outcome.clustering)) {
        double *nudged = pc_break_symmetry(job, &solver->lists, preferences, solver->options.seed);
        pc_messages *messages = pc_messages_start(job, &solver->lists, nudged, outcome.damping);
        iterate(solver, messages, preferences, &outcome);
        outcome.damping = messages->damping;
        pc_messages_free(messages);
        pc_free(job, nudged);
    }
    pc_free(job, preferences);
    return outcome;
}

/* The count of clusters falls roughly as a power of the gap between the highest similarity and the
 * preference, so the search works on the logarithms of both. */
struct probe {
    double log_gap;
    double log_excess; /* of the count over the wanted one */
};

static double next_log_gap(struct probe too_many, struct probe too_few)
{
    if (isnan(too_few.log_gap))
        return too_many.log_gap + pc_lesser(pc_greater(1.5 * too_many.log_excess, 0.4), 2.5);
    if (isnan(too_many.log_gap))
        return too_few.log_gap + pc_lesser(2 * too_few.log_excess, -0.7);
    const double share = too_many.log_excess / (too_many.log_excess - too_few.log_excess);
    return too_many.log_gap +
           pc_lesser(pc_greater(share, 0.2), 0.8) * (too_few.log_gap - too_many.log_gap);
}

static bool is_nearer(const struct outcome *one, const struct outcome *other, int64_t wanted)
{
    const int64_t gain =
        imaxabs(other->clustering.count - wanted) - imaxabs(one->clustering.count - wanted);
    return gain > 0 || (gain == 0 && other->ending == PC_ENDED_ITERATION_LIMIT);
}

static struct outcome search_preference(struct solver *solver, double start)
{
    const pc_problem *problem = &solver->problem;
    const int64_t wanted = solver->options.clusters;
    if (wanted > problem->id_order_count)
        pc_fail(solver->job, PC_ERROR_ARGUMENT,
                "%" PRId64 " clusters are wanted, but there are only %" PRId64 " distinct points",
                wanted, problem->id_order_count);
    double top = pc_greater(start, 0);
    for (int64_t i = 0; i < problem->id_order_count; i++)
        top = pc_greater(top, solver->lists.best_similarities[problem->id_order[i]]);
    const double margin = 1e-9 * pc_greater(top, top - start) + 1e-300;
    top += margin;

    struct probe too_many = {NAN, 0};
    struct probe too_few = {NAN, 0};
    double log_gap = pc_log(top - start);
    struct outcome best = run(solver, start);
    int64_t count = best.clustering.count;
    for (int runs = 1; runs < MOST_SEARCH_RUNS && count != wanted && !solver->job->stopping;
         runs++) {
        *(count > wanted ? &too_many : &too_few) =
            (struct probe){log_gap, pc_log((double)count / (double)wanted)};
        if (fabs(too_few.log_gap - too_many.log_gap) < 1e-4)
            break;
        log_gap = next_log_gap(too_many, too_few);
        struct outcome next =
            run(solver, pc_greater(top - pc_exp(pc_lesser(log_gap, 700)), -PC_LARGEST_PREFERENCE));
        count = next.clustering.count;
        const bool nearer = is_nearer(&next, &best, wanted);
        pc_clustering_free(solver->job, nearer ? &best.clustering : &next.clustering);
        if (nearer)
            best = next;
    }
    if (solver->job->stopping && best.clustering.count != wanted)
        best.ending = PC_ENDED_BY_HOST;
    return best;
}

static double common_preference(const struct solver *solver)
{
    const pc_affinity_options *options = &solver->options;
    if (solver->problem.preferences != NULL || !isnan(options->preference))
        return options->preference;
    if (options->preference_rule == PC_PREFERENCE_MEAN)
        return pc_similarity_mean(solver->job, &solver->problem);
    return pc_similarity_quantile(solver->job, &solver->problem, options->preference_quantile,
                                  options->seed);
}

static void open_problem(struct solver *solver, const pc_description *data)
{
    pc_job *job = solver->job;
    const pc_affinity_options *options = &solver->options;
    const double *preferences = pc_check_preferences(job, data, options->preferences);
    const int choices = (preferences != NULL) + !isnan(options->preference) +
                        (options->clusters > 0) + (options->preference_rule == PC_PREFERENCE_MEAN) +
                        (options->preference_quantile != defaults.preference_quantile);
    pc_demand(job, choices <= 1,
              "set at most one of the options preference, preferences, clusters, preference_rule "
              "and preference_quantile");
    if (data->form == PC_FORM_POINTS)
        pc_problem_from_points(job, data, preferences, &solver->problem);
    else
        pc_problem_from_matrix(job, data, preferences, &solver->problem);

    const pc_problem *problem = &solver->problem;
    solver->lists = pc_lists_start(job, problem);
    const pc_clustering whole = pc_clustering_whole(job, problem);
    solver->whole_sums =
        problem->source->sum_columns(job, problem, &whole, problem->weights, problem->heaviest);
    pc_clustering_free(job, &whole);
}

struct details {
    const int64_t *exemplars;
    double net_similarity;
    double preference;
    double damping;
};

static void solve(pc_job *job, const pc_description *data, const void *options, pc_result *result)
{
    struct solver solver = {.job = job};
    pc_options_load(job, &table, options, &solver.options);
    open_problem(&solver, data);
    const double preference = common_preference(&solver);
    const struct outcome outcome = solver.options.clusters > 0
                                       ? search_preference(&solver, preference)
                                       : run(&solver, preference);

    const pc_clustering *clustering = &outcome.clustering;
    solver.problem.source->label_rows(job, &solver.problem, clustering, result);
    result->iterations = outcome.iterations;
    result->ending = outcome.ending;
    const int64_t *exemplars = pc_reorder(job, solver.problem.ids, clustering->exemplars,
                                          clustering->count, sizeof(int64_t));
    const struct details details = {pc_keep(job, exemplars), clustering->net_similarity,
                                    outcome.preference, outcome.damping};
    pc_result_set_details(job, result, &table, &details, sizeof details);
}

pc_status pc_affinity_solve(const pc_dataset *data, const pc_affinity_options *options,
                            pc_result **result)
{
    return pc_solve(data, __func__, solve, options, result);
}

static const struct details *details_of(const pc_result *result)
{
    static const struct details none = {NULL, NAN, NAN, NAN};
    const struct details *details = pc_result_details(result, &table);
    return details ? details : &none;
}

const int64_t *pc_result_exemplars(const pc_result *result)
{
    return details_of(result)->exemplars;
}

double pc_result_net_similarity(const pc_result *result)
{
    return details_of(result)->net_similarity;
}

double pc_result_preference(const pc_result *result)
{
    return details_of(result)->preference;
}

double pc_result_damping(const pc_result *result)
{
    return details_of(result)->damping;
}
