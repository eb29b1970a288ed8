/* Making datasets, and binding them to the host's rows. */
#include "data/dataset.h"

#include "parallel/exchange.h"

enum { MOST_DIMS = 1 << 22 };

static const pc_description *keep_description(pc_job *job, const pc_description *draft)
{
    pc_description *kept = pc_keep(job, pc_duplicate(job, draft, 1, sizeof *draft));
    kept->space = pc_space_keep(job, &draft->space);
    if (draft->layout.columns != NULL)
        kept->layout.columns = pc_keep(
            job, pc_duplicate(job, draft->layout.columns, draft->space.dims, sizeof(void *)));
    return kept;
}

pc_description pc_description_in_space(pc_job *job, const pc_description *data,
                                       const pc_space *space, const char *others)
{
    if (data->form == PC_FORM_POINTS && data->space.dims != space->dims)
        pc_fail(job, PC_ERROR_ARGUMENT,
                "the points have %" PRId64 " columns, but the %s have %" PRId64, data->space.dims,
                others, space->dims);
    pc_description measured = *data;
    measured.space = *space;
    return measured;
}

struct change {
    pc_description draft;
    pc_edit edit;
    const void *argument;
    const pc_description *made;
};

static void apply(pc_job *job, void *argument)
{
    struct change *change = argument;
    change->edit(job, &change->draft, change->argument);
    change->made = keep_description(job, &change->draft);
}

pc_status pc_dataset_edit(pc_dataset *dataset, const char *call, pc_edit edit, const void *argument)
{
    if (dataset == NULL)
        return pc_run(NULL, call, NULL, NULL);
    struct change change = {.edit = edit, .argument = argument};
    if (dataset->description != NULL)
        change.draft = *dataset->description;
    const pc_status status = pc_run(dataset->comm, call, apply, &change);
    if (status == PC_OK) {
        pc_ledger_free((void *)dataset->description);
        dataset->description = change.made;
    }
    return status;
}

static bool has_rows(const pc_description *draft)
{
    const pc_layout *layout = &draft->layout;
    if (draft->form == PC_FORM_SPARSE)
        return draft->sparse_offsets != NULL;
    for (int64_t axis = 0; layout->columns != NULL && axis < draft->space.dims; axis++)
        if (layout->columns[axis] == NULL)
            return false;
    return layout->columns != NULL || layout->first != NULL;
}

static void count_rows(pc_job *job, pc_description *draft)
{
    pc_demand_range(job, "local_count", draft->count, 0, INT32_MAX);
    if (draft->count > 0 && !has_rows(draft))
        pc_fail(job, PC_ERROR_ARGUMENT, "rank %d has %" PRId64 " rows, but a NULL pointer to them",
                job->rank, draft->count);
    draft->first_row = pc_sum_before(job, draft->count);
    draft->total = pc_reduce_one(job, PC_SUM, draft->count);
    if (draft->form == PC_FORM_DENSE)
        draft->layout.row_stride = draft->total * draft->layout.column_stride;
}

static void check_shape(pc_job *job, pc_description *draft, const void *unused)
{
    (void)unused;
    pc_demand_range(job, "the type", draft->layout.type, PC_F32, PC_F64);
    if (draft->form == PC_FORM_POINTS)
        pc_demand_range(job, "the number of columns", draft->space.dims, 1, MOST_DIMS);
    else
        pc_demand_range(job, "the matrix kind", draft->kind, PC_SIMILARITIES, PC_DISTANCES);

    const char *names[] = {"whether the data is points or a dense or sparse matrix",
                           "the type of the values", "the number of columns", "the matrix kind"};
    const int64_t shape[] = {draft->form, draft->layout.type, draft->space.dims, draft->kind};
    const int64_t differing = pc_first_difference(job, shape, PC_LENGTH(shape));
    if (differing >= 0)
        pc_fail(job, PC_ERROR_ARGUMENT, "the ranks disagree on %s", names[differing]);
    count_rows(job, draft);
}

struct creation {
    struct change change;
    bool has_place;
    pc_dataset *made;
};

static void make_handle(pc_job *job, void *argument)
{
    struct creation *creation = argument;
    pc_demand(job, creation->has_place, "the place for the new pc_dataset is NULL");
    creation->made = pc_keep(job, pc_alloc_zero(job, 1, sizeof *creation->made));
    creation->change.edit(job, &creation->change.draft, creation->change.argument);
}

static void adopt(pc_job *job, pc_description *draft, const void *description)
{
    (void)job;
    *draft = *(const pc_description *)description;
}

/* Two jobs, since the handle and its description are freed at different times. */
static pc_status create(pc_comm *comm, const char *call, struct change change, pc_dataset **dataset)
{
    struct creation creation = {change, dataset != NULL, NULL};
    pc_status status = pc_run(comm, call, make_handle, &creation);
    if (status == PC_OK && creation.made != NULL) {
        creation.made->comm = pc_comm_retain(comm);
        status = pc_dataset_edit(creation.made, call, adopt, &creation.change.draft);
        if (status != PC_OK)
            pc_dataset_destroy(creation.made);
    }
    if (dataset != NULL)
        *dataset = status == PC_OK ? creation.made : NULL;
    return status;
}

