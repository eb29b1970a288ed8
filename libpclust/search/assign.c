/* Assigning points once. */
#include "search/assign.h"

#include "data/blocks.h"
#include "search/search.h"

/* With few axes and more centres than this, a tree over them beats comparing all pairs. */
enum { MOST_SCANNED_CENTERS = 1024, MOST_TREE_DIMS = 8 };

struct assignment {
    const pc_points *points;
    const double *centers;
    const pc_search_index *index;
    pc_searcher **searchers;
    int32_t *labels;
    double *distances;
};

static void search_batch(void *context, int64_t first, int64_t end, int worker)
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

static void assign_by_search(pc_job *job, const pc_points *centers, struct assignment assignment)
{
    const int64_t count = assignment.points->rows.count;
    pc_search_index *index =
        pc_search_build(job, centers, (pc_search_plan){.queries = (double)count, .neighbors = 1});
    assignment.index = index;
    assignment.searchers = pc_searchers_create(job, &centers->norm);
    pc_parallel(job, "assigning points", count, pc_search_batch_size(job, count, 1), search_batch,
                &assignment);
    pc_searchers_free(job, assignment.searchers);
    pc_search_free(job, index);
}

static void record_moves(void *context, const pc_move *moves, int64_t count, int worker,
                         double *scratch)
{
    (void)worker;
    const struct assignment *assignment = context;
    const pc_points *points = assignment->points;
    for (const pc_move *move = moves; move < moves + count; move++) {
        assignment->labels[move->point] = move->to;
        assignment->distances[move->point] =
            pc_distance(points, pc_point(points, move->point, scratch),
                        assignment->centers + move->to * points->norm.dims);
    }
}

void pc_nearest_centers(pc_job *job, const pc_points *points, const pc_points *centers,
                        int32_t *labels, double *distances)
{
    const int64_t count = centers->rows.count;
    struct assignment assignment = {.points = points, .labels = labels, .distances = distances};
    if (count > MOST_SCANNED_CENTERS && points->norm.dims <= MOST_TREE_DIMS) {
        assign_by_search(job, centers, assignment);
        return;
    }
    assignment.centers = pc_points_pack(job, centers, PC_F64);
    pc_assigner *assigner = pc_assigner_create(job, points, (pc_assigner_plan){.centers = count});
    pc_assigner_offer(assigner, assignment.centers, count, NULL, record_moves, &assignment);
    pc_assigner_free(assigner);
    pc_free(job, assignment.centers);
}

struct measuring {
    const pc_points *points;
    const double *centers;
    const int32_t *labels;
    double *distances;
};

static void measure_block(void *context, const double *block, int64_t first, int64_t count,
                          int worker)
{
    (void)worker;
    const struct measuring *measuring = context;
    const int64_t dims = measuring->points->norm.dims;
    for (int64_t i = 0; i < count; i++)
        measuring->distances[first + i] =
            pc_distance(measuring->points, block + i * dims,
                        measuring->centers + measuring->labels[first + i] * dims);
}

void pc_center_distances(pc_job *job, const pc_points *points, const double *centers,
                         const int32_t *labels, double *distances)
{
    pc_for_blocks(job, points, measure_block,
                  &(struct measuring){points, centers, labels, distances});
}
