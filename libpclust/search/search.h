/* Searching the references that one rank holds: one interface over a tree and a tile scan.
 *
 * Both find exactly the references that a query seeks (see pc_query), with their canonical
 * distances, so which of them serves is a matter of speed alone.
 */
#ifndef PC_SEARCH_SEARCH_H
#define PC_SEARCH_SEARCH_H

#include "base/sort.h"
#include "data/points.h"

enum { PC_BATCH = PC_MOST_LIVE, PC_MOST_HITS = PC_LEAF };

/* For pc_query.excluded. Labels are not negative. */
enum { PC_EXCLUDE_NOTHING = -1 };

typedef enum pc_engine { PC_ENGINE_AUTO, PC_ENGINE_TREE, PC_ENGINE_SCAN } pc_engine;

/* What an index is expected to be asked, which decides what is worth building. */
typedef struct pc_search_plan {
    double queries;
    int64_t neighbors; /* that each query will find, roughly */
    pc_engine engine;
} pc_search_plan;

typedef struct pc_search_index {
    pc_points references;
    struct pc_tree *tree; /* exactly one of these */
    struct pc_scan *scan;
} pc_search_index;

/* What `references` points to must outlive the index. */
pc_search_index *pc_search_build(pc_job *job, const pc_points *references, pc_search_plan plan);
void pc_search_free(pc_job *job, pc_search_index *index);

/* The order in which the references are best searched for themselves, or NULL if any will do. */
const int32_t *pc_search_order(const pc_search_index *index);

/* A finite bias or a label for each reference, which must stay as they are until they are set
 * again. By default there are no biases, and a reference's label is its id. */
void pc_search_set_biases(pc_job *job, pc_search_index *index, const double *biases);
void pc_search_set_labels(pc_job *job, pc_search_index *index, const int64_t *labels);

/* Takes up to PC_MOST_HITS references that `query` seeks, in no order, each as its reduced distance
 * and its id. It may then lower the query's threshold. */
typedef void (*pc_accept)(pc_query *query, const pc_entry *hits, int64_t count);

/* One thread's scratch. It serves any index over points of one norm. */
typedef struct pc_searcher pc_searcher;

/* One for each worker. */
pc_searcher **pc_searchers_create(pc_job *job, const pc_norm *norm);
void pc_searchers_free(pc_job *job, pc_searcher **searchers);

/* Up to PC_BATCH queries. Queries near each other share work. */
void pc_search(pc_searcher *searcher, const pc_search_index *index, pc_query *queries, int count,
               pc_accept accept);

/* Sets up the searcher's own queries for `count` points, with no threshold, bias or exclusion. The
 * points are those from `first` on, of `order` if it is not NULL. */
pc_query *pc_search_queries(pc_searcher *searcher, const pc_points *points, const int32_t *order,
                            int64_t first, int count);

typedef struct pc_found {
    pc_entry *entries; /* nearest first, and then by id */
    int64_t count;
} pc_found;

/* Top-k and radius search: for each query, the `wanted` nearest that it seeks, or all of them if
 * that is 0. The lists last until the searcher's next use. */
const pc_found *pc_search_nearest(pc_searcher *searcher, const pc_search_index *index,
                                  pc_query *queries, int count);

/* The queries in a batch, such that its lists stay small and every thread gets several batches. */
int pc_search_batch_size(const pc_job *job, int64_t queries, int64_t wanted);

/* An order of the points in which runs lie close together. It depends on nothing else. */
int32_t *pc_spatial_order(pc_job *job, const pc_points *points);

#endif
