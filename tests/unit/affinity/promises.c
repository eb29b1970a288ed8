/* Affinity propagation keeps the promises that all solves make. */
#include "support/promises.h"

static pc_status solve(const struct share *share, const void *options, pc_result **result)
{
    pc_affinity_options own = *(const pc_affinity_options *)options;
    own.preferences = share_of(share, own.preferences, sizeof(double));
    return pc_affinity_solve(share->dataset, &own, result);
}

static void digest(const struct share *share, const pc_result *result, struct digest *digest)
{
    const double figures[] = {pc_result_net_similarity(result), pc_result_preference(result),
                              pc_result_damping(result)};
    digest_common(digest, figures, PC_LENGTH(figures), sizeof *figures);
    digest_common(digest, pc_result_exemplars(result), pc_result_clusters(result), sizeof(int64_t));
    for (int64_t i = 0; share->sample->masked == NULL && i < share->count; i++)
        EXPECT(pc_result_labels(result)[i] >= 0);
}

static pc_affinity_options brief(void)
{
    pc_affinity_options options = pc_affinity_defaults();
    options.damping = 0.7;
    options.stable_iterations = 10;
    options.max_iterations = 60;
    return options;
}

static void add_weights_and_mask(struct sample *sample)
{
    double *weights = uniform_sample(2, sample->count, 1).values;
    uint8_t *masked = test_alloc(sample->count, 1);
    for (int64_t i = 0; i < sample->count; i++) {
        weights[i] *= i % 11 != 0;
        masked[i] = i % 13 == 5;
    }
    sample->weights = weights;
    sample->masked = masked;
}

static void same_bits_from_points(const struct team *team)
{
    (void)team;
    pc_affinity_options options = brief();
    const struct subject subject = {solve, &options, digest};
    struct sample sampled_median = blob_sample(1, 2200, 2, 30, 0.1);
    expect_same_bits(&sampled_median, &subject);

    struct sample wide = blob_sample(2, 600, 40, 8, 1);
    round_to_floats(&wide);
    wide.metric = PC_COSINE;
    add_weights_and_mask(&wide);
    expect_same_bits(&wide, &subject);

    struct sample tied = grid_sample(3, 400, 5, 4);
    tied.metric = PC_MANHATTAN;
    tied.box = (const double[]){4, 4, 0, 3, 4};
    options.preference_rule = PC_PREFERENCE_MEAN;
    expect_same_bits(&tied, &subject);

    options = brief();
    options.clusters = 5;
    struct sample searched = uniform_sample(4, 90, 3);
    expect_same_bits(&searched, &subject);
}

static struct sample sparse_matrix(int64_t count)
{
    const struct sample points = grid_sample(5, count, 2, 12);
    struct sample matrix = distance_matrix(&points);
    for (int64_t i = 0; i < count * count; i++)
        matrix.values[i] = matrix.values[i] < 4 ? matrix.values[i] : INFINITY;
    matrix.sparse = true;
    return matrix;
}

static void same_bits_from_matrices(const struct team *team)
{
    (void)team;
    pc_affinity_options options = brief();
    const struct subject subject = {solve, &options, digest};
    struct sample matrix = sparse_matrix(150);
    add_weights_and_mask(&matrix);
    expect_same_bits(&matrix, &subject);

    matrix.sparse = false;
    options.preference_rule = PC_PREFERENCE_MEAN;
    expect_same_bits(&matrix, &subject);

    options = brief();
    double *preferences = uniform_sample(6, matrix.count, 1).values;
    for (int64_t i = 0; i < matrix.count; i++)
        preferences[i] -= 5;
    options.preferences = preferences;
    expect_same_bits(&matrix, &subject);
}

static void survives_faults(const struct team *team)
{
    pc_affinity_options options = brief();
    options.damping = 0.5;
    options.stable_iterations = 4;
    options.max_iterations = 12;
    const struct subject subject = {solve, &options, digest};
    const struct sample samples[] = {blob_sample(7, 40, 2, 2, 0.1), blob_sample(8, 45, 20, 3, 0.2),
                                     sparse_matrix(30)};
    for (int64_t i = 0; i < PC_LENGTH(samples); i++)
        expect_to_survive_faults(team, &samples[i], &subject);
}

int main(void)
{
    const struct test tests[] = {TEST(same_bits_from_points, SAME_BITS_RANKS),
                                 TEST(same_bits_from_matrices, SAME_BITS_RANKS),
                                 TEST(survives_faults, FAULT_RANKS)};
    return run_tests("affinity promises", tests, PC_LENGTH(tests));
}
