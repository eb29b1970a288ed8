/* Keeping the pool's indexes up to date. */
#include "hierarchy/pool_shelves.h"

enum {
    GROWTH = 4, /* a generation is over this many times as large as all younger ones */
    VALUES_WORTH_A_THREAD = 1 << 17,
    SCANS_WORTH_A_REBUILD = 100 /* indexing a centre costs as much as passing it so often */
};

pc_pool *pc_pool_create(const pc_clusters *clusters, const pc_points *model, double *centers)
{
    pc_job *job = clusters->job;
    pc_pool *pool = pc_alloc_zero(job, 1, sizeof *pool);
    pool->job = job;
    pool->clusters = clusters;
    pool->centers = centers;
    pool->view = pc_points_like(model, PC_F64, centers, clusters->slots, NULL, NULL);
    pool->searchers = pc_searchers_create(job, &model->norm);
    const bool scans_singly = !pc_is_reducible(clusters->linkage) && pc_is_wide(&model->norm);
    pool->strands = scans_singly ? (int)pc_min(job->threads, PC_MOST_SHELVES) : 1;
    pool->homes = memset(pc_alloc(job, clusters->slots, 1), PC_HOME_LOOSE, (size_t)clusters->slots);
    pool->loose = pc_alloc(job, clusters->slots, sizeof *pool->loose);
    for (int32_t slot = 0; slot < clusters->slots; slot++)
        pool->loose[pool->loose_count++] = slot;
    return pool;
}

static void let_loose(pc_pool *pool, int32_t slot)
{
    pool->homes[slot] = PC_HOME_LOOSE;
    pool->loose[pool->loose_count++] = slot;
}

