#include "hierarchy/pool.h"

#include "parallel/exchange.h"

enum {
    MOST_LOOSE = 64,
    GROWTH = 4, /* a generation is over this many times as large as the next was at first */
    MOST_GENERATIONS = 32,
    MOST_SHELVES = 24,
    LEAST_SHELF = 128,
    LOOSE = MOST_GENERATIONS, /* homes that are no generation */
    NOWHERE,
    GAPS_AT_ONCE = 64,
    FEW_DIMS = 16
};

/* Ward's cost bounds a distance only by way of the least weight, so a generation has an index for
 * each class of weights. */
struct shelf {
    pc_search_index *index;
    double lightest;
};

struct generation {
    int32_t *slots;
    int64_t size;
    int64_t current; /* how many of them have not merged since */
    struct shelf shelves[MOST_SHELVES];
    int shelf_count;
};

struct pc_pool {
    pc_job *job;
    const pc_clusters *clusters;
    double *centers;
    pc_points view;
    pc_searcher **searchers;
    uint8_t *homes; /* each slot's generation, or LOOSE or NOWHERE */
    int32_t *loose;
    int64_t loose_count;
    struct generation generations[MOST_GENERATIONS];
    int generation_count;
};

static bool is_ward(const pc_pool *pool)
{
    return pool->clusters->linkage == PC_LINKAGE_WARD;
}

pc_pool *pc_pool_create(const pc_clusters *clusters, const pc_points *model, double *centers)
{
    pc_job *job = clusters->job;
    pc_pool *pool = pc_alloc_zero(job, 1, sizeof *pool);
    pool->job = job;
    pool->clusters = clusters;
    pool->centers = centers;
    pool->view = pc_points_like(model, PC_F64, centers, clusters->slots, NULL, NULL);
    pool->searchers = pc_searchers_create(job, &model->norm);
    pool->homes = memset(pc_alloc(job, clusters->slots, 1), LOOSE, (size_t)clusters->slots);
    pool->loose = pc_alloc(job, clusters->slots, sizeof *pool->loose);
    for (int32_t slot = 0; slot < clusters->slots; slot++)
        pool->loose[pool->loose_count++] = slot;
    return pool;
}

/* Lets the centres of the youngest generation loose. */
static void dissolve(pc_pool *pool)
{
    const struct generation *generation = &pool->generations[--pool->generation_count];
    for (int64_t i = 0; i < generation->size; i++)
        if (pool->homes[generation->slots[i]] == pool->generation_count)
            pool->loose[pool->loose_count++] = generation->slots[i];
    for (int shelf = 0; shelf < generation->shelf_count; shelf++)
        pc_search_free(pool->job, generation->shelves[shelf].index);
    pc_free(pool->job, generation->slots);
}

void pc_pool_free(pc_pool *pool)
{
    while (pool->generation_count > 0)
        dissolve(pool);
    pc_searchers_free(pool->job, pool->searchers);
    pc_free(pool->job, pool->loose);
    pc_free(pool->job, pool->homes);
    pc_free(pool->job, pool);
}

static void shelve(pc_pool *pool, struct generation *generation, const int32_t *slots,
                   int64_t count, double lightest, int64_t queries)
{
    pc_points view = pool->view;
    view.rows.places = slots;
    view.rows.count = count;
    /* A scan of floats pays only for whole batches. */
    const bool singly = queries < PC_BATCH / 8 || !pc_is_reducible(pool->clusters->linkage);
    const pc_search_plan plan = {(double)pc_max(count, queries), 1,
                                 singly && view.norm.dims <= FEW_DIMS ? PC_ENGINE_TREE
                                                                      : PC_ENGINE_AUTO};
    generation->shelves[generation->shelf_count++] =
        (struct shelf){pc_search_build(pool->job, &view, plan), lightest};
}

static double lightest_of(const pc_pool *pool, const int32_t *slots, int64_t count)
{
    double lightest = INFINITY;
    for (int64_t i = 0; i < count; i++)
        lightest = pc_lesser(lightest, pool->clusters->weights[slots[i]]);
    return lightest;
}

/* Moves the loose centres up to a weight to `taken`, and returns how many. */
static int64_t take_loose(pc_pool *pool, double heaviest, int32_t *taken)
{
    int64_t count = 0;
    int64_t left = 0;
    for (int64_t i = 0; i < pool->loose_count; i++) {
        const int32_t slot = pool->loose[i];
        const bool light = pool->clusters->weights[slot] <= heaviest;
        taken[count] = slot;
        pool->loose[left] = slot;
        count += light;
        left += !light;
    }
    pool->loose_count = left;
    return count;
}

