#include "hierarchy/centroids.h"

/* The gap is the cost. */
static void keep_least(void *context, pc_probe *probe, pc_entry *gaps, int64_t count)
{
    (void)context;
    pc_entry nearest = *probe->nearest;
    for (int64_t i = 0; i < count; i++)
        if (pc_before(gaps[i], nearest))
            nearest = gaps[i];
    *probe->nearest = nearest;
    probe->reach = nearest.key;
}

static void find_nearest(void *state, const int32_t *slots, int64_t count, pc_entry *nearest)
{
    pc_pool_find_nearest(state, &(pc_jury){keep_least, NULL, 1}, slots, count, nearest);
}

static void merge(void *state, const pc_pair *pairs, int64_t count)
{
    pc_pool_merge(state, pairs, count);
}

pc_store pc_centroid_store(pc_pool *pool, const pc_norm *norm)
{
    return (pc_store){pool,        find_nearest, merge, pc_is_wide(norm) ? 4 : 1, pc_is_wide(norm),
                      PC_EUCLIDEAN};
}
