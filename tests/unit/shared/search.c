/* Whatever the engine, a search finds exactly what a double loop does. */
#include "search/search.h"
#include "shared/levels.h"
#include "shared/terrain.h"
#include "spread/duplicates.h"

struct trial {
    uint64_t state;
    const pc_kernels *kernels;
    struct sample sample; /* the references, and then new points */
    int64_t count;
    int batch;
    pc_points references;
    pc_points measure; /* the same with the fastest kernels, for the double loop */
    const double *rows;
    const double *biases;
    const int64_t *labels;
};

#define ONE_OF(state, choices) (choices)[random_below(state, PC_LENGTH(choices))]

static double key_of(const struct trial *trial, const pc_query *query, int64_t reference,
                     double *distance)
{
    *distance =
        pc_distance(&trial->measure, query->point, trial->rows + reference * trial->sample.dims);
    return *distance + (trial->biases ? query->bias_factor * trial->biases[reference] : 0);
}

static int64_t label_of(const struct trial *trial, int64_t reference)
{
    return trial->labels ? trial->labels[reference] : trial->references.rows.ids[reference];
}

static pc_found double_loop(pc_job *job, const struct trial *trial, const pc_query *query)
{
    pc_found found = {pc_alloc(job, trial->count, sizeof(pc_entry)), 0};
    for (int64_t i = 0; i < trial->count; i++) {
        double distance = 0;
        if (key_of(trial, query, i, &distance) <= query->threshold &&
            label_of(trial, i) != query->excluded)
            found.entries[found.count++] = (pc_entry){distance, trial->references.rows.ids[i]};
    }
    pc_sort(found.entries, found.count);
    if (query->wanted > 0)
        found.count = pc_min(found.count, query->wanted);
    return found;
}

/* A finite threshold is some reference's very key, so that a bound one bit too high shows. */
static void vary_query(struct trial *trial, pc_query *query)
{
    static const int64_t wanted[] = {0, 0, 1, 1, 2, 10, 24, 25, 100};
    uint64_t *state = &trial->state;
    query->wanted = trial->biases ? 0 : ONE_OF(state, wanted);
    query->bias_factor = (double)random_below(state, 3) * 0.7;
    if (trial->count == 0)
        return;
    if (random_below(state, 2))
        query->excluded = label_of(trial, random_below(state, trial->count));
    const int draws = random_below(state, 4) > (query->wanted ? 2 : 0) ? 8 : 0;
    for (int draw = 0; draw < draws; draw++) {
        double distance = 0;
        query->threshold = fmin(query->threshold,
                                key_of(trial, query, random_below(state, trial->count), &distance));
    }
}

static void check_batch(pc_job *job, struct trial *trial, const pc_points *all,
                        pc_search_index *const indexes[3])
{
    pc_searcher *searcher = pc_searchers_create(job, &all->norm)[0];
    const int64_t first = trial->count - pc_min(trial->count, (trial->batch + 1) / 2);
    pc_query *queries = pc_search_queries(searcher, all, NULL, first, trial->batch);
    pc_found wanted[PC_BATCH];
    for (int i = 0; i < trial->batch; i++) {
        vary_query(trial, &queries[i]);
        wanted[i] = double_loop(job, trial, &queries[i]);
    }
    for (int engine = 0; engine < 3; engine++) {
        pc_query *fresh = pc_duplicate(job, queries, trial->batch, sizeof *queries);
        const pc_found *found = pc_search_nearest(searcher, indexes[engine], fresh, trial->batch);
        for (int i = 0; i < trial->batch; i++)
            EXPECT_MSG(found[i].count == wanted[i].count &&
                           (found[i].count == 0 ||
                            memcmp((const void *)found[i].entries, (const void *)wanted[i].entries,
                                   (size_t)found[i].count * sizeof(pc_entry)) == 0),
                       "engine %d, query %d: %" PRId64 " found, %" PRId64 " wanted", engine, i,
                       found[i].count, wanted[i].count);
    }
}

/* Of both signs, and as large as the distances. */
static const double *make_biases(pc_job *job, struct trial *trial)
{
    double *biases = pc_alloc(job, trial->count, sizeof *biases);
    for (int64_t i = 0; i < trial->count; i++)
        biases[i] = random_normal(&trial->state) *
                    pc_distance(&trial->measure, trial->rows, trial->rows + i * trial->sample.dims);
    return biases;
}

/* Half follow the spatial order, so that whole subtrees share a label. */
static const int64_t *make_labels(pc_job *job, const struct trial *trial)
{
    const int32_t *order = pc_spatial_order(job, &trial->references);
    int64_t *labels = pc_alloc(job, trial->count, sizeof *labels);
    for (int64_t i = 0; i < trial->count; i++)
        labels[order[i]] = 2 * i < trial->count ? i / 300 : i % 3;
    return labels;
}

