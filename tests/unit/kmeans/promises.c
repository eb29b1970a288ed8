/* k-means, and the measures of its labels, keep the promises that all solves make. */
#include "support/promises.h"

static pc_status solve(const struct share *share, const void *options, pc_result **result)
{
    return pc_kmeans_solve(share->dataset, options, result);
}

static void digest(const struct share *share, const pc_result *result, struct digest *digest)
{
    (void)share;
    digest_common(digest, &(double){pc_result_inertia(result)}, 1, sizeof(double));
}

static double scores[2];

static pc_status solve_and_judge(const struct share *share, const void *options, pc_result **result)
{
    pc_status status = solve(share, options, result);
    const int64_t *labels = pc_result_labels(*result);
    if (status == PC_OK)
        status = pc_quality_silhouette(share->dataset, labels, 200, 1, &scores[0]);
    if (status == PC_OK)
        status = pc_quality_davies_bouldin(share->dataset, labels, &scores[1]);
    if (status != PC_OK) {
        pc_result_destroy(*result);
        *result = NULL;
    }
    return status;
}

static void digest_scores(const struct share *share, const pc_result *result, struct digest *digest)
{
    (void)share;
    (void)result;
    digest_common(digest, scores, PC_LENGTH(scores), sizeof *scores);
}

static const pc_metric metrics[] = {PC_EUCLIDEAN, PC_MANHATTAN, PC_COSINE};

static void same_bits(const struct team *team)
{
    (void)team;
    pc_kmeans_options options = pc_kmeans_defaults();
    options.max_iterations = 4;
    options.clusters = 5;
    for (int64_t i = 0; i < 9; i++) {
        struct sample sample = i % 2 ? grid_sample(1, 400, 3, 4) : blob_sample(2, 400, 20, 7, 1);
        sample.metric = metrics[i / 3];
        for (int64_t j = 0; j < sample.count * sample.dims; j++)
            sample.values[j] += 1;
        sample.weights = i % 4 ? NULL : grid_sample(3, sample.count, 1, 4).values;
        options.start = i % 3;
        options.restarts = i == 2 ? 3 : 1;
        expect_same_bits(&sample, &(struct subject){solve, &options, digest});
    }
    struct sample grouped = blob_sample(4, 9000, 64, 20, 1);
    round_to_floats(&grouped);
    options.clusters = 70;
    options.start = PC_START_PARALLEL;
    expect_same_bits(&grouped, &(struct subject){solve_and_judge, &options, digest_scores});
}

static void survives_faults(const struct team *team)
{
    pc_kmeans_options options = pc_kmeans_defaults();
    options.max_iterations = 2;
    options.clusters = 2;
    for (options.start = 0; options.start < 3; options.start++) {
        struct sample sample = blob_sample(5, 14, options.start == 1 ? 2 : 13, 2, 0.5);
        sample.metric = metrics[options.start];
        expect_to_survive_faults(team, &sample, &(struct subject){solve, &options, digest});
    }
    const struct sample sample = blob_sample(6, 14, 2, 2, 0.5);
    options.start = PC_START_RANDOM;
    options.restarts = 2;
    expect_to_survive_faults(team, &sample,
                             &(struct subject){solve_and_judge, &options, digest_scores});
}

int main(void)
{
    const struct test tests[] = {TEST(same_bits, SAME_BITS_RANKS),
                                 TEST(survives_faults, FAULT_RANKS)};
    return run_tests("k-means promises", tests, PC_LENGTH(tests));
}