/* Lets the centres of the youngest generation loose. */
static void dissolve(pc_pool *pool)
{
    const pc_generation *generation = &pool->generations[--pool->generation_count];
    for (int64_t i = 0; i < generation->size; i++)
        if (pool->homes[generation->slots[i]] == pool->generation_count)
            let_loose(pool, generation->slots[i]);
    for (int shelf = 0; shelf < generation->shelf_count; shelf++)
        pc_search_free(pool->job, generation->shelves[shelf].index);
    pc_free(pool->job, generation->labels);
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

static pc_engine choose_engine(const pc_pool *pool, int64_t queries)
{
    if (pc_is_wide(&pool->view.norm))
        return pool->trees_fail ? PC_ENGINE_SCAN : PC_ENGINE_AUTO;
    /* A scan of floats pays only for whole batches. */
    const bool singly = queries < PC_BATCH / 8 || !pc_is_reducible(pool->clusters->linkage);
    return singly ? PC_ENGINE_TREE : PC_ENGINE_AUTO;
}

static void shelve(pc_pool *pool, pc_generation *generation, const int32_t *slots, int64_t count,
                   int64_t queries)
{
    pc_points view = pool->view;
    view.rows.places = slots;
    view.rows.count = count;
    const pc_search_plan plan = {(double)pc_max(count, queries), 1, choose_engine(pool, queries)};
    generation->shelves[generation->shelf_count++] =
        (pc_shelf){pc_search_build(pool->job, &view, plan), pc_pool_lightest(pool, slots, count)};
}

double pc_pool_lightest(const pc_pool *pool, const int32_t *slots, int64_t count)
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

static void shelve_by_weight(pc_pool *pool, pc_generation *generation, int64_t queries)
{
    /* The more axes, the more a ball that is a little too wide takes in. */
    const double dims = (double)pool->view.norm.dims;
    const double ratio = 1.4 + 60 / (dims * dims);
    const int64_t least = pc_is_wide(&pool->view.norm) ? 400 : 128; /* that pays for a shelf */
    for (int32_t *slots = generation->slots; pool->loose_count > 0;) {
        const bool last = generation->shelf_count == PC_MOST_SHELVES - 1;
        int64_t count = 0;
        while (pool->loose_count > 0 && (last || count < least || pool->loose_count < least)) {
            const double lightest = pc_pool_lightest(pool, pool->loose, pool->loose_count);
            count += take_loose(pool, ratio * lightest, slots + count);
        }
        shelve(pool, generation, slots, count, queries);
        slots += count;
    }
}

static void shelve_evenly(pc_pool *pool, pc_generation *generation, int64_t queries)
{
    const int64_t size = take_loose(pool, INFINITY, generation->slots);
    const int64_t pieces = pc_min(
        pool->strands, pc_min(size, size * pool->view.norm.dims / VALUES_WORTH_A_THREAD + 1));
    for (int64_t piece = 0; piece < pieces; piece++) {
        const int64_t first = size * piece / pieces;
        shelve(pool, generation, generation->slots + first, size * (piece + 1) / pieces - first,
               queries);
    }
}

static void add_generation(pc_pool *pool, int64_t queries)
{
    pc_generation *generation = &pool->generations[pool->generation_count];
    memset(generation, 0, sizeof *generation);
    generation->slots = pc_alloc(pool->job, pool->loose_count, sizeof(int32_t));
    generation->size = pool->loose_count;
    generation->current = pool->loose_count;
    for (int64_t i = 0; i < pool->loose_count; i++)
        pool->homes[pool->loose[i]] = (uint8_t)pool->generation_count;
    pool->generation_count++;
    if (pc_pool_is_weighted(pool))
        shelve_by_weight(pool, generation, queries);
    else
        shelve_evenly(pool, generation, queries);
    if (pool->generation_count == 1)
        pool->trees_fail = generation->shelves[0].index->tree == NULL;
}

/* A tree passes over merged centres elsewhere for nothing, but a scan pays for each. */
static bool is_worn_out(const pc_pool *pool, const pc_generation *generation)
{
    if (pc_is_wide(&pool->view.norm))
        return generation->scanned_waste > SCANS_WORTH_A_REBUILD * generation->size;
    return 2 * generation->current < generation->size;
}

/* Merged centres crowd just where searches look, so they are marked once they have cost as much. */
static void renew_labels(pc_pool *pool, int age)
{
    pc_generation *generation = &pool->generations[age];
    if (generation->found_waste * (pool->view.norm.dims + 16) < 8 * generation->size)
        return;
    generation->found_waste = 0;
    if (generation->labels == NULL)
        generation->labels = pc_alloc(pool->job, generation->size, sizeof(int64_t));
    for (int64_t i = 0; i < generation->size; i++)
        generation->labels[i] =
            pool->homes[generation->slots[i]] == age ? PC_LABEL_CURRENT : PC_LABEL_MERGED;
    const int64_t *labels = generation->labels;
    for (int shelf = 0; shelf < generation->shelf_count; shelf++) {
        pc_search_set_labels(pool->job, generation->shelves[shelf].index, labels);
        labels += generation->shelves[shelf].index->references.rows.count;
    }
}

void pc_pool_tidy(pc_pool *pool, int64_t queries)
{
    const bool overflows = pool->loose_count > PC_MOST_LOOSE;
    int kept = pool->generation_count;
    int64_t younger = pool->loose_count;
    for (int age = kept - 1; age >= 0; age--) {
        pc_generation *generation = &pool->generations[age];
        generation->scanned_waste += (queries + 3) * (generation->size - generation->current);
        const bool rebuilding = overflows || kept < pool->generation_count;
        if ((rebuilding && generation->current <= GROWTH * younger) ||
            is_worn_out(pool, generation))
            kept = age;
        younger += generation->current;
    }
    while (pool->generation_count > kept)
        dissolve(pool);
    for (int age = 0; age < kept; age++)
        renew_labels(pool, age);
    if (pool->loose_count > PC_MOST_LOOSE)
        add_generation(pool, queries);
}

/* Moves a coordinate part of the way to the nearest image of another, and keeps it in the box. */
static double move_in_box(double from, double to, double share, double period)
{
    double way = to - from;
    if (2 * fabs(way) > period)
        way -= copysign(period, way);
    const double moved = from + share * way;
    if (period == INFINITY || (moved >= 0 && moved < period))
        return moved;
    return moved - copysign(period, moved);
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
    const double *box = moving->pool->view.norm.box;
    for (int64_t i = first; i < end; i++) {
        const pc_pair pair = moving->pairs[i];
        const double share = pc_clusters_share(moving->pool->clusters, pair.gone, pair.kept);
        double *kept = moving->pool->centers + pair.kept * dims;
        const double *gone = moving->pool->centers + pair.gone * dims;
        for (int64_t axis = 0; box == NULL && axis < dims; axis++)
            kept[axis] += share * (gone[axis] - kept[axis]);
        for (int64_t axis = 0; box != NULL && axis < dims; axis++)
            kept[axis] = move_in_box(kept[axis], gone[axis], share, box[axis]);
    }
}

static void evict(pc_pool *pool, int32_t slot)
{
    if (pool->homes[slot] != PC_HOME_LOOSE)
        pool->generations[pool->homes[slot]].current--;
    pool->homes[slot] = PC_HOME_NONE;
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
        left += pool->homes[pool->loose[i]] == PC_HOME_LOOSE;
    }
    pool->loose_count = left;
    for (int64_t i = 0; i < count; i++)
        let_loose(pool, pairs[i].kept);
}
