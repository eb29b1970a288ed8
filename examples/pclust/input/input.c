#include "input/input.h"

#include <inttypes.h>
#include <string.h>

#include "base/exchange.h"
#include "base/memory.h"
#include "input/columns.h"
#include "output/summary.h"

static const char *const metric_names[] = {
    [PC_EUCLIDEAN] = "euclidean", [PC_SQUARED_EUCLIDEAN] = "squared-euclidean",
    [PC_MANHATTAN] = "manhattan", [PC_CHEBYSHEV] = "chebyshev",
    [PC_COSINE] = "cosine",       NULL};
static const char *const header_names[] = {
    [HEADER_AUTO] = "auto", [HEADER_YES] = "yes", [HEADER_NO] = "no", NULL};
static const char *const separator_names[] = {"auto", "comma", "semicolon", "tab",
                                              "bar",  "space", NULL};
static const char separators[] = {'\0', ',', ';', '\t', '|', ' '};

static const char *chosen_columns;
static const char *ignored_columns;
static int64_t header;
static int64_t separator;
static bool decimal_comma;
static int64_t metric = PC_EUCLIDEAN;
static const char *periodic;
static bool standardize;
static bool similarities;
static bool distances;
static struct row_values names = {.option = "names", .kind = COLUMN_NAMES};
static struct row_values weights = {.option = "weights", .kind = COLUMN_NUMBERS};
static struct row_values truth = {.option = "truth", .kind = COLUMN_CLASSES};

const struct setting_group table_settings = {
    "Input (.npy, delimited text or Matrix Market; a COLUMN is a name or a number from 1)",
    (const struct setting[]){
        {"columns", "LIST", "use only these, such as x,y or 2-5,8", .text = &chosen_columns},
        {"ignore", "LIST", "leave these columns out", .text = &ignored_columns},
        {"names", "COLUMN|FILE", "the rows' names, for CSV output", .text = &names.source},
        {"header", "ANSWER", "whether text has one", .choice = &header, .choices = header_names},
        {"separator", "NAME", "between cells", .choice = &separator, .choices = separator_names},
        {"decimal-comma", NULL, "read 1,234 as 1.234", .flag = &decimal_comma},
        {0},
    },
};

const struct setting_group point_settings = {
    "Points",
    (const struct setting[]){
        {"metric", "NAME", "the distance", .choice = &metric, .choices = metric_names},
        {"periodic", "LIST", "the box's length on all axes, or on each, with 0 for an open one",
         .text = &periodic},
        {"standardize", NULL, "scale each column to mean 0 and deviation 1", .flag = &standardize},
        {0},
    },
};

const struct setting_group matrix_settings = {
    "A square matrix instead of points",
    (const struct setting[]){
        {"similarities", NULL, "larger is closer", .flag = &similarities},
        {"distances", NULL, "smaller is closer", .flag = &distances},
        {0},
    },
};

const struct setting_group weight_settings = {
    "Weights",
    (const struct setting[]){
        {"weights", "COLUMN|FILE", "how much each row counts", .text = &weights.source},
        {0},
    },
};

const struct setting_group truth_settings = {
    "Quality",
    (const struct setting[]){
        {"truth", "COLUMN|FILE", "known classes, to compare the clusters with",
         .text = &truth.source},
        {0},
    },
};

static struct table *open_table(const char *path, enum table_use use)
{
    struct text_hints hints = {(enum header_hint)header, separators[separator], decimal_comma};
    return table_open(path, use, hints);
}

/* Returns a length for each axis, or NULL without --periodic. */
static const double *periodic_box(int64_t dims)
{
    if (!periodic)
        return NULL;
    double *lengths = allocate(dims, sizeof *lengths);
    int64_t count = 0;
    for (char *rest = text_copy(periodic); rest; count++) {
        const char *item = strsep(&rest, ",");
        if (!parse_real(item, &lengths[count % dims]) || lengths[count % dims] < 0)
            fail_usage("--periodic takes lengths of 0 or more, not '%s'", item);
    }
    if (count != 1 && count != dims)
        fail_usage("--periodic has %" PRId64 " lengths for %" PRId64 " axes", count, dims);
    for (int64_t axis = count; axis < dims; axis++)
        lengths[axis] = lengths[0];
    return lengths;
}

static void destroy_dataset(void *dataset)
{
    pc_dataset_destroy(dataset);
}

static pc_dataset *wrap_points(pc_comm *comm, const struct table *table)
{
    const double *box = periodic_box(table->feature_count);
    pc_dataset *points = NULL;
    REQUIRE(pc_dataset_wrap(comm, table->type, table->values, table->rows, table->feature_count,
                            &points));
    at_finish(destroy_dataset, points);
    REQUIRE(pc_dataset_set_metric(points, (pc_metric)metric));
    if (box)
        REQUIRE(pc_dataset_set_periodic_box(points, box));
    return points;
}

