#include "spread/centroids.h"

#include <stdatomic.h>

#include "data/blocks.h"
#include "parallel/exchange.h"

/* A group's record holds these counts, then its weight's limbs, then its coordinates'. */
enum { MEMBERS, ARRIVALS, WEIGHT };

enum { SMALL_TABLE = 1 << 15, VALUES_PER_TASK = 1 << 14 };

struct pc_centroids {
    pc_job *job;
    const pc_row_kernels *kernels;
    int64_t dims;
    int64_t groups;
    pc_fixed format;
    pc_fixed weight_format;
    int64_t record; /* its length */
    int64_t table;  /* the length of all groups' records, in whole cache lines */
    int64_t *totals;
    bool *changed;

    /* Since the last reduction. Each worker has a table, unless these would rival the data in size.
     * Then all share one, with a lock for each group. */
    int64_t *changes;
    int tables;
    atomic_bool *locks;
};

pc_centroids *pc_centroids_create(pc_job *job, const pc_points *points, const pc_survey *survey,
                                  int64_t groups)
{
    pc_centroids made = {.job = job,
                         .kernels = points->kernels->row,
                         .dims = points->norm.dims,
                         .groups = groups,
                         .format = pc_coordinate_format(survey),
                         .weight_format = pc_weight_format(survey),
                         .tables = job->threads};
    made.record = WEIGHT + made.weight_format.limbs + made.format.limbs * made.dims;
    made.table = pc_round_up(groups * made.record, 8);
    const int64_t allowance = points->rows.count * made.dims / 16 / job->threads;
    if (job->threads > 1 && made.table > pc_max(allowance, SMALL_TABLE)) {
        made.tables = 1;
        made.locks = pc_alloc_zero(job, groups, sizeof *made.locks);
    }
    made.totals = pc_alloc_zero(job, made.table, sizeof *made.totals);
    made.changes = pc_alloc_zero(job, made.tables * made.table, sizeof *made.changes);
    made.changed = pc_alloc_zero(job, groups, sizeof *made.changed);
    return pc_duplicate(job, &made, 1, sizeof made);
}

void pc_centroids_free(pc_centroids *centroids)
{
    pc_job *job = centroids->job;
    pc_free(job, centroids->totals);
    pc_free(job, centroids->changed);
    pc_free(job, centroids->changes);
    pc_free(job, centroids->locks);
    pc_free(job, centroids);
}

void pc_centroids_clear(pc_centroids *centroids)
{
    memset(centroids->totals, 0, (size_t)centroids->table * sizeof *centroids->totals);
}

/* A negative weight takes the point out. */
static void add_to_group(pc_centroids *centroids, int worker, const double *point, double weight,
                         int64_t group)
{
    atomic_bool *lock = centroids->locks ? &centroids->locks[group] : NULL;
    int64_t *record =
        centroids->changes + (lock ? 0 : worker) * centroids->table + group * centroids->record;
    while (lock != NULL && atomic_exchange_explicit(lock, true, memory_order_acquire))
        continue;
    record[MEMBERS] += weight > 0 ? 1 : -1;
    record[ARRIVALS] += weight > 0;
    pc_fixed_add(&centroids->weight_format, weight, record + WEIGHT, 1);
    centroids->kernels->accumulate(&centroids->format, point, centroids->dims, weight,
                                   record + WEIGHT + centroids->weight_format.limbs);
    if (lock != NULL)
        atomic_store_explicit(lock, false, memory_order_release);
}

void pc_centroids_move(pc_centroids *centroids, int worker, const double *point, double weight,
                       int64_t from, int64_t to)
{
    if (weight > 0 && from >= 0)
        add_to_group(centroids, worker, point, -weight, from);
    if (weight > 0 && to >= 0)
        add_to_group(centroids, worker, point, weight, to);
}

struct adding {
    pc_centroids *centroids;
    const pc_rows *rows;
    const int32_t *groups;
};

static void add_block(void *context, const double *block, int64_t first, int64_t count, int worker)
{
    const struct adding *adding = context;
    for (int64_t i = 0; i < count; i++)
        pc_centroids_move(adding->centroids, worker, block + i * adding->centroids->dims,
                          pc_row_weight(adding->rows, first + i), PC_NO_GROUP,
                          adding->groups[first + i]);
}

