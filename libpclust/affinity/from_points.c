/* Problems that come as points. Every rank holds all the distinct points of positive weight, in an
 * order that depends on their coordinates and ids alone, so plain sums over them are reproducible.
 */
#include "affinity/problem.h"
#include "parallel/exchange.h"
#include "parallel/order.h"
#include "search/assign.h"
#include "spread/duplicates.h"
#include "spread/gather.h"
#include "spread/labels.h"

/* Rows are dealt to the ranks in runs: long enough to share searches, short enough to balance. */
enum { NARROW_DIMS = 4, RUN = 64 };

static const double *coordinates_of(const pc_problem *problem, int64_t point)
{
    return problem->coordinates + point * problem->points.norm.dims;
}

static void costs(const pc_problem *problem, int32_t point, const int32_t *others, int64_t count,
                  double *out)
{
    problem->points.kernels->distance->chosen(&problem->points.norm, coordinates_of(problem, point),
                                              problem->coordinates, others, count, out);
}

static void nearest(const pc_problem *problem, int worker, const pc_wish *wishes, int count,
                    pc_grant grant, void *context)
{
    pc_query queries[PC_BATCH];
    for (int i = 0; i < count; i++)
        queries[i] = (pc_query){.point = coordinates_of(problem, wishes[i].point),
                                .threshold = wishes[i].count > 0 ? INFINITY : wishes[i].reach,
                                .wanted = wishes[i].count,
                                .excluded = wishes[i].point};
    const pc_found *found =
        pc_search_nearest(problem->searchers[worker], problem->index, queries, count);
    for (int i = 0; i < count; i++)
        grant(context, &wishes[i], found[i]);
}

static pc_points copy_of(pc_job *job, const pc_problem *problem, const int32_t *chosen,
                         int64_t count)
{
    const size_t row_size = (size_t)problem->points.norm.dims * sizeof(double);
    return pc_points_like(&problem->points, PC_F64,
                          pc_reorder(job, problem->coordinates, chosen, count, row_size), count,
                          NULL, NULL);
}

static void assign(pc_job *job, const pc_problem *problem, const int32_t *exemplars, int64_t count,
                   int32_t *labels, double *out)
{
    const pc_points own = pc_points_choose(job, &problem->points, problem->own, problem->own_count);
    const pc_points centers = copy_of(job, problem, exemplars, count);
    pc_nearest_centers(job, &own, &centers, labels, out);
    pc_free(job, own.rows.places);
    pc_free(job, centers.layout.first);
}

struct summing {
    const pc_problem *problem;
    const pc_clustering *clustering;
    const double *factors;
    const int32_t *by_cluster; /* the points */
    int64_t *starts;           /* of each cluster among them */
    double *first_moments;     /* [clusters][dims] */
    double *sums;
};

static void sum_directly(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    enum { STEP = 256 };
    const struct summing *summing = context;
    for (int64_t row = first; row < end; row++) {
        const int32_t point = summing->problem->own[row];
        const int64_t *range = summing->starts + summing->clustering->labels[point];
        double sum = 0;
        for (int64_t member = range[0]; member < range[1]; member += STEP) {
            const int32_t *others = summing->by_cluster + member;
            const int64_t count = pc_min(STEP, range[1] - member);
            double out[STEP];
            costs(summing->problem, point, others, count, out);
            for (int64_t i = 0; i < count; i++)
                sum += summing->factors[others[i]] * out[i];
        }
        summing->sums[point] = sum;
    }
}

/* With y for a point less its cluster's heaviest member, the sum of f(i) |y(i) - y|^2 is
 * sum f(i) |y(i)|^2 + y . (y sum f(i) - 2 sum f(i) y(i)). That member's own term bounds what can
 * cancel, and whole numbers give exact ties. */
