/* The inside of a pool, for its own two files. */
#ifndef PC_HIERARCHY_POOL_SHELVES_H
#define PC_HIERARCHY_POOL_SHELVES_H

#include "hierarchy/pool.h"

enum { PC_MOST_LOOSE = 64, PC_MOST_GENERATIONS = 32, PC_MOST_SHELVES = 32 };

/* Homes that are no generation. */
enum { PC_HOME_LOOSE = PC_MOST_GENERATIONS, PC_HOME_NONE };

enum { PC_LABEL_CURRENT, PC_LABEL_MERGED };

/* Ward's cost bounds a distance only by way of the least weight, so a generation has an index for
 * each class of weights. Where searches come singly, it has one for each thread instead. */
typedef struct pc_shelf {
    pc_search_index *index;
    double lightest;
} pc_shelf;

typedef struct pc_generation {
    int32_t *slots;
    int64_t *labels; /* with which searches skip most merged centres; or NULL */
    int64_t size;
    int64_t current;             /* how many centres have not merged since */
    int64_t scanned_waste;       /* the merged ones, summed over the searches */
    _Atomic int64_t found_waste; /* those that searches found, since the labels were set */
    pc_shelf shelves[PC_MOST_SHELVES];
    int shelf_count;
} pc_generation;

struct pc_pool {
    pc_job *job;
    const pc_clusters *clusters;
    double *centers;
    pc_points view;
    pc_searcher **searchers;
    int strands;     /* the threads among which a lone search is split */
    bool trees_fail; /* which need not be tried again on fewer centres */
    uint8_t *homes;  /* each slot's generation */
    int32_t *loose;
    int64_t loose_count;
    pc_generation generations[PC_MOST_GENERATIONS];
    int generation_count;
};

static inline bool pc_pool_is_weighted(const pc_pool *pool)
{
    return pool->clusters->linkage == PC_LINKAGE_WARD;
}

/* Prepares for that many searches, and leaves at most PC_MOST_LOOSE centres loose. */
void pc_pool_tidy(pc_pool *pool, int64_t queries);

double pc_pool_lightest(const pc_pool *pool, const int32_t *slots, int64_t count);

#endif
