#include "hierarchy/single/forest.h"

#include "base/union_find.h"
#include "parallel/exchange.h"

enum { GRAIN = 1 << 14, NO_EDGE = -2 };

static void clear_offers(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const pc_forest *forest = context;
    for (int64_t component = first; component < end; component++) {
        forest->lengths[component] = (int64_t)pc_bits(INFINITY);
        forest->ends[component] = INT64_MAX;
    }
}

static void plant(void *context, int64_t first, int64_t end, int worker)
{
    const pc_forest *forest = context;
    for (int64_t slot = first; slot < end; slot++) {
        forest->slots[forest->leaves[slot]] = (int32_t)slot;
        forest->components[slot] = (int32_t)slot;
        forest->sizes[slot] = 1;
    }
    clear_offers(context, first, end, worker);
}

pc_forest pc_forest_create(pc_job *job, const int32_t *leaves, int64_t size, int64_t leaf_count)
{
    pc_forest forest = {
        .job = job,
        .size = size,
        .leaves = leaves,
        .slots = pc_alloc(job, leaf_count, sizeof(int32_t)),
        .components = pc_alloc(job, size, sizeof(int32_t)),
        .count = size,
        .sizes = pc_alloc(job, size, sizeof(int32_t)),
        .lengths = pc_alloc(job, size, sizeof(int64_t)),
        .ends = pc_alloc(job, size, sizeof(int64_t)),
        .merges = {pc_alloc(job, leaf_count, sizeof(pc_entry)), 0, PC_MERGES_SPREAD}};
    pc_parallel(job, NULL, size, GRAIN, plant, &forest);
    return forest;
}

pc_merges pc_forest_finish(pc_forest *forest)
{
    pc_free(forest->job, forest->slots);
    pc_free(forest->job, forest->components);
    pc_free(forest->job, forest->sizes);
    pc_free(forest->job, forest->lengths);
    pc_free(forest->job, forest->ends);
    return forest->merges;
}

void pc_forest_agree_on_lengths(pc_forest *forest)
{
    pc_reduce(forest->job, PC_MIN, forest->lengths, forest->count);
}

struct joining {
    pc_forest *forest;
    int32_t *targets; /* where each component's edge leads, and later its new number */
    int32_t *sets;
};

static void find_targets(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const struct joining *joining = context;
    const pc_forest *forest = joining->forest;
    for (int32_t component = (int32_t)first; component < end; component++) {
        const pc_entry edge = {pc_forest_length(forest, component), forest->ends[component]};
        if (edge.key == INFINITY)
            joining->targets[component] = NO_EDGE;
        else if (edge.id == PC_UNKNOWN_SLOT)
            joining->targets[component] = PC_UNKNOWN_SLOT;
        else /* One end is in this component. */
            joining->targets[component] = component ^
                                          forest->components[forest->slots[pc_merge_lower(edge)]] ^
                                          forest->components[forest->slots[pc_merge_higher(edge)]];
        joining->sets[component] = -forest->sizes[component];
    }
}

/* Under a strict order, the only cycles are pairs of components that chose the same edge. */
static pc_growth join(const struct joining *joining)
{
    pc_forest *forest = joining->forest;
    const int64_t first_own = forest->count * forest->job->rank / forest->job->ranks;
    const int64_t end_own = forest->count * (forest->job->rank + 1) / forest->job->ranks;
    pc_growth growth = {0, 0};
    for (int32_t component = 0; component < forest->count; component++) {
        const int32_t target = joining->targets[component];
        growth.in_doubt += target == PC_UNKNOWN_SLOT && component != forest->largest;
        if (target < 0 || (target < component && joining->targets[target] == component))
            continue;
        pc_sets_unite(joining->sets, pc_sets_find(joining->sets, component),
                      pc_sets_find(joining->sets, target));
        growth.joined++;
        if (component >= first_own && component < end_own)
            forest->merges.entries[forest->merges.count++] =
                (pc_entry){pc_forest_length(forest, component), forest->ends[component]};
    }
    return growth;
}

/* Roots keep their order, so that near slots keep near numbers. */
static void renumber(const struct joining *joining)
{
    pc_forest *forest = joining->forest;
    int32_t count = 0;
    int32_t most = 0;
    for (int32_t component = 0; component < forest->count; component++) {
        const int32_t size = -joining->sets[component];
        joining->targets[component] = count;
        forest->sizes[count] = size;
        forest->largest = size > most ? count : forest->largest;
        most = size > most ? size : most;
        count += size > 0;
    }
    for (int32_t component = 0; component < forest->count; component++)
        joining->targets[component] = joining->targets[pc_sets_find(joining->sets, component)];
    forest->count = count;
}

static void relabel(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const struct joining *joining = context;
    int32_t *components = joining->forest->components;
    for (int64_t slot = first; slot < end; slot++)
        components[slot] = joining->targets[components[slot]];
}

pc_growth pc_forest_grow(pc_forest *forest)
{
    pc_job *job = forest->job;
    pc_reduce(job, PC_MIN, forest->ends, forest->count);
    struct joining joining = {forest, pc_alloc(job, forest->count, sizeof(int32_t)),
                              pc_alloc(job, forest->count, sizeof(int32_t))};
    pc_parallel(job, NULL, forest->count, GRAIN, find_targets, &joining);
    const pc_growth growth = join(&joining);
    renumber(&joining);
    pc_parallel(job, NULL, forest->size, GRAIN, relabel, &joining);
    pc_parallel(job, NULL, forest->count, GRAIN, clear_offers, forest);
    pc_free(job, joining.targets);
    pc_free(job, joining.sets);
    pc_progress_report(job, "merging", forest->size - forest->count, forest->size - 1, NAN);
    return growth;
}

/* Of all the infinite edges out of a component, the first joins its lowest leaf to leaf 0. */
void pc_forest_join_unrelated(pc_forest *forest)
{
    if (forest->count == 1 || forest->job->rank > 0)
        return;
    for (int64_t slot = 0; slot < forest->size; slot++) {
        int64_t *lowest = &forest->ends[forest->components[slot]];
        *lowest = pc_min(*lowest, forest->leaves[slot]);
    }
    for (int64_t component = 0; component < forest->count; component++)
        if (forest->ends[component] > 0)
            forest->merges.entries[forest->merges.count++] =
                pc_merge_of(INFINITY, 0, forest->ends[component]);
}
