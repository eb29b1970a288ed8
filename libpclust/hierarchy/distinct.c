#include "hierarchy/distinct.h"

#include "parallel/order.h"
#include "search/search.h"
#include "spread/duplicates.h"
#include "spread/gather.h"

/* All leaves, by number. One rank's view serves as it is. */
static pc_points gather_leaves(pc_job *job, const pc_leaves *leaves, pc_points *gathered)
{
    pc_points all = leaves->points;
    if (job->ranks > 1) {
        *gathered = pc_points_gather(job, &leaves->points);
        all = *gathered;
    }
    int32_t *order = pc_alloc(job, leaves->count, sizeof *order);
    for (int64_t point = 0; point < leaves->count; point++)
        order[pc_row_id(&all.rows, point)] = (int32_t)point;
    all = pc_points_choose(job, &all, order, leaves->count);
    pc_free(job, order);
    return all;
}

/* Returns the first copies, and adds the others' weights to theirs. */
static pc_points merge_copies(pc_clusters *clusters, const pc_points *all, double *weights)
{
    pc_job *job = clusters->job;
    int32_t *firsts = pc_first_copies(job, all);
    int64_t count = 0;
    for (int32_t leaf = 0; leaf < all->rows.count; leaf++) {
        const int32_t first = firsts[leaf];
        if (first == leaf) {
            firsts[count++] = leaf;
            continue;
        }
        weights[first] += weights[leaf];
        clusters->merges.entries[clusters->merges.count++] = pc_merge_of(0, first, leaf);
    }
    const pc_points distinct = pc_points_choose(job, all, firsts, count);
    pc_free(job, firsts);
    return distinct;
}

static void order_in_space(pc_job *job, pc_points *points)
{
    const int32_t *places = points->rows.places;
    int32_t *order = pc_spatial_order(job, points);
    *points = pc_points_choose(job, points, order, points->rows.count);
    pc_free(job, order);
    pc_free(job, places);
}

pc_distinct pc_clusters_of_points(pc_clusters *clusters, const pc_leaves *leaves)
{
    pc_job *job = clusters->job;
    pc_distinct distinct = {.survey = &leaves->survey};
    const pc_points all = gather_leaves(job, leaves, &distinct.gathered);
    double *weights = pc_rows_weights(job, &all.rows);
    distinct.points = merge_copies(clusters, &all, weights);
    if (!pc_is_wide(&all.norm))
        order_in_space(job, &distinct.points);

    pc_clusters_make_slots(clusters, distinct.points.rows.count);
    for (int64_t slot = 0; slot < clusters->slots; slot++) {
        const int64_t leaf = pc_row_id(&distinct.points.rows, slot);
        clusters->names[slot] = pc_name(leaf, slot);
        clusters->weights[slot] = weights[leaf];
    }
    pc_free(job, weights);
    pc_free(job, all.rows.places);
    return distinct;
}

void pc_distinct_free(pc_job *job, const pc_distinct *distinct)
{
    pc_free(job, distinct->points.rows.places);
    pc_points_free(job, &distinct->gathered);
}

/* Numbers within a factor of two subtract exactly. An axis that spans more than that is no farther
 * from the origin than twice its extent, so centroids keep their precision either way. */
double *pc_distinct_take(pc_job *job, const pc_distinct *distinct)
{
    const int64_t dims = distinct->points.norm.dims;
    double *coordinates = pc_points_pack(job, &distinct->points, PC_F64);
    double *shifts = pc_alloc_zero(job, dims, sizeof *shifts);
    bool any = false;
    for (int64_t axis = 0; axis < dims; axis++) {
        const double least = distinct->survey->least[axis];
        const double greatest = distinct->survey->greatest[axis];
        if (greatest - least <= pc_lesser(fabs(least), fabs(greatest)))
            shifts[axis] = least;
        any |= shifts[axis] != 0;
    }
    for (int64_t point = 0; any && point < distinct->points.rows.count; point++)
        for (int64_t axis = 0; axis < dims; axis++)
            coordinates[point * dims + axis] -= shifts[axis];
    pc_free(job, shifts);
    pc_distinct_free(job, distinct);
    return coordinates;
}
