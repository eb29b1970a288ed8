/* Exchanges in which each rank gets something of its own. */
#include "parallel/exchange.h"
#include "parallel/unwind.h"

/* Messages between two ranks arrive in order, and every exchange ends before the next begins. */
enum { TAG = 0 };

/* Agrees, with room for all of the exchange's requests: nothing may fail once they are posted. */
static void begin_transfers(pc_job *job, int64_t bytes, int64_t peers)
{
    pc_finish_transfers(job);
    const int64_t most = bytes / job->comm->chunk_bytes + 2 * peers;
    job->requests = pc_resize(job, job->requests, most, sizeof(MPI_Request));
    pc_agree(job);
}

static void post_receive(pc_job *job, char *block, int64_t bytes, int from)
{
    const int64_t chunk = job->comm->chunk_bytes;
    for (int64_t first = 0; first < bytes; first += chunk)
        pc_check_mpi(job,
                     MPI_Irecv(block + first, (int)pc_min(chunk, bytes - first), MPI_BYTE, from,
                               TAG, job->comm->mpi, &job->requests[job->request_count++]));
}

static void post_send(pc_job *job, const char *block, int64_t bytes, int to)
{
    const int64_t chunk = job->comm->chunk_bytes;
    for (int64_t first = 0; first < bytes; first += chunk)
        pc_check_mpi(job, MPI_Isend(block + first, (int)pc_min(chunk, bytes - first), MPI_BYTE, to,
                                    TAG, job->comm->mpi, &job->requests[job->request_count++]));
}

int64_t *pc_receive_starts(pc_job *job, const int64_t *send_starts)
{
    int64_t *counts = pc_alloc(job, job->ranks, sizeof *counts);
    int64_t *starts = pc_alloc_zero(job, job->ranks + 1, sizeof *starts);
    for (int rank = 0; rank < job->ranks; rank++)
        counts[rank] = send_starts[rank + 1] - send_starts[rank];
    pc_agree(job);
    pc_check_mpi(job,
                 MPI_Alltoall(counts, 1, MPI_INT64_T, starts + 1, 1, MPI_INT64_T, job->comm->mpi));
    for (int rank = 0; rank < job->ranks; rank++)
        starts[rank + 1] += starts[rank];
    pc_free(job, counts);
    return starts;
}

void *pc_exchange(pc_job *job, const void *items, const int64_t *send_starts,
                  const int64_t *receive_starts, size_t size)
{
    const int64_t width = (int64_t)size;
    const int here = job->rank;
    char *received = pc_alloc(job, receive_starts[job->ranks], size);
    begin_transfers(job, (send_starts[job->ranks] + receive_starts[job->ranks]) * width,
                    job->ranks);
    /* Each rank starts with a different peer, so that none is swamped. */
    for (int step = 1; step < job->ranks; step++) {
        const int from = (here + job->ranks - step) % job->ranks;
        const int to = (here + step) % job->ranks;
        post_receive(job, received + receive_starts[from] * width,
                     (receive_starts[from + 1] - receive_starts[from]) * width, from);
        post_send(job, (const char *)items + send_starts[to] * width,
                  (send_starts[to + 1] - send_starts[to]) * width, to);
    }
    pc_copy(received + receive_starts[here] * width,
            (const char *)items + send_starts[here] * width,
            send_starts[here + 1] - send_starts[here], size);
    pc_finish_transfers(job);
    return received;
}

pc_route pc_route_plan(pc_job *job, const int32_t *destinations, int64_t count)
{
    pc_route route = {.sent = count};
    route.order = pc_alloc(job, count, sizeof *route.order);
    route.send_starts = pc_alloc_zero(job, job->ranks + 2, sizeof *route.send_starts);
    /* Counted two places on, each start becomes the next rank's as its group is filled. */
    int64_t *next = route.send_starts + 1;
    for (int64_t i = 0; i < count; i++)
        next[destinations[i] + 1]++;
    for (int rank = 1; rank < job->ranks; rank++)
        next[rank] += next[rank - 1];
    for (int64_t i = 0; i < count; i++)
        route.order[next[destinations[i]]++] = i;
    route.receive_starts = pc_receive_starts(job, route.send_starts);
    route.received = route.receive_starts[job->ranks];
    if (route.received > INT32_MAX)
        pc_fail(job, PC_ERROR_MEMORY,
                "rank %d would get %" PRId64 " items, more than it can number; use more ranks",
                job->rank, route.received);
    return route;
}

pc_route pc_route_by_key(pc_job *job, const int64_t *keys, int64_t count)
{
    int32_t *keepers = pc_alloc(job, count, sizeof *keepers);
    for (int64_t i = 0; i < count; i++)
        keepers[i] = (int32_t)((pc_hash(0, (uint64_t)keys[i]) >> 32) * (uint64_t)job->ranks >> 32);
    const pc_route route = pc_route_plan(job, keepers, count);
    pc_free(job, keepers);
    return route;
}

void pc_route_free(pc_job *job, pc_route *route)
{
    pc_free(job, route->order);
    pc_free(job, route->send_starts);
    pc_free(job, route->receive_starts);
}

void *pc_route_send(pc_job *job, const pc_route *route, const void *items, size_t size)
{
    char *grouped = pc_alloc(job, route->sent, size);
    for (int64_t i = 0; i < route->sent; i++)
        pc_copy_item(grouped, i, items, route->order[i], size);
    void *received = pc_exchange(job, grouped, route->send_starts, route->receive_starts, size);
    pc_free(job, grouped);
    return received;
}

void *pc_route_reply(pc_job *job, const pc_route *route, const void *answers, size_t size)
{
    char *grouped = pc_exchange(job, answers, route->receive_starts, route->send_starts, size);
    char *placed = pc_alloc(job, route->sent, size);
    for (int64_t i = 0; i < route->sent; i++)
        pc_copy_item(placed, route->order[i], grouped, i, size);
    pc_free(job, grouped);
    return placed;
}

void *pc_ring_start(pc_job *job, const void *block, int64_t bytes, int to, int from,
                    int64_t *received_bytes)
{
    pc_agree(job);
    pc_check_mpi(job, MPI_Sendrecv(&bytes, 1, MPI_INT64_T, to, TAG, received_bytes, 1, MPI_INT64_T,
                                   from, TAG, job->comm->mpi, MPI_STATUS_IGNORE));
    char *received = pc_alloc(job, *received_bytes, 1);
    begin_transfers(job, bytes + *received_bytes, 1);
    post_receive(job, received, *received_bytes, from);
    post_send(job, block, bytes, to);
    return received;
}

void pc_ring_finish(pc_job *job)
{
    pc_finish_transfers(job);
}
