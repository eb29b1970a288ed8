#include "hierarchy/clusters.h"

#include "parallel/order.h"

enum { REPORTS = 64 };

pc_clusters pc_clusters_start(pc_job *job, pc_linkage linkage, int64_t leaves)
{
    const pc_merge_order order =
        pc_is_reducible(linkage) ? PC_MERGES_BY_HEIGHT : PC_MERGES_IN_ORDER;
    return (pc_clusters){.job = job,
                         .linkage = linkage,
                         .leaves = leaves,
                         .merges = {pc_alloc(job, leaves - 1, sizeof(pc_entry)), 0, order}};
}

void pc_clusters_make_slots(pc_clusters *clusters, int64_t count)
{
    clusters->slots = count;
    clusters->count = count;
    clusters->names = pc_alloc(clusters->job, count, sizeof *clusters->names);
    clusters->weights = pc_alloc(clusters->job, count, sizeof *clusters->weights);
    clusters->heights = pc_alloc_zero(clusters->job, count, sizeof *clusters->heights);
}

int32_t *pc_clusters_pack(pc_clusters *clusters)
{
    pc_job *job = clusters->job;
    const pc_clusters old = *clusters;
    int64_t *names = pc_alloc(job, old.count, sizeof *names);
    for (int64_t slot = 0, count = 0; slot < old.slots; slot++)
        if (old.names[slot] != PC_NO_NAME)
            names[count++] = old.names[slot];
    int32_t *origins = pc_order_by(job, names, old.count);

    pc_clusters_make_slots(clusters, old.count);
    for (int64_t slot = 0; slot < old.count; slot++) {
        const int64_t name = names[origins[slot]];
        origins[slot] = pc_name_slot(name);
        clusters->names[slot] = pc_name(pc_name_leaf(name), slot);
        clusters->weights[slot] = old.weights[origins[slot]];
        clusters->heights[slot] = old.heights[origins[slot]];
    }
    pc_free(job, names);
    pc_free(job, old.names);
    pc_free(job, old.weights);
    pc_free(job, old.heights);
    return origins;
}

static void record(pc_clusters *clusters, pc_pair pair, double height)
{
    /* Rounding can put a parent a hair below its child, where sorting would put it first. */
    if (pc_is_reducible(clusters->linkage))
        height = pc_greater(height,
                            pc_greater(clusters->heights[pair.kept], clusters->heights[pair.gone]));
    clusters->merges.entries[clusters->merges.count++] = pc_merge_of(
        height, pc_name_leaf(clusters->names[pair.kept]), pc_name_leaf(clusters->names[pair.gone]));
    clusters->heights[pair.kept] = height;
    clusters->weights[pair.kept] += clusters->weights[pair.gone];
    clusters->names[pair.gone] = PC_NO_NAME;
    clusters->count--;
}

void pc_clusters_merge(pc_clusters *clusters, const pc_store *store, const pc_pair *pairs,
                       int64_t count)
{
    if (count == 0)
        return;
    const int64_t before = clusters->merges.count;
    store->merge(store->state, pairs, count);
    for (int64_t i = 0; i < count; i++)
        record(clusters, pairs[i], pc_true_distance(store->units, pc_greater(pairs[i].cost, 0)));
    const int64_t stretch = clusters->leaves / REPORTS + 1;
    if (before / stretch != clusters->merges.count / stretch)
        pc_progress_report(clusters->job, "merging", clusters->merges.count, clusters->leaves - 1,
                           NAN);
}