/* Programs may respell the columns' names, so only a name in another place is a fault. */
static void check_name_order(const struct table *table, char *const *row_names)
{
    for (int64_t row = 0; row < table->rows; row++) {
        int64_t place = table->first_row + row;
        if (strcmp(row_names[row], table->header[table->features[place]]) == 0)
            continue;
        for (int64_t other = 0; other < table->feature_count; other++) {
            if (strcmp(row_names[row], table->header[table->features[other]]) == 0)
                fail("%s: '%s' is row %" PRId64 " but column %" PRId64 " of the matrix; put both "
                     "in the same order",
                     table->file->path, row_names[row], place + 1, other + 1);
        }
    }
}

static pc_dataset *wrap_matrix(pc_comm *comm, const struct table *table)
{
    if (table->total_rows != table->feature_count)
        fail("%s has %" PRId64 " rows of %" PRId64 " numbers, and a matrix must be square",
             table->file->path, table->total_rows, table->feature_count);
    if (table->header && names.values)
        check_name_order(table, names.values);

    pc_matrix_kind kind = similarities ? PC_SIMILARITIES : PC_DISTANCES;
    pc_dataset *matrix = NULL;
    if (table->is_sparse)
        REQUIRE(pc_dataset_wrap_sparse(comm, kind, table->type, table->row_offsets,
                                       table->entry_columns, table->values, table->rows, &matrix));
    else
        REQUIRE(
            pc_dataset_wrap_dense(comm, kind, table->type, table->values, table->rows, &matrix));
    at_finish(destroy_dataset, matrix);
    return matrix;
}

static struct table *read_data(const char *path, enum table_use use, struct row_values *extras,
                               int extra_count)
{
    struct row_values *const shared[] = {&names, &weights, &truth};
    const int shared_count = sizeof shared / sizeof shared[0];

    struct table *table = open_table(path, use);
    for (int i = 0; i < shared_count + extra_count; i++)
        row_values_find(i < shared_count ? shared[i] : &extras[i - shared_count], table);
    columns_choose(table, chosen_columns, ignored_columns);
    if (table->starts_with_names && !names.source)
        names.side = table_add_side(table, 0, COLUMN_NAMES);

    table_read(table);
    for (int i = 0; i < shared_count + extra_count; i++)
        row_values_collect(i < shared_count ? shared[i] : &extras[i - shared_count], table);
    return table;
}

struct input input_load(pc_comm *comm, const char *path, struct row_values *extras, int extra_count)
{
    options_exclude(LIST("similarities", "distances", "metric"));
    options_exclude(LIST("similarities", "distances", "periodic"));
    options_exclude(LIST("similarities", "distances", "standardize"));
    bool is_matrix = similarities || distances;

    double start = MPI_Wtime();
    const struct table *table =
        read_data(path, is_matrix ? TABLE_MATRIX : TABLE_POINTS, extras, extra_count);
    summary_integer("points", table->total_rows);
    if (!is_matrix)
        summary_integer("features", table->feature_count);
    summary_real("read_seconds", MPI_Wtime() - start);

    pc_dataset *dataset = is_matrix ? wrap_matrix(comm, table) : wrap_points(comm, table);
    if (weights.values)
        REQUIRE(pc_dataset_set_weights(dataset, weights.values));
    if (standardize)
        REQUIRE(pc_dataset_standardize(dataset));
    return (struct input){dataset, table, truth.values, names.values};
}

static const struct table *read_like(const char *path, const struct input *data,
                                     struct row_values *extra)
{
    struct table *table = open_table(path, TABLE_POINTS);
    row_values_find(extra, table);
    columns_match(table, data->table);
    table_read(table);
    row_values_collect(extra, table);
    return table;
}

struct input input_load_like(pc_comm *comm, const char *path, const struct input *data,
                             struct row_values *extra)
{
    const struct table *table = read_like(path, data, extra);
    pc_dataset *points = wrap_points(comm, table);
    if (standardize) {
        double *offsets = allocate(table->feature_count, sizeof *offsets);
        double *scales = allocate(table->feature_count, sizeof *scales);
        pc_dataset_scaling(data->dataset, offsets, scales);
        REQUIRE(pc_dataset_set_scaling(points, offsets, scales));
    }
    return (struct input){.dataset = points, .table = table};
}

const double *input_load_replicated(const char *path, const struct input *data, int64_t *count)
{
    const struct table *table = read_like(path, data, &(struct row_values){0});
    double *own = allocate(table->rows * table->feature_count, sizeof *own);
    for (int64_t i = 0; i < table->rows * table->feature_count; i++)
        own[i] = table_value(table, i);
    *count = table->total_rows;
    return gather_to_all(own, table->rows, (size_t)table->feature_count * sizeof *own);
}
