/* Searching the pool. */
#include "hierarchy/pool_shelves.h"
#include "parallel/exchange.h"

enum { GAPS_AT_ONCE = 64, FEW_HITS = 3, FEW_QUERIES = PC_MOST_TILE_ROWS };

_Static_assert((int)PC_MOST_HITS <= GAPS_AT_ONCE && (int)PC_MOST_LOOSE <= GAPS_AT_ONCE,
               "each hit needs a bit");

struct search {
    pc_pool *pool;
    pc_jury jury;
    const int32_t *slots;
    int64_t count;
    pc_entry *nearest;
};

/* A probe's state within one shelf. */
struct visit {
    const struct search *search;
    pc_probe probe;
    int home;
    bool all_current; /* and other than the probe */
    int64_t waste;
    double stretch; /* from a gap to the largest distance that can have it there */
};

/* Passes the hits that have a bit in `chosen` on to the judge, if they are current and in reach. */
static inline void weigh(struct visit *visit, const pc_entry *hits, uint64_t chosen)
{
    const pc_pool *pool = visit->search->pool;
    const double *weights = pool->clusters->weights;
    pc_probe *probe = &visit->probe;
    pc_entry gaps[GAPS_AT_ONCE];
    int64_t held = 0;
    for (; chosen != 0; chosen &= chosen - 1) {
        const pc_entry hit = hits[__builtin_ctzll(chosen)];
        const bool current = pool->homes[hit.id] == visit->home;
        const double factor =
            pc_pool_is_weighted(pool) ? pc_ward_factor(weights[probe->slot], weights[hit.id]) : 1;
        gaps[held] = (pc_entry){factor * hit.key, pool->clusters->names[hit.id]};
        held +=
            (int)current & (int)(hit.id != probe->slot) & (int)(factor * hit.key <= probe->reach);
        visit->waste += !current;
    }
    if (held > 0)
        visit->search->jury.judge(visit->search->jury.context, probe, gaps, held);
}

/* The nearest hit goes first, and then mostly puts the others out of reach. */
static void weigh_many(struct visit *visit, const pc_entry *hits, int64_t count)
{
    const uint8_t *homes = visit->search->pool->homes;
    const bool all_current = visit->all_current;
    uint64_t least = UINT64_MAX; /* a distance, with its place instead of its last bits */
    for (int64_t i = 0; i < count; i++) {
        uint64_t key = pc_bits(hits[i].key);
        if (!all_current)
            key |= 0 - (uint64_t)((int)(homes[hits[i].id] != visit->home) |
                                  (int)(hits[i].id == visit->probe.slot));
        key = key / GAPS_AT_ONCE * GAPS_AT_ONCE + (uint64_t)i;
        least = key < least ? key : least;
    }
    const uint64_t first = (uint64_t)1 << least % GAPS_AT_ONCE;
    weigh(visit, hits, first);

    const double threshold = visit->probe.reach * visit->stretch;
    uint64_t near = 0;
    for (int64_t i = count - 1; i >= 0; i--)
        near = 2 * near + (hits[i].key <= threshold);
    weigh(visit, hits, near & ~first);
}

static void accept(pc_query *query, const pc_entry *hits, int64_t count)
{
    struct visit *visit = query->state;
    if (count <= FEW_HITS)
        weigh(visit, hits, (1U << count) - 1);
    else
        weigh_many(visit, hits, count);
    query->threshold = visit->probe.reach * visit->stretch;
}

static void aim(const pc_pool *pool, pc_query *query, int home, double lightest)
{
    struct visit *visit = query->state;
    const double weight = pool->clusters->weights[visit->probe.slot];
    visit->home = home;
    visit->waste = 0;
    visit->all_current =
        home != PC_HOME_LOOSE && pool->generations[home].current == pool->generations[home].size;
    visit->stretch =
        pc_pool_is_weighted(pool) ? (1 + 0x1p-48) / pc_ward_factor(weight, lightest) : 1;
    query->threshold = visit->probe.reach * visit->stretch;
}

static void search_loose(const pc_pool *pool, pc_query *queries, int count)
{
    const double lightest =
        pc_pool_is_weighted(pool) ? pc_pool_lightest(pool, pool->loose, pool->loose_count) : 1;
    for (int i = 0; i < count && pool->loose_count > 0; i++) {
        aim(pool, &queries[i], PC_HOME_LOOSE, lightest);
        double distances[PC_MOST_LOOSE];
        pool->view.kernels->distance->chosen(&pool->view.norm, queries[i].point, pool->centers,
                                             pool->loose, pool->loose_count, distances);
        pc_entry hits[PC_MOST_LOOSE];
        int64_t found = 0;
        for (int64_t j = 0; j < pool->loose_count; j++)
            if (distances[j] <= queries[i].threshold)
                hits[found++] = (pc_entry){distances[j], pool->loose[j]};
        accept(&queries[i], hits, found);
    }
}

