#include "data/result.h"

#include "parallel/exchange.h"

struct solve {
    const pc_dataset *dataset;
    pc_solver solver;
    const void *argument;
    bool has_place;
    pc_result *made;
};

static void run_solver(pc_job *job, void *argument)
{
    struct solve *solve = argument;
    pc_demand(job, solve->has_place, "the place for the new pc_result is NULL");
    const pc_description *data = solve->dataset->description;
    solve->made = pc_keep(job, pc_alloc_zero(job, 1, sizeof *solve->made));
    solve->made->local_count = data->count;
    solve->made->space = data->space;
    solve->solver(job, data, solve->argument, solve->made);
    solve->made->space = pc_space_keep(job, &solve->made->space);
}

pc_status pc_solve(const pc_dataset *dataset, const char *call, pc_solver solver,
                   const void *argument, pc_result **result)
{
    struct solve solve = {dataset, solver, argument, result != NULL, NULL};
    const pc_status status = pc_run(pc_dataset_comm(dataset), call, run_solver, &solve);
    if (status == PC_OK)
        solve.made->comm = pc_comm_retain(dataset->comm);
    if (result != NULL)
        *result = status == PC_OK ? solve.made : NULL;
    return status;
}

void pc_result_destroy(pc_result *result)
{
    if (result == NULL)
        return;
    pc_comm_release(result->comm);
    pc_ledger_free(result);
}

enum { ROWS_PER_TASK = 1 << 15 };

struct labelling {
    pc_result *result;
    const pc_rows *rows;
    const int32_t *labels;
    int64_t stride;
    int64_t *sizes; /* for each worker */
};

static void copy_labels(void *context, int64_t first, int64_t end, int worker)
{
    const struct labelling *labelling = context;
    int64_t *restrict labels = labelling->result->labels;
    int64_t *restrict sizes = labelling->sizes + worker * labelling->stride;
    for (int64_t row = first; row < end; row++) {
        const int32_t label = labelling->labels[row];
        labels[pc_row_place(labelling->rows, row)] = label;
        if (label >= 0)
            sizes[label]++;
    }
}

void pc_result_set_labels(pc_job *job, pc_result *result, const pc_rows *rows,
                          const int32_t *labels, int64_t clusters)
{
    result->clusters = clusters;
    result->labels = pc_keep(job, pc_alloc(job, result->local_count, sizeof *result->labels));
    for (int64_t place = 0; rows->places != NULL && place < result->local_count; place++)
        result->labels[place] = -1;
    struct labelling labelling = {result, rows, labels, pc_round_up(clusters, 8), NULL};
    labelling.sizes = pc_alloc_zero(job, job->threads * labelling.stride, sizeof(int64_t));
    pc_parallel(job, NULL, rows->count, ROWS_PER_TASK, copy_labels, &labelling);
    pc_reduce_workers(job, labelling.sizes, labelling.stride);
    result->sizes = pc_keep(job, pc_resize(job, labelling.sizes, clusters, sizeof(int64_t)));
}

struct converting {
    pc_metric metric;
    double *distances;
};

static void convert_distances(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const struct converting converting = *(const struct converting *)context;
    for (int64_t row = first; row < end; row++)
        converting.distances[row] = pc_true_distance(converting.metric, converting.distances[row]);
}

void pc_result_set_distances(pc_job *job, pc_result *result, const pc_rows *rows, double *reduced)
{
    pc_parallel(job, NULL, rows->count, ROWS_PER_TASK, convert_distances,
                &(struct converting){result->space.metric, reduced});
    if (rows->places == NULL) {
        result->distances = pc_keep(job, reduced);
        return;
    }
    result->distances = pc_keep(job, pc_alloc(job, result->local_count, sizeof *reduced));
    for (int64_t place = 0; place < result->local_count; place++)
        result->distances[place] = NAN;
    for (int64_t row = 0; row < rows->count; row++)
        result->distances[rows->places[row]] = reduced[row];
    pc_free(job, reduced);
}

void *pc_result_set_details(pc_job *job, pc_result *result, const void *kind, const void *details,
                            size_t size)
{
    result->details = (pc_details){kind, pc_keep(job, pc_duplicate(job, details, 1, size))};
    return result->details.data;
}

const void *pc_result_details(const pc_result *result, const void *kind)
{
    return result && result->details.kind == kind ? result->details.data : NULL;
}

int64_t pc_result_local_count(const pc_result *result)
{
    return result ? result->local_count : 0;
}

const int64_t *pc_result_labels(const pc_result *result)
{
    return result ? result->labels : NULL;
}

const double *pc_result_distances(const pc_result *result)
{
    return result ? result->distances : NULL;
}

int64_t pc_result_clusters(const pc_result *result)
{
    return result ? result->clusters : 0;
}

const int64_t *pc_result_sizes(const pc_result *result)
{
    return result ? result->sizes : NULL;
}

const double *pc_result_centers(const pc_result *result)
{
    return result ? result->centers : NULL;
}

int64_t pc_result_iterations(const pc_result *result)
{
    return result ? result->iterations : 0;
}

pc_ending pc_result_ending(const pc_result *result)
{
    return result ? result->ending : PC_ENDED_EXACT;
}

int pc_result_converged(const pc_result *result)
{
    return result && result->ending != PC_ENDED_ITERATION_LIMIT &&
           result->ending != PC_ENDED_BY_HOST;
}
