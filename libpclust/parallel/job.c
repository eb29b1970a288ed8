/* A job's life: it starts, perhaps fails, and all ranks agree on how it ended. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include "parallel/unwind.h"

struct attempt {
    jmp_buf way_out;
    int64_t task;
    struct attempt *outer;
};

static _Thread_local struct attempt *innermost;

bool pc_attempt(void (*body)(pc_job *job, void *argument), pc_job *job, void *argument,
                int64_t task)
{
    struct attempt this;
    this.task = task;
    this.outer = innermost;
    innermost = &this;
    if (setjmp(this.way_out) != 0) {
        innermost = this.outer;
        return false;
    }
    body(job, argument);
    innermost = this.outer;
    return true;
}

void pc_unwind(void)
{
    longjmp(innermost->way_out, 1);
}

void pc_fail(pc_job *job, pc_status status, const char *format, ...)
{
    pthread_mutex_lock(&job->lock);
    if (job->status == PC_OK || innermost->task < job->failed_task) {
        job->status = status;
        job->failed_task = innermost->task;
        va_list arguments;
        va_start(arguments, format);
        (void)vsnprintf(job->message, sizeof job->message, format, arguments);
        va_end(arguments);
    }
    pthread_mutex_unlock(&job->lock);
    pc_unwind();
}

void pc_demand_range(pc_job *job, const char *name, int64_t value, int64_t least, int64_t most)
{
    if (value < least || value > most)
        pc_fail(job, PC_ERROR_ARGUMENT, "%s is %" PRId64 " on rank %d, but must be at %s %" PRId64,
                name, value, job->rank, value < least ? "least" : "most",
                value < least ? least : most);
}

void pc_check_mpi(pc_job *job, int code)
{
    if (code == MPI_SUCCESS)
        return;
    char cause[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    MPI_Error_string(code, cause, &length);
    job->comm->broken = true;
    job->agreed = true;
    job->status = PC_OK; /* this error outranks any that was waiting to be agreed */
    pc_fail(job, PC_ERROR_MPI, "MPI failed on rank %d: %s", job->rank, cause);
}

void pc_finish_transfers(pc_job *job)
{
    for (int i = 0; i < job->request_count; i++)
        pc_check_mpi(job, MPI_Wait(&job->requests[i], MPI_STATUS_IGNORE));
    job->request_count = 0;
}

static void adopt_failure(pc_job *job, int failed_rank)
{
    struct {
        pc_status status;
        char message[PC_MESSAGE_SIZE];
    } failure = {.status = job->status};
    memcpy(failure.message, job->message, sizeof failure.message);
    pc_check_mpi(job, MPI_Bcast(&failure, sizeof failure, MPI_BYTE, failed_rank, job->comm->mpi));
    job->status = failure.status;
    memcpy(job->message, failure.message, sizeof job->message);
}

static int call_number(const char *call)
{
    uint64_t hash = 0;
    for (; *call != '\0'; call++)
        hash = pc_hash(hash, (uint64_t)*call);
    return (int)(hash >> 34);
}

void pc_agree(pc_job *job)
{
    enum { FAILED_RANK, GO_ON, CALL, MINUS_CALL, VOTES };
    pc_finish_transfers(job);
    int votes[VOTES] = {job->status == PC_OK ? job->ranks : job->rank, !job->stop_wanted};
    if (job->ranks > 1) {
        votes[CALL] = call_number(job->call);
        votes[MINUS_CALL] = -votes[CALL];
        pc_check_mpi(job,
                     MPI_Allreduce(MPI_IN_PLACE, votes, VOTES, MPI_INT, MPI_MIN, job->comm->mpi));
    }
    job->stopping = !votes[GO_ON];
    if (votes[FAILED_RANK] < job->ranks) {
        job->agreed = true;
        adopt_failure(job, votes[FAILED_RANK]);
        pc_unwind();
    }
    if (votes[CALL] != -votes[MINUS_CALL]) {
        job->agreed = true;
        pc_fail(job, PC_ERROR_ARGUMENT, "the ranks are making different collective calls");
    }
}

static void conclude(pc_job *job, void *unused)
{
    (void)unused;
    if (!job->agreed)
        pc_agree(job);
}

static pc_status check_usable(const pc_comm *comm, const char *call)
{
    if (comm == NULL)
        return pc_report(PC_ERROR_ARGUMENT, "%s was given a NULL handle", call);
    if (comm->mpi == MPI_COMM_NULL)
        return pc_report(PC_ERROR_ARGUMENT, "%s needs a pc_comm that has been destroyed", call);
    if (!pc_mpi_is_running())
        return pc_report(PC_ERROR_MPI, "MPI is not running");
    if (comm->broken)
        return pc_report(PC_ERROR_MPI, "MPI failed earlier, so this pc_comm can only be destroyed");
    return PC_OK;
}

/* After a failure inside MPI, waiting for a transfer may hang and cancelling it need not work, so
 * MPI may touch its buffer at any later time. The job's blocks are then set aside for good. */
static void abandon_memory(pc_job *job)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static pc_link abandoned = {&abandoned, &abandoned, 0};
    pthread_mutex_lock(&lock);
    pc_ledger_move(&abandoned, &job->scratch);
    pc_ledger_move(&abandoned, &job->kept);
    pthread_mutex_unlock(&lock);
}

pc_status pc_run(pc_comm *comm, const char *call, void (*body)(pc_job *job, void *argument),
                 void *argument)
{
    const pc_status usable = check_usable(comm, call);
    if (usable != PC_OK)
        return usable;

    pc_job job = {.rank = comm->rank,
                  .ranks = comm->ranks,
                  .threads = (int)pc_comm_threads(comm),
                  .comm = comm,
                  .call = call,
                  .lock = PTHREAD_MUTEX_INITIALIZER,
                  .budget = comm->memory_budget};
    pc_ledger_init(&job.scratch);
    pc_ledger_init(&job.kept);
    (void)fegetenv(&job.host_mode);
    (void)fesetenv(FE_DFL_ENV);
    pc_attempt(body, &job, argument, 0);
    pc_attempt(conclude, &job, NULL, 0);
    (void)fesetenv(&job.host_mode);

    if (job.request_count > 0)
        abandon_memory(&job);
    pc_ledger_clear(&job.scratch);
    if (job.status != PC_OK) {
        pc_ledger_clear(&job.kept);
        return pc_report(job.status, "%s", job.message);
    }
    pc_ledger_remove(&job.kept);
    return PC_OK;
}
