#include "spread/labels.h"

#include "parallel/exchange.h"
#include "search/assign.h"

void pc_label_by_centers(pc_job *job, pc_result *result, const pc_points *points,
                         const pc_points *centers)
{
    int32_t *labels = pc_alloc(job, points->rows.count, sizeof *labels);
    double *distances = pc_alloc(job, points->rows.count, sizeof *distances);
    pc_nearest_centers(job, points, centers, labels, distances);
    pc_result_set_labels(job, result, &points->rows, labels, centers->rows.count);
    pc_result_set_distances(job, result, &points->rows, distances);
    pc_free(job, labels);
}

pc_points pc_centers_open(pc_job *job, const pc_space *space, const double *centers, int64_t count)
{
    pc_demand_range(job, "the number of centres", count, 1, INT32_MAX);
    pc_demand(job, centers != NULL, "the centres are NULL");
    const pc_points view = pc_points_open_copy(job, space, centers, count, "centre");
    uint64_t digest = (uint64_t)count;
    for (int64_t i = 0; i < count * space->dims; i++)
        digest = pc_hash(digest, pc_bits(centers[i]));
    pc_demand_same(job, "the centres", &digest, 1);
    return view;
}

struct saved_centers {
    const double *values;
    int64_t count;
};

static void assign_to_saved(pc_job *job, const pc_description *data, const void *argument,
                            pc_result *result)
{
    const struct saved_centers *saved = argument;
    pc_survey survey;
    const pc_points points = pc_points_open(job, data, &survey);
    const pc_points centers = pc_centers_open(job, &data->space, saved->values, saved->count);
    pc_label_by_centers(job, result, &points, &centers);
    result->centers = pc_keep(
        job, pc_duplicate(job, saved->values, saved->count * data->space.dims, sizeof(double)));
}

pc_status pc_assign(const pc_dataset *points, const double *centers, int64_t count,
                    pc_result **result)
{
    return pc_solve(points, __func__, assign_to_saved, &(struct saved_centers){centers, count},
                    result);
}

static void assign_to_result(pc_job *job, const pc_description *data, const void *argument,
                             pc_result *result)
{
    const pc_result *clustering = argument;
    pc_demand(job, clustering != NULL && clustering->centers != NULL,
              "the clustering has no centres to assign to");
    if (data->form == PC_FORM_POINTS && data->space.dims != clustering->space.dims)
        pc_fail(job, PC_ERROR_ARGUMENT,
                "the points have %" PRId64 " columns, but the centres have %" PRId64,
                data->space.dims, clustering->space.dims);
    pc_description in_its_space = *data;
    in_its_space.space = result->space = clustering->space;
    assign_to_saved(job, &in_its_space,
                    &(struct saved_centers){clustering->centers, clustering->clusters}, result);
}

pc_status pc_result_assign(const pc_result *clustering, const pc_dataset *points,
                           pc_result **result)
{
    return pc_solve(points, __func__, assign_to_result, clustering, result);
}
