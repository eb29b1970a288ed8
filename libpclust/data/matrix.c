#include "data/matrix.h"

#include "parallel/exchange.h"

static inline double dense_cost(const pc_matrix *matrix, int64_t place, int64_t column)
{
    const pc_layout *layout = &matrix->layout;
    const int64_t host_column = matrix->places ? matrix->places[column] : column;
    const char *entry =
        layout->first + place * layout->row_stride + host_column * layout->column_stride;
    return matrix->sign * pc_load_value(layout->type, entry) + 0.0;
}

const pc_entry *pc_matrix_row(const pc_matrix *matrix, int64_t row, pc_entry *scratch,
                              int64_t *count)
{
    if (matrix->sparse) {
        *count = pc_matrix_row_limit(matrix, row);
        return matrix->stored + matrix->starts[row];
    }
    const pc_matrix view = *matrix; /* a copy, which the stores below cannot alias */
    const int64_t place = pc_row_place(&view.rows, row);
    int64_t found = 0;
    for (int64_t column = 0; column < view.size; column++) {
        const double cost = dense_cost(&view, place, column);
        scratch[found] = (pc_entry){cost, column};
        found += (int)(cost < INFINITY) & (int)(column != view.first_column + row);
    }
    *count = found;
    return scratch;
}

void pc_matrix_copy_row(const pc_matrix *matrix, int64_t row, double *restrict costs)
{
    const int64_t place = pc_row_place(&matrix->rows, row);
    const char *entries = matrix->layout.first + place * matrix->layout.row_stride;
    const double sign = matrix->sign;
    const int64_t size = matrix->size;
    if (matrix->places != NULL)
        for (int64_t column = 0; column < size; column++)
            costs[column] = dense_cost(matrix, place, column);
    else if (matrix->layout.type == PC_F32)
        for (int64_t column = 0; column < size; column++)
            costs[column] = sign * pc_load_value(PC_F32, entries + column * sizeof(float)) + 0.0;
    else
        for (int64_t column = 0; column < size; column++)
            costs[column] = sign * pc_load_value(PC_F64, entries + column * sizeof(double)) + 0.0;
    costs[matrix->first_column + row] = INFINITY;
}

double pc_matrix_cost(const pc_matrix *matrix, int64_t row, int64_t column)
{
    if (column == matrix->first_column + row)
        return INFINITY;
    if (!matrix->sparse)
        return dense_cost(matrix, pc_row_place(&matrix->rows, row), column);
    int64_t first = matrix->starts[row];
    int64_t end = matrix->starts[row + 1];
    while (first < end) {
        const int64_t middle = first + (end - first) / 2;
        if (matrix->stored[middle].id == column)
            return matrix->stored[middle].key;
        if (matrix->stored[middle].id < column)
            first = middle + 1;
        else
            end = middle;
    }
    return INFINITY;
}

struct extremes {
    double least;
    double largest; /* finite magnitude */
};

struct check {
    pc_job *job;
    const pc_description *data;
    pc_matrix *matrix;
    struct extremes *extremes; /* for each worker */
};

static _Noreturn void refuse(const struct check *check, int64_t place, int64_t column,
                             const char *fault)
{
    pc_fail(check->job, PC_ERROR_DATA, "row %" PRId64 " (rank %d), column %" PRId64 " %s", place,
            check->job->rank, column, fault);
}

static inline void check_cost(const struct check *check, double cost, int64_t place, int64_t column,
                              struct extremes *extremes)
{
    const double least = check->data->kind == PC_DISTANCES ? 0 : -PC_LARGEST_VALUE;
    if (cost >= least && cost <= PC_LARGEST_VALUE) {
        extremes->least = pc_lesser(extremes->least, cost);
        extremes->largest = pc_greater(extremes->largest, fabs(cost));
        return;
    }
    if (cost == INFINITY)
        return;
    if (isnan(cost))
        refuse(check, place, column, "is NaN");
    if (cost < 0 && check->data->kind == PC_DISTANCES)
        refuse(check, place, column, "is a negative distance");
    refuse(check, place, column, isinf(cost) ? "is infinitely similar" : "is beyond 1e120");
}

static void check_dense_rows(void *context, int64_t first, int64_t end, int worker)
{
    const struct check *check = context;
    const pc_matrix *matrix = check->matrix;
    struct extremes extremes = check->extremes[worker];
    for (int64_t row = first; row < end; row++) {
        const int64_t place = pc_row_place(&matrix->rows, row);
        for (int64_t column = 0; column < matrix->size; column++)
            if (column != matrix->first_column + row)
                check_cost(check, dense_cost(matrix, place, column), place,
                           matrix->places ? matrix->places[column] : column, &extremes);
    }
    check->extremes[worker] = extremes;
}

