/* k-means against the textbook's iteration, from the same centres, after every iteration. */
#include "base/sort.h"
#include "support/sample.h"

enum { ITERATIONS = 8 };

static double weight_of(const struct sample *sample, int64_t row)
{
    return sample->weights ? sample->weights[row] : 1;
}

/* Returns the inertia. */
static double assign(const struct sample *sample, const struct sample *centers, int64_t *labels)
{
    double inertia = 0;
    for (int64_t row = 0; row < sample->count; row++) {
        double least = INFINITY;
        for (int64_t c = 0; c < centers->count; c++) {
            const double distance = plain_distance(sample, row_of(sample, row), row_of(centers, c));
            labels[row] = distance < least ? c : labels[row];
            least = pc_lesser(least, distance);
        }
        inertia += weight_of(sample, row) * least * (sample->metric == PC_EUCLIDEAN ? least : 1);
    }
    return inertia;
}

/* The entries' keys are the values, and their ids the rows. */
static double middle_of(const struct sample *sample, pc_entry *entries, int64_t count)
{
    long double weight = 0;
    long double sum = 0;
    for (int64_t i = 0; i < count; i++) {
        weight += weight_of(sample, entries[i].id);
        sum += (long double)weight_of(sample, entries[i].id) * entries[i].key;
    }
    if (sample->metric != PC_MANHATTAN)
        return (double)(sum / weight);
    pc_sort(entries, count);
    int64_t i = 0;
    long double through = weight_of(sample, entries[0].id);
    while (2 * through < weight)
        through += weight_of(sample, entries[++i].id);
    return 2 * through == weight ? (entries[i].key + entries[i + 1].key) / 2 : entries[i].key;
}

static void update(const struct sample *sample, const struct sample *centers, const int64_t *labels)
{
    pc_entry *entries = test_alloc(sample->count, sizeof *entries);
    for (int64_t c = 0; c < centers->count; c++) {
        int64_t count = 0;
        for (int64_t row = 0; row < sample->count; row++)
            if (labels[row] == c)
                entries[count++].id = row;
        EXPECT_MSG(count > 0, "the sample lets a cluster fall empty");
        for (int64_t axis = 0; axis < sample->dims && count > 0; axis++) {
            for (int64_t i = 0; i < count; i++)
                entries[i].key = row_of(sample, entries[i].id)[axis];
            row_of(centers, c)[axis] = middle_of(sample, entries, count);
        }
    }
}

static void compare(const struct team *team, struct sample sample, int64_t clusters)
{
    const struct share share = deal(team, &sample, DEAL_SHUFFLED);
    const struct sample centers = sample_of(
        test_copy(sample.values, clusters * sample.dims, sizeof(double)), clusters, sample.dims);
    int64_t *labels = test_alloc(sample.count, sizeof *labels);
    pc_kmeans_options options = pc_kmeans_defaults();
    options.clusters = clusters;
    options.centers = sample.values;
    options.tolerance = 0;
    for (options.max_iterations = 0; options.max_iterations <= ITERATIONS;
         options.max_iterations++) {
        describe_case("%" PRId64 " columns, metric %d, %" PRId64 " iterations", sample.dims,
                      sample.metric, options.max_iterations);
        const double inertia = assign(&sample, &centers, labels);
        pc_result *result = NULL;
        REQUIRE_OK(pc_kmeans_solve(share.dataset, &options, &result));
        int64_t wrong = 0;
        for (int64_t i = 0; i < share.count; i++)
            wrong += pc_result_labels(result)[i] != labels[share.rows[i]];
        EXPECT_EQ(wrong, 0);
        EXPECT_NEAR(pc_result_inertia(result) / inertia, 1, 1e-7);
        pc_result_destroy(result);
        update(&sample, &centers, labels);
    }
    pc_dataset_destroy(share.dataset);
}

static void euclidean(const struct team *team)
{
    compare(team, uniform_sample(1, 5000, 3), 41);
    compare(team, uniform_sample(2, 700, 1), 1);
    compare(team, uniform_sample(13, 6000, 3), 100);
    compare(team, blob_sample(14, 6000, 2, 9, 0.1), 130);
    compare(team, blob_sample(3, 3000, 13, 9, 1), 7);
    struct sample grouped = blob_sample(4, 2500, 129, 30, 0.7);
    round_to_floats(&grouped);
    compare(team, grouped, 90);
    struct sample weighted = uniform_sample(5, 1500, 40);
    weighted.weights = uniform_sample(6, weighted.count, 1).values;
    compare(team, weighted, 70);
}

static void other_metrics(const struct team *team)
{
    struct sample sample = blob_sample(7, 1200, 19, 6, 1);
    sample.metric = PC_MANHATTAN;
    compare(team, sample, 9);
    sample.weights = uniform_sample(8, sample.count, 1).values;
    compare(team, sample, 9);

    /* The plain mean is of the rows as they are, so they must have one length. */
    const double origin[19] = {0};
    sample.metric = PC_EUCLIDEAN;
    for (int64_t row = 0; row < sample.count; row++) {
        const double length = plain_distance(&sample, row_of(&sample, row), origin);
        for (int64_t axis = 0; axis < sample.dims; axis++)
            row_of(&sample, row)[axis] *= 3 / length;
    }
    sample.metric = PC_COSINE;
    compare(team, sample, 9);
}

static void awkward_scales(const struct team *team)
{
    for (int64_t dims = 3; dims <= 24; dims += 21) {
        struct sample shifted = blob_sample(9, 900, dims, 5, 1);
        struct sample wide_column = blob_sample(10, 900, dims, 5, 1);
        struct sample outlier = blob_sample(11, 900, dims, 5, 1);
        for (int64_t i = 0; i < shifted.count * dims; i++) {
            shifted.values[i] += 1e8;
            wide_column.values[i] *= i % dims == 1 ? 1e6 : 1;
        }
        outlier.values[dims] = 1e30;
        compare(team, shifted, 12);
        compare(team, wide_column, 12);
        compare(team, outlier, 12);
        compare(team, blob_sample(12, 900, dims, 3, 1e-7), 12);
    }
}

int main(void)
{
    const struct test tests[] = {TEST(euclidean, 2), TEST(other_metrics, 2),
                                 TEST(awkward_scales, 2)};
    return run_tests("k-means against plain", tests, PC_LENGTH(tests));
}
