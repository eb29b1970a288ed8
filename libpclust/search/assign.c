#include "search/assign.h"

#include "search/search.h"

struct assignment {
    const pc_points *points;
    const pc_search_index *index;
    pc_searcher **searchers;
    int32_t *labels;
    double *distances;
};

static void assign_batch(void *context, int64_t first, int64_t end, int worker)
{
    const struct assignment *assignment = context;
    pc_searcher *searcher = assignment->searchers[worker];
    const int count = (int)(end - first);
    pc_query *queries = pc_search_queries(searcher, assignment->points, NULL, first, count);
    for (int i = 0; i < count; i++)
        queries[i].wanted = 1;
    const pc_found *found = pc_search_nearest(searcher, assignment->index, queries, count);
    for (int i = 0; i < count; i++) {
        assignment->labels[first + i] = (int32_t)found[i].entries[0].id;
        assignment->distances[first + i] = found[i].entries[0].key;
    }
}

void pc_nearest_centers(pc_job *job, const pc_points *points, const pc_points *centers,
                        int32_t *labels, double *distances)
{
    const int64_t count = points->rows.count;
    pc_search_index *index =
        pc_search_build(job, centers, (pc_search_plan){.queries = (double)count, .neighbors = 1});
    struct assignment assignment = {points, index, pc_searchers_create(job, &points->norm), labels,
                                    distances};
    pc_parallel(job, "assigning points", count, pc_search_batch_size(job, count, 1), assign_batch,
                &assignment);
    pc_searchers_free(job, assignment.searchers);
    pc_search_free(job, index);
}
