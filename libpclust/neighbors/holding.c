#include "neighbors/holding.h"

#include "parallel/order.h"
#include "spread/duplicates.h"

/* With this many identical pairs for each point, copies cost about as much as the search itself. */
enum { TOLERATED_PAIRS = 3, ROWS_AHEAD = 8 };

/* Returns the distinct points. */
static pc_points collapse(pc_job *job, const pc_points *references, pc_holding *holding)
{
    const int64_t count = references->rows.count;
    int64_t *ids = pc_rows_ids(job, &references->rows);
    int32_t *id_order = pc_order_by(job, ids, count);
    const pc_points by_id = pc_points_choose(job, references, id_order, count);
    int32_t *groups = pc_first_copies(job, &by_id);
    int32_t *firsts = pc_alloc(job, count, sizeof *firsts);
    int64_t *next = pc_alloc_zero(job, count + 2, sizeof *next);
    int32_t distinct = 0;
    for (int32_t i = 0; i < count; i++) {
        firsts[distinct] = i;
        groups[i] = groups[i] == i ? distinct++ : groups[groups[i]];
        next[groups[i] + 2]++;
    }
    /* Counted two places on, each start becomes the next group's as its own is filled. */
    for (int64_t group = 2; group <= distinct; group++)
        next[group] += next[group - 1];
    holding->copy_starts = next;
    holding->copy_ids = pc_alloc(job, count, sizeof(int64_t));
    for (int64_t i = 0; i < count; i++)
        holding->copy_ids[next[groups[i] + 1]++] = ids[id_order[i]];

    const pc_points chosen = pc_points_choose(job, &by_id, firsts, distinct);
    const pc_type type = pc_points_type(references);
    const void *values = pc_points_pack(job, &chosen, type);
    const void *blocks[] = {ids, id_order, by_id.rows.places, groups, firsts, chosen.rows.places};
    for (int64_t i = 0; i < PC_LENGTH(blocks); i++)
        pc_free(job, blocks[i]);
    return pc_points_like(references, type, values, distinct, NULL, NULL);
}

pc_holding pc_holding_build(pc_job *job, const pc_points *references, pc_search_plan plan)
{
    pc_holding holding = {NULL, NULL, NULL};
    const pc_points indexed = pc_copies_abound(job, references, TOLERATED_PAIRS)
                                  ? collapse(job, references, &holding)
                                  : *references;
    holding.index = pc_search_build(job, &indexed, plan);
    return holding;
}

const int32_t *pc_holding_order(const pc_holding *holding)
{
    return holding->copy_starts ? NULL : pc_search_order(holding->index);
}

/* One worker's room for a list with all its copies. */
struct spare {
    pc_entry *entries;
    int64_t capacity;
    char padding[48]; /* to a cache line */
};

struct sweep {
    pc_job *job;
    const pc_holding *holding;
    pc_searcher **searchers;
    const pc_questions *questions;
    const int32_t *order;
    pc_holding_call call;
    struct spare *spares;
};

/* The k nearest are among the first k copies of the k nearest distinct points; an excluded id
 * takes one more of each. */
static pc_found expand(const struct sweep *sweep, struct spare *spare, pc_found distinct,
                       int64_t excluded)
{
    const pc_holding *holding = sweep->holding;
    const int64_t k = sweep->call.request.k > 0 ? sweep->call.request.k : INT64_MAX - 1;
    int64_t count = 0;
    bool interleaved = false;
    for (int64_t i = 0; i < distinct.count; i++) {
        const pc_entry point = distinct.entries[i];
        const bool tied = i > 0 && point.key == distinct.entries[i - 1].key;
        if (count >= k && !tied)
            break;
        const int64_t *ids = holding->copy_ids + holding->copy_starts[point.id];
        const int64_t copies =
            pc_min(holding->copy_starts[point.id + 1] - holding->copy_starts[point.id], k + 1);
        interleaved |= tied && count > 0 && ids[0] < spare->entries[count - 1].id;
        if (count + copies > spare->capacity)
            spare->entries = pc_reserve(sweep->job, spare->entries, count + copies,
                                        &spare->capacity, sizeof point);
        for (int64_t copy = 0; copy < copies; copy++) {
            spare->entries[count] = (pc_entry){point.key, ids[copy]};
            count += ids[copy] != excluded;
        }
    }
    if (interleaved)
        pc_sort(spare->entries, count);
    return (pc_found){spare->entries, pc_min(count, k)};
}

struct counter {
    const pc_holding *holding;
    int64_t excluded;
    int64_t count;
};

static void count_hits(pc_query *query, const pc_entry *hits, int64_t count)
{
    struct counter *counter = query->state;
    const int64_t *starts = counter->holding->copy_starts;
    if (starts == NULL)
        counter->count += count;
    for (int64_t i = 0; starts != NULL && i < count; i++) {
        const int64_t *ids = counter->holding->copy_ids + starts[hits[i].id];
        const int64_t copies = starts[hits[i].id + 1] - starts[hits[i].id];
        const int64_t place =
            hits[i].key == 0 ? pc_lower_bound(ids, copies, counter->excluded) : copies;
        counter->count += copies - (place < copies && ids[place] == counter->excluded);
    }
}

