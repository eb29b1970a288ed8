/* The inner loops. Each template beside this file is compiled once for each instruction set. */
#ifndef PC_KERNELS_KERNELS_H
#define PC_KERNELS_KERNELS_H

#include "kernels/distance.h"
#include "kernels/filter.h"
#include "kernels/row.h"
#include "parallel/job.h"

typedef struct pc_kernels {
    const pc_distance_kernels *distance;
    const pc_filter_kernels *filter;
    const pc_row_kernels *row;
} pc_kernels;

const pc_kernels *pc_kernels_at(pc_level level);

static inline const pc_kernels *pc_job_kernels(const pc_job *job)
{
    return pc_kernels_at(job->comm->level);
}

/* The tables of one instruction set, as its templates name them. */
#define PC_DECLARE_KERNELS(level)                                                                  \
    extern const pc_distance_kernels pc_distance_kernels_##level;                                  \
    extern const pc_filter_kernels pc_filter_kernels_##level;                                      \
    extern const pc_row_kernels pc_row_kernels_##level

#define PC_KERNELS_OF(level)                                                                       \
    {                                                                                              \
        &pc_distance_kernels_##level, &pc_filter_kernels_##level, &pc_row_kernels_##level          \
    }

#endif