static void sum_by_moments(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const struct summing *summing = context;
    const pc_problem *problem = summing->problem;
    const int64_t dims = problem->points.norm.dims;
    for (int64_t cluster = first; cluster < end; cluster++) {
        const int32_t *members = summing->by_cluster + summing->starts[cluster];
        const int64_t count = summing->starts[cluster + 1] - summing->starts[cluster];
        int32_t heaviest = summing->clustering->exemplars[cluster];
        for (int64_t i = 0; i < count; i++)
            heaviest =
                summing->factors[members[i]] > summing->factors[heaviest] ? members[i] : heaviest;
        const double *pivot = coordinates_of(problem, heaviest);
        double *moment = summing->first_moments + cluster * dims;
        double total = 0;
        double second_moment = 0;
        for (int64_t i = 0; i < count; i++) {
            const double *x = coordinates_of(problem, members[i]);
            const double factor = summing->factors[members[i]];
            total += factor;
            for (int64_t axis = 0; axis < dims; axis++) {
                const double y = x[axis] - pivot[axis];
                moment[axis] += factor * y;
                second_moment += factor * y * y;
            }
        }
        for (int64_t i = 0; i < count; i++) {
            const double *x = coordinates_of(problem, members[i]);
            double change = 0;
            for (int64_t axis = 0; axis < dims; axis++) {
                const double y = x[axis] - pivot[axis];
                change += y * (y * total - 2 * moment[axis]);
            }
            summing->sums[members[i]] = second_moment + change;
        }
    }
}

static pc_column_sums sum_columns(pc_job *job, const pc_problem *problem,
                                  const pc_clustering *clustering, const double *factors,
                                  double largest_factor)
{
    (void)largest_factor;
    const pc_norm *norm = &problem->points.norm;
    struct summing summing = {problem, clustering, factors, NULL, NULL, NULL, NULL};
    summing.by_cluster = pc_order_by(job, clustering->labels, problem->size);
    summing.starts = pc_alloc_zero(job, clustering->count + 1, sizeof(int64_t));
    summing.sums = pc_alloc_zero(job, problem->size, sizeof(double));
    for (int64_t i = 0; i < problem->size; i++)
        summing.starts[clustering->labels[summing.by_cluster[i]] + 1] = i + 1;

    if (norm->fold == PC_FOLD_SQUARES && norm->box == NULL) {
        summing.first_moments = pc_alloc_zero(job, clustering->count * norm->dims, sizeof(double));
        pc_parallel(job, NULL, clustering->count, 16, sum_by_moments, &summing);
    } else {
        pc_parallel(job, "summing similarities", problem->own_count, 32, sum_directly, &summing);
        pc_share(job, summing.sums, problem->size);
    }

    int64_t *counts = pc_alloc(job, problem->size, sizeof *counts);
    for (int64_t point = 0; point < problem->size; point++) {
        const int64_t *range = summing.starts + clustering->labels[point];
        counts[point] = range[1] - range[0] - 1;
    }
    pc_free(job, summing.by_cluster);
    pc_free(job, summing.starts);
    pc_free(job, summing.first_moments);
    return (pc_column_sums){summing.sums, counts};
}

/* The exemplars as the host has them, since undoing the view's scaling would round. */
static double *host_coordinates(pc_job *job, const pc_problem *problem,
                                const pc_clustering *clustering)
{
    const pc_rows *rows = &problem->host_points.rows;
    const int64_t dims = problem->points.norm.dims;
    const int64_t *ids =
        pc_reorder(job, problem->ids, clustering->exemplars, clustering->count, sizeof *ids);
    double *centers = pc_alloc_zero(job, clustering->count * dims, sizeof *centers);
    for (int64_t row = 0; row < rows->count; row++) {
        const int64_t label = pc_lower_bound(ids, clustering->count, pc_row_id(rows, row));
        if (label == clustering->count || ids[label] != pc_row_id(rows, row))
            continue;
        for (int64_t axis = 0; axis < dims; axis++)
            centers[label * dims + axis] =
                pc_layout_value(&problem->data->layout, pc_row_place(rows, row), axis);
    }
    pc_share(job, centers, clustering->count * dims);
    return centers;
}

static void label_rows(pc_job *job, const pc_problem *problem, const pc_clustering *clustering,
                       pc_result *result)
{
    const pc_points centers = copy_of(job, problem, clustering->exemplars, clustering->count);
    pc_label_by_centers(job, result, &problem->host_points, &centers);
    result->centers = pc_keep(job, host_coordinates(job, problem, clustering));
}

