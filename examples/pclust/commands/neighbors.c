/* pclust neighbors */
#include <math.h>

#include "base/exchange.h"
#include "base/memory.h"
#include "output/array.h"
#include "output/folder.h"
#include "output/summary.h"
#include "run.h"

static const char *const methods[] = {"auto", "ring", "grid", "tree", NULL};

static pc_neighbors_options options;
static const char *queries_path;
static bool count_only;
static struct row_values radii = {.option = "radii", .kind = COLUMN_NUMBERS};

static const struct setting_group neighbor_settings = {
    "Neighbours",
    (const struct setting[]){
        {"queries", "FILE", "points to search for (default: each row of DATA, among the others)",
         .text = &queries_path},
        {"k", "K", "find the K nearest", .integer = &options.k, .minimum = 1},
        {"radius", "R", "find all within R, or with --k the nearest of them",
         .real = &options.radius},
        {"radii", "COLUMN|FILE", "or a radius for each query", .text = &radii.source},
        {"count", NULL, "only count those within the radius", .flag = &count_only},
        {"method", "NAME", "how the work is spread over the ranks", .choice = &options.method,
         .choices = methods},
        {0},
    },
};

static void set_defaults(void)
{
    options = pc_neighbors_defaults();
}

/* Turns each rank's offsets into those of all ranks' neighbours, one after another. */
static void write_offsets(const int64_t *offsets, int64_t rows)
{
    int64_t before = sum_over_lower_ranks(offsets[rows]);
    int64_t *shifted = allocate(rows + 1, sizeof *shifted);
    for (int64_t row = 0; row <= rows; row++)
        shifted[row] = before + offsets[row];
    bool has_end = process_rank() == process_count() - 1;
    array_write(&(struct array){.name = "offsets", .integers = shifted, .rows = rows + has_end});
    summary_integer("neighbors", reduce_over_ranks(offsets[rows], MPI_SUM));
}

static void write_counts(const struct input *queries, const int64_t *offsets)
{
    int64_t rows = queries->table->rows;
    int64_t *counts = allocate(rows, sizeof *counts);
    for (int64_t row = 0; row < rows; row++)
        counts[row] = offsets[row + 1] - offsets[row];
    array_write(&(struct array){
        .name = "counts", .integers = counts, .rows = rows, .row_names = queries->names});
}

static void report(const struct input *queries, const pc_result *result)
{
    summary_integer("queries", queries->table->total_rows);
    summary_text("method", methods[pc_result_neighbors_method(result)]);
    struct array lists = {
        .rows = queries->table->rows, .columns = options.k, .row_names = queries->names};
    const int64_t *offsets = pc_result_neighbor_offsets(result);
    if (offsets) {
        write_offsets(offsets, lists.rows);
        lists = (struct array){.rows = offsets[lists.rows]};
    }
    if (offsets && count_only) {
        write_counts(queries, offsets);
        return;
    }
    struct array indices = lists;
    indices.name = "indices";
    indices.integers = pc_result_neighbors(result);
    array_write(&indices);
    lists.name = "distances";
    lists.reals = pc_result_neighbor_distances(result);
    array_write(&lists);
}

static void run(const char *path)
{
    options_exclude(LIST("radius", "radii"));
    options_exclude(LIST("k", "count"));
    if (options.k == 0 && isnan(options.radius) && !radii.source)
        fail_usage("neighbors needs --k, --radius or --radii");
    struct input references = input_load(run_comm(), path, &radii, queries_path ? 0 : 1);
    struct input queries =
        queries_path ? input_load_like(run_comm(), queries_path, &references, &radii) : references;
    options.radii = radii.values;
    options.count_only = count_only;

    pc_result *result = NULL;
    run_begin_solve();
    pc_status status = pc_neighbors_solve(references.dataset, queries_path ? queries.dataset : NULL,
                                          &options, &result);
    run_end_solve(status, result);
    report(&queries, result);
}

const struct command neighbors_command = {
    .name = "neighbors",
    .purpose = "Find each point's nearest neighbours, or all within a radius",
    .operand = "DATA",
    .example = "mpirun -n 2 pclust neighbors stars.npy --k 16 --out results",
    .outputs = LIST("indices", "distances", "offsets", "counts"),
    .groups = {&neighbor_settings, &table_settings, &point_settings, &output_settings,
               &run_settings, &solve_settings},
    .set_defaults = set_defaults,
    .run = run,
};
