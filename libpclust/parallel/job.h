/* The job: one public call's error, memory, threads and progress.
 *
 * Failure unwinds. pc_fail, and anything here that can fail, jumps straight to the end of pc_run,
 * which frees what the job allocated. So code under a job checks nothing and cleans up nothing,
 * and in return it may hold no resource other than the job's memory.
 *
 * Every exchange begins with the same fixed-size agreement, and pc_run ends with one. A failed
 * rank's last agreement pairs with whichever its peers reach next. They then unwind too, and
 * nothing communicates any more, except that the lowest failed rank sends its message.
 */
#ifndef PC_PARALLEL_JOB_H
#define PC_PARALLEL_JOB_H

#include <fenv.h>
#include <pthread.h>

#include "base/ledger.h"
#include "base/status.h"
#include "parallel/comm.h"

typedef struct pc_job {
    int rank;
    int ranks;
    int threads;
    bool stopping; /* agreed by all ranks: return the earliest whole result */

    /* The rest belongs to parallel/. */
    pc_comm *comm;
    const char *call;
    pthread_mutex_t lock; /* over the error and the memory */
    pc_status status;
    int64_t failed_task; /* of several workers' errors, the earliest task's stands */
    bool agreed;         /* the other ranks know of the failure, or cannot be told */
    bool stop_wanted;
    char message[PC_MESSAGE_SIZE];
    pc_link scratch;
    pc_link kept;
    int64_t bytes;
    int64_t budget; /* 0 until it is first needed */
    MPI_Request *requests;
    int request_count; /* transfers in flight */
    fenv_t host_mode;
    double reported_at;
} pc_job;

/* Collective. Runs `body` as the public call named `call`, and sets pc_last_error() on failure. */
pc_status pc_run(pc_comm *comm, const char *call, void (*body)(pc_job *job, void *argument),
                 void *argument);

/* Errors. Workers may raise them too. */

_Noreturn void pc_fail(pc_job *job, pc_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Checks of the host's arguments. The range is inclusive. */
static inline void pc_demand(pc_job *job, bool holds, const char *otherwise)
{
    if (!holds)
        pc_fail(job, PC_ERROR_ARGUMENT, "%s", otherwise);
}

void pc_demand_range(pc_job *job, const char *name, int64_t value, int64_t least, int64_t most);

/* Memory. It is aligned to a cache line, never NULL, counted against the budget, and freed when
 * the job ends. Workers may use these too. */

void *pc_alloc(pc_job *job, int64_t count, size_t size) __attribute__((malloc, returns_nonnull));
void *pc_alloc_zero(pc_job *job, int64_t count, size_t size) __attribute__((returns_nonnull));
void *pc_duplicate(pc_job *job, const void *items, int64_t count, size_t size)
    __attribute__((returns_nonnull));

/* Moves `items`, which may be NULL, to a block for `count` of them. */
void *pc_resize(pc_job *job, void *items, int64_t count, size_t size)
    __attribute__((returns_nonnull));

/* Makes room for `needed` items in a growing array, doubling `*capacity` if it must. */
void *pc_reserve(pc_job *job, void *items, int64_t needed, int64_t *capacity, size_t size);

/* Frees a block early. Accepts NULL. */
void pc_free(pc_job *job, const void *block);

/* Lets `block`, or NULL, outlive a job that succeeds. pc_ledger_free on any one kept block then
 * frees them all, so a job keeps the blocks of one handle. */
void *pc_keep(pc_job *job, const void *block);

/* Keeps every block that the job holds now. */
void pc_keep_everything(pc_job *job);

/* The bytes left in the budget. This may steer the work, but never its result. */
int64_t pc_memory_left(pc_job *job);

/* Refuses now if `bytes` more would not fit, rather than after work has been spent. */
void pc_require_memory(pc_job *job, double bytes, const char *purpose);

/* Threads. */

/* Handles items from `first` up to `end`. `worker` is below job->threads and names its scratch. */
typedef void (*pc_task)(void *context, int64_t first, int64_t end, int worker);

/* Covers `count` items with tasks of `grain` each, which start in ascending order. A task makes no
 * exchange and starts no other loop. With a `phase`, a long loop reports its progress. */
void pc_parallel(pc_job *job, const char *phase, int64_t count, int64_t grain, pc_task task,
                 void *context);

/* Progress. Asks the host's callback; a wish to stop takes effect at the next exchange. */
void pc_progress_report(pc_job *job, const char *phase, int64_t done, int64_t total,
                        double objective);

#endif
