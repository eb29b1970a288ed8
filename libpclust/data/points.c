/* Reading through the point view. */
#include "data/points.h"

enum { PREFETCH_AHEAD = 8 };

pc_points pc_points_like(const pc_points *model, pc_type type, const void *values, int64_t count,
                         const int64_t *ids, const double *weights)
{
    const int64_t size = pc_type_size(type);
    return (pc_points){.rows = {.count = count, .ids = ids, .weights = weights},
                       .norm = model->norm,
                       .metric = model->metric,
                       .kernels = model->kernels,
                       .access = type == PC_F64 ? PC_ACCESS_DIRECT : PC_ACCESS_WIDEN,
                       .layout = {type, values, model->norm.dims * size, size, NULL}};
}

pc_points pc_points_choose(pc_job *job, const pc_points *points, const int32_t *chosen,
                           int64_t count)
{
    pc_points subset = *points;
    subset.rows = pc_rows_choose(job, &points->rows, chosen, count);
    return subset;
}

static double wrap(double coordinate, double period)
{
    if ((coordinate >= 0 && coordinate < period) || period == INFINITY)
        return coordinate;
    const double remainder = fmod(coordinate, period);
    const double wrapped = remainder < 0 ? remainder + period : remainder;
    return wrapped == period ? 0 : wrapped;
}

static void load_row(const pc_points *points, int64_t place, double *out)
{
    const pc_layout *layout = &points->layout;
    const int64_t dims = points->norm.dims;
    if (layout->column_stride != pc_type_size(layout->type))
        for (int64_t axis = 0; axis < dims; axis++)
            out[axis] = pc_layout_value(layout, place, axis);
    else if (layout->type == PC_F32)
        points->kernels->row->widen(layout->first + place * layout->row_stride, dims, out);
    else
        pc_copy(out, layout->first + place * layout->row_stride, dims, sizeof *out);
}

/* Applies the view's settings to the coordinates from axis `first` on, of the row at `place`. */
static inline void transform(const pc_points *points, int64_t place, int64_t first, int64_t count,
                             double *restrict values)
{
    for (int64_t i = 0; points->scales != NULL && i < count; i++)
        values[i] = (values[i] - points->offsets[first + i]) / points->scales[first + i];
    for (int64_t i = 0; points->box != NULL && i < count; i++)
        values[i] = wrap(values[i], points->box[first + i]);
    if (points->lengths != NULL) {
        const double length = points->lengths[place];
        for (int64_t i = 0; i < count; i++)
            values[i] /= length;
    }
}

void pc_point_copy(const pc_points *points, int64_t point, double *out)
{
    const int64_t place = pc_row_place(&points->rows, point);
    load_row(points, place, out);
    if (points->access == PC_ACCESS_GENERAL)
        transform(points, place, 0, points->norm.dims, out);
}

double pc_point_coordinate_slowly(const pc_points *points, int64_t point, int64_t axis)
{
    const int64_t place = pc_row_place(&points->rows, point);
    double value = pc_layout_value(&points->layout, place, axis);
    transform(points, place, axis, 1, &value);
    return value;
}

const double *pc_points_block(const pc_points *points, int64_t first, int64_t count,
                              double *scratch)
{
    const int64_t dims = points->norm.dims;
    const bool packed = points->rows.places == NULL &&
                        points->layout.row_stride == dims * points->layout.column_stride;
    if (packed && points->access == PC_ACCESS_DIRECT)
        return (const void *)pc_point_address(points, first);
    if (packed && points->access == PC_ACCESS_WIDEN)
        points->kernels->row->widen(pc_point_address(points, first), count * dims, scratch);
    else
        for (int64_t i = 0; i < count; i++)
            pc_point_copy(points, first + i, scratch + i * dims);
    return scratch;
}

pc_type pc_points_type(const pc_points *points)
{
    const bool transformed = points->scales || points->box || points->lengths;
    return transformed ? PC_F64 : points->layout.type;
}

void pc_point_store(const pc_points *points, int64_t point, pc_type type, void *out)
{
    float *narrow = out;
    if (type == PC_F64)
        pc_point_copy(points, point, out);
    else if (points->access == PC_ACCESS_WIDEN)
        pc_copy(narrow, pc_point_address(points, point), points->norm.dims, sizeof *narrow);
    else
        for (int64_t axis = 0; axis < points->norm.dims; axis++)
            narrow[axis] = (float)pc_point_coordinate_slowly(points, point, axis);
}

struct packing {
    const pc_points *points;
    pc_type type;
    void *packed;
};

static void pack_points(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const struct packing *packing = context;
    const pc_points *points = packing->points;
    const int64_t size = points->norm.dims * pc_type_size(packing->type);
    for (int64_t point = first; point < end; point++) {
        if (points->rows.places != NULL && point + PREFETCH_AHEAD < end)
            pc_point_prefetch(points, point + PREFETCH_AHEAD);
        pc_point_store(points, point, packing->type, (char *)packing->packed + point * size);
    }
}

void *pc_points_pack(pc_job *job, const pc_points *points, pc_type type)
{
    const int64_t count = points->rows.count;
    struct packing packing = {points, type,
                              pc_alloc(job, count * points->norm.dims, (size_t)pc_type_size(type))};
    pc_parallel(job, NULL, count, 64 * pc_points_per_block(points), pack_points, &packing);
    return packing.packed;
}
