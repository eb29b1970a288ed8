/* Merging in the table.
 *
 * A merge changes one row and one column. Walking down a column would miss the cache at each step,
 * and involve every rank, so a row instead catches up with the merges when it is next needed. All
 * rows apply them in the same order, which keeps the table symmetric to the last bit.
 */
#include "hierarchy/table.h"

#include "parallel/exchange.h"

enum { VALUES_PER_TASK = 1 << 13, MOST_VALUES_IN_TRANSIT = 1 << 20, CACHE_LINE_VALUES = 8 };

/* Ward's update of a row needs the weights as they were at that merge. A worker meets merges in
 * ascending order, so it brings its own copy along. */
struct pc_table_view {
    double *weights;
    int64_t applied;
};

static int64_t own_rows(const pc_table *table)
{
    const int64_t blocks = pc_divide_up(table->size, PC_TILE);
    return pc_divide_up(blocks - table->job->rank, table->job->ranks) * PC_TILE;
}

/* This is also the first touch, for which each thread takes long stretches of its own. */
static void pad_rows(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const pc_table *table = context;
    for (int64_t row = first; row < end; row++)
        for (int64_t column = table->size; column < table->stride; column++)
            table->rows[row * table->stride + column] = INFINITY;
}

static pc_update_rule rule_of(pc_linkage linkage)
{
    if (linkage == PC_LINKAGE_COMPLETE)
        return PC_UPDATE_MAX;
    return linkage == PC_LINKAGE_WARD ? PC_UPDATE_WARD : PC_UPDATE_LINEAR;
}

pc_table *pc_table_create(const pc_clusters *clusters, pc_metric units)
{
    pc_job *job = clusters->job;
    const int64_t size = clusters->slots;
    pc_table *table = pc_alloc(job, 1, sizeof *table);
    *table = (pc_table){.job = job,
                        .clusters = clusters,
                        .units = units,
                        .size = size,
                        /* An odd number of lines spreads a tile over the cache's sets. */
                        .stride = pc_round_up(size, PC_ROW_MULTIPLE) + CACHE_LINE_VALUES,
                        .rule = rule_of(clusters->linkage)};
    const int64_t values = own_rows(table) * table->stride;
    pc_require_memory(job, (double)values * sizeof(double), "its part of the table of distances");
    table->rows = pc_alloc(job, values, sizeof(double));
    table->updates = pc_alloc(job, size, sizeof(pc_update));
    table->applied = pc_alloc_zero(job, size, sizeof(int32_t));
    table->views = pc_alloc_zero(job, job->threads, sizeof *table->views);
    for (int worker = 0; worker < job->threads && table->rule == PC_UPDATE_WARD; worker++)
        table->views[worker].weights = pc_duplicate(job, clusters->weights, size, sizeof(double));
    pc_parallel(job, "making room for the table", own_rows(table), (1 << 20) / table->stride,
                pad_rows, table);
    return table;
}

void pc_table_free(pc_table *table)
{
    pc_job *job = table->job;
    for (int worker = 0; worker < job->threads; worker++)
        pc_free(job, table->views[worker].weights);
    pc_free(job, table->views);
    pc_free(job, table->applied);
    pc_free(job, table->updates);
    pc_free(job, table->rows);
    pc_free(job, table);
}

static bool is_own(const pc_table *table, int64_t slot)
{
    return pc_table_owner(table, slot) == table->job->rank;
}

static void catch_up(const pc_table *table, int32_t slot, double *row, int64_t until)
{
    const int64_t applied = table->applied[slot];
    /* The whole row is about to be read anyway, and it comes much faster in order. */
    if (until - applied > table->size / 64)
        for (int64_t column = 0; column < table->size; column += CACHE_LINE_VALUES)
            __builtin_prefetch(row + column, 0, 2);
    pc_job_kernels(table->job)
        ->pairs->merge_columns(table->rule, table->updates + applied, until - applied,
                               table->clusters->weights[slot], row);
}

/* Where all others are infinitely far, the diagonal and the empty slots tie with them. */
static int64_t first_other(const pc_clusters *clusters, int64_t slot)
{
    int64_t other = 0;
    while (other == slot || clusters->names[other] == PC_NO_NAME)
        other++;
    return other;
}

struct searching {
    const pc_table *table;
    const int32_t *slots;
    pc_entry *nearest;
};

static void search_rows(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const struct searching *searching = context;
    const pc_table *table = searching->table;
    const pc_pairs_kernels *kernels = pc_job_kernels(table->job)->pairs;
    for (int64_t i = first; i < end; i++) {
        const int32_t slot = searching->slots[i];
        searching->nearest[i] = (pc_entry){0, 0};
        if (is_own(table, slot)) {
            double *row = pc_table_row(table, slot);
            catch_up(table, slot, row, table->update_count);
            int64_t other = kernels->first_least(row, pc_round_up(table->size, PC_ROW_MULTIPLE));
            if (row[other] == INFINITY)
                other = first_other(table->clusters, slot);
            searching->nearest[i] = (pc_entry){row[other], table->clusters->names[other]};
        }
        table->applied[slot] = (int32_t)table->update_count;
    }
}

static void find_nearest(void *state, const int32_t *slots, int64_t count, pc_entry *nearest)
{
    const pc_table *table = state;
    pc_parallel(table->job, NULL, count, VALUES_PER_TASK / table->size, search_rows,
                &(struct searching){table, slots, nearest});
    pc_share(table->job, nearest, 2 * count);
}

