/* One pass over all of a view's points, with all threads. */
#ifndef PC_DATA_BLOCKS_H
#define PC_DATA_BLOCKS_H

#include "data/points.h"

/* Gets `count` packed points, those from `first` on. */
typedef void (*pc_block_task)(void *context, const double *block, int64_t first, int64_t count,
                              int worker);

void pc_for_blocks(pc_job *job, const pc_points *points, pc_block_task task, void *context);

#endif
