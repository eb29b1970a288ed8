#include "search/searcher.h"

pc_searcher **pc_searchers_create(pc_job *job, const pc_norm *norm)
{
    pc_searcher **searchers = pc_alloc(job, job->threads, sizeof(pc_searcher *));
    for (int worker = 0; worker < job->threads; worker++) {
        searchers[worker] = pc_alloc_zero(job, 1, sizeof(pc_searcher));
        searchers[worker]->job = job;
        searchers[worker]->dims = norm->dims;
    }
    return searchers;
}

void pc_searchers_free(pc_job *job, pc_searcher **searchers)
{
    for (int worker = 0; worker < job->threads; worker++) {
        for (int use = 0; use < PC_BUFFER_COUNT; use++)
            pc_free(job, searchers[worker]->buffers[use].items);
        for (int i = 0; i < PC_BATCH; i++)
            pc_free(job, searchers[worker]->lists[i].grown.items);
        pc_free(job, searchers[worker]);
    }
    pc_free(job, searchers);
}

void *pc_searcher_buffer(pc_searcher *searcher, pc_buffer_use use, int64_t count, size_t size)
{
    pc_buffer *buffer = &searcher->buffers[use];
    const int64_t bytes = count * (int64_t)size;
    if (buffer->items == NULL || bytes > buffer->capacity) {
        pc_free(searcher->job, buffer->items);
        *buffer = (pc_buffer){pc_alloc(searcher->job, bytes, 1), bytes};
    }
    return buffer->items;
}

pc_query *pc_search_queries(pc_searcher *searcher, const pc_points *points, const int32_t *order,
                            int64_t first, int count)
{
    const int64_t stride = points->access == PC_ACCESS_DIRECT ? 0 : searcher->dims;
    double *copies =
        pc_searcher_buffer(searcher, PC_BUFFER_QUERY_POINTS, count * stride, sizeof *copies);
    for (int i = 0; order != NULL && i < count; i++)
        pc_point_prefetch(points, order[first + i]);
    for (int i = 0; i < count; i++)
        searcher->queries[i] = (pc_query){
            .point = pc_point(points, order ? order[first + i] : first + i, copies + i * stride),
            .threshold = INFINITY,
            .excluded = PC_EXCLUDE_NOTHING};
    return searcher->queries;
}

int pc_search_batch_size(const pc_job *job, int64_t queries, int64_t wanted)
{
    const int64_t by_memory = (1 << 17) / (wanted + 1);
    const int64_t by_balance = pc_divide_up(queries, job->threads == 1 ? 1 : 4 * job->threads);
    const int64_t size = pc_min(pc_min(by_memory, pc_max(by_balance, 32)), PC_BATCH);
    return (int)pc_round_up(pc_max(size, 1), PC_MOST_TILE_ROWS);
}
