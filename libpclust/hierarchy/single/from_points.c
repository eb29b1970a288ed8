/* The minimum spanning tree of points. Each rank holds a region of them, and lists each one's few
 * nearest neighbours. Those settle most edges. A point searches again only if its list is spent and
 * its bound does not pass the best edge that its component knows. */
#include "hierarchy/single/copies.h"
#include "hierarchy/single/foreigners.h"
#include "hierarchy/single/region.h"
#include "hierarchy/single/sources.h"

/* A tree pays for each neighbour, while a scan pays for each search. */
enum { ROOM_WITH_TREE = 6, ROOM_WITH_SCAN = 8 };

enum { SCOUT_STEP = 64 };

/* Every `step`-th list that might hide a better edge than its component has been offered. */
static int64_t choose_doubtful(const pc_watchlists *lists, int64_t step, int32_t *chosen)
{
    const pc_forest *forest = lists->forest;
    int64_t count = 0;
    for (int64_t list = 0; list < lists->count; list += step) {
        const int32_t component = forest->components[lists->first_slot + list];
        const pc_lead lead = lists->leads[list];
        chosen[count] = (int32_t)list;
        count += (int)(lead.slot == PC_UNKNOWN_SLOT) & (int)(component != forest->largest) &
                 (int)(lead.length <= pc_forest_length(forest, component));
    }
    return count;
}

/* Scouts go first, so that even a component that knows no edge has a threshold for the rest. */
static void renew(void *context)
{
    pc_foreigner_search *search = context;
    const pc_watchlists *lists = &search->lists;
    int32_t *chosen = pc_alloc(search->job, lists->count, sizeof *chosen);
    pc_foreigners_relabel(search);
    pc_watchlists_offer_lengths(lists, false);
    pc_foreigners_find(search, chosen, choose_doubtful(lists, SCOUT_STEP, chosen));
    pc_forest_agree_on_lengths(lists->forest);
    pc_foreigners_find(search, chosen, choose_doubtful(lists, 1, chosen));
    pc_free(search->job, chosen);
}

/* Slots follow the index's order, in which neighbours lie close together in memory too. */
static int32_t *order_rows(pc_job *job, const pc_search_index *index, int64_t count)
{
    const int32_t *order = index ? pc_search_order(index) : NULL;
    int32_t *rows = pc_alloc(job, count, sizeof *rows);
    for (int32_t list = 0; list < count; list++)
        rows[list] = order ? order[list] : list;
    return rows;
}

static pc_foreigner_search start_search(pc_job *job, const pc_partition *partition,
                                        const pc_points *points)
{
    const int64_t count = points->rows.count;
    const pc_search_plan plan = {(double)count, ROOM_WITH_TREE, PC_ENGINE_AUTO};
    pc_search_index *index = count > 0 ? pc_search_build(job, points, plan) : NULL;
    return (pc_foreigner_search){.job = job,
                                 .partition = partition,
                                 .points = points,
                                 .index = index,
                                 .searchers = pc_searchers_create(job, &points->norm),
                                 .rows = order_rows(job, index, count)};
}

static void end_search(pc_foreigner_search *search)
{
    pc_watchlists_free(&search->lists);
    pc_searchers_free(search->job, search->searchers);
    if (search->index != NULL)
        pc_search_free(search->job, search->index);
    pc_free(search->job, search->rows);
    pc_free(search->job, search->labels);
}

/* Collective. */
static pc_forest plant_forest(const pc_foreigner_search *search, int64_t leaf_count)
{
    pc_job *job = search->job;
    const pc_rows *rows = &search->points->rows;
    int32_t *own = pc_alloc(job, rows->count, sizeof *own);
    for (int64_t list = 0; list < rows->count; list++)
        own[list] = (int32_t)pc_row_id(rows, search->rows[list]);
    int64_t size = 0;
    const int32_t *leaves = pc_gather(job, own, rows->count, sizeof *own, &size);
    pc_free(job, own);
    return pc_forest_create(job, leaves, size, leaf_count);
}

/* Collective. */
static void list_neighbors(pc_foreigner_search *search, pc_forest *forest)
{
    pc_job *job = search->job;
    const int64_t count = search->points->rows.count;
    const bool scans = search->index != NULL && search->index->tree == NULL;
    const int64_t room = pc_reduce_one(job, PC_MAX, scans ? ROOM_WITH_SCAN : ROOM_WITH_TREE);
    search->lists = pc_watchlists_create(forest, pc_sum_before(job, count), count, room);
    pc_foreigners_find(search, NULL, count);
}

pc_merges pc_span_points(pc_job *job, const pc_leaves *leaves)
{
    pc_region region = pc_region_take(job, &leaves->points);
    pc_copies copies = pc_copies_set_aside(job, &region.points);
    pc_foreigner_search search = start_search(job, &region.partition, &copies.originals);
    pc_forest forest = plant_forest(&search, leaves->count);

    list_neighbors(&search, &forest);
    pc_copies_attach(&copies, &search.lists);
    pc_watchlists_span(&search.lists, renew, &search);

    end_search(&search);
    pc_copies_free(job, &copies);
    pc_region_free(job, &region);
    pc_free(job, forest.leaves);
    const pc_merges merges = pc_forest_finish(&forest);
    for (int64_t i = 0; i < merges.count; i++)
        merges.entries[i].key = pc_true_distance(leaves->points.metric, merges.entries[i].key);
    return merges;
}
