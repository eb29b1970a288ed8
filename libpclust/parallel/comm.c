#include "parallel/comm.h"

#include <omp.h>
#include <stdlib.h>

#include "parallel/machine.h"
#include "parallel/unwind.h"

enum { MOST_THREADS = 4096, CHUNK_BYTES = 1 << 30 };

bool pc_mpi_is_running(void)
{
    int started = 0;
    int finished = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&finished);
    return started && !finished;
}

/* Each core counts for a rank as one over the number of the node's ranks that may use it. */
static void share_cores(pc_job *job, pc_comm *comm)
{
    int *mine = pc_alloc_zero(job, PC_MOST_CORES, sizeof *mine);
    int *claims = pc_alloc(job, PC_MOST_CORES, sizeof *claims);
    pc_machine_mark_cores(mine);
    pc_agree(job);

    MPI_Comm node = MPI_COMM_NULL;
    pc_check_mpi(job,
                 MPI_Comm_split_type(comm->mpi, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
    MPI_Comm_size(node, &comm->node_ranks);
    const int code = MPI_Allreduce(mine, claims, PC_MOST_CORES, MPI_INT, MPI_SUM, node);
    MPI_Comm_free(&node);
    pc_check_mpi(job, code);

    double share = 0;
    for (int core = 0; core < PC_MOST_CORES; core++)
        share += mine[core] ? 1.0 / claims[core] : 0;
    share = pc_lesser(share, pc_machine_core_quota() / comm->node_ranks);
    comm->automatic_threads = (int)pc_greater(share + 1e-6, 1);
}

static void create(pc_job *job, void *argument)
{
    pc_comm **made = argument;
    pc_demand(job, made != NULL, "the place for the new pc_comm is NULL");
    pc_comm *comm = pc_keep(job, pc_duplicate(job, job->comm, 1, sizeof *comm));
    comm->level = pc_machine_level(job);
    share_cores(job, comm);

    int thread_support = MPI_THREAD_SINGLE;
    pc_check_mpi(job, MPI_Query_thread(&thread_support));
    if (thread_support == MPI_THREAD_SINGLE)
        comm->automatic_threads = 1;
    pc_start_threads(job, (int)pc_comm_threads(comm));
    *made = comm;
}

static pc_status duplicate(MPI_Comm host, pc_comm *comm)
{
    if (!pc_mpi_is_running())
        return pc_report(PC_ERROR_MPI, "MPI is not running");
    if (host == MPI_COMM_NULL)
        return pc_report(PC_ERROR_ARGUMENT, "the communicator is MPI_COMM_NULL");
    int is_inter = 0;
    if (MPI_Comm_test_inter(host, &is_inter) != MPI_SUCCESS || is_inter)
        return pc_report(PC_ERROR_ARGUMENT, "the communicator is not an intracommunicator");
    if (MPI_Comm_dup(host, &comm->mpi) != MPI_SUCCESS)
        return pc_report(PC_ERROR_MPI, "MPI could not duplicate the communicator");
    MPI_Comm_set_errhandler(comm->mpi, MPI_ERRORS_RETURN);
    MPI_Comm_rank(comm->mpi, &comm->rank);
    MPI_Comm_size(comm->mpi, &comm->ranks);
    return PC_OK;
}

pc_status pc_comm_create(MPI_Comm host, pc_comm **comm)
{
    /* The draft lives on the stack, so that even the first allocation can fail collectively. */
    pc_comm draft = {.users = 1, .node_ranks = 1, .chunk_bytes = CHUNK_BYTES};
    pc_comm *made = NULL;
    pc_status status = duplicate(host, &draft);
    if (status == PC_OK) {
        status = pc_run(&draft, __func__, create, comm ? &made : NULL);
        if (status != PC_OK)
            MPI_Comm_free(&draft.mpi);
    }
    if (comm != NULL)
        *comm = status == PC_OK ? made : NULL;
    return status;
}

pc_status pc_comm_create_fortran(MPI_Fint host, pc_comm **comm)
{
    return pc_comm_create(pc_mpi_is_running() ? MPI_Comm_f2c(host) : MPI_COMM_NULL, comm);
}

pc_comm *pc_comm_retain(pc_comm *comm)
{
    atomic_fetch_add(&comm->users, 1);
    return comm;
}

void pc_comm_release(pc_comm *comm)
{
    if (atomic_fetch_sub(&comm->users, 1) == 1)
        pc_ledger_free(comm);
}

void pc_comm_destroy(pc_comm *comm)
{
    if (comm == NULL)
        return;
    if (pc_mpi_is_running())
        MPI_Comm_free(&comm->mpi);
    comm->mpi = MPI_COMM_NULL;
    pc_comm_release(comm);
}

static void check_threads(pc_job *job, void *argument)
{
    const int64_t threads = *(const int64_t *)argument;
    pc_demand_range(job, "threads", threads, 0, MOST_THREADS);
    if (threads > 0)
        pc_start_threads(job, (int)threads);
}

pc_status pc_comm_set_threads(pc_comm *comm, int64_t threads)
{
    const pc_status status = pc_run(comm, __func__, check_threads, &threads);
    if (status == PC_OK)
        comm->threads = (int)threads;
    return status;
}

int64_t pc_comm_threads(const pc_comm *comm)
{
    if (comm == NULL)
        return 0;
    if (comm->threads > 0)
        return comm->threads;
    /* OpenMP ignores an empty value, and would give every rank all the cores. */
    const char *wish = getenv("OMP_NUM_THREADS");
    if (wish != NULL && *wish != '\0')
        return pc_min(omp_get_max_threads(), MOST_THREADS);
    return omp_in_parallel() ? 1 : pc_max(comm->automatic_threads, 1);
}

static void check_budget(pc_job *job, void *argument)
{
    pc_demand_range(job, "the memory budget", *(const int64_t *)argument, 0, INT64_MAX);
}

pc_status pc_comm_set_memory_budget(pc_comm *comm, int64_t bytes)
{
    const pc_status status = pc_run(comm, __func__, check_budget, &bytes);
    if (status == PC_OK)
        comm->memory_budget = bytes;
    return status;
}

const char *pc_comm_kernels(const pc_comm *comm)
{
    return comm ? pc_level_name(comm->level) : "";
}

void pc_comm_set_progress(pc_comm *comm, pc_progress_callback callback, void *context)
{
    if (comm == NULL)
        return;
    comm->progress = callback;
    comm->progress_context = context;
}
