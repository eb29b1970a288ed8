/* Exact nearest-neighbour and radius search.
 *
 * A query's neighbours come nearest first, and by ascending id among equals. A reference of weight
 * 0 is nobody's neighbour; other weights do not matter. Queries are measured with the references'
 * metric, box and scaling, and it is an error for them to have others of their own.
 */
#ifndef PCLUST_NEIGHBORS_H
#define PCLUST_NEIGHBORS_H

#include "result.h"

/* How the work is spread over the ranks (Moon et al., 2011). All give the same bits. */
typedef enum pc_neighbors_method {
    PC_NEIGHBORS_AUTO = 0, /* the tree if it can prune, and otherwise the grid or the ring */
    PC_NEIGHBORS_RING = 1, /* each rank holds an equal share, and every query visits every rank */
    PC_NEIGHBORS_GRID =
        2, /* fewer, larger shares, each on several ranks: less traffic, more memory */
    PC_NEIGHBORS_TREE = 3 /* each rank holds a region, and a query visits only those in reach */
} pc_neighbors_method;

/* Set `k`, a radius, or both. A radius is inclusive, and in the metric's own units. */
typedef struct pc_neighbors_options {
    uint64_t size;
    int64_t k;           /* the most neighbours for each query; default 0, for no limit */
    double radius;       /* one for all queries; default NaN, for none */
    const double *radii; /* or one for each of this rank's query rows; default NULL */
    int64_t count_only;  /* 1 finds only how many lie within the radius; not with `k` */
    int64_t method;      /* a pc_neighbors_method; default PC_NEIGHBORS_AUTO */
} pc_neighbors_options;

/* Local. Fills the first `size` bytes of `options` with the defaults. */
PC_API void pc_neighbors_options_init(pc_neighbors_options *options, size_t size);

static inline pc_neighbors_options pc_neighbors_defaults(void)
{
    pc_neighbors_options options;
    pc_neighbors_options_init(&options, sizeof options);
    return options;
}

/* Collective. Finds the neighbours of this rank's queries among all ranks' references. Both
 * datasets must be on the same pc_comm. With NULL `queries`, every reference is searched for among
 * the others: it leaves out its own id, but not its duplicates.
 *
 * Without a radius, a `k` above the number of references that a query could find is an error. A
 * result that would pass the memory budget is refused, with the number of neighbours. */
PC_API pc_status pc_neighbors_solve(const pc_dataset *references, const pc_dataset *queries,
                                    const pc_neighbors_options *options, pc_result **result);

/* Local. The neighbours' ids and distances; NULL with `count_only`. With `k`, each of this rank's
 * query rows has k places, and those left over hold -1 and infinity. Without it, see the offsets.
 */
PC_API const int64_t *pc_result_neighbors(const pc_result *result);
PC_API const double *pc_result_neighbor_distances(const pc_result *result);

/* Local. Without `k`, row i has the places from offsets[i] up to offsets[i + 1]; otherwise NULL. */
PC_API const int64_t *pc_result_neighbor_offsets(const pc_result *result);

/* Local. The method that was used, which is PC_NEIGHBORS_AUTO only for another kind of result. */
PC_API pc_neighbors_method pc_result_neighbors_method(const pc_result *result);

/* Collective. Turns the search of `points` among themselves into a sparse matrix of similarities,
 * as pc_affinity_solve defines them. It holds its own entries, and borrows the same ids, weights
 * and mask as `points`. */
PC_API pc_status pc_neighbors_graph(const pc_dataset *points, const pc_result *neighbors,
                                    pc_dataset **graph);

/* References that are placed and indexed once, to be searched many times. An index holds its own
 * copy of them, and outlives their dataset. */
typedef struct pc_index pc_index;

/* Collective. The options' `method` is fixed here, `k` is a hint, and the rest is not used. */
PC_API pc_status pc_index_create(const pc_dataset *references, const pc_neighbors_options *options,
                                 pc_index **index);

/* Collective. As pc_neighbors_solve, but `queries` must be given and `method` is not used. */
PC_API pc_status pc_index_query(const pc_index *index, const pc_dataset *queries,
                                const pc_neighbors_options *options, pc_result **result);

/* Local. */
PC_API void pc_index_destroy(pc_index *index);

#endif