pc_status pc_dataset_derive(const pc_dataset *source, const char *call, pc_edit edit,
                            const void *argument, pc_dataset **dataset)
{
    struct change change = {.edit = edit, .argument = argument};
    if (source != NULL)
        change.draft = *source->description;
    return create(pc_dataset_comm(source), call, change, dataset);
}

/* Ranks may hold the same points in different layouts, so all ways of wrapping are one call. */
static pc_status wrap(pc_comm *comm, const pc_description *wrapped, pc_dataset **dataset)
{
    return create(comm, "pc_dataset_wrap", (struct change){.draft = *wrapped, .edit = check_shape},
                  dataset);
}

pc_status pc_dataset_wrap_strided(pc_comm *comm, pc_type type, const void *first,
                                  int64_t local_count, int64_t dims, int64_t row_stride,
                                  int64_t column_stride, pc_dataset **dataset)
{
    const pc_description wrapped = {.layout = {type, first, row_stride, column_stride, NULL},
                                    .count = local_count,
                                    .space.dims = dims};
    return wrap(comm, &wrapped, dataset);
}

pc_status pc_dataset_wrap(pc_comm *comm, pc_type type, const void *rows, int64_t local_count,
                          int64_t dims, pc_dataset **dataset)
{
    const int64_t size = pc_type_size(type);
    const int64_t row_stride = pc_min(pc_max(dims, 0), MOST_DIMS) * size;
    return pc_dataset_wrap_strided(comm, type, rows, local_count, dims, row_stride, size, dataset);
}

pc_status pc_dataset_wrap_columns(pc_comm *comm, pc_type type, const void *const *columns,
                                  int64_t local_count, int64_t dims, pc_dataset **dataset)
{
    const pc_description wrapped = {.layout = {type, NULL, pc_type_size(type), 0, columns},
                                    .by_columns = true,
                                    .count = local_count,
                                    .space.dims = dims};
    return wrap(comm, &wrapped, dataset);
}

pc_status pc_dataset_wrap_dense(pc_comm *comm, pc_matrix_kind kind, pc_type type, const void *rows,
                                int64_t local_count, pc_dataset **dataset)
{
    const pc_description wrapped = {.form = PC_FORM_DENSE,
                                    .kind = kind,
                                    .layout = {type, rows, 0, pc_type_size(type), NULL},
                                    .count = local_count};
    return wrap(comm, &wrapped, dataset);
}

pc_status pc_dataset_wrap_sparse(pc_comm *comm, pc_matrix_kind kind, pc_type type,
                                 const int64_t *offsets, const int64_t *columns, const void *values,
                                 int64_t local_count, pc_dataset **dataset)
{
    const pc_description wrapped = {.form = PC_FORM_SPARSE,
                                    .kind = kind,
                                    .layout = {type, values, 0, pc_type_size(type), NULL},
                                    .sparse_offsets = offsets,
                                    .sparse_columns = columns,
                                    .count = local_count};
    return wrap(comm, &wrapped, dataset);
}

struct binding {
    enum { SAME_STRIDES, NEW_STRIDES, COLUMNS } way;
    pc_layout layout;
    int64_t count;
};

static void rebind(pc_job *job, pc_description *draft, const void *argument)
{
    const struct binding *binding = argument;
    pc_demand(job, draft->form != PC_FORM_SPARSE,
              "a sparse matrix cannot be rebound; wrap it anew");
    pc_layout layout = binding->layout;
    layout.type = draft->layout.type;
    if (binding->way == SAME_STRIDES) {
        pc_demand(job, !draft->by_columns,
                  "a dataset of columns is rebound with pc_dataset_rebind_columns");
        layout.row_stride = draft->layout.row_stride;
        layout.column_stride = draft->layout.column_stride;
    } else {
        pc_demand(job, draft->form == PC_FORM_POINTS, "a matrix is rebound with pc_dataset_rebind");
    }
    draft->by_columns = binding->way == COLUMNS;
    if (draft->by_columns)
        layout.row_stride = pc_type_size(layout.type);
    draft->layout = layout;
    draft->count = binding->count;
    count_rows(job, draft);
}

pc_status pc_dataset_rebind(pc_dataset *dataset, const void *rows, int64_t local_count)
{
    const struct binding binding = {SAME_STRIDES, {.first = rows}, local_count};
    return pc_dataset_edit(dataset, "pc_dataset_rebind", rebind, &binding);
}

pc_status pc_dataset_rebind_strided(pc_dataset *dataset, const void *first, int64_t local_count,
                                    int64_t row_stride, int64_t column_stride)
{
    const struct binding binding = {
        NEW_STRIDES,
        {.first = first, .row_stride = row_stride, .column_stride = column_stride},
        local_count};
    return pc_dataset_edit(dataset, "pc_dataset_rebind", rebind, &binding);
}

pc_status pc_dataset_rebind_columns(pc_dataset *dataset, const void *const *columns,
                                    int64_t local_count)
{
    const struct binding binding = {COLUMNS, {.columns = columns}, local_count};
    return pc_dataset_edit(dataset, "pc_dataset_rebind", rebind, &binding);
}

void pc_dataset_destroy(pc_dataset *dataset)
{
    if (dataset == NULL)
        return;
    pc_comm_release(dataset->comm);
    pc_ledger_free((void *)dataset->description);
    pc_ledger_free(dataset);
}
