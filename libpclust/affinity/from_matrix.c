/* Problems that come as a matrix. Rows stay with the host, and points are the matrix's columns, so
 * their order depends on the host's layout and sums over them must be exact ones. */
#include "affinity/problem.h"
#include "parallel/exchange.h"
#include "parallel/order.h"

enum { SUM_LIMBS = 3, PATCH = 2048 };

static void costs(const pc_problem *problem, int32_t point, const int32_t *others, int64_t count,
                  double *out)
{
    for (int64_t i = 0; i < count; i++)
        out[i] = pc_matrix_cost(&problem->matrix, point - problem->matrix.first_column, others[i]);
}

static const pc_entry *read_row(const pc_problem *problem, int worker, int64_t point,
                                int64_t *count)
{
    return pc_matrix_row(&problem->matrix, point - problem->matrix.first_column,
                         problem->row_scratch + worker * problem->longest_row, count);
}

static int64_t rows_per_task(const pc_problem *problem)
{
    return (1 << 15) / (problem->longest_row + 1);
}

/* Only wishes for a count are made of a matrix. */
static void nearest(const pc_problem *problem, int worker, const pc_wish *wishes, int count,
                    pc_grant grant, void *context)
{
    for (int i = 0; i < count; i++) {
        int64_t length = 0;
        const pc_entry *row = read_row(problem, worker, wishes[i].point, &length);
        pc_found found = {problem->row_scratch + worker * problem->longest_row, 0};
        for (int64_t j = 0; j < length; j++) {
            const pc_entry entry = row[j];
            found.entries[found.count] = entry;
            found.count += problem->weights[entry.id] > 0;
        }
        if (found.count > wishes[i].count) {
            pc_select(found.entries, found.count, wishes[i].count);
            found.count = wishes[i].count;
        }
        pc_sort(found.entries, found.count);
        grant(context, &wishes[i], found);
    }
}

struct assignment {
    const pc_problem *problem;
    const int32_t *points; /* to assign; NULL for all of this rank's rows */
    const int32_t *exemplars;
    int64_t count;
    int32_t *numbers; /* of each point among the exemplars, or -1 */
    int32_t *labels;
    double *costs;
};

static pc_entry cheapest_exemplar(const struct assignment *assignment, int worker, int64_t point)
{
    const pc_problem *problem = assignment->problem;
    pc_entry best = {INFINITY, -1};
    if (assignment->numbers[point] >= 0)
        return (pc_entry){0, assignment->numbers[point]};
    if (problem->matrix.sparse) {
        int64_t length = 0;
        const pc_entry *row = read_row(problem, worker, point, &length);
        for (int64_t j = 0; j < length; j++) {
            const pc_entry choice = {row[j].key, assignment->numbers[row[j].id]};
            best = choice.id >= 0 && pc_before(choice, best) ? choice : best;
        }
        return best;
    }
    for (int64_t label = 0; label < assignment->count; label++) {
        pc_entry choice = {0, label};
        costs(problem, (int32_t)point, &assignment->exemplars[label], 1, &choice.key);
        best = choice.key < best.key ? choice : best;
    }
    return best;
}

static void assign_rows(void *context, int64_t first, int64_t end, int worker)
{
    const struct assignment *assignment = context;
    for (int64_t row = first; row < end; row++) {
        const int64_t point = assignment->points ? assignment->points[row]
                                                 : assignment->problem->matrix.first_column + row;
        const pc_entry best = cheapest_exemplar(assignment, worker, point);
        assignment->labels[row] = (int32_t)best.id;
        assignment->costs[row] = best.key;
    }
}

static void run_assignment(pc_job *job, struct assignment *assignment, int64_t rows)
{
    const pc_problem *problem = assignment->problem;
    assignment->numbers = pc_alloc(job, problem->size, sizeof(int32_t));
    memset(assignment->numbers, -1, (size_t)problem->size * sizeof(int32_t));
    for (int32_t label = 0; label < assignment->count; label++)
        assignment->numbers[assignment->exemplars[label]] = label;
    pc_parallel(job, "assigning points", rows, rows_per_task(problem), assign_rows, assignment);
    pc_free(job, assignment->numbers);
}

static void assign(pc_job *job, const pc_problem *problem, const int32_t *exemplars, int64_t count,
                   int32_t *labels, double *out)
{
    run_assignment(job,
                   &(struct assignment){problem, problem->own, exemplars, count, NULL, labels, out},
                   problem->own_count);
}

static void label_rows(pc_job *job, const pc_problem *problem, const pc_clustering *clustering,
                       pc_result *result)
{
    const pc_rows *rows = &problem->matrix.rows;
    struct assignment assignment = {problem, NULL, clustering->exemplars, clustering->count, NULL,
                                    NULL,    NULL};
    assignment.labels = pc_alloc(job, rows->count, sizeof(int32_t));
    assignment.costs = pc_alloc(job, rows->count, sizeof(double));
    run_assignment(job, &assignment, rows->count);
    pc_result_set_labels(job, result, rows, assignment.labels, clustering->count);
}

struct summing {
    const pc_problem *problem;
    const int64_t *labels;
    const double *factors;
    pc_fixed format;
    int64_t (*sums)[SUM_LIMBS + 1]; /* for each worker and point: the limbs, then the count */
};

