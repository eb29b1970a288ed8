/* What this process may use: cores, memory and instruction sets. */
#ifndef PC_PARALLEL_MACHINE_H
#define PC_PARALLEL_MACHINE_H

#include "parallel/job.h"

enum { PC_MOST_CORES = 2048 };

/* Sets cores[c] to 1 for each core of the node that this process may run on. */
void pc_machine_mark_cores(int cores[PC_MOST_CORES]);

/* The cores' worth of time that the cgroup grants; infinite without a quota. */
double pc_machine_core_quota(void);

/* The bytes that the node and the cgroup can still give; infinite if neither tells. */
double pc_machine_free_memory(void);

const char *pc_level_name(pc_level level);
bool pc_level_is_supported(pc_level level);

/* The best supported level that PCLUST_KERNELS allows. */
pc_level pc_machine_level(pc_job *job);

#endif
