/* The inner loops. Each template beside this file is compiled once for each instruction set. */
#ifndef PC_KERNELS_KERNELS_H
#define PC_KERNELS_KERNELS_H

#include "kernels/byte.h"
#include "kernels/distance.h"
#include "kernels/filter.h"
#include "kernels/message.h"
#include "kernels/pairs.h"
#include "kernels/row.h"
#include "parallel/job.h"

/* Each family has a header, and a template that defines its table for one instruction set. */
#define PC_KERNEL_FAMILIES(X, level)                                                               \
    X(byte, level)                                                                                 \
    X(distance, level) X(filter, level) X(message, level) X(pairs, level) X(row, level)

#define PC_FAMILY_FIELD(family, level) const pc_##family##_kernels *family;
#define PC_FAMILY_TABLE(family, level)                                                             \
    extern const pc_##family##_kernels pc_##family##_kernels_##level;
#define PC_FAMILY_ADDRESS(family, level) &pc_##family##_kernels_##level,

typedef struct pc_kernels {
    PC_KERNEL_FAMILIES(PC_FAMILY_FIELD, any)
} pc_kernels;

const pc_kernels *pc_kernels_at(pc_level level);

static inline const pc_kernels *pc_job_kernels(const pc_job *job)
{
    return pc_kernels_at(job->comm->level);
}

/* The tables of one instruction set, as its templates name them. */
#define PC_DECLARE_KERNELS(level) PC_KERNEL_FAMILIES(PC_FAMILY_TABLE, level) struct pc_kernels
#define PC_KERNELS_OF(level)                                                                       \
    {                                                                                              \
        PC_KERNEL_FAMILIES(PC_FAMILY_ADDRESS, level)                                               \
    }

#endif
