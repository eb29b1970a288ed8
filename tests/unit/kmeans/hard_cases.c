/* Inputs that break other k-means. */
#include "support/sample.h"

static pc_kmeans_options wanting(int64_t clusters, const double *centers)
{
    pc_kmeans_options options = pc_kmeans_defaults();
    options.clusters = clusters;
    options.centers = centers;
    return options;
}

static pc_result *solved(const struct team *team, struct sample sample, pc_kmeans_options options)
{
    const struct share share = deal(team, &sample, DEAL_EVENLY);
    pc_result *result = NULL;
    REQUIRE_OK(pc_kmeans_solve(share.dataset, &options, &result));
    pc_dataset_destroy(share.dataset);
    return result;
}

/* These two destroy the result. */
static void expect_two_centers(pc_result *result, double low, double high, double tolerance)
{
    const double *centers = pc_result_centers(result);
    EXPECT_NEAR(pc_lesser(centers[0], centers[1]), low, tolerance);
    EXPECT_NEAR(pc_greater(centers[0], centers[1]), high, tolerance);
    pc_result_destroy(result);
}

static void expect_clusters(pc_result *result, int64_t in_use, double inertia)
{
    EXPECT(pc_result_converged(result));
    EXPECT_EQ(pc_result_clusters_in_use(result), in_use);
    EXPECT_NEAR(pc_result_inertia(result), inertia, 1e-12);
    pc_result_destroy(result);
}

static void small_cases(const struct team *team)
{
    const double talk[] = {41, 42, 43, 101, 102, 103};
    expect_two_centers(solved(team, sample_of(talk, 6, 1), wanting(2, talk)), 42, 102, 0);
    const double one_falls_empty[] = {0, 1000};
    expect_two_centers(solved(team, sample_of(talk, 6, 1), wanting(2, one_falls_empty)), 42, 102,
                       0);

    struct sample close = sample_of((const double[]){-1.0001, -0.9999, 0.9999, 1.0001}, 4, 1);
    round_to_floats(&close);
    expect_clusters(solved(team, close, wanting(2, NULL)), 2, 4.0013e-8);
    struct sample far = sample_of((const double[]){-10001, -10000, 10000, 10001}, 4, 1);
    round_to_floats(&far);
    expect_clusters(solved(team, far, wanting(4, far.values)), 4, 0);

    struct sample weighted = sample_of((const double[]){1, 1, 5, 5, 100, 100}, 6, 1);
    weighted.weights = (const double[]){1e8, 1e8, 1e8, 1e8, 1e-8, 1e-8};
    expect_two_centers(solved(team, weighted, wanting(2, NULL)), 1, 5, 1e-12);
}

static void few_distinct_points(const struct team *team)
{
    struct sample six = sample_of((const double[]){1, 2, 1, 2, 3, 1, 7, 0, -2, 5, 4, 4}, 6, 2);
    const pc_metric metrics[] = {PC_EUCLIDEAN, PC_MANHATTAN, PC_COSINE};
    for (int64_t i = 0; i < 9; i++) {
        pc_kmeans_options options = wanting(6, NULL);
        options.start = i % 3;
        six.metric = metrics[i / 3];
        expect_clusters(solved(team, six, options), 5, 0);
        options.clusters = 2;
        expect_clusters(solved(team, grid_sample(1, 249, 1, 2), options), 2, 0);
    }
}

static void long_float_sum(const struct team *team)
{
    const int64_t count = 1 << 24;
    float *values = test_alloc(count, sizeof *values);
    for (int64_t i = 0; i < count; i++)
        values[i] = team->rank == 0 ? 1 : 3;
    pc_dataset *points = NULL;
    pc_result *result = NULL;
    const pc_kmeans_options options = wanting(1, (const double[]){1});
    REQUIRE_OK(pc_dataset_wrap(team->comm, PC_F32, values, count, 1, &points));
    REQUIRE_OK(pc_kmeans_solve(points, &options, &result));
    EXPECT(pc_result_centers(result)[0] == 2);
    pc_result_destroy(result);
    pc_dataset_destroy(points);
}

static void expect_refusal(const struct team *team, struct sample sample, int64_t clusters,
                           pc_status status, const char *words)
{
    const struct share share = deal(team, &sample, DEAL_ALL_TO_LAST);
    const pc_kmeans_options options = wanting(clusters, NULL);
    pc_result *result = NULL;
    EXPECT_ERROR(pc_kmeans_solve(share.dataset, &options, &result), status, words);
    pc_dataset_destroy(share.dataset);
}

static void refusals(const struct team *team)
{
    struct sample sample = uniform_sample(1, 5, 2);
    expect_refusal(team, sample, 6, PC_ERROR_ARGUMENT,
                   "6 clusters are wanted, but there are only 5");
    expect_refusal(team, sample, 0, PC_ERROR_ARGUMENT, "clusters");
    expect_refusal(team, sample, 1 + team->rank, PC_ERROR_ARGUMENT, "clusters");
    expect_refusal(team, uniform_sample(1, 0, 2), 1, PC_ERROR_DATA, "has none");
    expect_refusal(team, sample_of((const double[]){1e164}, 1, 1), 1, PC_ERROR_DATA, "overflow");
    expect_refusal(team, sample_of((const double[]){1e-170}, 1, 1), 1, PC_ERROR_DATA, "vanish");
    sample.box = (const double[]){1, 1};
    expect_refusal(team, sample, 2, PC_ERROR_ARGUMENT, "periodic");
    sample.box = NULL;
    sample.metric = PC_COSINE;
    sample.values[2] = sample.values[3] = 0;
    expect_refusal(team, sample, 2, PC_ERROR_DATA, "row 1 (rank 2)");
    sample.metric = PC_EUCLIDEAN;
    sample.values[3] = NAN;
    expect_refusal(team, sample, 2, PC_ERROR_DATA, "row 1 (rank 2), column 1 is NaN");
    sample.masked = (const uint8_t[]){0, 1, 0, 0, 0};
    expect_clusters(solved(team, sample, wanting(4, NULL)), 4, 0);
}

static void stays_within_its_memory(const struct team *team)
{
    const int64_t count = 200000;
    const int64_t fixed_bytes = 1 << 20; /* the centres and a thread's scratch */
    REQUIRE_OK(pc_comm_set_threads(team->comm, 1));
    for (int64_t i = 0; i < 4; i++) {
        struct sample sample = blob_sample(1, count, i % 2 ? 24 : 2, 20, 0.3);
        round_to_floats(&sample);
        sample.metric = i / 2 ? PC_MANHATTAN : PC_EUCLIDEAN;
        REQUIRE_OK(
            pc_comm_set_memory_budget(team->comm, count * (2 * sample.dims + 32) + fixed_bytes));
        pc_kmeans_options options = wanting(20, NULL);
        options.max_iterations = 2;
        pc_result *result = solved(team, sample, options);
        EXPECT_EQ(pc_result_clusters_in_use(result), 20);
        pc_result_destroy(result);
    }
}

int main(void)
{
    const struct test tests[] = {TEST(small_cases, 3), TEST(few_distinct_points, 3),
                                 TEST(long_float_sum, 2), TEST(refusals, 3),
                                 TEST(stays_within_its_memory, 1)};
    return run_tests("k-means hard cases", tests, PC_LENGTH(tests));
}