/* The more axes, the more a ball that is a little too wide takes in. */
static double weight_ratio_of_a_shelf(const pc_pool *pool)
{
    const double dims = (double)pool->view.norm.dims;
    return is_ward(pool) ? 1.3 + 60 / (dims * dims) : INFINITY;
}

static void add_generation(pc_pool *pool, int64_t queries)
{
    struct generation *generation = &pool->generations[pool->generation_count];
    *generation =
        (struct generation){.slots = pc_alloc(pool->job, pool->loose_count, sizeof(int32_t)),
                            .size = pool->loose_count,
                            .current = pool->loose_count};
    for (int64_t i = 0; i < pool->loose_count; i++)
        pool->homes[pool->loose[i]] = (uint8_t)pool->generation_count;
    pool->generation_count++;

    const double ratio = weight_ratio_of_a_shelf(pool);
    for (int32_t *slots = generation->slots; pool->loose_count > 0;) {
        const double lightest = lightest_of(pool, pool->loose, pool->loose_count);
        const bool last = generation->shelf_count == MOST_SHELVES - 1;
        int64_t count = 0;
        while (pool->loose_count > 0 &&
               (last || count < LEAST_SHELF || pool->loose_count < LEAST_SHELF))
            count += take_loose(pool, ratio * lightest_of(pool, pool->loose, pool->loose_count),
                                slots + count);
        shelve(pool, generation, slots, count, lightest, queries);
        slots += count;
    }
}

/* Indexes the loose centres, together with every generation that is small beside them or is half
 * gone, and all younger ones. */
static void tidy(pc_pool *pool, int64_t queries)
{
    if (pool->loose_count <= MOST_LOOSE)
        return;
    int kept = pool->generation_count;
    int64_t younger = pool->loose_count;
    for (int age = kept - 1; age >= 0; age--) {
        const struct generation *generation = &pool->generations[age];
        if (generation->current <= GROWTH * younger || 2 * generation->current < generation->size)
            kept = age;
        younger += generation->current;
    }
    while (pool->generation_count > kept)
        dissolve(pool);
    add_generation(pool, queries);
}

struct moving {
    const pc_pool *pool;
    const pc_pair *pairs;
};

static void move_centers(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const struct moving *moving = context;
    const int64_t dims = moving->pool->view.norm.dims;
    for (int64_t i = first; i < end; i++) {
        const pc_pair pair = moving->pairs[i];
        const double share = pc_clusters_share(moving->pool->clusters, pair.gone, pair.kept);
        double *kept = moving->pool->centers + pair.kept * dims;
        const double *gone = moving->pool->centers + pair.gone * dims;
        for (int64_t axis = 0; axis < dims; axis++)
            kept[axis] += share * (gone[axis] - kept[axis]);
    }
}

static void evict(pc_pool *pool, int32_t slot)
{
    if (pool->homes[slot] != LOOSE)
        pool->generations[pool->homes[slot]].current--;
    pool->homes[slot] = NOWHERE;
}

void pc_pool_merge(pc_pool *pool, const pc_pair *pairs, int64_t count)
{
    pc_parallel(pool->job, NULL, count, 16 * pc_points_per_block(&pool->view), move_centers,
                &(struct moving){pool, pairs});
    for (int64_t i = 0; i < count; i++) {
        evict(pool, pairs[i].kept);
        evict(pool, pairs[i].gone);
    }
    int64_t left = 0;
    for (int64_t i = 0; i < pool->loose_count; i++) {
        pool->loose[left] = pool->loose[i];
        left += pool->homes[pool->loose[i]] == LOOSE;
    }
    pool->loose_count = left;
    for (int64_t i = 0; i < count; i++) {
        pool->homes[pairs[i].kept] = LOOSE;
        pool->loose[pool->loose_count++] = pairs[i].kept;
    }
}

struct search {
    const pc_pool *pool;
    pc_judge judge;
    void *context;
    const int32_t *slots;
    pc_entry *nearest;
};

struct visit {
    const struct search *search;
    pc_probe probe;
    int home;       /* that is being searched */
    double stretch; /* from a gap to the largest distance that can have it there */
};

