/* Single linkage against plain clustering, on its hard cases, and for the promises of any solve. */
#include "hierarchy/reference.h"

/* Collective. The ranks take turns at the slow checks. */
static void check(const struct team *team, const char *name, const struct sample *sample, bool ties)
{
    static int turn;
    describe_case("%s, %" PRId64 " x %" PRId64 ", metric %d", name, sample->count, sample->dims,
                  sample->metric);
    const struct tree tree = solve_tree(team, sample, PC_LINKAGE_SINGLE);
    if (turn++ % team->ranks != team->rank)
        return;
    if (ties)
        expect_cheapest_merges(sample, PC_LINKAGE_SINGLE, tree);
    else
        expect_same_tree(tree, cubic_tree(sample, PC_LINKAGE_SINGLE));
}

/* Tight blobs spend their lists, and must search again for one another. */
static void points_in_any_dimension(const struct team *team)
{
    const int64_t dims[] = {1, 2, 3, 5, 10, 17, 130};
    for (int64_t i = 0; i < PC_LENGTH(dims); i++) {
        struct sample sample = blob_sample((uint64_t)i, 500 - 11 * i, dims[i], 14, 0.05);
        if (i % 3 == 2)
            round_to_floats(&sample);
        check(team, "blobs", &sample, false);
        const struct sample cloud = uniform_sample((uint64_t)i, 300, dims[i]);
        check(team, "cloud", &cloud, false);
    }
}

static void few_points(const struct team *team)
{
    for (int64_t count = 1; count < 10; count++) {
        const struct sample sample = uniform_sample((uint64_t)count, count, 1 + count % 3 * 9);
        check(team, "points", &sample, false);
        struct sample matrix = distance_matrix(&sample);
        matrix.sparse = count % 2;
        check(team, "matrix", &matrix, false);
    }
}

static void metrics_boxes_and_weights(const struct team *team)
{
    double box[20];
    for (int axis = 0; axis < PC_LENGTH(box); axis++)
        box[axis] = axis % 4 == 1 ? 0 : 1.5 + 0.1 * axis;
    for (pc_metric metric = PC_EUCLIDEAN; metric <= PC_COSINE; metric++) {
        for (int64_t dims = 3; dims <= 20; dims += 17) {
            struct sample sample = blob_sample(30 + metric, 250, dims, 8, 0.05);
            sample.metric = metric;
            check(team, "open", &sample, true);
            sample.box = metric == PC_COSINE ? NULL : box;
            add_weights_and_mask(&sample);
            check(team, "periodic and weighted", &sample, true);
        }
    }
}

static struct sample skewed_similarities(int64_t count)
{
    const struct sample points = blob_sample(50, count, 4, 9, 0.1);
    struct sample matrix = distance_matrix(&points);
    uint64_t state = 51;
    for (int64_t i = 0; i < count * count; i++)
        matrix.values[i] = 3 - matrix.values[i] * (1 + random_unit(&state));
    matrix.kind = PC_SIMILARITIES;
    return matrix;
}

static void matrices(const struct team *team)
{
    for (int sparse = 0; sparse < 2; sparse++) {
        struct sample matrix = skewed_similarities(300);
        matrix.sparse = sparse;
        check(team, "asymmetric similarities", &matrix, false);
        add_weights_and_mask(&matrix);
        check(team, "weighted", &matrix, false);

        for (int64_t i = 0; i < matrix.count * matrix.count; i++)
            matrix.values[i] = matrix.values[i] > 2.7 ? matrix.values[i] : -INFINITY;
        check(team, "unrelated groups", &matrix, true);
        const struct tree tree = solve_tree(team, &matrix, PC_LINKAGE_SINGLE);
        EXPECT(tree.rows[tree.leaves - 2][TREE_HEIGHT] == INFINITY);

        for (int64_t i = 0; i < matrix.count * matrix.count; i++)
            matrix.values[i] = 0.7;
        check(team, "all alike", &matrix, true);
    }
}

static void ties_and_duplicates(const struct team *team)
{
    const int64_t shapes[][2] = {{1, 200}, {2, 20}, {2, 3}, {3, 1}, {9, 2}, {24, 2}};
    for (int64_t i = 0; i < PC_LENGTH(shapes); i++) {
        const struct sample sample = grid_sample(60 + (uint64_t)i, 400, shapes[i][0], shapes[i][1]);
        check(team, "whole numbers", &sample, true);
    }
}

