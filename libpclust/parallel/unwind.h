/* How failures travel, between the files of parallel/ only. */
#ifndef PC_PARALLEL_UNWIND_H
#define PC_PARALLEL_UNWIND_H

#include "parallel/job.h"

/* Runs `body` as the task numbered `task`, and tells whether it got through without failing. */
bool pc_attempt(void (*body)(pc_job *job, void *argument), pc_job *job, void *argument,
                int64_t task);

/* Jumps out of this thread's innermost pc_attempt. The job must hold the error already. */
_Noreturn void pc_unwind(void);

/* Collective. Finishes the transfers in flight, then unwinds on all ranks if any has failed. */
void pc_agree(pc_job *job);

/* Fails on this rank alone, and marks the pc_comm as broken, unless `code` is MPI_SUCCESS. */
void pc_check_mpi(pc_job *job, int code);

/* Starting OpenMP's threads can take longer than a small solve, so it is done beforehand. */
void pc_start_threads(pc_job *job, int threads);

/* Waits for job->requests. */
void pc_finish_transfers(pc_job *job);

#endif
