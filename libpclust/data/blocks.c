#include "data/blocks.h"

enum { BLOCKS_PER_TASK = 32 };

struct pass {
    const pc_points *points;
    pc_block_task task;
    void *context;
    int64_t block;  /* points */
    int64_t stride; /* of each worker's scratch */
    double *scratch;
};

static void hand_out_blocks(void *context, int64_t first, int64_t end, int worker)
{
    const struct pass *pass = context;
    double *scratch = pass->scratch + worker * pass->stride;
    for (; first < end; first += pass->block) {
        const int64_t count = pc_min(pass->block, end - first);
        pass->task(pass->context, pc_points_block(pass->points, first, count, scratch), first,
                   count, worker);
    }
}

void pc_for_blocks(pc_job *job, const pc_points *points, pc_block_task task, void *context)
{
    struct pass pass = {points, task, context, pc_points_per_block(points), 0, NULL};
    pass.stride = pc_round_up(pass.block * points->norm.dims, 8);
    pass.scratch = pc_alloc(job, job->threads * pass.stride, sizeof *pass.scratch);
    pc_parallel(job, NULL, points->rows.count, BLOCKS_PER_TASK * pass.block, hand_out_blocks,
                &pass);
    pc_free(job, pass.scratch);
}