/* The host's entries of one row, keyed by column and holding their place in its arrays. */
static int64_t sort_sparse_row(const struct check *check, int64_t place, pc_entry *entries)
{
    const pc_description *data = check->data;
    const int64_t first = data->sparse_offsets[place];
    const int64_t count = data->sparse_offsets[place + 1] - first;
    for (int64_t i = 0; i < count; i++) {
        const int64_t column = data->sparse_columns[first + i];
        if (column < 0 || column >= data->total)
            refuse(check, place, column, "is outside the matrix");
        entries[i] = (pc_entry){(double)column, first + i};
    }
    pc_sort(entries, count);
    for (int64_t i = 1; i < count; i++)
        if (entries[i].key == entries[i - 1].key)
            refuse(check, place, (int64_t)entries[i].key, "is given twice");
    return count;
}

static int64_t count_sparse_entries(const struct check *check)
{
    const pc_description *data = check->data;
    if (data->count == 0)
        return 0;
    for (int64_t place = 0; place < data->count; place++)
        if (data->sparse_offsets[place] < 0 ||
            data->sparse_offsets[place + 1] < data->sparse_offsets[place])
            pc_fail(check->job, PC_ERROR_DATA,
                    "the offsets of row %" PRId64 " (rank %d) are negative or decrease", place,
                    check->job->rank);
    const int64_t entries = data->sparse_offsets[data->count] - data->sparse_offsets[0];
    pc_demand(check->job, entries == 0 || (data->sparse_columns && data->layout.first),
              "a sparse matrix has entries, but a NULL pointer to their columns or values");
    return entries;
}

static void copy_sparse_rows(const struct check *check)
{
    pc_job *job = check->job;
    pc_matrix *matrix = check->matrix;
    int32_t *numbers = NULL; /* of the host's columns, plus 1 so that 0 means masked */
    if (matrix->places != NULL) {
        numbers = pc_alloc_zero(job, check->data->total, sizeof *numbers);
        for (int64_t column = 0; column < matrix->size; column++)
            numbers[matrix->places[column]] = (int32_t)column + 1;
    }
    pc_entry *stored = pc_alloc(job, count_sparse_entries(check), sizeof *stored);
    int64_t *starts = pc_alloc_zero(job, matrix->rows.count + 1, sizeof *starts);
    int64_t kept = 0;
    for (int64_t row = 0; row < matrix->rows.count; row++) {
        const int64_t place = pc_row_place(&matrix->rows, row);
        const int64_t end = kept + sort_sparse_row(check, place, stored + kept);
        for (int64_t i = kept; i < end; i++) {
            const int64_t host_column = (int64_t)stored[i].key;
            const int64_t column = numbers ? numbers[host_column] - 1 : host_column;
            if (column < 0 || column == matrix->first_column + row)
                continue;
            const double cost = matrix->sign * pc_layout_value(&matrix->layout, 0, stored[i].id);
            check_cost(check, cost + 0.0, place, host_column, check->extremes);
            stored[kept] = (pc_entry){cost + 0.0, column};
            kept += cost < INFINITY;
        }
        starts[row + 1] = kept;
    }
    pc_free(job, numbers);
    matrix->starts = starts;
    matrix->stored = stored;
}

static const int32_t *gather_places(pc_job *job, const pc_description *data, const pc_rows *rows)
{
    int32_t *places = pc_alloc(job, rows->count, sizeof *places);
    for (int64_t row = 0; row < rows->count; row++)
        places[row] = (int32_t)(data->first_row + pc_row_place(rows, row));
    const int32_t *all = pc_gather(job, places, rows->count, sizeof *places, NULL);
    pc_free(job, places);
    return all;
}

static void combine_extremes(const struct check *check)
{
    double lowest[] = {INFINITY, 0};
    for (int worker = 0; worker < check->job->threads; worker++) {
        lowest[0] = pc_lesser(lowest[0], check->extremes[worker].least);
        lowest[1] = pc_lesser(lowest[1], -check->extremes[worker].largest);
    }
    pc_reduce_reals(check->job, PC_MIN, lowest, PC_LENGTH(lowest));
    check->matrix->least = lowest[0];
    check->matrix->largest = fabs(lowest[1]);
}

pc_matrix pc_matrix_open(pc_job *job, const pc_description *data, pc_survey *survey)
{
    pc_demand_range(job, "the matrix's number of rows", data->total, 0, INT32_MAX);
    pc_matrix matrix = {.rows = pc_rows_open(job, data, survey),
                        .sparse = data->form == PC_FORM_SPARSE,
                        .layout = data->layout,
                        .sign = data->kind == PC_DISTANCES ? 1 : -1};
    matrix.size = survey->count;
    matrix.first_column = pc_sum_before(job, matrix.rows.count);
    if (matrix.size < data->total)
        matrix.places = gather_places(job, data, &matrix.rows);

    struct check check = {job, data, &matrix, pc_alloc(job, job->threads, sizeof(struct extremes))};
    for (int worker = 0; worker < job->threads; worker++)
        check.extremes[worker] = (struct extremes){INFINITY, 0};
    if (matrix.sparse)
        copy_sparse_rows(&check);
    else
        pc_parallel(job, "checking the data", matrix.rows.count, (1 << 16) / (matrix.size + 1),
                    check_dense_rows, &check);
    combine_extremes(&check);
    pc_free(job, check.extremes);
    return matrix;
}
