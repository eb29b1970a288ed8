/* Each point searches within the linking length, and unites what it finds. In a dense clump that
 * would meet every pair, so a point that meets a crowd gives up. It searches again in later rounds,
 * in which the index passes over its own set, by whole subtrees. A point gives up only after its
 * set has grown, so the sets that still search at least halve in each round. */
#include "hierarchy/single/friends/links.h"

enum { CROWD = 8, GRAIN = 1 << 15, NO_FRIEND = -1 };

/* Disjoint sets that workers share. Parents only ever move up their own tree, so a stale one is
 * still an ancestor, and no ordering between the accesses is needed. */

static int32_t parent_of(const int32_t *parents, int32_t point)
{
    return __atomic_load_n(&parents[point], __ATOMIC_RELAXED);
}

static int32_t find_root(int32_t *parents, int32_t point)
{
    for (;;) {
        const int32_t parent = parent_of(parents, point);
        const int32_t grandparent = parent_of(parents, parent);
        if (grandparent == parent)
            return parent;
        __atomic_store_n(&parents[point], grandparent, __ATOMIC_RELAXED);
        point = grandparent;
    }
}

/* Returns a member of the union, which was its root a moment ago. */
static int32_t unite(int32_t *parents, int32_t one, int32_t other)
{
    for (;;) {
        one = find_root(parents, one);
        other = find_root(parents, other);
        const int32_t lower = one < other ? one : other;
        int32_t higher = one ^ other ^ lower;
        if (one == other || __atomic_compare_exchange_n(&parents[higher], &higher, lower, false,
                                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            return lower;
    }
}

static void separate(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const pc_linker *linker = context;
    for (int64_t point = first; point < end; point++)
        linker->parents[point] = (int32_t)point;
}

/* It does not halve paths, which could undo another worker's work. Tasks start in ascending order,
 * so most parents are flat already. */
static void flatten(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const pc_linker *linker = context;
    for (int64_t point = first; point < end; point++) {
        int32_t root = parent_of(linker->parents, (int32_t)point);
        while (parent_of(linker->parents, root) != root)
            root = parent_of(linker->parents, root);
        __atomic_store_n(&linker->parents[point], root, __ATOMIC_RELAXED);
        if (linker->labels != NULL)
            linker->labels[point] = root;
    }
}

void pc_linker_flatten(pc_linker *linker)
{
    pc_parallel(linker->job, NULL, linker->points.rows.count, GRAIN, flatten, linker);
}

static void relabel(pc_linker *linker)
{
    if (linker->labels == NULL)
        linker->labels = pc_alloc(linker->job, linker->points.rows.count, sizeof(int64_t));
    pc_linker_flatten(linker);
    pc_search_set_labels(linker->job, linker->index, linker->labels);
}

/* One query's. */
struct seeker {
    int32_t *parents;
    int32_t anchor; /* a point of its set, or NO_FRIEND */
    int32_t met;
};

static void befriend(pc_query *query, const pc_entry *hits, int64_t count)
{
    struct seeker *seeker = query->state;
    int32_t anchor = seeker->anchor == NO_FRIEND ? (int32_t)hits->id : seeker->anchor;
    for (int64_t i = 0; i < count; i++)
        if (parent_of(seeker->parents, (int32_t)hits[i].id) != anchor)
            anchor = unite(seeker->parents, anchor, (int32_t)hits[i].id);
    seeker->anchor = anchor;
    seeker->met += (int32_t)count;
    if (seeker->met > CROWD)
        query->threshold = -1;
}

struct round {
    pc_linker *linker;
    const pc_points *queries;
    int32_t *anchors;       /* of visitors; NULL for the linker's points, which are their own */
    const int32_t *pending; /* the queries that search; NULL for all, as they come */
    int64_t count;
    bool labelled;
    bool *gave_up; /* for each of the pending */
};

static int32_t query_at(const struct round *round, int64_t place)
{
    return round->pending ? round->pending[place] : (int32_t)place;
}

static void search_batch(void *context, int64_t first, int64_t end, int worker)
{
    const struct round *round = context;
    const pc_linker *linker = round->linker;
    pc_searcher *searcher = linker->searchers[worker];
    const int count = (int)(end - first);
    pc_query *queries = pc_search_queries(searcher, round->queries, round->pending, first, count);
    struct seeker seekers[PC_BATCH];
    for (int i = 0; i < count; i++) {
        const int32_t number = query_at(round, first + i);
        const int32_t anchor = round->anchors ? round->anchors[number] : number;
        seekers[i] = (struct seeker){linker->parents, anchor, 0};
        queries[i].state = &seekers[i];
        queries[i].threshold = linker->radius;
        /* Until there are labels, a point's is its number. */
        _Static_assert((int)NO_FRIEND == (int)PC_EXCLUDE_NOTHING, "an anchor serves as a label");
        queries[i].excluded = round->labelled ? linker->labels[anchor] : anchor;
    }
    pc_search(searcher, linker->index, queries, count, befriend);
    for (int i = 0; i < count; i++) {
        round->gave_up[first + i] = seekers[i].met > CROWD;
        if (round->anchors != NULL)
            round->anchors[query_at(round, first + i)] = seekers[i].anchor;
    }
}

/* Returns those that gave up in `crowded`, which may be the round's own list. */
static void run_round(struct round *round, int32_t *crowded)
{
    pc_job *job = round->linker->job;
    pc_parallel(job, "linking", round->count, pc_search_batch_size(job, round->count, 1),
                search_batch, round);
    int64_t count = 0;
    for (int64_t place = 0; place < round->count; place++) {
        crowded[count] = query_at(round, place);
        count += round->gave_up[place];
    }
    round->pending = crowded;
    round->count = count;
}

/* Friendship is mutual, so one set may stop searching: the others will find it. The vote of Boyer
 * and Moore picks the set that holds most of the crowded points, if any does. */
static int64_t excuse_majority(const int64_t *labels, int32_t *crowded, int64_t count)
{
    int64_t favorite = -1;
    int64_t lead = 0;
    for (int64_t i = 0; i < count; i++) {
        favorite = lead == 0 ? labels[crowded[i]] : favorite;
        lead += labels[crowded[i]] == favorite ? 1 : -1;
    }
    int64_t kept = 0;
    for (int64_t i = 0; i < count; i++) {
        crowded[kept] = crowded[i];
        kept += labels[crowded[i]] != favorite;
    }
    return kept;
}

static void search_until_linked(struct round round)
{
    pc_job *job = round.linker->job;
    int32_t *crowded = pc_alloc(job, round.count, sizeof *crowded);
    round.gave_up = pc_alloc(job, round.count, sizeof(bool));
    run_round(&round, crowded);
    while (round.count > 0) {
        relabel(round.linker);
        if (!round.labelled && round.anchors == NULL)
            round.count = excuse_majority(round.linker->labels, crowded, round.count);
        round.labelled = true;
        run_round(&round, crowded);
    }
    pc_free(job, round.gave_up);
    pc_free(job, crowded);
}

pc_linker pc_linker_start(pc_job *job, const pc_points *points, double radius)
{
    const int64_t count = points->rows.count;
    pc_linker linker = {.job = job,
                        .points = *points,
                        .radius = radius,
                        .searchers = pc_searchers_create(job, &points->norm),
                        .parents = pc_alloc(job, count, sizeof(int32_t))};
    linker.points.rows = (pc_rows){.count = count};
    if (count == 0)
        return linker;
    pc_parallel(job, NULL, count, GRAIN, separate, &linker);
    linker.index =
        pc_search_build(job, &linker.points, (pc_search_plan){(double)count, 1, PC_ENGINE_AUTO});
    search_until_linked((struct round){.linker = &linker,
                                       .queries = &linker.points,
                                       .pending = pc_search_order(linker.index),
                                       .count = count});
    return linker;
}

int32_t *pc_linker_host(pc_linker *linker, const pc_points *visitors)
{
    const int64_t count = visitors->rows.count;
    int32_t *anchors = pc_alloc(linker->job, count, sizeof *anchors);
    for (int64_t visitor = 0; visitor < count; visitor++)
        anchors[visitor] = NO_FRIEND;
    search_until_linked(
        (struct round){.linker = linker, .queries = visitors, .anchors = anchors, .count = count});
    return anchors;
}

void pc_linker_free(pc_linker *linker)
{
    if (linker->index != NULL)
        pc_search_free(linker->job, linker->index);
    pc_searchers_free(linker->job, linker->searchers);
    pc_free(linker->job, linker->labels);
}
