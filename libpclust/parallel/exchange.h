/* Exchanges between ranks. All are collective, take 64-bit counts, and begin with the job's
 * agreement, so they unwind if any rank has failed. */
#ifndef PC_PARALLEL_EXCHANGE_H
#define PC_PARALLEL_EXCHANGE_H

#include "parallel/job.h"

/* Reductions, in place. There is no sum of doubles, which would depend on the order of ranks; see
 * base/fixed.h. */
typedef enum pc_operation { PC_SUM, PC_MIN, PC_MAX } pc_operation;

void pc_reduce(pc_job *job, pc_operation operation, int64_t *values, int64_t count);
void pc_reduce_reals(pc_job *job, pc_operation min_or_max, double *values, int64_t count);
int64_t pc_reduce_one(pc_job *job, pc_operation operation, int64_t value);
double pc_reduce_real(pc_job *job, pc_operation min_or_max, double value);

/* Sums job->threads consecutive arrays of `count` each, and then over the ranks, into the first. */
void pc_reduce_workers(pc_job *job, int64_t *values, int64_t count);

/* Gives all ranks the eight-byte values that one rank each has set and the others left zero. */
void pc_share(pc_job *job, void *values, int64_t count);

/* The sum of `value` over the ranks before this one. */
int64_t pc_sum_before(pc_job *job, int64_t value);

/* The first of `count` eight-byte values that is not the same on all ranks, or -1. */
int64_t pc_first_difference(pc_job *job, const void *values, int64_t count);

/* Fails, naming `what`, unless the eight-byte values are the same on all ranks. So is `count`. */
void pc_demand_same(pc_job *job, const char *what, const void *values, int64_t count);

/* Every rank's items in rank order. `total` may be NULL. */
void *pc_gather(pc_job *job, const void *items, int64_t count, size_t size, int64_t *total);

/* A route takes each of a rank's items to a rank of its own. Items arrive ordered by their sender,
 * and then as the sender had them. One route can carry several arrays, and bring answers back. */
typedef struct pc_route {
    int64_t sent;
    int64_t received;
    int64_t *order;          /* the items, grouped by destination */
    int64_t *send_starts;    /* of each rank's group in `order`, and their end */
    int64_t *receive_starts; /* of what each rank sends here, and their end */
} pc_route;

pc_route pc_route_plan(pc_job *job, const int32_t *destinations, int64_t count);

/* Spreads keys evenly over the ranks, with equal keys together. */
pc_route pc_route_by_key(pc_job *job, const int64_t *keys, int64_t count);

void pc_route_free(pc_job *job, pc_route *route);

/* Returns the route->received items that were sent here. */
void *pc_route_send(pc_job *job, const pc_route *route, const void *items, size_t size);

/* Takes one answer for each item received, and returns one for each item sent, in its place. */
void *pc_route_reply(pc_job *job, const pc_route *route, const void *answers, size_t size);

/* The lowest level of a route, for items that are grouped by rank already. */
int64_t *pc_receive_starts(pc_job *job, const int64_t *send_starts);
void *pc_exchange(pc_job *job, const void *items, const int64_t *send_starts,
                  const int64_t *receive_starts, size_t size);

/* One step of a ring: starts sending one of the job's blocks to rank `to` and receiving one from
 * rank `from`, and returns where it will arrive. Neither may be touched before pc_ring_finish or
 * the next exchange, but other work may go on. */
void *pc_ring_start(pc_job *job, const void *block, int64_t bytes, int to, int from,
                    int64_t *received_bytes);
void pc_ring_finish(pc_job *job);

#endif
