/* Tables of points or centres, and of the host's matrix. */
#include "hierarchy/table.h"
#include "parallel/exchange.h"
#include "parallel/order.h"

enum { MOST_VALUES_IN_TRANSIT = 1 << 20 };

static void apply_ward_factors(const pc_clusters *clusters, int64_t slot, int64_t first,
                               int64_t count, double *restrict squares)
{
    for (int64_t i = 0; i < count; i++)
        squares[i] *= pc_ward_factor(clusters->weights[slot], clusters->weights[first + i]);
}

struct panels {
    const pc_clusters *clusters;
    pc_norm norm;
    bool roots;
    const int32_t *axes; /* in the panels' order */
    const int32_t *origins;
    const pc_points *centers;
    double *scratch; /* a panel for each worker */
    double *values;
};

static int32_t *order_axes(pc_job *job, int64_t dims)
{
    int32_t *axes = pc_alloc(job, dims, sizeof *axes);
    const int64_t lanes = pc_canonical_lanes(dims);
    for (int64_t lane = 0, place = 0; lane < lanes; lane++)
        for (int64_t axis = lane; axis < dims; axis += lanes)
            axes[place++] = (int32_t)axis;
    return axes;
}

/* The last block is filled up with copies of the last point. */
static void pack_panels(void *context, int64_t first, int64_t end, int worker)
{
    const struct panels *panels = context;
    const int64_t dims = panels->norm.dims;
    for (int64_t panel = first; panel < end; panel++) {
        const double *centers[PC_PANEL];
        for (int i = 0; i < PC_PANEL; i++) {
            const int64_t slot = pc_min(panel * PC_PANEL + i, panels->clusters->slots - 1);
            centers[i] = pc_point(panels->centers, panels->origins[slot],
                                  panels->scratch + (worker * PC_PANEL + i) * dims);
        }
        double *values = panels->values + panel * PC_PANEL * dims;
        for (int64_t place = 0; place < dims; place++)
            for (int i = 0; i < PC_PANEL; i++)
                values[place * PC_PANEL + i] = centers[i][panels->axes[place]];
    }
}

static void measure_tile(void *context, int worker, int64_t top, int64_t left,
                         double tile[PC_TILE][PC_TILE])
{
    (void)worker;
    const struct panels *panels = context;
    const pc_clusters *clusters = panels->clusters;
    const int64_t dims = panels->norm.dims;
    pc_job_kernels(clusters->job)
        ->pairs->tile(&panels->norm, panels->roots, panels->values + top * dims,
                      panels->values + left * dims, (double *)tile);
    if (clusters->linkage != PC_LINKAGE_WARD)
        return;
    for (int64_t row = 0; row < pc_min(clusters->slots - top, PC_TILE); row++)
        apply_ward_factors(clusters, top + row, left, pc_min(clusters->slots - left, PC_TILE),
                           tile[row]);
}

pc_table *pc_table_of_centers(pc_clusters *clusters, const pc_points *centers)
{
    pc_job *job = clusters->job;
    const int64_t dims = centers->norm.dims;
    struct panels panels = {.clusters = clusters,
                            .norm = centers->norm,
                            .roots = pc_averages_roots(clusters->linkage, centers->metric),
                            .axes = order_axes(job, dims),
                            .centers = centers,
                            .scratch =
                                pc_alloc(job, job->threads * PC_PANEL * dims, sizeof(double))};
    panels.origins = pc_clusters_pack(clusters);
    if (centers->norm.box != NULL)
        panels.norm.box = pc_reorder(job, centers->norm.box, panels.axes, dims, sizeof(double));
    const int64_t padded = pc_round_up(clusters->slots, PC_TILE);
    panels.values = pc_alloc(job, padded * dims, sizeof(double));
    pc_parallel(job, NULL, padded / PC_PANEL, 16 * pc_points_per_block(centers), pack_panels,
                &panels);
    pc_free(job, panels.scratch);

    pc_table *table = pc_table_create(clusters, pc_cost_units(clusters->linkage, centers->metric));
    pc_table_fill(table, measure_tile, &panels);
    pc_free(job, panels.values);
    pc_free(job, panels.norm.box);
    pc_free(job, panels.origins);
    pc_free(job, panels.axes);
    return table;
}

/* A stretch of this rank's rows of the matrix, on their way into the table. */
struct import {
    const pc_table *table;
    const pc_leaves *leaves;
    int64_t first;
    int64_t *places; /* in transit, or -1 for a row that stays */
    double *transit; /* each row is followed by its slot */
    double *scratch;
};

