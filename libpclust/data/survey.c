/* Opening a point view: one pass checks every value and finds the ranges that sums need. */
#include <float.h>

#include "data/points.h"
#include "parallel/exchange.h"

/* A worker tracks each place in a block, not each axis, so that short rows fill vectors too. */
enum { LEAST, GREATEST, FINEST, SCRATCH, ARRAYS };

struct pass {
    pc_job *job;
    const pc_points *points;
    const char *noun; /* for rows that are not this rank's own */
    int64_t block;    /* points */
    double *arrays;   /* [threads][ARRAYS][block * dims] */
    double *lengths;
};

static _Noreturn void refuse(const struct pass *pass, int64_t point, int64_t axis,
                             const char *fault)
{
    const int64_t place = pc_row_place(&pass->points->rows, point);
    if (pass->noun != NULL)
        pc_fail(pass->job, PC_ERROR_DATA, "%s %" PRId64 ", column %" PRId64 " %s", pass->noun,
                place, axis, fault);
    pc_fail(pass->job, PC_ERROR_DATA, "row %" PRId64 " (rank %d), column %" PRId64 " %s", place,
            pass->job->rank, axis, fault);
}

static void check_values(const struct pass *pass, int64_t first, int64_t count,
                         const double *values)
{
    const int64_t dims = pass->points->norm.dims;
    for (int64_t i = 0; i < count * dims; i++) {
        if (fabs(values[i]) <= PC_LARGEST_VALUE)
            continue;
        const int64_t point = first + i / dims;
        const double raw = pc_layout_value(&pass->points->layout,
                                           pc_row_place(&pass->points->rows, point), i % dims);
        refuse(pass, point, i % dims,
               isnan(raw)   ? "is NaN"
               : isinf(raw) ? "is infinite"
                            : "is beyond 1e120, where squares overflow; rescale the data");
    }
}

static double *worker_array(const struct pass *pass, int worker, int array)
{
    return pass->arrays + (worker * ARRAYS + array) * pass->block * pass->points->norm.dims;
}

/* A row so small that its squares would vanish is magnified first. */
static void measure_lengths(void *context, int64_t first, int64_t end, int worker)
{
    const struct pass *pass = context;
    const pc_points *points = pass->points;
    double *values = worker_array(pass, worker, SCRATCH);
    const double *origin = worker_array(pass, 0, LEAST);
    for (int64_t point = first; point < end; point++) {
        const double *row = pc_point(points, point, values);
        double square = pc_distance(points, row, origin);
        int exponent = 0;
        if (!(square >= 1e-200 && square <= 1e200)) {
            check_values(pass, point, 1, row);
            exponent = square < 1 ? 600 : 0;
            for (int64_t axis = 0; axis < points->norm.dims; axis++)
                values[axis] = ldexp(row[axis], exponent);
            square = pc_distance(points, values, origin);
        }
        if (square == 0)
            refuse(pass, point, 0, "and all others are 0, so the row has no cosine distance");
        pass->lengths[pc_row_place(&points->rows, point)] = ldexp(sqrt(square), -exponent);
    }
}

static void extend_ranges(const struct pass *pass, int worker, const double *values, int64_t first,
                          int64_t count)
{
    if (!pass->points->kernels->row->extend_ranges(
            values, count * pass->points->norm.dims, worker_array(pass, worker, LEAST),
            worker_array(pass, worker, GREATEST), worker_array(pass, worker, FINEST)))
        check_values(pass, first, count, values);
}

static void survey_points(void *context, int64_t first, int64_t end, int worker)
{
    const struct pass *pass = context;
    const pc_points *points = pass->points;
    for (; first < end; first += pass->block) {
        const int64_t count = pc_min(pass->block, end - first);
        const double *values =
            pc_points_block(points, first, count, worker_array(pass, worker, SCRATCH));
        if (points->rows.weights == NULL) {
            extend_ranges(pass, worker, values, first, count);
            continue;
        }
        for (int64_t i = 0; i < count; i++, values += points->norm.dims) {
            if (pc_row_weight(&points->rows, first + i) > 0)
                extend_ranges(pass, worker, values, first + i, 1);
            else
                check_values(pass, first + i, 1, values);
        }
    }
}

/* Returns each axis's least value, then minus its greatest, then the least magnitude of all. */
static double *find_ranges(struct pass *pass)
{
    pc_job *job = pass->job;
    const int64_t dims = pass->points->norm.dims;
    for (int worker = 0; worker < job->threads; worker++) {
        for (int64_t i = 0; i < pass->block * dims; i++) {
            worker_array(pass, worker, LEAST)[i] = INFINITY;
            worker_array(pass, worker, GREATEST)[i] = -INFINITY;
            worker_array(pass, worker, FINEST)[i] = INFINITY;
        }
    }
    pc_parallel(job, "checking the data", pass->points->rows.count, 64 * pass->block, survey_points,
                pass);

    double *ranges = pc_alloc(job, 2 * dims + 1, sizeof *ranges);
    for (int64_t i = 0; i <= 2 * dims; i++)
        ranges[i] = INFINITY;
    for (int worker = 0; worker < job->threads; worker++) {
        for (int64_t i = 0, axis = 0; i < pass->block * dims; i++) {
            ranges[axis] = pc_lesser(ranges[axis], worker_array(pass, worker, LEAST)[i]);
            ranges[dims + axis] =
                pc_lesser(ranges[dims + axis], -worker_array(pass, worker, GREATEST)[i]);
            ranges[2 * dims] = pc_lesser(ranges[2 * dims], worker_array(pass, worker, FINEST)[i]);
            axis = axis + 1 < dims ? axis + 1 : 0;
        }
    }
    return ranges;
}

