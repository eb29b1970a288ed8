/* With the damping held fixed, the library's iteration is the dense one. */
#include "affinity/dense.h"
#include "base/sort.h"

static double plain_statistic(const struct sample *sample, const pc_affinity_options *options)
{
    const int64_t n = sample->count;
    const double *similarities = dense_similarities(sample);
    pc_entry *sorted = test_alloc(n * n, sizeof *sorted);
    int64_t count = 0;
    double sum = 0;
    for (int64_t i = 0; i < n * n; i++) {
        if (i / n != i % n && isfinite(similarities[i])) {
            sorted[count++] = (pc_entry){similarities[i], i};
            sum += similarities[i];
        }
    }
    if (options->preference_rule == PC_PREFERENCE_MEAN)
        return sum / (double)count;
    pc_sort(sorted, count);
    const double position = options->preference_quantile * (double)(count - 1);
    const pc_entry *below = &sorted[(int64_t)position];
    return below[0].key + fmod(position, 1) * (below[1].key - below[0].key);
}

static void compare(const struct team *team, const struct sample *sample,
                    pc_affinity_options options)
{
    const struct share share = deal(team, sample, DEAL_SHUFFLED);
    double *preferences = test_alloc(sample->count, sizeof *preferences);
    const bool has_own = options.preferences != NULL;
    const double common = isnan(options.preference) && !has_own ? plain_statistic(sample, &options)
                                                                : options.preference;
    for (int64_t i = 0; i < sample->count; i++)
        preferences[i] = has_own ? options.preferences[i] : common;
    options.preferences = share_of(&share, options.preferences, sizeof(double));
    options.adapt_damping = 0;

    pc_result *result = NULL;
    REQUIRE_OK(pc_affinity_solve(share.dataset, &options, &result));
    const struct dense_outcome dense = dense_affinity(sample, preferences, &options);
    EXPECT_MSG(dense.converged && dense.clusters > 1, "the case is no fair one");
    EXPECT(pc_result_converged(result));
    if (!has_own)
        EXPECT_NEAR(pc_result_preference(result), common, 1e-12 * fabs(common));
    EXPECT_EQ(pc_result_iterations(result), dense.iterations);
    EXPECT_NEAR(pc_result_net_similarity(result), dense.net_similarity,
                1e-12 * fabs(dense.net_similarity));
    if (EXPECT_EQ(pc_result_clusters(result), dense.clusters)) {
        for (int64_t j = 0; j < dense.clusters; j++) {
            int64_t size = 0;
            for (int64_t i = 0; i < sample->count; i++)
                size += dense.labels[i] == j;
            EXPECT_EQ(pc_result_exemplars(result)[j], dense.exemplars[j]);
            EXPECT_EQ(pc_result_sizes(result)[j], size);
        }
    }
    for (int64_t i = 0; i < share.count; i++)
        EXPECT_EQ(pc_result_labels(result)[i], dense.labels[share.rows[i]]);
    pc_result_destroy(result);
    pc_dataset_destroy(share.dataset);
}

static void in_any_dimension_at_any_damping(const struct team *team)
{
    const int64_t dims[] = {1, 2, 4, 7, 20, 130};
    const double dampings[] = {0.7, 0.9, 0.95};
    for (int64_t d = 0; d < PC_LENGTH(dims); d++) {
        for (int64_t i = 0; i < PC_LENGTH(dampings); i++) {
            describe_case("%" PRId64 " dimensions, damping %g", dims[d], dampings[i]);
            const struct sample sample = blob_sample((uint64_t)(10 * d + i), 150, dims[d], 9, 0.4);
            pc_affinity_options options = pc_affinity_defaults();
            options.damping = dampings[i];
            compare(team, &sample, options);
        }
    }
}