static void sum_rows(void *context, int64_t first, int64_t end, int worker)
{
    const struct summing *summing = context;
    const pc_problem *problem = summing->problem;
    for (int64_t row = first; row < end; row++) {
        const int32_t point = problem->own[row];
        int64_t length = 0;
        const pc_entry *entries = read_row(problem, worker, point, &length);
        for (int64_t j = 0; j < length; j++) {
            if (summing->labels[entries[j].id] != summing->labels[point])
                continue;
            int64_t *sum = summing->sums[worker * problem->size + entries[j].id];
            double rest = summing->factors[point] * entries[j].key;
            for (int limb = 0; limb < SUM_LIMBS; limb++)
                sum[limb] += pc_fixed_take(&summing->format, limb, &rest);
            sum[SUM_LIMBS]++;
        }
    }
}

static pc_column_sums sum_columns(pc_job *job, const pc_problem *problem,
                                  const pc_clustering *clustering, const double *factors,
                                  double largest_factor)
{
    const int64_t size = problem->size;
    struct summing summing = {
        problem, clustering->labels, factors,
        pc_fixed_format(largest_factor * problem->matrix.largest, size, SUM_LIMBS),
        pc_alloc_zero(job, job->threads * size, sizeof *summing.sums)};
    pc_parallel(job, "summing similarities", problem->own_count, rows_per_task(problem), sum_rows,
                &summing);
    pc_reduce_workers(job, summing.sums[0], size * (SUM_LIMBS + 1));

    const pc_column_sums sums = {pc_alloc(job, size, sizeof(double)),
                                 pc_alloc(job, size, sizeof(int64_t))};
    for (int64_t point = 0; point < size; point++) {
        sums.costs[point] = pc_fixed_value(&summing.format, summing.sums[point], 1).high;
        sums.counts[point] = summing.sums[point][SUM_LIMBS];
    }
    pc_free(job, summing.sums);
    return sums;
}

static void list_members(pc_job *job, pc_problem *problem)
{
    problem->members = pc_order_by(job, problem->ids, problem->size);
    problem->copies = pc_alloc(job, problem->size, sizeof(double));
    for (int64_t i = 0; i < problem->size; i++) {
        const int32_t point = problem->members[i];
        problem->copies[point] = problem->weights[point] > 0;
        if (problem->weights[point] > 0)
            problem->members[problem->member_count++] = point;
    }
    problem->id_order = problem->members;
    problem->id_order_count = problem->member_count;
}

/* Lists the own rows. A sparse matrix's are taken in patches of related ones, which touch the same
 * columns, so that those stay in the cache whatever order the host has them in. */
static void list_own_rows(pc_job *job, pc_problem *problem)
{
    const pc_matrix *matrix = &problem->matrix;
    const int64_t count = matrix->rows.count;
    bool *seen = pc_alloc(job, count, sizeof *seen);
    for (int64_t row = 0; row < count; row++)
        seen[row] = pc_row_weight(&matrix->rows, row) == 0;
    int32_t *own = problem->own = pc_alloc(job, count, sizeof *own);
    int64_t listed = 0;
    for (int64_t seed = 0; seed < count; seed++) {
        if (seen[seed])
            continue;
        const int64_t patch = listed;
        seen[seed] = true;
        own[listed++] = (int32_t)(matrix->first_column + seed);
        for (int64_t next = patch; matrix->sparse && next < listed && listed - patch < PATCH;
             next++) {
            int64_t length = 0;
            const pc_entry *entries =
                pc_matrix_row(matrix, own[next] - matrix->first_column, NULL, &length);
            for (int64_t i = 0; i < length; i++) {
                const int64_t row = entries[i].id - matrix->first_column;
                if (row < 0 || row >= count || seen[row])
                    continue;
                seen[row] = true;
                own[listed++] = (int32_t)entries[i].id;
            }
        }
    }
    problem->own_count = listed;
    pc_free(job, seen);
}

void pc_problem_from_matrix(pc_job *job, const pc_description *data, const double *preferences,
                            pc_problem *problem)
{
    static const pc_source source = {costs, nearest, assign, sum_columns, label_rows};
    pc_survey survey;
    *problem = (pc_problem){.source = &source, .matrix = pc_matrix_open(job, data, &survey)};
    pc_demand_weighted_rows(job, &survey);
    const pc_matrix *matrix = &problem->matrix;
    const pc_rows *rows = &matrix->rows;
    problem->size = matrix->size;
    problem->unit = 1;
    problem->span = 2 * matrix->largest;
    problem->heaviest = survey.heaviest;
    problem->ids = pc_gather(job, pc_rows_ids(job, rows), rows->count, sizeof(int64_t), NULL);
    problem->weights =
        pc_gather(job, pc_rows_weights(job, rows), rows->count, sizeof(double), NULL);
    if (preferences != NULL) {
        if (rows->places != NULL)
            preferences = pc_reorder(job, preferences, rows->places, rows->count, sizeof(double));
        problem->preferences = pc_gather(job, preferences, rows->count, sizeof(double), NULL);
    }
    list_members(job, problem);

    list_own_rows(job, problem);
    for (int64_t row = 0; row < rows->count; row++)
        problem->longest_row = pc_max(problem->longest_row, pc_matrix_row_limit(matrix, row));
    problem->row_scratch = pc_alloc(job, job->threads * problem->longest_row, sizeof(pc_entry));
}
