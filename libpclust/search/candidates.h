/* Survivors of a filter, held back by a query that wants only its k nearest: the k-th least upper
 * bound rules out most of them before any is verified. */
#ifndef PC_SEARCH_CANDIDATES_H
#define PC_SEARCH_CANDIDATES_H

#include "search/filter.h"

typedef struct pc_candidate {
    pc_interval bounds;
    int32_t reference;
} pc_candidate;

/* Lowers `*limit` to a value that `wanted` upper bounds are within, if there is one, and drops the
 * candidates beyond it. The others keep their order. Returns how many they are. */
int64_t pc_cut_candidates(pc_candidate *candidates, int64_t count, int64_t wanted, float *limit);

#endif
