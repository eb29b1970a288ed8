/* libpclust: exact, reproducible clustering of data that is spread over MPI ranks.
 *
 * Include this file; the headers that it names are the reference manual. These rules hold for all
 * of them.
 *
 * Collective and local. Every function is marked as one or the other. All ranks of a pc_comm make
 * a collective call together and in the same order, with equal arguments unless an argument is
 * said to be "this rank's".
 *
 * One answer. The same points, ids, options and seed give the same bits on any number of ranks and
 * threads, any placement of the rows and any instruction set. Ties go to the lowest id.
 *
 * Errors. A collective call returns the same pc_status on every rank, and pc_last_error() gives
 * the same sentence, even when one rank alone is at fault. Handles that the call would have made
 * are then NULL, and the others remain usable. There are two exceptions:
 *   - With nothing to agree over (a null handle, MPI_COMM_NULL, an intercommunicator, a destroyed
 *     pc_comm, MPI not running), the error is local.
 *   - PC_ERROR_MPI is returned where it is seen, and that pc_comm can then only be destroyed.
 *
 * Lifetimes. Handles may be destroyed in any order, and destroying NULL does nothing. Results own
 * what they hold, and outlive their dataset and its arrays.
 *
 * The host. The library never initialises, finalises or aborts MPI, never uses MPI_COMM_WORLD,
 * never prints, exits, pins threads or sets a signal handler, and leaves no setting changed. Only
 * the calling thread calls MPI. Under MPI_THREAD_MULTIPLE, two threads may use two pc_comms at
 * once.
 *
 * Options. An options struct starts with its size and only ever grows at the end. Start from
 * pc_<name>_defaults(), then set fields. A null pointer to options means the defaults.
 */
#ifndef PCLUST_H
#define PCLUST_H

#include "pclust/affinity.h"
#include "pclust/comm.h"
#include "pclust/dataset.h"
#include "pclust/friends.h"
#include "pclust/hierarchy.h"
#include "pclust/kmeans.h"
#include "pclust/neighbors.h"
#include "pclust/quality.h"
#include "pclust/result.h"
#include "pclust/status.h"

#endif
