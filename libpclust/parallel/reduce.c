/* Exchanges in which every rank gets the same thing. */
#include "parallel/exchange.h"
#include "parallel/unwind.h"

static void reduce(pc_job *job, pc_operation operation, MPI_Datatype type, void *values,
                   int64_t count)
{
    pc_agree(job);
    if (job->ranks == 1)
        return;
    MPI_Op operations[] = {[PC_SUM] = MPI_SUM, [PC_MIN] = MPI_MIN, [PC_MAX] = MPI_MAX};
    const int64_t chunk = job->comm->chunk_bytes / 8;
    for (int64_t first = 0; first < count; first += chunk)
        pc_check_mpi(job, MPI_Allreduce(MPI_IN_PLACE, (char *)values + 8 * first,
                                        (int)pc_min(chunk, count - first), type,
                                        operations[operation], job->comm->mpi));
}

void pc_reduce(pc_job *job, pc_operation operation, int64_t *values, int64_t count)
{
    reduce(job, operation, MPI_INT64_T, values, count);
}

void pc_reduce_reals(pc_job *job, pc_operation min_or_max, double *values, int64_t count)
{
    /* Which of -0 and +0 wins would depend on the order of the ranks. */
    for (int64_t i = 0; i < count; i++)
        values[i] += 0.0;
    reduce(job, min_or_max, MPI_DOUBLE, values, count);
}

int64_t pc_reduce_one(pc_job *job, pc_operation operation, int64_t value)
{
    pc_reduce(job, operation, &value, 1);
    return value;
}

double pc_reduce_real(pc_job *job, pc_operation min_or_max, double value)
{
    pc_reduce_reals(job, min_or_max, &value, 1);
    return value;
}

void pc_reduce_workers(pc_job *job, int64_t *values, int64_t count)
{
    for (int worker = 1; worker < job->threads; worker++)
        for (int64_t i = 0; i < count; i++)
            values[i] += values[worker * count + i];
    pc_reduce(job, PC_SUM, values, count);
}

void pc_share(pc_job *job, void *values, int64_t count)
{
    reduce(job, PC_SUM, MPI_INT64_T, values, count);
}

int64_t pc_sum_before(pc_job *job, int64_t value)
{
    pc_agree(job);
    int64_t through_here = 0;
    pc_check_mpi(job, MPI_Scan(&value, &through_here, 1, MPI_INT64_T, MPI_SUM, job->comm->mpi));
    return through_here - value;
}

int64_t pc_first_difference(pc_job *job, const void *values, int64_t count)
{
    /* The least complement is the complement of the greatest, so one reduction finds both. */
    int64_t *least = pc_alloc(job, 2 * count, sizeof *least);
    pc_copy(least, values, count, sizeof *least);
    for (int64_t i = 0; i < count; i++)
        least[count + i] = ~least[i];
    pc_reduce(job, PC_MIN, least, 2 * count);
    int64_t place = 0;
    while (place < count && least[place] == ~least[count + place])
        place++;
    pc_free(job, least);
    return place < count ? place : -1;
}

void pc_demand_same(pc_job *job, const char *what, const void *values, int64_t count)
{
    if (pc_first_difference(job, values, count) >= 0)
        pc_fail(job, PC_ERROR_ARGUMENT, "the ranks disagree on %s", what);
}

/* Fills in the other ranks' parts of `all`, one window of bytes at a time. */
static void gather_windows(pc_job *job, char *all, const int64_t *starts, int *lengths, int *places)
{
    const int64_t window = job->comm->chunk_bytes;
    for (int64_t first = 0; first < starts[job->ranks]; first += window) {
        for (int rank = 0; rank < job->ranks; rank++) {
            places[rank] = (int)pc_min(pc_max(starts[rank] - first, 0), window);
            lengths[rank] = (int)pc_min(pc_max(starts[rank + 1] - first, 0), window) - places[rank];
        }
        pc_check_mpi(job, MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_BYTE, all + first, lengths, places,
                                         MPI_BYTE, job->comm->mpi));
    }
}

void *pc_gather(pc_job *job, const void *items, int64_t count, size_t size, int64_t *total)
{
    int64_t *starts = pc_alloc_zero(job, job->ranks + 1, sizeof *starts);
    starts[job->rank + 1] = count * (int64_t)size;
    pc_reduce(job, PC_SUM, starts, job->ranks + 1);
    for (int rank = 0; rank < job->ranks; rank++)
        starts[rank + 1] += starts[rank];
    if (total != NULL)
        *total = starts[job->ranks] / (int64_t)size;

    char *all = pc_alloc(job, starts[job->ranks], 1);
    int *layout = pc_alloc(job, 2 * (int64_t)job->ranks, sizeof *layout);
    pc_copy(all + starts[job->rank], items, count, size);
    pc_agree(job);
    gather_windows(job, all, starts, layout, layout + job->ranks);
    pc_free(job, layout);
    pc_free(job, starts);
    return all;
}