static void convert_rows(void *context, int64_t first, int64_t end, int worker)
{
    const struct import *import = context;
    const pc_table *table = import->table;
    const pc_leaves *leaves = import->leaves;
    const bool squares = pc_has_centers(table->clusters->linkage);
    double *costs = import->scratch + worker * table->stride;
    for (int64_t i = first; i < end; i++) {
        const int64_t slot = pc_row_id(&leaves->matrix.rows, import->first + i);
        double *row = import->places[i] < 0
                          ? pc_table_row(table, slot)
                          : import->transit + import->places[i] * (table->size + 1);
        pc_matrix_copy_row(&leaves->matrix, import->first + i, costs);
        int64_t infinite = 0;
        for (int64_t column = 0; column < table->size; column++) {
            const double distance = costs[column] + leaves->cost_offset;
            infinite += distance == INFINITY;
            row[leaves->column_leaves[column]] = squares ? distance * distance : distance;
        }
        if (squares && infinite > 1)
            pc_fail(table->job, PC_ERROR_DATA,
                    "row %" PRId64 " (rank %d) has an infinite entry, which Ward, centroid and "
                    "median linkage cannot take",
                    pc_row_place(&leaves->matrix.rows, import->first + i), table->job->rank);
        if (table->clusters->linkage == PC_LINKAGE_WARD && leaves->matrix.rows.weights != NULL)
            apply_ward_factors(table->clusters, slot, 0, table->size, row);
        if (import->places[i] >= 0)
            row[table->size] = (double)slot;
    }
}

static void import_rows(struct import *import, int64_t count)
{
    const pc_table *table = import->table;
    pc_job *job = table->job;
    int64_t *starts = pc_alloc_zero(job, job->ranks + 1, sizeof *starts);
    const int32_t *slots =
        import->leaves->column_leaves + import->leaves->matrix.first_column + import->first;
    for (int64_t i = 0; i < count; i++)
        starts[pc_table_owner(table, slots[i])] += pc_table_owner(table, slots[i]) != job->rank;
    for (int rank = 1; rank <= job->ranks; rank++)
        starts[rank] += starts[rank - 1];
    for (int64_t i = 0; i < count; i++) {
        const int owner = pc_table_owner(table, slots[i]);
        import->places[i] = owner == job->rank ? -1 : --starts[owner];
    }
    const size_t row_size = (size_t)(table->size + 1) * sizeof(double);
    import->transit = pc_alloc(job, starts[job->ranks], row_size);
    pc_parallel(job, NULL, count, (1 << 14) / table->size, convert_rows, import);

    int64_t *arrivals = pc_receive_starts(job, starts);
    double *arrived = pc_exchange(job, import->transit, starts, arrivals, row_size);
    for (int64_t i = 0; i < arrivals[job->ranks]; i++) {
        const double *row = arrived + i * (table->size + 1);
        pc_copy(pc_table_row(table, (int64_t)row[table->size]), row, table->size, sizeof *row);
    }
    pc_free(job, arrived);
    pc_free(job, arrivals);
    pc_free(job, import->transit);
    pc_free(job, starts);
}

/* Filling the table from itself mirrors its upper half. */
static void read_tile(void *context, int worker, int64_t top, int64_t left,
                      double tile[PC_TILE][PC_TILE])
{
    (void)worker;
    const pc_table *table = context;
    for (int64_t row = 0; row < pc_min(table->size - top, PC_TILE); row++)
        pc_copy(tile[row], pc_table_row(table, top + row) + left,
                pc_min(table->size - left, PC_TILE), sizeof(double));
}

pc_table *pc_table_of_matrix(pc_clusters *clusters, const pc_leaves *leaves)
{
    pc_job *job = clusters->job;
    const pc_rows *rows = &leaves->matrix.rows;
    pc_clusters_make_slots(clusters, leaves->count);
    for (int64_t leaf = 0; leaf < leaves->count; leaf++) {
        clusters->names[leaf] = pc_name(leaf, leaf);
        clusters->weights[leaf] = 0;
    }
    for (int64_t row = 0; row < rows->count; row++)
        clusters->weights[pc_row_id(rows, row)] = pc_row_weight(rows, row);
    pc_share(job, clusters->weights, leaves->count);

    pc_table *table = pc_table_create(clusters, pc_has_centers(clusters->linkage) ? PC_EUCLIDEAN
                                                                                  : PC_PLAIN_UNITS);
    const int64_t step = pc_divide_up(MOST_VALUES_IN_TRANSIT, table->size);
    struct import import = {.table = table,
                            .leaves = leaves,
                            .places = pc_alloc(job, pc_min(step, rows->count), sizeof(int64_t)),
                            .scratch = pc_alloc(job, job->threads * table->stride, sizeof(double))};
    const int64_t most = pc_reduce_one(job, PC_MAX, rows->count);
    for (int64_t done = 0; done < most; done += step) {
        import.first = pc_min(done, rows->count);
        import_rows(&import, pc_min(step, rows->count - import.first));
    }
    pc_free(job, import.scratch);
    pc_free(job, import.places);
    pc_table_fill(table, read_tile, table);
    return table;
}