/* Numbers the distinct points in spatial order, and fills in their coordinates and the members. */
static void number_points(pc_job *job, pc_problem *problem, const pc_points *by_id)
{
    int32_t *members = pc_first_copies(job, by_id);
    int32_t *firsts = pc_alloc(job, problem->member_count, sizeof *firsts);
    for (int32_t member = 0; member < problem->member_count; member++)
        if (members[member] == member)
            firsts[problem->size++] = member;
    const pc_points distinct = pc_points_choose(job, by_id, firsts, problem->size);
    const int32_t *order = pc_spatial_order(job, &distinct);
    const pc_points ordered = pc_points_choose(job, &distinct, order, problem->size);
    problem->coordinates = pc_points_pack(job, &ordered, PC_F64);
    problem->points =
        pc_points_like(by_id, PC_F64, problem->coordinates, problem->size, NULL, NULL);

    int32_t *numbers = pc_alloc(job, problem->member_count, sizeof *numbers);
    for (int32_t point = 0; point < problem->size; point++)
        numbers[firsts[order[point]]] = point;
    for (int64_t member = 0; member < problem->member_count; member++)
        members[member] = numbers[members[member]];
    problem->members = members;
}

/* Among copies, the one with the highest preference, and then the lowest id, speaks for all. */
static void merge_copies(pc_job *job, pc_problem *problem, const pc_rows *by_id,
                         const double *preferences)
{
    problem->ids = pc_alloc(job, problem->size, sizeof(int64_t));
    problem->weights = pc_alloc_zero(job, problem->size, sizeof(double));
    problem->copies = pc_alloc_zero(job, problem->size, sizeof(double));
    if (preferences != NULL)
        problem->preferences = pc_alloc(job, problem->size, sizeof(double));
    for (int64_t member = 0; member < problem->member_count; member++) {
        const int32_t point = problem->members[member];
        const double *preference = preferences ? &preferences[pc_row_place(by_id, member)] : NULL;
        if (problem->copies[point] == 0 ||
            (preference && *preference > problem->preferences[point])) {
            problem->ids[point] = pc_row_id(by_id, member);
            if (preference != NULL)
                problem->preferences[point] = *preference;
        }
        problem->copies[point]++;
        problem->weights[point] += problem->unit * pc_row_weight(by_id, member);
        problem->heaviest = pc_greater(problem->heaviest, problem->weights[point]);
    }
}

static void deal_rows(pc_job *job, pc_problem *problem)
{
    const int64_t run = pc_min(RUN, pc_divide_up(problem->size, 4 * (int64_t)job->ranks));
    problem->own = pc_alloc(job, problem->size / job->ranks + run, sizeof *problem->own);
    for (int64_t first = job->rank * run; first < problem->size; first += job->ranks * run)
        for (int64_t point = first; point < pc_min(first + run, problem->size); point++)
            problem->own[problem->own_count++] = (int32_t)point;
}

void pc_problem_from_points(pc_job *job, const pc_description *data, const double *preferences,
                            pc_problem *problem)
{
    static const pc_source source = {costs, nearest, assign, sum_columns, label_rows};
    pc_survey survey;
    *problem = (pc_problem){.source = &source,
                            .unit = data->space.metric == PC_COSINE ? 0.5 : 1,
                            .narrow = data->space.dims <= NARROW_DIMS,
                            .data = data,
                            .host_points = pc_points_open(job, data, &survey)};
    pc_demand_weighted_rows(job, &survey);
    problem->member_count = survey.weighted_count;
    pc_require_memory(job, (double)problem->member_count * (12.0 * (double)data->space.dims + 150),
                      "its copy of all the points");
    pc_norm unwrapped = problem->host_points.norm;
    unwrapped.box = NULL;
    problem->span = pc_job_kernels(job)->distance->pair(&unwrapped, survey.least, survey.greatest);

    pc_points mine = problem->host_points;
    mine.rows = pc_rows_of_positive_weight(job, &mine.rows);
    const pc_points all = pc_points_gather(job, &mine);
    if (preferences != NULL)
        preferences = pc_gather(
            job, pc_reorder(job, preferences, mine.rows.places, mine.rows.count, sizeof(double)),
            mine.rows.count, sizeof(double), NULL);
    const int32_t *id_order = pc_order_by(job, all.rows.ids, problem->member_count);
    const pc_points by_id = pc_points_choose(job, &all, id_order, problem->member_count);
    number_points(job, problem, &by_id);
    merge_copies(job, problem, &by_id.rows, preferences);
    pc_points_free(job, &all);
    problem->id_order = pc_order_by(job, problem->ids, problem->size);
    problem->id_order_count = problem->size;
    deal_rows(job, problem);

    const pc_search_plan plan = {(double)problem->own_count, (int64_t)sqrt((double)problem->size),
                                 problem->narrow ? PC_ENGINE_TREE : PC_ENGINE_AUTO};
    problem->index = pc_search_build(job, &problem->points, plan);
    problem->searchers = pc_searchers_create(job, &problem->points.norm);
}