static double largest_magnitude(const double *ranges, int64_t dims)
{
    double largest = 0;
    for (int64_t i = 0; i < 2 * dims; i++)
        largest = pc_greater(largest, -ranges[i]);
    return largest;
}

static bool lies_in_box(const double *ranges, const pc_norm *norm)
{
    for (int64_t axis = 0; axis < norm->dims; axis++)
        if (norm->box[axis] < INFINITY &&
            (ranges[axis] < 0 || -ranges[norm->dims + axis] >= norm->box[axis]))
            return false;
    return true;
}

static pc_access access_of(const pc_points *points)
{
    const pc_layout *layout = &points->layout;
    if (points->scales || points->box || points->lengths ||
        layout->column_stride != pc_type_size(layout->type))
        return PC_ACCESS_GENERAL;
    if (layout->type == PC_F32)
        return PC_ACCESS_WIDEN;
    const bool aligned = ((uintptr_t)layout->first | (uintptr_t)layout->row_stride) % 8 == 0;
    return aligned ? PC_ACCESS_DIRECT : PC_ACCESS_GENERAL;
}

/* Completes the view, and returns this rank's ranges. Most hosts keep their points in the box, so
 * wrapping is switched on only once some point is seen outside it. */
static double *check_points(pc_job *job, pc_points *points, int64_t places, const char *noun)
{
    const int64_t dims = points->norm.dims;
    struct pass pass = {job,  points,
                        noun, pc_min(pc_points_per_block(points), points->rows.count / 8 + 1),
                        NULL, NULL};
    pass.arrays = pc_alloc_zero(job, job->threads * ARRAYS * pass.block * dims, sizeof(double));
    points->access = access_of(points);
    if (points->metric == PC_COSINE) {
        pass.lengths = pc_alloc(job, places, sizeof *pass.lengths);
        pc_parallel(job, NULL, points->rows.count, 64 * pass.block, measure_lengths, &pass);
        points->lengths = pass.lengths;
        points->access = access_of(points);
    }
    double *ranges = find_ranges(&pass);
    if (largest_magnitude(ranges, dims) > PC_LARGEST_VALUE)
        for (int64_t point = 0; point < points->rows.count; point++)
            check_values(&pass, point, 1, pc_point(points, point, pass.arrays));
    if (points->norm.box != NULL && (points->rows.weights || !lies_in_box(ranges, &points->norm))) {
        points->box = points->norm.box;
        points->access = access_of(points);
        pc_free(job, ranges);
        ranges = find_ranges(&pass);
    }
    pc_free(job, pass.arrays);
    return ranges;
}

static pc_points view_of(pc_job *job, const pc_space *space, pc_rows rows, pc_layout layout)
{
    return (pc_points){.rows = rows,
                       .norm = pc_space_norm(job, space),
                       .metric = space->metric,
                       .kernels = pc_job_kernels(job),
                       .layout = layout,
                       .offsets = space->offsets,
                       .scales = space->scales};
}

pc_points pc_points_open(pc_job *job, const pc_description *data, pc_survey *survey)
{
    if (data->form != PC_FORM_POINTS)
        pc_fail(job, PC_ERROR_ARGUMENT, "%s needs points, but the dataset is a matrix", job->call);
    const int64_t dims = data->space.dims;
    pc_points points = view_of(job, &data->space, pc_rows_open(job, data, survey), data->layout);
    double *ranges = check_points(job, &points, data->count, NULL);
    pc_reduce_reals(job, PC_MIN, ranges, 2 * dims + 1);

    survey->largest = largest_magnitude(ranges, dims);
    if (survey->largest > 0 && survey->largest < 1 / PC_LARGEST_VALUE)
        pc_fail(job, PC_ERROR_DATA,
                "the largest value is %g, below 1e-120, where squares vanish; rescale the data",
                survey->largest);
    survey->least = ranges;
    survey->greatest = ranges + dims;
    for (int64_t axis = 0; axis < dims; axis++)
        survey->greatest[axis] *= -1;
    double widest = 0;
    for (int64_t axis = 0; axis < dims; axis++)
        widest = pc_greater(widest, survey->greatest[axis] - survey->least[axis]);
    if (widest > 0 && widest < 1e-140)
        pc_fail(job, PC_ERROR_DATA,
                "the rows differ by at most %g, where squares vanish; rescale the data", widest);
    survey->finest = ranges[2 * dims] < INFINITY ? ranges[2 * dims] * (DBL_EPSILON / 2) : 1;
    return points;
}

pc_points pc_points_open_copy(pc_job *job, const pc_space *space, const double *values,
                              int64_t count, const char *noun)
{
    const int64_t size = sizeof *values;
    const pc_layout layout = {PC_F64, (const char *)values, space->dims * size, size, NULL};
    pc_points points = view_of(job, space, (pc_rows){.count = count}, layout);
    pc_free(job, check_points(job, &points, count, noun));
    return points;
}