static void search_shelf(pc_pool *pool, int worker, int age, const pc_shelf *shelf,
                         struct visit *visits, pc_query *queries, int count)
{
    pc_generation *generation = &pool->generations[age];
    for (int i = 0; i < count; i++) {
        aim(pool, &queries[i], age, shelf->lightest);
        queries[i].excluded = generation->labels ? PC_LABEL_MERGED : visits[i].probe.slot;
    }
    pc_search(pool->searchers[worker], shelf->index, queries, count, accept);
    int64_t waste = 0;
    for (int i = 0; i < count; i++)
        waste += visits[i].waste;
    if (waste > 0)
        generation->found_waste += waste;
}

/* Searches one of `strands` shares of the shelves, for the search's slots from `first` on. */
static void search_strand(const struct search *search, int64_t first, int count, int worker,
                          int strand, int strands, pc_entry *nearest)
{
    pc_pool *pool = search->pool;
    struct visit visits[PC_BATCH];
    pc_query queries[PC_BATCH];
    const int64_t wanted = search->jury.wanted;
    for (int64_t i = 0; i < count * wanted; i++)
        nearest[i] = (pc_entry){INFINITY, INT64_MAX};
    for (int i = 0; i < count; i++) {
        const int32_t slot = search->slots[first + i];
        visits[i] = (struct visit){.search = search,
                                   .probe = {slot, worker, INFINITY, nearest + i * wanted}};
        queries[i] =
            (pc_query){.point = pool->centers + slot * pool->view.norm.dims, .state = &visits[i]};
    }
    int turn = 0;
    for (int age = 0; age < pool->generation_count; age++)
        for (int shelf = 0; shelf < pool->generations[age].shelf_count; shelf++)
            if (turn++ % strands == strand)
                search_shelf(pool, worker, age, &pool->generations[age].shelves[shelf], visits,
                             queries, count);
    if (turn % strands == strand)
        search_loose(pool, queries, count);
}

static void search_batch(void *context, int64_t first, int64_t end, int worker)
{
    const struct search *search = context;
    search_strand(search, first, (int)(end - first), worker, 0, 1,
                  search->nearest + first * search->jury.wanted);
}

static void search_strands(void *context, int64_t first, int64_t end, int worker)
{
    const struct search *search = context;
    for (int64_t strand = first; strand < end; strand++)
        search_strand(search, 0, (int)search->count, worker, (int)strand, search->pool->strands,
                      search->nearest + strand * FEW_QUERIES);
}

/* A scan reads all centres anew for each batch, so it takes no more batches than balance needs. */
static int64_t batch_size(const pc_pool *pool, int64_t count)
{
    if (!pc_is_wide(&pool->view.norm))
        return pc_search_batch_size(pool->job, count, 1);
    return pc_min(pc_round_up(pc_divide_up(count, 2 * pool->job->threads), FEW_QUERIES), PC_BATCH);
}

/* Threads share out many searches, or the shelves of a few. */
static void run_searches(struct search search)
{
    const pc_pool *pool = search.pool;
    if (search.count > FEW_QUERIES || pool->strands == 1) {
        pc_parallel(pool->job, search.count > PC_BATCH ? "finding neighbours" : NULL, search.count,
                    batch_size(pool, search.count), search_batch, &search);
        return;
    }
    pc_entry *nearest = search.nearest;
    pc_entry by_strand[PC_MOST_SHELVES * FEW_QUERIES];
    search.nearest = by_strand;
    pc_parallel(pool->job, NULL, pool->strands, 1, search_strands, &search);
    for (int64_t i = 0; i < search.count; i++) {
        nearest[i] = by_strand[i];
        for (int strand = 1; strand < pool->strands; strand++)
            if (pc_before(by_strand[strand * FEW_QUERIES + i], nearest[i]))
                nearest[i] = by_strand[strand * FEW_QUERIES + i];
    }
}

/* A few searches are cheaper repeated on every rank than exchanged. */
static bool is_worth_sharing(const pc_pool *pool, int64_t count)
{
    return pool->job->ranks > 1 && count > (pc_is_wide(&pool->view.norm) ? FEW_QUERIES : 128);
}

void pc_pool_find_nearest(pc_pool *pool, const pc_jury *jury, const int32_t *slots, int64_t count,
                          pc_entry *nearest)
{
    pc_job *job = pool->job;
    pc_pool_tidy(pool, count);
    const bool shared = is_worth_sharing(pool, count);
    const int64_t first = shared ? count * job->rank / job->ranks : 0;
    const int64_t own = shared ? count * (job->rank + 1) / job->ranks - first : count;
    run_searches((struct search){pool, *jury, slots + first, own, nearest});
    if (!shared)
        return;
    pc_entry *all = pc_gather(job, nearest, own * jury->wanted, sizeof *nearest, NULL);
    pc_copy(nearest, all, count * jury->wanted, sizeof *all);
    pc_free(job, all);
}
