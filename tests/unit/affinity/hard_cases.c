/* Inputs on which affinity propagation is known to go wrong, and its own options. */
#include "support/sample.h"

struct clustering {
    int64_t clusters;
    const int64_t *labels; /* for the whole sample */
    const int64_t *exemplars;
    pc_ending ending;
    bool converged;
    int64_t iterations;
    double preference;
    double damping;
    double net_similarity;
};

static struct clustering cluster(const struct team *team, const struct sample *sample,
                                 const pc_affinity_options *options)
{
    const struct share share = deal(team, sample, DEAL_EVENLY);
    pc_result *result = NULL;
    REQUIRE_OK(pc_affinity_solve(share.dataset, options, &result));
    const struct clustering clustering = {
        pc_result_clusters(result),
        whole_of(&share, pc_result_labels(result), sizeof(int64_t)),
        test_copy(pc_result_exemplars(result), pc_result_clusters(result), sizeof(int64_t)),
        pc_result_ending(result),
        pc_result_converged(result),
        pc_result_iterations(result),
        pc_result_preference(result),
        pc_result_damping(result),
        pc_result_net_similarity(result)};
    pc_result_destroy(result);
    pc_dataset_destroy(share.dataset);
    return clustering;
}

static struct clustering cluster_at(const struct team *team, const struct sample *sample,
                                    double preference)
{
    pc_affinity_options options = pc_affinity_defaults();
    options.preference = preference;
    return cluster(team, sample, &options);
}

static struct sample similarities(int64_t count, double everywhere)
{
    struct sample matrix = uniform_sample(0, count, count);
    for (int64_t i = 0; i < count * count; i++)
        matrix.values[i] = everywhere;
    matrix.kind = PC_SIMILARITIES;
    return matrix;
}

static struct sample checkerboard(int64_t count, int64_t side)
{
    struct sample sample = uniform_sample(0, count, 2);
    uint64_t state = 1;
    for (int64_t i = 0; i < count; i++) {
        const int64_t site = 2 * (i % ((side * side + 1) / 2));
        const int64_t line = site / side;
        row_of(&sample, i)[0] = (double)line + 0.2 * random_normal(&state);
        row_of(&sample, i)[1] = (double)(site % side) + 0.2 * random_normal(&state);
    }
    return sample;
}

static void identical_points_are_one_cluster(const struct team *team)
{
    const struct sample sample = grid_sample(0, 8, 3, 1);
    const struct clustering found = cluster(team, &sample, NULL);
    EXPECT(found.clusters == 1 && found.exemplars[0] == 0 && found.converged);
}

static void copies_count_as_weight(const struct team *team)
{
    struct sample weighted = blob_sample(1, 60, 2, 5, 0.3);
    struct sample copied = uniform_sample(0, 100, 2);
    double *weights = test_alloc(60, sizeof *weights);
    for (int64_t i = 0; i < copied.count; i++) {
        const int64_t original = i < 60 ? i : i % 7;
        memcpy(row_of(&copied, i), row_of(&weighted, original), 2 * sizeof(double));
        weights[original]++;
    }
    weighted.weights = weights;
    const struct clustering one = cluster_at(team, &weighted, -3);
    const struct clustering other = cluster_at(team, &copied, -3);
    EXPECT(one.clusters > 1 && one.net_similarity == other.net_similarity);
    EXPECT(memcmp(one.labels, other.labels, 60 * sizeof(int64_t)) == 0);
}

static void equal_similarities(const struct team *team)
{
    const struct sample matrix = similarities(9, -1);
    const struct clustering low = cluster_at(team, &matrix, -2);
    const struct clustering high = cluster_at(team, &matrix, -0.5);
    EXPECT(low.clusters == 1 && low.converged);
    EXPECT(high.clusters == 9 && high.converged);
}

static void very_low_preferences_give_one_cluster(const struct team *team)
{
    const struct sample two = sample_of((const double[]){0, 1}, 2, 1);
    const struct clustering pair = cluster_at(team, &two, -1e12);
    EXPECT(pair.clusters == 1 && pair.labels[0] == 0 && pair.labels[1] == 0 && pair.converged);
    const struct sample board = checkerboard(500, 3);
    const struct clustering found = cluster_at(team, &board, -1e6);
    EXPECT(found.clusters == 1 && found.converged);
}

