/* A job's memory and its budget. */
#include "parallel/machine.h"

/* Asking the system what is free would take longer than a job this small. */
enum { TRIFLE = 4 << 20 };

/* The caller holds the lock. */
static int64_t budget(pc_job *job)
{
    if (job->budget == 0) {
        const double share = 0.9 * pc_machine_free_memory() / job->comm->node_ranks;
        job->budget = (int64_t)pc_lesser(pc_greater(share, TRIFLE), 0x1p62);
    }
    return job->budget;
}

int64_t pc_memory_left(pc_job *job)
{
    pthread_mutex_lock(&job->lock);
    const int64_t left = budget(job) - job->bytes;
    pthread_mutex_unlock(&job->lock);
    return left;
}

/* Counts `bytes` as held if `take` is set. Sizes come as doubles, which cannot overflow. */
static void admit(pc_job *job, double bytes, const char *purpose, bool take)
{
    pthread_mutex_lock(&job->lock);
    const double needed = (double)job->bytes + bytes;
    const bool fits = (job->budget == 0 && needed <= TRIFLE) ||
                      (needed <= (double)budget(job) && needed < 0x1p62);
    if (fits && take)
        job->bytes += (int64_t)bytes;
    pthread_mutex_unlock(&job->lock);
    if (!fits)
        pc_fail(job, PC_ERROR_MEMORY,
                "rank %d needs at least %.0f bytes for %s, but its memory budget is %" PRId64
                "; spread the work over more nodes, or raise the budget",
                job->rank, needed, purpose, job->budget);
}

void pc_require_memory(pc_job *job, double bytes, const char *purpose)
{
    admit(job, bytes, purpose, false);
}

void *pc_alloc(pc_job *job, int64_t count, size_t size)
{
    const double bytes = (double)count * (double)size;
    admit(job, bytes, job->call, true);
    pc_link *link = pc_block_allocate((int64_t)bytes);
    if (link == NULL)
        pc_fail(job, PC_ERROR_MEMORY, "rank %d ran out of memory when it asked for %.0f bytes",
                job->rank, bytes);
    pthread_mutex_lock(&job->lock);
    pc_ledger_insert(&job->scratch, link);
    pthread_mutex_unlock(&job->lock);
    return pc_block_data(link);
}

void *pc_alloc_zero(pc_job *job, int64_t count, size_t size)
{
    return memset(pc_alloc(job, count, size), 0, (size_t)count * size);
}

void *pc_duplicate(pc_job *job, const void *items, int64_t count, size_t size)
{
    void *copy = pc_alloc(job, count, size);
    pc_copy(copy, items, count, size);
    return copy;
}

void *pc_resize(pc_job *job, void *items, int64_t count, size_t size)
{
    void *moved = pc_alloc(job, count, size);
    if (items != NULL)
        pc_copy(moved, items, pc_min(pc_block_link(items)->bytes, count * (int64_t)size), 1);
    pc_free(job, items);
    return moved;
}

void *pc_reserve(pc_job *job, void *items, int64_t needed, int64_t *capacity, size_t size)
{
    if (items != NULL && needed <= *capacity)
        return items;
    *capacity = pc_max(needed, 2 * *capacity);
    return pc_resize(job, items, *capacity, size);
}

void pc_free(pc_job *job, const void *block)
{
    if (block == NULL)
        return;
    pc_link *link = pc_block_link(block);
    pthread_mutex_lock(&job->lock);
    pc_ledger_remove(link);
    job->bytes -= link->bytes;
    pthread_mutex_unlock(&job->lock);
    pc_block_free(link);
}

void *pc_keep(pc_job *job, const void *block)
{
    if (block == NULL)
        return NULL;
    pc_link *link = pc_block_link(block);
    pthread_mutex_lock(&job->lock);
    pc_ledger_remove(link);
    pc_ledger_insert(&job->kept, link);
    pthread_mutex_unlock(&job->lock);
    return pc_block_data(link);
}

void pc_keep_everything(pc_job *job)
{
    while (job->scratch.next != &job->scratch)
        pc_keep(job, pc_block_data(job->scratch.next));
}