void pc_centroids_add(pc_centroids *centroids, const pc_points *points, const int32_t *groups)
{
    pc_for_blocks(centroids->job, points, add_block,
                  &(struct adding){centroids, &points->rows, groups});
}

/* Adds a record of changes to `sum` and zeroes it, unless no point has touched it. */
static bool drain(int64_t *restrict changes, int64_t *restrict sum, int64_t length)
{
    if (changes[MEMBERS] == 0 && changes[ARRIVALS] == 0)
        return false;
    for (int64_t i = 0; i < length; i++) {
        sum[i] += changes[i];
        changes[i] = 0;
    }
    return true;
}

static void merge_workers(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const pc_centroids *centroids = context;
    for (int64_t group = first; group < end; group++) {
        int64_t *merged = centroids->changes + group * centroids->record;
        for (int table = 1; table < centroids->tables; table++)
            drain(merged + table * centroids->table, merged, centroids->record);
    }
}

static void apply_changes(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const pc_centroids *centroids = context;
    for (int64_t group = first; group < end; group++) {
        const int64_t start = group * centroids->record;
        centroids->totals[start + ARRIVALS] = 0;
        centroids->changed[group] =
            drain(centroids->changes + start, centroids->totals + start, centroids->record);
    }
}

int64_t pc_centroids_reduce(pc_centroids *centroids)
{
    pc_job *job = centroids->job;
    const int64_t grain = VALUES_PER_TASK / centroids->record;
    if (centroids->tables > 1)
        pc_parallel(job, NULL, centroids->groups, grain, merge_workers, centroids);
    pc_reduce(job, PC_SUM, centroids->changes, centroids->table);
    pc_parallel(job, NULL, centroids->groups, grain, apply_changes, centroids);
    int64_t arrivals = 0;
    for (int64_t group = 0; group < centroids->groups; group++)
        arrivals += centroids->totals[group * centroids->record + ARRIVALS];
    return arrivals;
}

static const int64_t *record_of(const pc_centroids *centroids, int64_t group)
{
    return centroids->totals + group * centroids->record;
}

int64_t pc_centroids_members(const pc_centroids *centroids, int64_t group)
{
    return record_of(centroids, group)[MEMBERS];
}

double pc_centroids_weight(const pc_centroids *centroids, int64_t group)
{
    return pc_fixed_value(&centroids->weight_format, record_of(centroids, group) + WEIGHT, 1).high;
}

bool pc_centroids_changed(const pc_centroids *centroids, int64_t group)
{
    return centroids->changed[group];
}

/* Returns the weight. */
static double divide_record(const pc_centroids *centroids, const int64_t *record, double *mean)
{
    const pc_wide weight = pc_fixed_value(&centroids->weight_format, record + WEIGHT, 1);
    const int64_t *sums = record + WEIGHT + centroids->weight_format.limbs;
    for (int64_t axis = 0; axis < centroids->dims; axis++)
        mean[axis] = pc_wide_divide(
            pc_fixed_value(&centroids->format, sums + axis, centroids->dims), weight);
    return weight.high;
}

bool pc_centroids_mean(const pc_centroids *centroids, int64_t group, double *mean)
{
    if (pc_centroids_members(centroids, group) == 0)
        return false;
    divide_record(centroids, record_of(centroids, group), mean);
    return true;
}

double pc_centroids_overall_mean(const pc_centroids *centroids, double *mean)
{
    int64_t *all = pc_alloc_zero(centroids->job, centroids->record, sizeof *all);
    for (int64_t group = 0; group < centroids->groups; group++)
        for (int64_t i = 0; i < centroids->record; i++)
            all[i] += record_of(centroids, group)[i];
    const double weight = divide_record(centroids, all, mean);
    pc_free(centroids->job, all);
    return weight;
}

struct averaging {
    const pc_centroids *centroids;
    double *means;
};

static void average_groups(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const struct averaging *averaging = context;
    for (int64_t group = first; group < end; group++)
        pc_centroids_mean(averaging->centroids, group,
                          averaging->means + group * averaging->centroids->dims);
}

void pc_centroids_means(const pc_centroids *centroids, double *means)
{
    pc_parallel(centroids->job, NULL, centroids->groups, VALUES_PER_TASK / centroids->record,
                average_groups, &(struct averaging){centroids, means});
}
