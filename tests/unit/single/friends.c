/* Friends-of-friends against a plain loop over all pairs, and against single linkage's cut. */
#include "hierarchy/reference.h"

struct groups {
    int64_t count;
    int64_t *labels; /* of the whole sample */
    int64_t *sizes;
    double *weights;
    double *centers;
};

static pc_friends_options linking(double length, int64_t least_size)
{
    pc_friends_options options = pc_friends_defaults();
    options.linking_length = length;
    options.least_size = least_size;
    return options;
}

static struct groups blank_groups(int64_t count, int64_t dims)
{
    return (struct groups){count, NULL, test_alloc(count, sizeof(int64_t)),
                           test_alloc(count, sizeof(double)),
                           test_alloc(count * dims, sizeof(double))};
}

static struct groups read_groups(const struct share *share, const pc_result *result)
{
    struct groups groups = blank_groups(pc_result_clusters(result), share->sample->dims);
    REQUIRE_OK(
        pc_friends_groups(result, 0, groups.count, groups.sizes, groups.weights, groups.centers));
    return groups;
}

static struct groups solve(const struct team *team, const struct sample *sample,
                           pc_friends_options options)
{
    const struct share share = deal(team, sample, DEAL_SHUFFLED);
    pc_result *result = NULL;
    const pc_status status = pc_friends_solve(share.dataset, &options, &result);
    pc_dataset_destroy(share.dataset);
    REQUIRE_OK(status);
    struct groups groups = read_groups(&share, result);
    groups.labels = whole_of(&share, pc_result_labels(result), sizeof(int64_t));
    pc_result_destroy(result);
    return groups;
}

static double weight_of(const struct sample *sample, int64_t row)
{
    if (sample->masked && sample->masked[row])
        return 0;
    return sample->weights ? sample->weights[row] : 1;
}

/* A search in breadth, which lays each friend out at its image nearest to the one that found it. */
static int64_t flood(const struct sample *sample, double length, int64_t *queue, bool *seen,
                     double *laid_out)
{
    const int64_t dims = sample->dims;
    int64_t count = 1;
    for (int64_t next = 0; next < count; next++) {
        const double *finder = laid_out + queue[next] * dims;
        for (int64_t row = 0; row < sample->count; row++) {
            if (seen[row] || weight_of(sample, row) == 0 ||
                plain_distance(sample, row_of(sample, queue[next]), row_of(sample, row)) > length)
                continue;
            seen[row] = true;
            queue[count++] = row;
            double *point = laid_out + row * dims;
            for (int64_t axis = 0; sample->box != NULL && axis < dims; axis++)
                if (sample->box[axis] > 0)
                    point[axis] =
                        finder[axis] + remainder(point[axis] - finder[axis], sample->box[axis]);
        }
    }
    return count;
}

static struct groups plain_groups(const struct sample *sample, pc_friends_options options)
{
    const int64_t dims = sample->dims;
    struct groups groups = blank_groups(sample->count, dims);
    groups.labels = test_alloc(sample->count, sizeof(int64_t));
    memset(groups.labels, -1, (size_t)sample->count * sizeof(int64_t));
    groups.count = 0;
    int64_t *queue = test_alloc(sample->count, sizeof *queue);
    bool *seen = test_alloc(sample->count, sizeof *seen);
    double *laid_out = test_copy(sample->values, sample->count * dims, sizeof(double));
    for (int64_t row = 0; row < sample->count; row++) {
        if (seen[row] || weight_of(sample, row) == 0)
            continue;
        seen[row] = true;
        queue[0] = row;
        const int64_t size = flood(sample, options.linking_length, queue, seen, laid_out);
        if (size < options.least_size)
            continue;
        const int64_t group = groups.count++;
        groups.sizes[group] = size;
        for (int64_t i = 0; i < size; i++) {
            groups.labels[queue[i]] = group;
            groups.weights[group] += weight_of(sample, queue[i]);
        }
        for (int64_t i = 0; i < size * dims; i++)
            groups.centers[group * dims + i % dims] += weight_of(sample, queue[i / dims]) /
                                                       groups.weights[group] *
                                                       laid_out[queue[i / dims] * dims + i % dims];
    }
    return groups;
}

static void expect_same_centers(const struct sample *sample, struct groups ours,
                                struct groups plain)
{
    for (int64_t i = 0; i < plain.count * sample->dims; i++) {
        const double period = sample->box ? sample->box[i % sample->dims] : 0;
        const double error = ours.centers[i] - plain.centers[i];
        EXPECT_NEAR(period > 0 ? remainder(error, period) : error, 0, 1e-11);
        EXPECT(period == 0 || (ours.centers[i] >= 0 && ours.centers[i] < period));
    }
}

