#include "base/exchange.h"

#include <limits.h>
#include <string.h>

#include "base/memory.h"

int64_t share_start(int64_t total, int rank)
{
    int64_t longer_shares = total % process_count();
    return total / process_count() * rank + (rank < longer_shares ? rank : longer_shares);
}

int64_t share_length(int64_t total)
{
    return share_start(total, process_rank() + 1) - share_start(total, process_rank());
}

int share_owner(int64_t total, int64_t index)
{
    int64_t length = total / process_count();
    int64_t longer_shares = total % process_count();
    if (index < longer_shares * (length + 1))
        return (int)(index / (length + 1));
    return (int)((index - longer_shares) / length);
}

int64_t reduce_over_ranks(int64_t value, MPI_Op operation)
{
    agree();
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, operation, MPI_COMM_WORLD);
    return value;
}

int64_t sum_over_lower_ranks(int64_t value)
{
    int64_t inclusive = 0;
    agree();
    MPI_Scan(&value, &inclusive, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    return inclusive - value;
}

void broadcast(void *bytes, int count)
{
    agree();
    MPI_Bcast(bytes, count, MPI_BYTE, 0, MPI_COMM_WORLD);
}

static void require_int_count(int64_t count)
{
    if (count > INT_MAX)
        fail("rank %d would hold more than %d entries; use more ranks", process_rank(), INT_MAX);
}

/* Returns where each rank's items start, and after those their total. */
static int *starts_of(const int *counts)
{
    int *starts = allocate(process_count() + 1, sizeof *starts);
    for (int rank = 0; rank < process_count(); rank++) {
        require_int_count((int64_t)starts[rank] + counts[rank]);
        starts[rank + 1] = starts[rank] + counts[rank];
    }
    return starts;
}

static MPI_Datatype item_type(size_t item_bytes)
{
    MPI_Datatype item = MPI_DATATYPE_NULL;
    MPI_Type_contiguous((int)item_bytes, MPI_BYTE, &item);
    MPI_Type_commit(&item);
    return item;
}

void *gather_to_all(const void *items, int64_t count, size_t item_bytes)
{
    require_int_count(count);
    int *counts = allocate(process_count(), sizeof *counts);
    agree();
    MPI_Allgather(&(int){(int)count}, 1, MPI_INT, counts, 1, MPI_INT, MPI_COMM_WORLD);
    int *starts = starts_of(counts);
    void *all = allocate(starts[process_count()], item_bytes);

    agree();
    MPI_Datatype item = item_type(item_bytes);
    MPI_Allgatherv(items, (int)count, item, all, counts, starts, item, MPI_COMM_WORLD);
    MPI_Type_free(&item);
    return all;
}

/* Sends counts[r] consecutive items to each rank r. */
static void *exchange(const void *items, const int *counts, size_t item_bytes, int64_t *received)
{
    int *incoming_counts = allocate(process_count(), sizeof *incoming_counts);
    agree();
    MPI_Alltoall(counts, 1, MPI_INT, incoming_counts, 1, MPI_INT, MPI_COMM_WORLD);
    int *starts = starts_of(counts);
    int *incoming_starts = starts_of(incoming_counts);
    *received = incoming_starts[process_count()];
    void *incoming = allocate(*received, item_bytes);

    agree();
    MPI_Datatype item = item_type(item_bytes);
    MPI_Alltoallv(items, counts, starts, item, incoming, incoming_counts, incoming_starts, item,
                  MPI_COMM_WORLD);
    MPI_Type_free(&item);
    return incoming;
}

void *route(const void *items, const int *owners, int64_t count, size_t item_bytes,
            int64_t *received)
{
    require_int_count(count);
    int *counts = allocate(process_count(), sizeof *counts);
    for (int64_t i = 0; i < count; i++)
        counts[owners[i]]++;

    int *places = starts_of(counts);
    char *sorted = allocate(count, item_bytes);
    for (int64_t i = 0; i < count; i++) {
        size_t place = (size_t)places[owners[i]]++;
        memcpy(sorted + place * item_bytes, (const char *)items + i * item_bytes, item_bytes);
    }
    void *incoming = exchange(sorted, counts, item_bytes, received);
    release(sorted);
    return incoming;
}

void *redistribute(const void *items, int64_t count, int64_t wanted, size_t item_bytes)
{
    require_int_count(count);
    int64_t *ends = allocate(process_count(), sizeof *ends);
    int *counts = allocate(process_count(), sizeof *counts);
    int64_t first = sum_over_lower_ranks(count);
    int64_t wanted_end = sum_over_lower_ranks(wanted) + wanted;
    MPI_Allgather(&wanted_end, 1, MPI_INT64_T, ends, 1, MPI_INT64_T, MPI_COMM_WORLD);

    int owner = 0;
    for (int64_t index = first; index < first + count; index++) {
        while (index >= ends[owner])
            owner++;
        counts[owner]++;
    }
    int64_t received = 0;
    return exchange(items, counts, item_bytes, &received);
}