static void three_points_on_a_diagonal(const struct team *team)
{
    const struct sample sample = sample_of((const double[]){-1, -1, 0, 0, 1, 1}, 3, 2);
    const struct tree tree = solve_tree(team, &sample, PC_LINKAGE_SINGLE);
    EXPECT(tree.rows[0][TREE_HEIGHT] == sqrt(2) && tree.rows[1][TREE_HEIGHT] == sqrt(2));
    EXPECT(tree.rows[0][TREE_LOWER] == 0 && tree.rows[0][TREE_HIGHER] == 1);
}

static void a_unit_grid(const struct team *team)
{
    enum { SIDE = 101 };
    const struct sample sample = uniform_sample(0, SIDE * SIDE, 2);
    for (int64_t row = 0; row < sample.count; row++) {
        row_of(&sample, row)[0] = floor((double)row / SIDE);
        row_of(&sample, row)[1] = (double)(row % SIDE);
    }
    const struct tree tree = solve_tree(team, &sample, PC_LINKAGE_SINGLE);
    int *parents = test_alloc(2 * sample.count, sizeof *parents);
    for (int64_t row = 0; row < sample.count - 1; row++) {
        EXPECT(tree.rows[row][TREE_HEIGHT] == 1);
        parents[(int64_t)tree.rows[row][TREE_LOWER]]++;
        parents[(int64_t)tree.rows[row][TREE_HIGHER]]++;
    }
    for (int64_t node = 0; node < 2 * sample.count - 2; node++)
        EXPECT_EQ(parents[node], 1);
}

static void a_line_of_growing_gaps(const struct team *team)
{
    const struct sample sample = uniform_sample(0, 100000, 1);
    for (int64_t row = 0; row < sample.count; row++)
        sample.values[row] = (double)row * (double)(row + 1) / 2;
    const struct tree tree = solve_tree(team, &sample, PC_LINKAGE_SINGLE);
    for (int64_t row = 0; row < sample.count - 1; row++)
        EXPECT(tree.rows[row][TREE_HEIGHT] == row + 1 && tree.rows[row][TREE_SIZE] == row + 2);
}

static void two_values_many_times(const struct team *team)
{
    const struct sample sample = grid_sample(1, 300000, 1, 2);
    const struct tree tree = solve_tree(team, &sample, PC_LINKAGE_SINGLE);
    EXPECT(tree.rows[sample.count - 3][TREE_HEIGHT] == 0);
    EXPECT(tree.rows[sample.count - 2][TREE_HEIGHT] == 1);
}

static void same_bits(const struct team *team)
{
    (void)team;
    struct sample samples[] = {grid_sample(70, 1500, 2, 12), grid_sample(71, 1200, 3, 14),
                               blob_sample(72, 400, 40, 9, 0.1), skewed_similarities(120),
                               skewed_similarities(120)};
    /* Copies that differ by too little to square are at distance 0, yet are not identical. */
    for (int64_t row = 0; row < samples[0].count; row += 3)
        row_of(&samples[0], row)[0] += 1e-162 * (double)(row % 4);
    for (int64_t i = 0; i < 120 * 120; i++)
        samples[3].values[i] = samples[4].values[i] = floor(8 * samples[3].values[i]);
    samples[4].sparse = true;
    const pc_hierarchy_options options = options_for(PC_LINKAGE_SINGLE);
    const struct subject subject = hierarchy_subject(&options);
    for (int64_t i = 0; i < PC_LENGTH(samples); i++)
        expect_same_bits(&samples[i], &subject);
}

static void faults(const struct team *team)
{
    struct sample samples[] = {blob_sample(80, 45, 2, 3, 0.01), skewed_similarities(16),
                               skewed_similarities(16)};
    samples[2].sparse = true;
    const pc_hierarchy_options options = options_for(PC_LINKAGE_SINGLE);
    const struct subject subject = hierarchy_subject(&options);
    for (int64_t i = 0; i < PC_LENGTH(samples); i++)
        expect_to_survive_faults(team, &samples[i], &subject);
}

int main(void)
{
    const struct test tests[] = {TEST(points_in_any_dimension, 2),
                                 TEST(few_points, 3),
                                 TEST(metrics_boxes_and_weights, 3),
                                 TEST(matrices, 2),
                                 TEST(ties_and_duplicates, 2),
                                 TEST(three_points_on_a_diagonal, 2),
                                 TEST(a_unit_grid, 2),
                                 TEST(a_line_of_growing_gaps, 2),
                                 TEST(two_values_many_times, 2),
                                 TEST(same_bits, SAME_BITS_RANKS),
                                 TEST(faults, FAULT_RANKS)};
    return run_tests("single linkage", tests, PC_LENGTH(tests));
}
