/* A search's result as a sparse matrix of similarities. */
#include "data/directory.h"
#include "neighbors/output.h"

/* Collective. A matrix names columns by their rows' places in rank order, not by id. */
static int64_t *columns_of_ids(pc_job *job, const pc_description *points, int64_t *ids,
                               int64_t count)
{
    if (!points->has_ids)
        return ids;
    pc_survey survey;
    const pc_rows rows = pc_rows_open(job, points, &survey);
    pc_rows numbered = rows;
    numbered.ids = NULL;
    return pc_look_up(job, pc_rows_ids(job, &rows), pc_rows_ids(job, &numbered), rows.count,
                      sizeof(int64_t), ids, count);
}

static void build_graph(pc_job *job, pc_description *graph, const void *argument)
{
    const pc_description source = *graph;
    const pc_description *points = &source;
    const pc_result *result = argument;
    const pc_neighbor_table *table = pc_neighbor_table_of(result);
    pc_demand(job,
              table != NULL && table->of_references && table->ids != NULL &&
                  result->local_count == points->count,
              "a graph needs the neighbours of these points among themselves");
    const int64_t room = table->k > 0 ? points->count * table->k : table->offsets[points->count];
    int64_t *offsets = pc_keep(job, pc_alloc_zero(job, points->count + 1, sizeof *offsets));
    int64_t *ids = pc_alloc(job, room, sizeof *ids);
    double *similarities = pc_keep(job, pc_alloc(job, room, sizeof *similarities));
    const bool squared = result->space.metric == PC_EUCLIDEAN;
    int64_t count = 0;
    for (int64_t row = 0, place = 0; row < points->count; row++) {
        for (; place < (table->k > 0 ? (row + 1) * table->k : table->offsets[row + 1]); place++) {
            ids[count] = table->ids[place];
            similarities[count] =
                -table->distances[place] * (squared ? table->distances[place] : 1);
            count += table->ids[place] >= 0;
        }
        offsets[row + 1] = count;
    }

    graph->form = PC_FORM_SPARSE;
    graph->kind = PC_SIMILARITIES;
    graph->layout = (pc_layout){PC_F64, (const char *)similarities, 0, sizeof(double), NULL};
    graph->sparse_offsets = offsets;
    graph->sparse_columns = pc_keep(job, columns_of_ids(job, points, ids, count));
    graph->space = (pc_space){0};
}

pc_status pc_neighbors_graph(const pc_dataset *points, const pc_result *neighbors,
                             pc_dataset **graph)
{
    return pc_dataset_derive(points, __func__, build_graph, neighbors, graph);
}