/* Collective. The ranks take turns at the slow check. */
static void check(const struct team *team, const struct sample *sample, double length,
                  int64_t least_size)
{
    static int turn;
    describe_case("%" PRId64 " x %" PRId64 ", metric %d, length %g", sample->count, sample->dims,
                  sample->metric, length);
    const struct groups ours = solve(team, sample, linking(length, least_size));
    if (turn++ % team->ranks != team->rank)
        return;
    const struct groups plain = plain_groups(sample, linking(length, least_size));
    if (!EXPECT_EQ(ours.count, plain.count))
        return;
    for (int64_t row = 0; row < sample->count; row++)
        if (weight_of(sample, row) > 0)
            EXPECT_EQ(ours.labels[row], plain.labels[row]);
    for (int64_t group = 0; group < plain.count; group++) {
        EXPECT_EQ(ours.sizes[group], plain.sizes[group]);
        EXPECT_NEAR(ours.weights[group], plain.weights[group], 1e-10);
    }
    if (sample->metric != PC_COSINE)
        expect_same_centers(sample, ours, plain);
}

static void from_dust_to_one_group(const struct team *team)
{
    const struct sample cloud = uniform_sample(1, 1500, 2);
    const double lengths[] = {0, 0.015, 0.03, 0.07, INFINITY};
    for (int64_t i = 0; i < PC_LENGTH(lengths); i++)
        check(team, &cloud, lengths[i], 1 + i % 3 * 2);
    for (int64_t count = 0; count < 4; count++) {
        const struct sample few = uniform_sample(2, count, 2);
        check(team, &few, 0.5, 1);
    }
}

static void clumps_and_copies(const struct team *team)
{
    const int64_t dims[] = {1, 3, 10, 40};
    for (int64_t i = 0; i < PC_LENGTH(dims); i++) {
        struct sample clumps = blob_sample((uint64_t)i, 1200, dims[i], 12, 0.05);
        add_weights_and_mask(&clumps);
        check(team, &clumps, 0.055 * sqrt((double)dims[i]), 2);
    }
    const struct sample copies = grid_sample(5, 1500, 2, 5);
    check(team, &copies, 0, 1);
    check(team, &copies, 1, 1);
}

/* Blobs fall across the faces, and the filament spans most of the box. */
static void centers_in_a_periodic_box(const struct team *team)
{
    struct sample blobs = blob_sample(6, 1200, 3, 25, 0.04);
    blobs.box = (const double[]){1, 0, 1.5};
    add_weights_and_mask(&blobs);
    check(team, &blobs, 0.04, 3);

    struct sample filament = uniform_sample(7, 400, 1);
    filament.box = (const double[]){1};
    for (int64_t row = 0; row < filament.count; row++)
        filament.values[row] = 0.6 + 0.9 * pow((double)row / 400, 2);
    check(team, &filament, 0.01, 400);
}

/* The length is a height of the tree itself, so it must be inclusive to the last bit. */
static void equals_the_cut(const struct team *team)
{
    for (pc_metric metric = PC_EUCLIDEAN; metric <= PC_COSINE; metric++) {
        struct sample sample = blob_sample(10 + metric, 800, 3, 6, 0.2);
        sample.metric = metric;
        add_weights_and_mask(&sample);
        const struct tree tree = solve_tree(team, &sample, PC_LINKAGE_SINGLE);
        pc_hierarchy_options options = options_for(PC_LINKAGE_SINGLE);
        options.height = tree.rows[tree.leaves - 60][TREE_HEIGHT];

        const struct share share = deal(team, &sample, DEAL_UNEVENLY);
        pc_result *cut = NULL;
        REQUIRE_OK(pc_hierarchy_solve(share.dataset, &options, &cut));
        const struct groups groups = solve(team, &sample, linking(options.height, 1));
        EXPECT_EQ(groups.count, pc_result_clusters(cut));
        for (int64_t i = 0; i < share.count; i++)
            EXPECT_EQ(groups.labels[share.rows[i]], pc_result_labels(cut)[i]);
        pc_result_destroy(cut);
        pc_dataset_destroy(share.dataset);
    }
}

/* These hold over 10^10 pairs of friends. */
static void crowds_take_no_quadratic_time(const struct team *team)
{
    const struct sample copies = grid_sample(20, 300000, 1, 2);
    const struct groups two = solve(team, &copies, linking(0.5, 1));
    EXPECT(two.count == 2 && two.centers[0] + two.centers[1] == 1);
    const struct sample clumps = blob_sample(21, 300000, 3, 2, 0.001);
    const struct groups halves = solve(team, &clumps, linking(0.01, 1));
    EXPECT(halves.count == 2 && halves.sizes[0] == 150000);
}

