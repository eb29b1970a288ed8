/* Filling watchlists by searching all ranks' points. */
#ifndef PC_HIERARCHY_SINGLE_FOREIGNERS_H
#define PC_HIERARCHY_SINGLE_FOREIGNERS_H

#include "hierarchy/single/watchlists.h"
#include "search/search.h"
#include "spread/partition.h"

typedef struct pc_foreigner_search {
    pc_job *job;
    const pc_partition *partition;
    const pc_points *points; /* this rank's, with leaves for ids */
    pc_search_index *index;  /* NULL if there are none */
    pc_searcher **searchers;
    const int32_t *rows; /* the point of each list */
    pc_watchlists lists;
    int64_t *labels; /* each point's component; NULL while each leaf is its own */
} pc_foreigner_search;

/* Tells the index which component each point is in now. */
void pc_foreigners_relabel(pc_foreigner_search *search);

/* Collective. Renews the `count` lists in `chosen`, or the first `count` if that is NULL. Each then
 * has a lead, or a bound above the length that its component has been offered. */
void pc_foreigners_find(const pc_foreigner_search *search, const int32_t *chosen, int64_t count);

#endif
