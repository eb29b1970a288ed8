/* Communication over all ranks. Everything here is collective, unless it says otherwise. */
#ifndef DRIVER_EXCHANGE_H
#define DRIVER_EXCHANGE_H

#include <pclust.h>

/* Local. Where a rank's even share of `total` items starts. */
int64_t share_start(int64_t total, int rank);

/* Local. The length of this rank's share. */
int64_t share_length(int64_t total);

/* Local. The rank whose even share holds item `index`. */
int share_owner(int64_t total, int64_t index);

int64_t reduce_over_ranks(int64_t value, MPI_Op operation);
int64_t sum_over_lower_ranks(int64_t value);

/* Copies rank 0's bytes to all. */
void broadcast(void *bytes, int count);

/* Returns the items of all ranks, in rank order. */
void *gather_to_all(const void *items, int64_t count, size_t item_bytes);

/* Sends item i to rank owners[i]. Returns the `*received` items that came here, in order. */
void *route(const void *items, const int *owners, int64_t count, size_t item_bytes,
            int64_t *received);

/* Cuts a distributed array anew, so that this rank has `wanted` items. The totals must agree. */
void *redistribute(const void *items, int64_t count, int64_t wanted, size_t item_bytes);

#endif