struct rerun {
    const struct sample *sample;
    struct groups groups;
};

static void solve_again(const struct team *team, void *context)
{
    struct rerun *rerun = context;
    rerun->groups = solve(team, rerun->sample, linking(0.0025, 3));
}

/* One rank has enough of these to deal them into cells, and each of two has not. */
static void a_large_region_gives_the_same_groups(const struct team *team)
{
    struct sample sample = uniform_sample(22, 170000, 2);
    sample.box = (const double[]){1, 1};
    add_weights_and_mask(&sample);
    struct rerun one = {.sample = &sample};
    struct rerun two = {.sample = &sample};
    on_ranks(1, solve_again, &one);
    solve_again(team, &two);
    if (team->rank > 0 || !EXPECT_EQ(one.groups.count, two.groups.count))
        return;
    EXPECT(one.groups.count > 1000);
    for (int64_t row = 0; row < sample.count; row++)
        EXPECT_EQ(one.groups.labels[row], two.groups.labels[row]);
    for (int64_t i = 0; i < 2 * one.groups.count; i++)
        EXPECT(one.groups.centers[i] == two.groups.centers[i]);
}

static void ranges_and_refusals(const struct team *team)
{
    const struct sample sample = sample_of((const double[]){0, 10, 20, 21, 30}, 5, 1);
    const struct share share = deal(team, &sample, DEAL_EVENLY);
    pc_result *result = NULL;
    EXPECT_ERROR(pc_friends_solve(share.dataset, NULL, &result), PC_ERROR_ARGUMENT,
                 "linking_length");
    pc_friends_options options = linking(-1, 1);
    EXPECT_ERROR(pc_friends_solve(share.dataset, &options, &result), PC_ERROR_ARGUMENT,
                 "linking_length");
    options.linking_length = 1;
    REQUIRE_OK(pc_friends_solve(share.dataset, &options, &result));
    double center = 0;
    REQUIRE_OK(pc_friends_groups(result, 3 - team->rank, 1, NULL, NULL, &center));
    EXPECT(center == ((const double[]){30, 20.5, 10})[team->rank]);
    EXPECT_ERROR(pc_friends_groups(result, team->rank, 3, NULL, NULL, NULL), PC_ERROR_ARGUMENT,
                 "length of the range");
    pc_result_destroy(result);
    pc_dataset_destroy(share.dataset);
}

static pc_status solve_share(const struct share *share, const void *options, pc_result **result)
{
    return pc_friends_solve(share->dataset, options, result);
}

static void digest_groups(const struct share *share, const pc_result *result, struct digest *digest)
{
    const struct groups groups = read_groups(share, result);
    digest_common(digest, groups.sizes, groups.count, sizeof(int64_t));
    digest_common(digest, groups.weights, groups.count, sizeof(double));
    digest_common(digest, groups.centers, groups.count * share->sample->dims, sizeof(double));
}

static void same_bits(const struct team *team)
{
    (void)team;
    struct sample sample = blob_sample(30, 2000, 2, 15, 0.05);
    sample.box = (const double[]){2, 1.5};
    add_weights_and_mask(&sample);
    const pc_friends_options options = linking(0.04, 2);
    expect_same_bits(&sample, &(struct subject){solve_share, &options, digest_groups});
}

static void faults(const struct team *team)
{
    struct sample sample = blob_sample(31, 90, 2, 2, 0.02);
    sample.box = (const double[]){2, 1.5};
    add_weights_and_mask(&sample);
    const pc_friends_options options = linking(0.1, 2);
    expect_to_survive_faults(team, &sample,
                             &(struct subject){solve_share, &options, digest_groups});
}

int main(void)
{
    const struct test tests[] = {TEST(from_dust_to_one_group, 5),
                                 TEST(clumps_and_copies, 3),
                                 TEST(centers_in_a_periodic_box, 3),
                                 TEST(equals_the_cut, 2),
                                 TEST(crowds_take_no_quadratic_time, 2),
                                 TEST(a_large_region_gives_the_same_groups, 2),
                                 TEST(ranges_and_refusals, 3),
                                 TEST(same_bits, SAME_BITS_RANKS),
                                 TEST(faults, FAULT_RANKS)};
    return run_tests("friends-of-friends", tests, PC_LENGTH(tests));
}
