/* The minimum spanning tree of a sparse matrix, whose columns are the slots. Each rank offers its
 * entries to the components at both ends, and drops those that have come to lie within one. */
#include "hierarchy/single/forest.h"
#include "hierarchy/single/sources.h"

enum { ROWS_PER_BUNDLE = 512 };

struct edge {
    double length;
    int32_t row;
    int32_t column;
};

/* The edges that are left of some rows. */
struct bundle {
    struct edge *edges;
    int64_t count;
};

struct graph {
    const pc_leaves *leaves;
    const pc_forest *forest;
    struct bundle *bundles;
};

static void fill_bundle(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const struct graph *graph = context;
    const pc_matrix *matrix = &graph->leaves->matrix;
    int64_t total = 0;
    for (int64_t row = first; row < end; row++)
        total += pc_matrix_row_limit(matrix, row);
    struct bundle bundle = {pc_alloc(graph->forest->job, total, sizeof(struct edge)), 0};
    for (int64_t row = first; row < end; row++) {
        int64_t count = 0;
        const pc_entry *costs = pc_matrix_row(matrix, row, NULL, &count);
        for (int64_t i = 0; i < count; i++)
            bundle.edges[bundle.count++] =
                (struct edge){costs[i].key + graph->leaves->cost_offset,
                              (int32_t)(matrix->first_column + row), (int32_t)costs[i].id};
    }
    graph->bundles[first / ROWS_PER_BUNDLE] = bundle;
}

static void offer_lengths(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const struct graph *graph = context;
    const pc_forest forest = *graph->forest; /* a copy, which atomics do not force to reload */
    for (struct bundle *bundle = graph->bundles + first; bundle < graph->bundles + end; bundle++) {
        int64_t kept = 0;
        for (int64_t i = 0; i < bundle->count; i++) {
            const struct edge edge = bundle->edges[i];
            bundle->edges[kept] = edge;
            kept += forest.components[edge.row] != forest.components[edge.column];
        }
        bundle->count = kept;
        for (const struct edge *edge = bundle->edges; edge < bundle->edges + kept; edge++) {
            pc_forest_offer_length(&forest, forest.components[edge->row], edge->length);
            pc_forest_offer_length(&forest, forest.components[edge->column], edge->length);
        }
    }
}

static void offer_edges(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const struct graph *graph = context;
    const pc_forest forest = *graph->forest;
    for (struct bundle *bundle = graph->bundles + first; bundle < graph->bundles + end; bundle++)
        for (int64_t i = 0; i < bundle->count; i++) {
            const struct edge edge = bundle->edges[i];
            pc_forest_offer_edge(&forest, edge.row, edge.column, edge.length);
            pc_forest_offer_edge(&forest, edge.column, edge.row, edge.length);
        }
}

pc_merges pc_span_sparse(pc_job *job, const pc_leaves *leaves)
{
    const int64_t bundles = pc_divide_up(leaves->matrix.rows.count, ROWS_PER_BUNDLE);
    pc_forest forest = pc_forest_create(job, leaves->column_leaves, leaves->count, leaves->count);
    struct graph graph = {leaves, &forest, pc_alloc(job, bundles, sizeof(struct bundle))};
    pc_parallel(job, NULL, leaves->matrix.rows.count, ROWS_PER_BUNDLE, fill_bundle, &graph);

    do {
        pc_parallel(job, NULL, bundles, 1, offer_lengths, &graph);
        pc_forest_agree_on_lengths(&forest);
        pc_parallel(job, NULL, bundles, 1, offer_edges, &graph);
    } while (pc_forest_grow(&forest).joined > 0);
    pc_forest_join_unrelated(&forest);

    for (int64_t bundle = 0; bundle < bundles; bundle++)
        pc_free(job, graph.bundles[bundle].edges);
    pc_free(job, graph.bundles);
    return pc_forest_finish(&forest);
}
