/* Entropy, purity and the adjusted Rand index, from a contingency table that no rank holds whole:
 * each cluster's row of it is put together on one rank, and so is each class's total. */
#include "base/elementary.h"
#include "parallel/exchange.h"
#include "parallel/order.h"
#include "parallel/statistics.h"
#include "pclust/quality.h"

/* Cells of the table, by ascending row and then column. */
struct table {
    int64_t count;
    int64_t *rows;
    int64_t *columns;
    int64_t *sizes;
};

static struct table allocate_table(pc_job *job, int64_t room)
{
    return (struct table){0, pc_alloc(job, room, sizeof(int64_t)),
                          pc_alloc(job, room, sizeof(int64_t)),
                          pc_alloc(job, room, sizeof(int64_t))};
}

static void add_cell(struct table *table, int64_t row, int64_t column, int64_t size)
{
    const int64_t last = table->count - 1;
    if (last >= 0 && table->rows[last] == row && table->columns[last] == column) {
        table->sizes[last] += size;
        return;
    }
    table->rows[table->count] = row;
    table->columns[table->count] = column;
    table->sizes[table->count++] = size;
}

/* Sorts the cells, and merges those that are the same. */
static struct table condense(pc_job *job, const struct table *cells)
{
    const int32_t *by_column = pc_order_by(job, cells->columns, cells->count);
    const int64_t *rows = pc_reorder(job, cells->rows, by_column, cells->count, sizeof *rows);
    const int32_t *by_row = pc_order_by(job, rows, cells->count);
    struct table condensed = allocate_table(job, cells->count);
    for (int64_t i = 0; i < cells->count; i++) {
        const int64_t cell = by_column[by_row[i]];
        add_cell(&condensed, cells->rows[cell], cells->columns[cell], cells->sizes[cell]);
    }
    return condensed;
}

/* Collective. Brings each row's cells to one rank. */
static struct table collect_rows(pc_job *job, const struct table *cells)
{
    const struct table local = condense(job, cells);
    const pc_route route = pc_route_by_key(job, local.rows, local.count);
    struct table arrived = {.count = route.received};
    arrived.rows = pc_route_send(job, &route, local.rows, sizeof(int64_t));
    arrived.columns = pc_route_send(job, &route, local.columns, sizeof(int64_t));
    arrived.sizes = pc_route_send(job, &route, local.sizes, sizeof(int64_t));
    return condense(job, &arrived);
}

struct summary {
    int64_t rows;
    int64_t points;
    int64_t in_largest_cells; /* of each row */
    double pairs_in_cells;
    double pairs_in_rows;
    double disorder; /* the sum over cells of size * log(row's size / size) */
};

static double pairs_among(int64_t count)
{
    return (double)count * (double)(count - 1) / 2;
}

static struct summary summarize(pc_job *job, const struct table *table)
{
    int64_t counts[3] = {0};
    double *cell_pairs = pc_alloc(job, table->count, sizeof(double));
    double *row_pairs = pc_alloc(job, table->count, sizeof(double));
    double *disorder = pc_alloc(job, table->count, sizeof(double));
    int64_t end = 0;
    for (int64_t first = 0; first < table->count; first = end) {
        int64_t size = 0;
        int64_t largest = 0;
        for (; end < table->count && table->rows[end] == table->rows[first]; end++) {
            size += table->sizes[end];
            largest = pc_max(largest, table->sizes[end]);
        }
        for (int64_t cell = first; cell < end; cell++) {
            const double cell_size = (double)table->sizes[cell];
            cell_pairs[cell] = pairs_among(table->sizes[cell]);
            disorder[cell] = cell_size * pc_log((double)size / cell_size);
        }
        row_pairs[counts[0]++] = pairs_among(size);
        counts[1] += size;
        counts[2] += largest;
    }
    struct summary summary;
    summary.pairs_in_cells = pc_total(job, cell_pairs, table->count);
    summary.pairs_in_rows = pc_total(job, row_pairs, counts[0]);
    summary.disorder = pc_total(job, disorder, table->count);
    pc_reduce(job, PC_SUM, counts, PC_LENGTH(counts));
    summary.rows = counts[0];
    summary.points = counts[1];
    summary.in_largest_cells = counts[2];
    return summary;
}

struct comparison {
    const int64_t *labels;
    const int64_t *classes;
    int64_t count;
    double entropy;
    double purity;
    double adjusted_rand;
};

static double rand_index_beyond_chance(const struct summary *clusters,
                                       const struct summary *classes)
{
    const double same_cell = clusters->pairs_in_cells;
    const double most = (clusters->pairs_in_rows + classes->pairs_in_rows) / 2;
    if (same_cell == most)
        return 1; /* the partitions are the same, even where the formula gives 0 / 0 */
    const double expected =
        clusters->pairs_in_rows * classes->pairs_in_rows / pairs_among(clusters->points);
    return (same_cell - expected) / (most - expected);
}

static void compare(pc_job *job, void *argument)
{
    struct comparison *given = argument;
    pc_demand_range(job, "local_count", given->count, 0, INT32_MAX);
    pc_demand(job, given->count == 0 || (given->labels != NULL && given->classes != NULL),
              "the labels or the classes are NULL on a rank that has rows");
    struct table cells = allocate_table(job, given->count);
    for (int64_t i = 0; i < given->count; i++)
        if (given->labels[i] >= 0 && given->classes[i] >= 0)
            add_cell(&cells, given->labels[i], given->classes[i], 1);

    const struct table by_cluster = collect_rows(job, &cells);
    const struct summary clusters = summarize(job, &by_cluster);
    if (clusters.points == 0)
        pc_fail(job, PC_ERROR_DATA, "no row has both a label and a class");
    const struct table transposed = {by_cluster.count, by_cluster.columns, by_cluster.rows,
                                     by_cluster.sizes};
    const struct table by_class = collect_rows(job, &transposed);
    const struct summary classes = summarize(job, &by_class);

    const double points = (double)clusters.points;
    given->entropy =
        classes.rows > 1 ? clusters.disorder / points / pc_log((double)classes.rows) : 0;
    given->purity = (double)clusters.in_largest_cells / points;
    given->adjusted_rand = rand_index_beyond_chance(&clusters, &classes);
}

static void hand_over(double *place, double value)
{
    if (place != NULL)
        *place = value;
}

pc_status pc_quality_compare(pc_comm *comm, const int64_t *labels, const int64_t *classes,
                             int64_t local_count, double *entropy, double *purity,
                             double *adjusted_rand)
{
    struct comparison comparison = {labels, classes, local_count, NAN, NAN, NAN};
    const pc_status status = pc_run(comm, __func__, compare, &comparison);
    hand_over(entropy, status == PC_OK ? comparison.entropy : NAN);
    hand_over(purity, status == PC_OK ? comparison.purity : NAN);
    hand_over(adjusted_rand, status == PC_OK ? comparison.adjusted_rand : NAN);
    return status;
}
