/* Orders of integer keys on one rank. */
#ifndef PC_PARALLEL_ORDER_H
#define PC_PARALLEL_ORDER_H

#include "parallel/job.h"

/* The places of `keys`, which are not negative, by ascending key. Equal keys keep their order. */
int32_t *pc_order_by(pc_job *job, const int64_t *keys, int64_t count);

/* A new array whose item i is items[order[i]]. */
void *pc_reorder(pc_job *job, const void *items, const int32_t *order, int64_t count, size_t size);

#endif