/* With few stable iterations, the messages stand still while every point is its own exemplar. */
static void an_absurd_state_is_not_convergence(const struct team *team)
{
    const struct sample board = checkerboard(500, 3);
    pc_affinity_options options = pc_affinity_defaults();
    options.preference = -700;
    options.stable_iterations = 2;
    for (options.max_iterations = 8; options.max_iterations < 200; options.max_iterations *= 2) {
        const struct clustering found = cluster(team, &board, &options);
        EXPECT_MSG(found.clusters <= 2, "%" PRId64 " clusters", found.clusters);
        EXPECT(found.converged || found.iterations == options.max_iterations);
    }
}

static void symmetric_data_converges(const struct team *team)
{
    struct sample lattice = uniform_sample(0, 100, 2);
    struct sample pairs = uniform_sample(0, 20, 1);
    for (int64_t i = 0; i < lattice.count; i++) {
        row_of(&lattice, i)[0] = floor((double)i / 10);
        row_of(&lattice, i)[1] = (double)(i % 10);
    }
    for (int64_t i = 0; i < pairs.count; i++)
        pairs.values[i] = 100 * floor((double)i / 2) + (double)(i % 2);
    const struct clustering once = cluster(team, &lattice, NULL);
    const struct clustering again = cluster(team, &lattice, NULL);
    EXPECT(once.converged && once.clusters >= 4 && once.clusters <= 12);
    EXPECT(memcmp(once.labels, again.labels, 100 * sizeof(int64_t)) == 0);

    const struct clustering paired = cluster_at(team, &pairs, -10);
    EXPECT(paired.converged);
    for (int64_t j = 0; EXPECT_EQ(paired.clusters, 10) && j < 10; j++)
        EXPECT_EQ(paired.exemplars[j], 2 * j);
}

static void an_early_limit_still_labels_every_point(const struct team *team)
{
    const struct sample board = checkerboard(300, 3);
    pc_affinity_options options = pc_affinity_defaults();
    options.max_iterations = 2;
    const struct clustering found = cluster(team, &board, &options);
    EXPECT(!found.converged && found.ending == PC_ENDED_ITERATION_LIMIT && found.iterations == 2);
    for (int64_t i = 0; i < board.count; i++)
        EXPECT(found.labels[i] >= 0 && found.labels[i] < found.clusters);
}

static void unrelated_rows_are_their_own_exemplars(const struct team *team)
{
    struct sample empty = similarities(3, -INFINITY);
    empty.sparse = true;
    const struct clustering found = cluster_at(team, &empty, -1);
    EXPECT(found.clusters == 3 && found.converged && found.net_similarity == -3);
}

static void asymmetry_and_minus_infinity_are_honoured(const struct team *team)
{
    /* Rows 1 and 2 like 0, which likes only 3. Nothing may choose 1 or 2, and 3 chooses nothing. */
    struct sample matrix = similarities(4, -INFINITY);
    row_of(&matrix, 1)[0] = row_of(&matrix, 2)[0] = -1;
    row_of(&matrix, 1)[3] = -50;
    row_of(&matrix, 0)[3] = -0.1;
    const struct clustering found = cluster_at(team, &matrix, -10);
    EXPECT(memcmp(found.labels, (const int64_t[]){0, 0, 0, 1}, 4 * sizeof(int64_t)) == 0);
    EXPECT(found.exemplars[0] == 0 && found.net_similarity == -22);
}

static void oscillation_raises_the_damping(const struct team *team)
{
    const struct sample board = checkerboard(2500, 7);
    pc_affinity_options options = pc_affinity_defaults();
    options.preference_rule = PC_PREFERENCE_MEAN;
    options.damping = 0.5;
    options.max_iterations = 300;
    const struct clustering adapted = cluster(team, &board, &options);
    EXPECT(adapted.converged && adapted.clusters == 25 && adapted.damping > 0.5);
    options.adapt_damping = 0;
    const struct clustering fixed = cluster(team, &board, &options);
    EXPECT(!fixed.converged && fixed.damping == 0.5);
}

static void a_search_finds_the_wanted_count(const struct team *team)
{
    const struct sample sample = blob_sample(2, 120, 5, 6, 0.4);
    const int64_t counts[] = {1, 3, 6, 25, 120};
    pc_affinity_options options = pc_affinity_defaults();
    for (int64_t i = 0; i < PC_LENGTH(counts); i++) {
        options.clusters = counts[i];
        const struct clustering found = cluster(team, &sample, &options);
        EXPECT_EQ(found.clusters, counts[i]);
        EXPECT_EQ(cluster_at(team, &sample, found.preference).clusters, counts[i]);
    }
}