static pc_update update_of(const pc_table *table, pc_pair pair)
{
    const pc_clusters *clusters = table->clusters;
    if (table->rule == PC_UPDATE_WARD)
        return (pc_update){pair.kept, pair.gone, clusters->weights[pair.kept],
                           clusters->weights[pair.gone], pair.cost};
    const double a = pc_clusters_share(clusters, pair.kept, pair.gone);
    const double b = pc_clusters_share(clusters, pair.gone, pair.kept);
    return (pc_update){pair.kept, pair.gone, a, b,
                       pc_has_centers(clusters->linkage) ? a * b * pair.cost : 0};
}

/* A stretch of the updates, with the rows that go, wherever they now lie. */
struct merging {
    const pc_table *table;
    int64_t first;
    int64_t count;
    double **gone_rows;
};

static void merge_rows(void *context, int64_t first, int64_t end, int worker)
{
    const struct merging *merging = context;
    const pc_table *table = merging->table;
    struct pc_table_view *view = &table->views[worker];
    for (int64_t turn = merging->first + first; turn < merging->first + end; turn++) {
        const pc_update *update = &table->updates[turn];
        if (is_own(table, update->kept)) {
            double *kept = pc_table_row(table, update->kept);
            double *gone = merging->gone_rows[turn - merging->first];
            catch_up(table, update->kept, kept, turn);
            catch_up(table, update->gone, gone, turn);
            for (; view->weights != NULL && view->applied < turn; view->applied++)
                view->weights[table->updates[view->applied].kept] +=
                    table->updates[view->applied].b;
            pc_job_kernels(table->job)
                ->pairs->merge_rows(table->rule, update, view->weights, table->size, kept, gone);
        }
        table->applied[update->kept] = (int32_t)turn + 1;
    }
}

/* Sends each row that goes to the owner of the row that it joins. Returns the block that came. */
static double *fetch_gone_rows(const struct merging *merging)
{
    const pc_table *table = merging->table;
    pc_job *job = table->job;
    const pc_update *updates = table->updates + merging->first;
    int64_t *sends = pc_alloc_zero(job, 2 * (job->ranks + 1), sizeof *sends);
    int64_t *receipts = sends + job->ranks + 1;
    for (int64_t i = 0; i < merging->count; i++) {
        const int from = pc_table_owner(table, updates[i].gone);
        const int to = pc_table_owner(table, updates[i].kept);
        sends[to] += from == job->rank && to != from;
        receipts[from] += to == job->rank && to != from;
    }
    /* These are ends at first, and become starts as rows take their places from the back. */
    for (int rank = 1; rank <= job->ranks; rank++) {
        sends[rank] += sends[rank - 1];
        receipts[rank] += receipts[rank - 1];
    }
    const size_t row_size = (size_t)table->size * sizeof(double);
    double *leaving = pc_alloc(job, sends[job->ranks], row_size);
    int64_t *places = pc_alloc(job, merging->count, sizeof *places);
    for (int64_t i = 0; i < merging->count; i++) {
        const int from = pc_table_owner(table, updates[i].gone);
        const int to = pc_table_owner(table, updates[i].kept);
        if (from == job->rank && to != from)
            memcpy(leaving + --sends[to] * table->size, merging->gone_rows[i], row_size);
        places[i] = to == job->rank && to != from ? --receipts[from] : -1;
    }
    double *arrived = pc_exchange(job, leaving, sends, receipts, row_size);
    for (int64_t i = 0; i < merging->count; i++)
        if (places[i] >= 0)
            merging->gone_rows[i] = arrived + places[i] * table->size;
    pc_free(job, places);
    pc_free(job, leaving);
    pc_free(job, sends);
    return arrived;
}

static void merge_stretch(struct merging *merging)
{
    const pc_table *table = merging->table;
    bool crosses_ranks = false;
    for (int64_t i = 0; i < merging->count; i++) {
        const pc_update *update = &table->updates[merging->first + i];
        crosses_ranks |= pc_table_owner(table, update->gone) != pc_table_owner(table, update->kept);
        merging->gone_rows[i] =
            is_own(table, update->gone) ? pc_table_row(table, update->gone) : NULL;
    }
    double *arrived = crosses_ranks ? fetch_gone_rows(merging) : NULL;
    pc_parallel(table->job, NULL, merging->count, VALUES_PER_TASK / table->size, merge_rows,
                merging);
    pc_free(table->job, arrived);
}

static void merge(void *state, const pc_pair *pairs, int64_t count)
{
    pc_table *table = state;
    struct merging merging = {table, table->update_count, 0,
                              pc_alloc(table->job, count, sizeof(double *))};
    for (int64_t i = 0; i < count; i++)
        table->updates[table->update_count++] = update_of(table, pairs[i]);
    const int64_t most = pc_divide_up(MOST_VALUES_IN_TRANSIT, table->size) * table->job->ranks;
    for (; merging.first < table->update_count; merging.first += merging.count) {
        merging.count = pc_min(most, table->update_count - merging.first);
        merge_stretch(&merging);
    }
    pc_free(table->job, merging.gone_rows);
}

pc_store pc_table_store(pc_table *table)
{
    return (pc_store){table, find_nearest, merge, 1, true, table->units};
}
