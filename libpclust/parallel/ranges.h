/* Ordering what is spread over the ranks, with no rank holding much more than its share. */
#ifndef PC_PARALLEL_RANGES_H
#define PC_PARALLEL_RANGES_H

#include "base/sort.h"
#include "parallel/exchange.h"

/* Collective. Gives each rank a range of the distinct `entries`, earlier ones to earlier ranks. */
pc_route pc_route_by_range(pc_job *job, const pc_entry *entries, int64_t count);

/* Distinct keys, numbered from 0 in ascending order. */
typedef struct pc_numbering {
    int64_t *numbers; /* of this rank's keys */
    int64_t *starts;  /* of the range of numbers that each rank keeps, and their end */
    pc_route route;   /* from the keys to their keepers */
    int32_t *order;   /* where each number that this rank keeps arrived */
} pc_numbering;

/* Collective. The keys are not negative. */
pc_numbering pc_number_keys(pc_job *job, const int64_t *keys, int64_t count);
void pc_numbering_free(pc_job *job, pc_numbering *numbering);

/* Collective. Takes a block with an item for each key, which it frees, and returns the items of the
 * numbers that this rank keeps, in order. */
void *pc_numbering_deliver(pc_job *job, const pc_numbering *numbering, void *items, size_t size);

#endif
