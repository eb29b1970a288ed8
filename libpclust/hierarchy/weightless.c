/* Finding the nearest leaf of each row of weight 0, with ties going to the lowest. */
#include "hierarchy/leaves.h"
#include "search/search.h"
#include "spread/gather.h"

/* The coordinates that all ranks together put up at one time. */
enum { SHARED_VALUES = 1 << 22 };

struct attaching {
    const pc_search_index *index; /* over this rank's leaves */
    pc_searcher **searchers;
    pc_points queries;
    double *distances;
    int64_t *nearest;
};

static void search_own_leaves(void *context, int64_t first, int64_t end, int worker)
{
    const struct attaching *attaching = context;
    pc_searcher *searcher = attaching->searchers[worker];
    const int count = (int)(end - first);
    pc_query *queries = pc_search_queries(searcher, &attaching->queries, NULL, first, count);
    for (int i = 0; i < count; i++)
        queries[i].wanted = 1;
    const pc_found *found = pc_search_nearest(searcher, attaching->index, queries, count);
    for (int i = 0; i < count; i++) {
        attaching->distances[first + i] = found[i].entries->key;
        attaching->nearest[first + i] = found[i].entries->id;
    }
}

/* Every rank searches its leaves for all ranks' `own` points. */
static void attach_some(pc_job *job, struct attaching *attaching, const pc_points *own,
                        int32_t *row_leaves)
{
    attaching->queries = pc_points_gather(job, own);
    const int64_t count = attaching->queries.rows.count;
    attaching->distances = pc_alloc(job, count, sizeof(double));
    attaching->nearest = pc_alloc(job, count, sizeof(int64_t));
    for (int64_t i = 0; i < count; i++)
        attaching->distances[i] = INFINITY;
    if (attaching->index != NULL)
        pc_parallel(job, NULL, count, pc_search_batch_size(job, count, 1), search_own_leaves,
                    attaching);

    double *least = pc_duplicate(job, attaching->distances, count, sizeof *least);
    pc_reduce_reals(job, PC_MIN, least, count);
    for (int64_t i = 0; i < count; i++)
        if (attaching->distances[i] > least[i])
            attaching->nearest[i] = INT64_MAX;
    pc_reduce(job, PC_MIN, attaching->nearest, count);
    const int64_t first = pc_sum_before(job, own->rows.count);
    for (int64_t i = 0; i < own->rows.count; i++)
        row_leaves[pc_row_place(&own->rows, i)] = (int32_t)attaching->nearest[first + i];
    pc_free(job, least);
    pc_free(job, attaching->nearest);
    pc_free(job, attaching->distances);
    pc_points_free(job, &attaching->queries);
}

void pc_attach_weightless_points(pc_job *job, const pc_points *all, pc_leaves *leaves)
{
    int32_t *weightless = pc_alloc(job, all->rows.count, sizeof *weightless);
    int64_t count = 0;
    for (int64_t row = 0; row < all->rows.count; row++)
        if (pc_row_weight(&all->rows, row) == 0)
            weightless[count++] = (int32_t)row;
    const pc_search_plan plan = {(double)(leaves->survey.count - leaves->count), 1, PC_ENGINE_AUTO};
    pc_search_index *index =
        leaves->points.rows.count > 0 ? pc_search_build(job, &leaves->points, plan) : NULL;
    struct attaching attaching = {.index = index,
                                  .searchers = pc_searchers_create(job, &all->norm)};

    const int64_t most = pc_reduce_one(job, PC_MAX, count);
    const int64_t step = pc_divide_up(SHARED_VALUES, all->norm.dims * job->ranks);
    for (int64_t done = 0; done < most; done += step) {
        const int64_t first = pc_min(done, count);
        const pc_points own =
            pc_points_choose(job, all, weightless + first, pc_min(step, count - first));
        attach_some(job, &attaching, &own, leaves->row_leaves);
        pc_free(job, own.rows.places);
    }
    pc_searchers_free(job, attaching.searchers);
    if (index != NULL)
        pc_search_free(job, index);
    pc_free(job, weightless);
}

/* A row that is unrelated to every leaf keeps its -1. */
void pc_attach_weightless_rows(pc_job *job, const pc_matrix *all, pc_leaves *leaves)
{
    const pc_rows *rows = &all->rows;
    int32_t *own = pc_alloc(job, rows->count, sizeof *own);
    for (int64_t row = 0; row < rows->count; row++)
        own[row] = leaves->row_leaves[pc_row_place(rows, row)];
    const int32_t *column_leaves = pc_gather(job, own, rows->count, sizeof *own, NULL);
    pc_entry *scratch = pc_alloc(job, all->size, sizeof *scratch);
    for (int64_t row = 0; row < rows->count; row++) {
        if (own[row] >= 0)
            continue;
        int64_t count = 0;
        const pc_entry *costs = pc_matrix_row(all, row, scratch, &count);
        pc_entry nearest = {INFINITY, -1};
        for (int64_t i = 0; i < count; i++) {
            const pc_entry leaf = {costs[i].key, column_leaves[costs[i].id]};
            if (leaf.id >= 0 && pc_before(leaf, nearest))
                nearest = leaf;
        }
        leaves->row_leaves[pc_row_place(rows, row)] = (int32_t)nearest.id;
    }
    pc_free(job, scratch);
    pc_free(job, column_leaves);
    pc_free(job, own);
}