static void accept(pc_query *query, const pc_entry *hits, int64_t count)
{
    struct visit *visit = query->state;
    const pc_pool *pool = visit->search->pool;
    const double *weights = pool->clusters->weights;
    pc_probe *probe = &visit->probe;
    for (int64_t next = 0; next < count;) {
        pc_entry gaps[GAPS_AT_ONCE];
        int64_t held = 0;
        for (; next < count && held < GAPS_AT_ONCE; next++) {
            const int64_t slot = hits[next].id;
            const double factor =
                is_ward(pool) ? pc_ward_factor(weights[probe->slot], weights[slot]) : 1;
            gaps[held] = (pc_entry){factor * hits[next].key, pool->clusters->names[slot]};
            held += (int)(pool->homes[slot] == visit->home) & (int)(gaps[held].key <= probe->reach);
        }
        if (held > 0)
            visit->search->judge(visit->search->context, probe, gaps, held);
    }
    query->threshold = probe->reach * visit->stretch;
}

static void aim(const pc_pool *pool, pc_query *query, int home, double lightest)
{
    struct visit *visit = query->state;
    const double weight = pool->clusters->weights[visit->probe.slot];
    visit->home = home;
    visit->stretch = is_ward(pool) ? (1 + 0x1p-48) / pc_ward_factor(weight, lightest) : 1;
    query->threshold = visit->probe.reach * visit->stretch;
}

static void search_loose(const pc_pool *pool, pc_query *queries, int count)
{
    const double lightest = lightest_of(pool, pool->loose, is_ward(pool) ? pool->loose_count : 0);
    for (int i = 0; i < count && pool->loose_count > 0; i++) {
        aim(pool, &queries[i], LOOSE, lightest);
        double distances[MOST_LOOSE];
        pool->view.kernels->distance->chosen(&pool->view.norm, queries[i].point, pool->centers,
                                             pool->loose, pool->loose_count, distances);
        pc_entry hits[MOST_LOOSE];
        int64_t found = 0;
        for (int64_t j = 0; j < pool->loose_count; j++) {
            hits[found] = (pc_entry){distances[j], pool->loose[j]};
            found += (int)(distances[j] <= queries[i].threshold) &
                     (int)(pool->loose[j] != queries[i].excluded);
        }
        accept(&queries[i], hits, found);
    }
}

static void search_batch(void *context, int64_t first, int64_t end, int worker)
{
    const struct search *search = context;
    const pc_pool *pool = search->pool;
    const int count = (int)(end - first);
    struct visit visits[PC_BATCH];
    pc_query queries[PC_BATCH];
    for (int i = 0; i < count; i++) {
        const int32_t slot = search->slots[first + i];
        visits[i] = (struct visit){search, {slot, worker, INFINITY, {INFINITY, INT64_MAX}}, 0, 1};
        queries[i] = (pc_query){.point = pool->centers + slot * pool->view.norm.dims,
                                .excluded = slot,
                                .state = &visits[i]};
    }
    for (int age = 0; age < pool->generation_count; age++) {
        const struct generation *generation = &pool->generations[age];
        for (int shelf = 0; shelf < generation->shelf_count; shelf++) {
            for (int i = 0; i < count; i++)
                aim(pool, &queries[i], age, generation->shelves[shelf].lightest);
            pc_search(pool->searchers[worker], generation->shelves[shelf].index, queries, count,
                      accept);
        }
    }
    search_loose(pool, queries, count);
    for (int i = 0; i < count; i++)
        search->nearest[first + i] = visits[i].probe.nearest;
}

/* A few searches are cheaper repeated on every rank than exchanged. */
static bool is_worth_sharing(const pc_pool *pool, int64_t count)
{
    return pool->job->ranks > 1 && count >= (pool->view.norm.dims > FEW_DIMS ? 8 : 128);
}

void pc_pool_find_nearest(pc_pool *pool, pc_judge judge, void *context, const int32_t *slots,
                          int64_t count, pc_entry *nearest)
{
    pc_job *job = pool->job;
    tidy(pool, count);
    const bool shared = is_worth_sharing(pool, count);
    const int64_t first = shared ? count * job->rank / job->ranks : 0;
    const int64_t own = shared ? count * (job->rank + 1) / job->ranks - first : count;
    struct search search = {pool, judge, context, slots + first, nearest};
    pc_parallel(job, own > PC_BATCH ? "finding neighbours" : NULL, own,
                pc_search_batch_size(job, own, 1), search_batch, &search);
    if (!shared)
        return;
    pc_entry *all = pc_gather(job, nearest, own, sizeof *nearest, NULL);
    pc_copy(nearest, all, count, sizeof *all);
    pc_free(job, all);
}
