/* What a pc_comm holds. */
#ifndef PC_PARALLEL_COMM_H
#define PC_PARALLEL_COMM_H

#include <stdatomic.h>

#include "base/common.h"
#include "pclust/comm.h"

/* In rising order within each processor family. */
typedef enum pc_level {
    PC_LEVEL_PLAIN,
    PC_LEVEL_NEON,
    PC_LEVEL_NEON_DOT,
    PC_LEVEL_AVX2,
    PC_LEVEL_AVX512,
    PC_LEVEL_COUNT
} pc_level;

struct pc_comm {
    MPI_Comm mpi;     /* MPI_COMM_NULL once destroyed */
    bool broken;      /* an MPI call failed, so the ranks may be out of step */
    atomic_int users; /* the host, and each dataset or other handle */
    int rank;
    int ranks;
    int node_ranks;        /* how many share this rank's memory */
    int threads;           /* the host's choice, or 0 */
    int automatic_threads; /* this rank's share of the cores */
    int64_t memory_budget; /* the host's choice, or 0 */
    int64_t chunk_bytes;   /* the most that one MPI call carries */
    pc_level level;
    pc_progress_callback progress;
    void *progress_context;
};

bool pc_mpi_is_running(void);

/* A handle that outlives the call that made it holds its pc_comm's memory with these. */
pc_comm *pc_comm_retain(pc_comm *comm);
void pc_comm_release(pc_comm *comm);

#endif