static void at_any_preference(const struct team *team)
{
    for (int64_t dims = 3; dims <= 30; dims *= 10) {
        struct sample sample = blob_sample(3, 200, dims, 12, 0.6);
        round_to_floats(&sample);
        pc_affinity_options options[5];
        for (int64_t i = 0; i < PC_LENGTH(options); i++)
            options[i] = pc_affinity_defaults();
        options[0].preference_rule = PC_PREFERENCE_MEAN;
        options[1].preference_quantile = 0.013;
        options[2].preference_quantile = 0.8;
        options[3].preference = -15 * (double)dims;
        double *own = uniform_sample(4, sample.count, 1).values;
        for (int64_t i = 0; i < sample.count; i++)
            own[i] = i % 3 == 0 ? -INFINITY : -(double)dims * (1 + 4 * own[i]);
        options[4].preferences = own;
        for (int64_t i = 0; i < PC_LENGTH(options); i++) {
            describe_case("%" PRId64 " dimensions, preference %" PRId64, dims, i);
            compare(team, &sample, options[i]);
        }
    }
}

static const double *random_weights(int64_t count)
{
    double *weights = uniform_sample(5, count, 1).values;
    for (int64_t i = 0; i < count; i++)
        weights[i] = exp(4 * weights[i] - 2);
    return weights;
}

static void under_any_metric_with_weights(const struct team *team)
{
    const double box[] = {2, 0, 1.5, 3, 2, 2, 0, 4};
    for (int metric = PC_EUCLIDEAN; metric <= PC_COSINE; metric++) {
        for (int variant = 0; variant < 4; variant++) {
            describe_case("metric %d, variant %d", metric, variant);
            struct sample sample = blob_sample(6, 120, variant % 2 ? 3 : 8, 6, 0.3);
            sample.metric = (pc_metric)metric;
            sample.box = variant / 2 && metric != PC_COSINE ? box : NULL;
            sample.weights = random_weights(sample.count);
            pc_affinity_options options = pc_affinity_defaults();
            options.preference_rule = variant / 2;
            compare(team, &sample, options);
        }
    }
}

static void on_asymmetric_matrices(const struct team *team)
{
    for (int variant = 0; variant < 8; variant++) {
        describe_case("variant %d", variant);
        const struct sample points = blob_sample(7, 140, 3, 7, 0.5);
        struct sample matrix = distance_matrix(&points);
        const bool similar = variant & 1;
        uint64_t state = 8;
        for (int64_t i = 0; i < matrix.count * matrix.count; i++) {
            double cost = matrix.values[i] * (1 + random_unit(&state));
            if (variant & 2 && cost > 2.2)
                cost = INFINITY;
            matrix.values[i] = similar ? 1 - cost : cost;
        }
        matrix.kind = similar ? PC_SIMILARITIES : PC_DISTANCES;
        matrix.sparse = variant & 4;
        matrix.weights = similar ? NULL : random_weights(matrix.count);
        pc_affinity_options options = pc_affinity_defaults();
        options.preference_rule = variant % 3 == 0;
        compare(team, &matrix, options);
    }
}

/* Long enough at a low damping for the stored deficits to be rescaled, with lists that must grow.
 */
static void over_long_runs_with_large_clusters(const struct team *team)
{
    for (int64_t dims = 2; dims <= 6; dims += 4) {
        const struct sample sample = blob_sample(9, 400, dims, 3, 0.3);
        pc_affinity_options options = pc_affinity_defaults();
        options.damping = 0.85;
        options.stable_iterations = 300;
        options.preference = -30;
        compare(team, &sample, options);
    }
}

int main(void)
{
    const struct test tests[] = {TEST(in_any_dimension_at_any_damping, 1),
                                 TEST(at_any_preference, 2), TEST(under_any_metric_with_weights, 2),
                                 TEST(on_asymmetric_matrices, 2),
                                 TEST(over_long_runs_with_large_clusters, 1)};
    return run_tests("affinity against dense", tests, PC_LENGTH(tests));
}
