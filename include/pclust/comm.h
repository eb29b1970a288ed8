/* pc_comm: the ranks that work together, with their threads, memory and progress reports. */
#ifndef PCLUST_COMM_H
#define PCLUST_COMM_H

/* MPI's C++ bindings, removed from the standard, would need a library that C hosts do not link. */
#if defined(__cplusplus) && !defined(OMPI_SKIP_MPICXX)
#define OMPI_SKIP_MPICXX 1
#endif
#if defined(__cplusplus) && !defined(MPICH_SKIP_MPICXX)
#define MPICH_SKIP_MPICXX 1
#endif
#include <mpi.h>

#include "status.h"

typedef struct pc_comm pc_comm;

/* Collective over `host`, which may be any intracommunicator. Duplicates it, so the library's
 * messages never meet the host's. */
PC_API pc_status pc_comm_create(MPI_Comm host, pc_comm **comm);

/* Collective. The same for a Fortran communicator handle. */
PC_API pc_status pc_comm_create_fortran(MPI_Fint host, pc_comm **comm);

/* Collective. Frees the duplicate at once; after MPI_Finalize it frees only memory. Collective
 * calls on datasets and results that survive it fail with PC_ERROR_ARGUMENT. */
PC_API void pc_comm_destroy(pc_comm *comm);

/* Collective. Sets this rank's thread count, at most 4096. With 0, the default, the count is
 * OMP_NUM_THREADS if that is set. Otherwise it is this rank's share of the cores that it may use,
 * capped by the cgroup's quota; or one under MPI_THREAD_SINGLE and inside a parallel region. */
PC_API pc_status pc_comm_set_threads(pc_comm *comm, int64_t threads);

/* Local. The number of threads that a call made from here would use; 0 for NULL. */
PC_API int64_t pc_comm_threads(const pc_comm *comm);

/* Collective. Sets the bytes that one call may hold on this rank, its result included. With 0, the
 * default, that is this rank's share of nine tenths of what the node and its cgroup have free. A
 * call that needs more fails with PC_ERROR_MEMORY. */
PC_API pc_status pc_comm_set_memory_budget(pc_comm *comm, int64_t bytes);

/* Local. This rank's instruction set: "avx512", "avx2", "neon-dot", "neon" or "plain". It is the
 * best that the processor has, unless the environment variable PCLUST_KERNELS named a lower one
 * when the pc_comm was created. */
PC_API const char *pc_comm_kernels(const pc_comm *comm);

typedef struct pc_progress {
    uint64_t size;     /* of this struct in the running library; later fields may follow */
    const char *phase; /* a few words for a person, valid during the callback */
    int64_t done;      /* steps finished in this phase, as this rank sees it */
    int64_t total;     /* the most steps that the phase can take */
    double objective;  /* the solve's current objective, or NaN */
} pc_progress;

typedef enum pc_progress_answer {
    PC_PROGRESS_CONTINUE = 0,
    PC_PROGRESS_CANCEL = 1, /* the call fails with PC_CANCELLED */
    PC_PROGRESS_STOP = 2    /* the call returns the earliest whole result that it can */
} pc_progress_answer;

/* Runs on the calling thread, possibly while the library's other threads work. It must return,
 * and must not make a collective call on the same pc_comm: ranks report at different times. */
typedef pc_progress_answer (*pc_progress_callback)(const pc_progress *progress, void *context);

/* Local, so it may be set on some ranks only; any rank's answer holds for all. NULL removes it. */
PC_API void pc_comm_set_progress(pc_comm *comm, pc_progress_callback callback, void *context);

#endif
