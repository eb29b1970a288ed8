/* A dataset's settings. */
#include "data/points.h"
#include "parallel/exchange.h"

static bool given_anywhere(pc_job *job, const void *array)
{
    return pc_reduce_one(job, PC_MAX, array != NULL);
}

static void set_ids(pc_job *job, pc_description *draft, const void *ids)
{
    draft->ids = ids;
    draft->has_ids = given_anywhere(job, ids);
    pc_demand_per_row(job, draft, "ids", draft->has_ids, ids);
}

pc_status pc_dataset_set_ids(pc_dataset *dataset, const int64_t *ids)
{
    return pc_dataset_edit(dataset, __func__, set_ids, ids);
}

static void set_weights(pc_job *job, pc_description *draft, const void *weights)
{
    draft->weights = weights;
    draft->has_weights = given_anywhere(job, weights);
    pc_demand_per_row(job, draft, "weights", draft->has_weights, weights);
}

pc_status pc_dataset_set_weights(pc_dataset *dataset, const double *weights)
{
    return pc_dataset_edit(dataset, __func__, set_weights, weights);
}

static void set_mask(pc_job *job, pc_description *draft, const void *masked)
{
    (void)job;
    draft->masked = masked;
}

pc_status pc_dataset_set_mask(pc_dataset *dataset, const uint8_t *masked)
{
    return pc_dataset_edit(dataset, __func__, set_mask, masked);
}

static void check_space(pc_job *job, const pc_description *draft)
{
    pc_demand(job, draft->form == PC_FORM_POINTS, "a matrix has no metric, box or scaling");
    pc_demand(job, draft->space.metric != PC_COSINE || draft->space.periods == NULL,
              "cosine distance has no meaning in a periodic box");
}

static void set_metric(pc_job *job, pc_description *draft, const void *argument)
{
    const int64_t *metric = argument;
    pc_demand_range(job, "the metric", *metric, PC_EUCLIDEAN, PC_COSINE);
    pc_demand_same(job, "the metric", metric, 1);
    draft->space.metric = (pc_metric)*metric;
    check_space(job, draft);
}

pc_status pc_dataset_set_metric(pc_dataset *dataset, pc_metric metric)
{
    const int64_t number = metric;
    return pc_dataset_edit(dataset, __func__, set_metric, &number);
}

/* Checks one value for each axis, or fills in `absent` for NULL. Sets `*changes` if any value is
 * another than that. */
static double *load_axes(pc_job *job, const char *name, const double *given, int64_t dims,
                         double absent, double least, bool *changes)
{
    double *values = pc_alloc(job, dims, sizeof *values);
    for (int64_t axis = 0; axis < dims; axis++) {
        values[axis] = given ? given[axis] + 0.0 : absent;
        if (!(values[axis] >= least && values[axis] <= PC_LARGEST_VALUE))
            pc_fail(job, PC_ERROR_ARGUMENT,
                    "entry %" PRId64 " of %s is %g, but must be from %g to %g", axis, name,
                    values[axis], least, PC_LARGEST_VALUE);
        *changes |= values[axis] != absent;
    }
    pc_demand_same(job, name, values, dims);
    return values;
}

static void set_box(pc_job *job, pc_description *draft, const void *lengths)
{
    bool periodic = false;
    const double *periods =
        load_axes(job, "the periodic box", lengths, draft->space.dims, 0, 0, &periodic);
    draft->space.periods = periodic ? periods : NULL;
    check_space(job, draft);
}

pc_status pc_dataset_set_periodic_box(pc_dataset *dataset, const double *lengths)
{
    return pc_dataset_edit(dataset, __func__, set_box, lengths);
}

static void set_scaling(pc_job *job, pc_description *draft, const void *argument)
{
    const pc_space *given = argument;
    const int64_t dims = draft->space.dims;
    check_space(job, draft);
    bool scaled = false;
    const double *offsets =
        load_axes(job, "the offsets", given->offsets, dims, 0, -PC_LARGEST_VALUE, &scaled);
    const double *scales = load_axes(job, "the scales", given->scales, dims, 1, 1e-300, &scaled);
    draft->space.offsets = scaled ? offsets : NULL;
    draft->space.scales = scaled ? scales : NULL;
}

pc_status pc_dataset_set_scaling(pc_dataset *dataset, const double *offsets, const double *scales)
{
    const pc_space given = {.offsets = offsets, .scales = scales};
    return pc_dataset_edit(dataset, __func__, set_scaling, &given);
}

static void standardize(pc_job *job, pc_description *draft, const void *unused)
{
    (void)unused;
    check_space(job, draft);
    pc_description unscaled = *draft;
    unscaled.space = (pc_space){.dims = draft->space.dims};
    pc_survey survey;
    const pc_points points = pc_points_open(job, &unscaled, &survey);
    pc_demand_weighted_rows(job, &survey);

    const pc_moments moments = pc_points_moments(job, &points, &survey);
    for (int64_t axis = 0; axis < draft->space.dims; axis++)
        moments.variances[axis] = moments.variances[axis] > 0 ? sqrt(moments.variances[axis]) : 1;
    draft->space.offsets = moments.means;
    draft->space.scales = moments.variances;
}

pc_status pc_dataset_standardize(pc_dataset *dataset)
{
    return pc_dataset_edit(dataset, __func__, standardize, NULL);
}

void pc_dataset_scaling(const pc_dataset *dataset, double *offsets, double *scales)
{
    if (dataset == NULL)
        return;
    const pc_space *space = &dataset->description->space;
    for (int64_t axis = 0; axis < space->dims; axis++) {
        if (offsets != NULL)
            offsets[axis] = space->offsets ? space->offsets[axis] : 0;
        if (scales != NULL)
            scales[axis] = space->scales ? space->scales[axis] : 1;
    }
}