static void weightless_points_influence_nothing(const struct team *team)
{
    struct sample all = blob_sample(3, 90, 2, 4, 0.3);
    double *weights = test_alloc(all.count, sizeof *weights);
    for (int64_t i = 0; i < 60; i++)
        weights[i] = 1;
    for (int as_matrix = 0; as_matrix < 2; as_matrix++) {
        struct sample some = sample_of(all.values, 60, 2);
        all.weights = weights;
        const struct sample with = as_matrix ? distance_matrix(&all) : all;
        const struct sample without = as_matrix ? distance_matrix(&some) : some;
        const struct clustering one = cluster(team, &with, NULL);
        const struct clustering other = cluster(team, &without, NULL);
        EXPECT(one.preference == other.preference && one.net_similarity == other.net_similarity);
        for (int64_t i = 0; i < all.count; i++)
            EXPECT(i < 60 ? one.labels[i] == other.labels[i] : one.labels[i] >= 0);
    }
}

static void one_heavy_point_drowns_no_other(const struct team *team)
{
    struct sample sample = sample_of((const double[]){0, 1, 100, 101, 102, 200, 201, 202}, 8, 1);
    sample.weights = (const double[]){1, 1e30, 1, 1, 1, 1, 1, 1};
    const struct clustering found = cluster_at(team, &sample, -10);
    EXPECT(found.converged && found.clusters == 3 && found.net_similarity == -35);
}

static void shifts_and_outliers_change_nothing_else(const struct team *team)
{
    for (int64_t dims = 2; dims <= 32; dims *= 16) {
        struct sample sample = blob_sample(4, 101, dims, 5, 0.3);
        for (int64_t i = 0; i < sample.count * dims; i++)
            sample.values[i] = round(sample.values[i] * 1024) / 1024;
        sample.count = 100;
        const double preference = -2 * (double)dims;
        const struct clustering plain = cluster_at(team, &sample, preference);
        sample.count = 101;
        row_of(&sample, 100)[0] = 1e6;
        for (int64_t i = 0; i < sample.count * dims; i++)
            sample.values[i] += 1e8;
        const struct clustering moved = cluster_at(team, &sample, preference);
        EXPECT(plain.clusters > 1 && moved.clusters == plain.clusters + 1);
        EXPECT(memcmp(plain.labels, moved.labels, 100 * sizeof(int64_t)) == 0);
    }
}

static void bad_options_are_named(const struct team *team)
{
    const struct sample sample = uniform_sample(5, 10, 2);
    const struct share share = deal(team, &sample, DEAL_EVENLY);
    pc_result *result = NULL;
    pc_affinity_options options = pc_affinity_defaults();
    options.damping = team->rank == 2 ? 1 : 0.9;
    EXPECT_ERROR(pc_affinity_solve(share.dataset, &options, &result), PC_ERROR_ARGUMENT,
                 "damping is 1");
    options.damping = team->rank == 1 ? 0.8 : 0.9;
    EXPECT_ERROR(pc_affinity_solve(share.dataset, &options, &result), PC_ERROR_ARGUMENT,
                 "disagree on the option damping");
    options = pc_affinity_defaults();
    options.clusters = 11;
    EXPECT_ERROR(pc_affinity_solve(share.dataset, &options, &result), PC_ERROR_ARGUMENT,
                 "11 clusters are wanted, but there are only 10");
    options.preference = -1;
    EXPECT_ERROR(pc_affinity_solve(share.dataset, &options, &result), PC_ERROR_ARGUMENT,
                 "at most one");
    pc_dataset_destroy(share.dataset);
}

int main(void)
{
    const struct test tests[] = {TEST(identical_points_are_one_cluster, 3),
                                 TEST(copies_count_as_weight, 2),
                                 TEST(equal_similarities, 3),
                                 TEST(very_low_preferences_give_one_cluster, 3),
                                 TEST(an_absurd_state_is_not_convergence, 1),
                                 TEST(symmetric_data_converges, 2),
                                 TEST(an_early_limit_still_labels_every_point, 3),
                                 TEST(unrelated_rows_are_their_own_exemplars, 3),
                                 TEST(asymmetry_and_minus_infinity_are_honoured, 2),
                                 TEST(oscillation_raises_the_damping, 1),
                                 TEST(a_search_finds_the_wanted_count, 1),
                                 TEST(weightless_points_influence_nothing, 2),
                                 TEST(shifts_and_outliers_change_nothing_else, 1),
                                 TEST(one_heavy_point_drowns_no_other, 2),
                                 TEST(bad_options_are_named, 3)};
    return run_tests("affinity hard cases", tests, PC_LENGTH(tests));
}
