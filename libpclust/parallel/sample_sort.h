/* Sorting on all of a rank's threads. */
#ifndef PC_PARALLEL_SAMPLE_SORT_H
#define PC_PARALLEL_SAMPLE_SORT_H

#include "base/sort.h"
#include "parallel/job.h"

/* A new array of the entries in pc_sort's order. */
pc_entry *pc_sorted(pc_job *job, const pc_entry *entries, int64_t count);

#endif