static const pc_found *count_batch(const struct sweep *sweep, int worker, pc_query *queries,
                                   const pc_ticket *tickets, int count, pc_found *found)
{
    struct counter counters[PC_BATCH];
    for (int i = 0; i < count; i++) {
        counters[i] = (struct counter){sweep->holding, tickets[i].excluded, 0};
        queries[i].state = &counters[i];
    }
    pc_search(sweep->searchers[worker], sweep->holding->index, queries, count, count_hits);
    for (int i = 0; i < count; i++)
        found[i] = (pc_found){NULL, counters[i].count};
    return found;
}

/* Among many duplicates, many queries are the same as well. Moves the first of each kind to the
 * front, and tells each query's place there. Returns how many kinds there are. */
static int merge_queries(pc_query *queries, int count, int64_t dims, int *kinds)
{
    enum { SLOTS = 4 * PC_BATCH };
    int16_t table[SLOTS];
    memset(table, -1, sizeof table);
    int distinct = 0;
    for (int i = 0; i < count; i++) {
        const pc_query query = queries[i];
        int16_t *slot = &table[pc_point_hash(query.point, dims) % SLOTS];
        if (*slot < 0 || queries[*slot].threshold != query.threshold ||
            memcmp(queries[*slot].point, query.point, (size_t)dims * sizeof *query.point) != 0) {
            *slot = (int16_t)distinct;
            queries[distinct++] = query;
        }
        kinds[i] = *slot;
    }
    return distinct;
}

static void deliver(const struct sweep *sweep, int worker, const int64_t *rows,
                    const pc_ticket *tickets, const pc_found *found, const int *kinds, int count)
{
    const pc_sink *sink = &sweep->call.sink;
    for (int i = 0; sink->expect != NULL && i < pc_min(ROWS_AHEAD, count); i++)
        sink->expect(sink->context, rows[i]);
    for (int i = 0; i < count; i++) {
        if (sink->expect != NULL && i + ROWS_AHEAD < count)
            sink->expect(sink->context, rows[i + ROWS_AHEAD]);
        sink->take(sink->context, worker, rows[i],
                   kinds
                       ? expand(sweep, &sweep->spares[worker], found[kinds[i]], tickets[i].excluded)
                       : found[i]);
    }
}

static void search_batch(void *context, int64_t first, int64_t end, int worker)
{
    const struct sweep *sweep = context;
    const pc_holding_call *call = &sweep->call;
    const pc_search_index *index = sweep->holding->index;
    pc_searcher *searcher = sweep->searchers[worker];
    const bool collapsed = sweep->holding->copy_starts != NULL;
    const int count = (int)(end - first);
    pc_query *queries =
        pc_search_queries(searcher, &sweep->questions->points, sweep->order, first, count);
    pc_ticket tickets[PC_BATCH];
    int64_t rows[PC_BATCH];
    for (int i = 0; i < count; i++) {
        const int64_t number = sweep->order ? sweep->order[first + i] : first + i;
        tickets[i] = pc_ticket_of(sweep->questions, number);
        rows[i] = call->by_row ? tickets[i].row : number;
        queries[i].threshold = tickets[i].threshold;
        queries[i].excluded = collapsed ? PC_EXCLUDE_NOTHING : tickets[i].excluded;
        if (call->request.k > 0)
            queries[i].wanted =
                pc_min(call->request.k + collapsed, index->references.rows.count + 1);
    }

    if (call->request.count_only) {
        pc_found counts[PC_BATCH];
        deliver(sweep, worker, rows, tickets,
                count_batch(sweep, worker, queries, tickets, count, counts), NULL, count);
    } else if (collapsed) {
        int kinds[PC_BATCH];
        const int distinct = merge_queries(queries, count, index->references.norm.dims, kinds);
        deliver(sweep, worker, rows, tickets, pc_search_nearest(searcher, index, queries, distinct),
                kinds, count);
    } else {
        deliver(sweep, worker, rows, tickets, pc_search_nearest(searcher, index, queries, count),
                NULL, count);
    }
}

void pc_holding_search(pc_job *job, const pc_holding *holding, pc_searcher **searchers,
                       const pc_questions *questions, pc_holding_call call)
{
    const int64_t count = questions->points.rows.count;
    struct sweep sweep = {job, holding, searchers, questions, NULL, call, NULL};
    if (!call.in_order && pc_search_order(holding->index) != NULL && count > PC_BATCH)
        sweep.order = pc_spatial_order(job, &questions->points);
    sweep.spares = pc_alloc_zero(job, job->threads, sizeof *sweep.spares);
    pc_parallel(job, "searching", count, pc_search_batch_size(job, count, call.request.k),
                search_batch, &sweep);
    for (int worker = 0; worker < job->threads; worker++)
        pc_free(job, sweep.spares[worker].entries);
    pc_free(job, sweep.spares);
    pc_free(job, sweep.order);
}
