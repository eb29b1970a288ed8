#include "hierarchy/leaves.h"

#include "parallel/exchange.h"
#include "parallel/order.h"

/* Replaces the ids of `rows` by their places in the order of all ranks' ids, which it returns. */
static const int64_t *rank_ids(pc_job *job, const pc_description *data, pc_rows *rows)
{
    int64_t total = 0;
    int64_t *own = pc_rows_ids(job, rows);
    int64_t *all = pc_gather(job, own, rows->count, sizeof *own, &total);
    int32_t *order = pc_order_by(job, all, total);
    const int64_t first = pc_sum_before(job, rows->count);
    int64_t *numbers = pc_alloc(job, data->count, sizeof *numbers);
    for (int64_t leaf = 0; leaf < total; leaf++)
        if (order[leaf] >= first && order[leaf] < first + rows->count)
            numbers[pc_row_place(rows, order[leaf] - first)] = leaf;
    rows->ids = numbers;

    const int64_t *ids = pc_reorder(job, all, order, total, sizeof *all);
    pc_free(job, order);
    pc_free(job, all);
    pc_free(job, own);
    return ids;
}

static void number_leaves(pc_job *job, const pc_description *data, pc_rows *rows, pc_leaves *leaves)
{
    pc_demand_weighted_rows(job, &leaves->survey);
    leaves->count = leaves->survey.weighted_count;
    pc_demand_range(job, "the number of leaves", leaves->count, 1, PC_MOST_LEAVES);
    if (data->has_ids || leaves->count < data->total)
        leaves->ids = rank_ids(job, data, rows);

    leaves->row_leaves = pc_alloc(job, data->count, sizeof(int32_t));
    if (rows->count < data->count)
        memset(leaves->row_leaves, -1, (size_t)data->count * sizeof(int32_t));
    for (int64_t row = 0; row < rows->count; row++)
        leaves->row_leaves[pc_row_place(rows, row)] = (int32_t)pc_row_id(rows, row);
}

static void open_points(pc_job *job, const pc_description *data, pc_leaves *leaves)
{
    const pc_points all = pc_points_open(job, data, &leaves->survey);
    const bool some_weightless = leaves->survey.weighted_count < leaves->survey.count;
    leaves->points = all;
    if (some_weightless)
        leaves->points.rows = pc_rows_of_positive_weight(job, &all.rows);
    number_leaves(job, data, &leaves->points.rows, leaves);
    if (some_weightless)
        pc_attach_weightless_points(job, &all, leaves);
}

static pc_matrix open_without_weightless(pc_job *job, const pc_description *data)
{
    uint8_t *masked = pc_alloc(job, data->count, sizeof *masked);
    for (int64_t place = 0; place < data->count; place++)
        masked[place] = (data->masked && data->masked[place]) || data->weights[place] == 0;
    pc_description narrowed = *data;
    narrowed.masked = masked;
    pc_survey survey;
    const pc_matrix matrix = pc_matrix_open(job, &narrowed, &survey);
    pc_free(job, masked);
    return matrix;
}

static double offset_of_similarities(pc_job *job, const pc_matrix *matrix, double top_similarity)
{
    const double largest = -matrix->least;
    if (isnan(top_similarity))
        return isinf(largest) ? 0 : largest;
    if (largest > top_similarity)
        pc_fail(job, PC_ERROR_DATA,
                "a similarity of %.17g exceeds top_similarity, %.17g, which makes a distance "
                "negative",
                largest, top_similarity);
    return top_similarity;
}

static void open_matrix(pc_job *job, const pc_description *data, double top_similarity,
                        pc_leaves *leaves)
{
    const pc_matrix all = pc_matrix_open(job, data, &leaves->survey);
    const bool some_weightless = leaves->survey.weighted_count < leaves->survey.count;
    leaves->matrix = some_weightless ? open_without_weightless(job, data) : all;
    pc_rows *rows = &leaves->matrix.rows;
    number_leaves(job, data, rows, leaves);
    if (data->kind == PC_SIMILARITIES)
        leaves->cost_offset = offset_of_similarities(job, &leaves->matrix, top_similarity);

    int32_t *own = pc_alloc(job, rows->count, sizeof *own);
    for (int64_t row = 0; row < rows->count; row++)
        own[row] = (int32_t)pc_row_id(rows, row);
    leaves->column_leaves = pc_gather(job, own, rows->count, sizeof *own, NULL);
    pc_free(job, own);
    if (some_weightless)
        pc_attach_weightless_rows(job, &all, leaves);
}

pc_leaves pc_leaves_open(pc_job *job, const pc_description *data, double top_similarity)
{
    pc_leaves leaves = {.from_matrix = data->form != PC_FORM_POINTS};
    pc_demand(job, isnan(top_similarity) || (leaves.from_matrix && data->kind == PC_SIMILARITIES),
              "the option top_similarity is only for a matrix of similarities");
    if (leaves.from_matrix)
        open_matrix(job, data, top_similarity, &leaves);
    else
        open_points(job, data, &leaves);
    return leaves;
}
