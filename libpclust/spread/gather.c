#include "spread/gather.h"

pc_points pc_points_own(pc_job *job, const pc_points *points)
{
    int64_t needs[] = {pc_points_type(points), points->rows.weights != NULL};
    pc_reduce(job, PC_MAX, needs, PC_LENGTH(needs));
    const pc_type type = (pc_type)needs[0];
    return pc_points_like(points, type, pc_points_pack(job, points, type), points->rows.count,
                          pc_rows_ids(job, &points->rows),
                          needs[1] ? pc_rows_weights(job, &points->rows) : NULL);
}

void pc_points_free(pc_job *job, const pc_points *points)
{
    pc_free(job, points->layout.first);
    pc_free(job, points->rows.ids);
    pc_free(job, points->rows.weights);
}

/* Gathers one array or, given a route, sends it already grouped by destination. */
static const void *move_array(pc_job *job, const pc_route *route, const void *items, int64_t count,
                              size_t size)
{
    if (items == NULL || job->ranks == 1)
        return items;
    const void *moved =
        route ? pc_exchange(job, items, route->send_starts, route->receive_starts, size)
              : pc_gather(job, items, count, size, NULL);
    pc_free(job, items);
    return moved;
}

static pc_points move_points(pc_job *job, const pc_points *points, const pc_route *route,
                             int64_t arriving)
{
    const pc_points own = pc_points_own(job, points);
    const int64_t count = own.rows.count;
    const void *values =
        move_array(job, route, own.layout.first, count, (size_t)own.layout.row_stride);
    const int64_t *ids = move_array(job, route, own.rows.ids, count, sizeof *ids);
    const double *weights = move_array(job, route, own.rows.weights, count, sizeof *weights);
    return pc_points_like(points, own.layout.type, values, arriving, ids, weights);
}

pc_points pc_points_gather(pc_job *job, const pc_points *points)
{
    const int64_t total = pc_reduce_one(job, PC_SUM, points->rows.count);
    if (total > INT32_MAX)
        pc_fail(job, PC_ERROR_ARGUMENT, "%s takes at most 2^31 - 1 points here, not %" PRId64,
                job->call, total);
    return move_points(job, points, NULL, total);
}

pc_points pc_points_send(pc_job *job, const pc_points *points, const pc_route *route,
                         const int32_t *chosen)
{
    int32_t *order = pc_alloc(job, route->sent, sizeof *order);
    for (int64_t i = 0; i < route->sent; i++)
        order[i] = chosen ? chosen[route->order[i]] : (int32_t)route->order[i];
    const pc_points grouped = pc_points_choose(job, points, order, route->sent);
    pc_free(job, order);
    const pc_points arrived = move_points(job, &grouped, route, route->received);
    pc_free(job, grouped.rows.places);
    return arrived;
}