static void run_trial(pc_job *job, void *argument)
{
    struct trial *trial = argument;
    const pc_points all = view_rows(job, &trial->sample, 0, trial->sample.count, trial->kernels);
    int64_t *ids = pc_alloc(job, trial->count, sizeof *ids);
    for (int64_t i = 0; i < trial->count; i++)
        ids[i] = i * 7919 % 10007 << 31;
    trial->rows = pc_points_pack(job, &all, PC_F64);
    trial->references = view_rows(job, &trial->sample, 0, trial->count, trial->kernels);
    trial->references.rows.ids = ids;
    trial->measure = trial->references;
    trial->measure.kernels = pc_job_kernels(job);

    pc_search_index *indexes[3];
    const double queries = random_below(&trial->state, 4) ? 1e6 : 1;
    for (int engine = 0; engine < 3; engine++)
        indexes[engine] =
            pc_search_build(job, &trial->references, (pc_search_plan){queries, 5, engine});
    check_batch(job, trial, &all, indexes);
    trial->labels = make_labels(job, trial);
    for (int engine = 0; engine < 3; engine++)
        pc_search_set_labels(job, indexes[engine], trial->labels);
    check_batch(job, trial, &all, indexes);
    trial->biases = make_biases(job, trial);
    for (int engine = 0; engine < 3; engine++)
        pc_search_set_biases(job, indexes[engine], trial->biases);
    check_batch(job, trial, &all, indexes);
    for (int engine = 0; engine < 3; engine++)
        pc_search_free(job, indexes[engine]);
}

static void searches_equal_a_double_loop(const struct team *team)
{
    static const int64_t counts[] = {0, 1, 2, 7, 15, 16, 17, 31, 32, 33, 255, 257, 600, 1025, 2500};
    static const int64_t dims[] = {1, 2, 3, 4, 5, 8, 11, 12, 16, 17, 25, 33, 70};
    static const int batches[] = {1, 5, 6, 7, 8, 9, 17, 33};
    const struct levels levels = levels_here();
    for (int number = 0; number < 600; number++) {
        struct trial trial = {.state = (uint64_t)number};
        uint64_t *state = &trial.state;
        const pc_metric metric = (pc_metric)random_below(state, PC_COSINE + 1);
        const bool periodic = metric != PC_COSINE && random_below(state, 3) == 0;
        trial.count = counts[number / TERRAINS % PC_LENGTH(counts)];
        /* The first levels are slow, and small cases show their shapes well enough. */
        const int level = trial.count > 300 ? levels.count - 1 : random_below(state, levels.count);
        trial.kernels = &levels.kernels[level];
        trial.batch = number % 47 == 0 ? PC_BATCH : ONE_OF(state, batches);
        trial.sample = terrain_sample(number % TERRAINS, *state, trial.count + trial.batch,
                                      ONE_OF(state, dims), periodic);
        trial.sample.metric = metric;
        describe_case("case %d, %" PRId64 " x %" PRId64 ", metric %d, periodic %d", number,
                      trial.count, trial.sample.dims, metric, periodic);
        RUN_JOB(team, run_trial, &trial);
        free_test_memory();
    }
}

static void check_first_copies(pc_job *job, void *argument)
{
    const struct sample *sample = argument;
    const pc_points points = view_rows(job, sample, 0, sample->count, pc_job_kernels(job));
    const int32_t *firsts = pc_first_copies(job, &points);
    for (int64_t row = 0; row < sample->count; row++) {
        int64_t first = 0;
        while (plain_distance(sample, row_of(sample, first), row_of(sample, row)) > 0)
            first++;
        EXPECT_EQ(firsts[row], first);
    }
}

static void duplicates_name_their_first_copy(const struct team *team)
{
    for (int64_t count = 0; count < 2000; count = 3 * count + 1) {
        struct sample sample = grid_sample(1, count, 4, 4);
        for (int64_t i = 0; i < count * sample.dims; i += 3)
            sample.values[i] = sample.values[i] == 0 ? -0.0 : sample.values[i];
        RUN_JOB(team, check_first_copies, &sample);
        sample.box = (const double[]){2, 0, 3, 0};
        RUN_JOB(team, check_first_copies, &sample);
    }
}

int main(void)
{
    const struct test tests[] = {TEST(searches_equal_a_double_loop, 1),
                                 TEST(duplicates_name_their_first_copy, 1)};
    return run_tests("search", tests, PC_LENGTH(tests));
}
