/* Inputs that break other tools, cuts, and what the interface refuses. */
#include "hierarchy/clusters.h"
#include "reference.h"

static pc_result *solve(const struct share *share, pc_linkage linkage)
{
    const pc_hierarchy_options options = options_for(linkage);
    pc_result *tree = NULL;
    REQUIRE_OK(pc_hierarchy_solve(share->dataset, &options, &tree));
    return tree;
}

/* Destroys the cut. */
static const int64_t *labels_of(const struct share *share, pc_result *cut)
{
    const int64_t *labels = whole_of(share, pc_result_labels(cut), sizeof(int64_t));
    pc_result_destroy(cut);
    return labels;
}

static const int64_t *cut_into(const struct share *share, const pc_result *tree, int64_t clusters)
{
    pc_result *cut = NULL;
    REQUIRE_OK(pc_hierarchy_cut(tree, clusters, &cut));
    EXPECT_EQ(pc_result_clusters(cut), clusters);
    return labels_of(share, cut);
}

static int64_t clusters_at(const pc_result *tree, double height)
{
    pc_result *cut = NULL;
    REQUIRE_OK(pc_hierarchy_cut_at(tree, height, &cut));
    const int64_t clusters = pc_result_clusters(cut);
    pc_result_destroy(cut);
    return clusters;
}

static void heights_may_fall(const struct team *team)
{
    const struct sample sample = sample_of((const double[]){0, 0, 2, 0, 1, 1.8}, 3, 2);
    const struct share share = deal(team, &sample, DEAL_EVENLY);
    pc_result *tree = solve(&share, PC_LINKAGE_CENTROID);
    pc_dataset_destroy(share.dataset);
    const struct tree table = read_tree(tree);
    EXPECT_NEAR(table.rows[0][TREE_HEIGHT], 2, 0);
    EXPECT_NEAR(table.rows[1][TREE_HEIGHT], 1.8, 1e-15);
    const int64_t *labels = cut_into(&share, tree, 2);
    EXPECT(labels[0] == 0 && labels[1] == 0 && labels[2] == 1);
    EXPECT_EQ(clusters_at(tree, 1.9), 3);
    EXPECT_EQ(clusters_at(tree, 2), 1);
    pc_result_destroy(tree);
}

/* Labels count up in the order of the leaves, and each cluster is a run of the leaf order. */
static void expect_sound_cut(const int64_t *labels, const int64_t *order, int64_t count,
                             int64_t clusters)
{
    int64_t seen = 0;
    int64_t runs = 1;
    for (int64_t i = 0; i < count; i++) {
        EXPECT(labels[i] >= 0 && labels[i] <= seen);
        seen += labels[i] == seen;
        runs += i > 0 && labels[order[i]] != labels[order[i - 1]];
    }
    EXPECT_EQ(seen, clusters);
    EXPECT_EQ(runs, clusters);
}

static void ties_cut_into_any_count(const struct team *team)
{
    const struct sample sample = grid_sample(1, 40, 2, 4);
    const struct share share = deal(team, &sample, DEAL_SHUFFLED);
    for (pc_linkage linkage = PC_LINKAGE_SINGLE; linkage <= PC_LINKAGE_MEDIAN; linkage++) {
        pc_result *tree = solve(&share, linkage);
        int64_t order[40];
        REQUIRE_OK(pc_hierarchy_leaf_order(tree, 0, 15, order));
        REQUIRE_OK(pc_hierarchy_leaf_order(tree, 15, 25, order + 15));
        for (int64_t clusters = 1; clusters <= sample.count; clusters++)
            expect_sound_cut(cut_into(&share, tree, clusters), order, sample.count, clusters);
        pc_result *cut = NULL;
        EXPECT_ERROR(pc_hierarchy_cut(tree, 0, &cut), PC_ERROR_ARGUMENT, "from 1 to 40");
        EXPECT_ERROR(pc_hierarchy_cut(tree, 41, &cut), PC_ERROR_ARGUMENT, "41 clusters");
        pc_result_destroy(tree);
    }
    pc_dataset_destroy(share.dataset);
}

static void identical_points(const struct team *team)
{
    const struct sample sample = grid_sample(2, 50000, 3, 1);
    for (pc_linkage linkage = PC_LINKAGE_SINGLE; linkage <= PC_LINKAGE_MEDIAN; linkage++) {
        const struct tree tree = solve_tree(team, &sample, linkage);
        EXPECT(tree.rows[sample.count - 2][TREE_HEIGHT] == 0);
        EXPECT(tree.rows[sample.count - 2][TREE_SIZE] == (double)sample.count);
    }
}

static struct sample line_with_growing_gaps(int64_t count)
{
    const struct sample line = uniform_sample(3, count, 1);
    for (int64_t i = 0; i < count; i++)
        line.values[i] = (double)i * (1 + 1e-4 * (double)i);
    return line;
}

/* Only one pair is reciprocal at first. On a line, Ward's heights add up to the total variance, and
 * complete linkage ends with the whole length. */
static void one_long_chain(const struct team *team)
{
    const struct sample line = line_with_growing_gaps(100000);
    const double length = line.values[line.count - 1];
    double mean = 0;
    double squares = 0;
    for (int64_t i = 0; i < line.count; i++)
        mean += line.values[i] / (double)line.count;
    for (int64_t i = 0; i < line.count; i++)
        squares += (line.values[i] - mean) * (line.values[i] - mean);
    struct tree tree = solve_tree(team, &line, PC_LINKAGE_WARD);
    double total = 0;
    for (int64_t row = 0; row < line.count - 1; row++)
        total += tree.rows[row][TREE_HEIGHT] * tree.rows[row][TREE_HEIGHT] / 2;
    EXPECT_NEAR(total / squares, 1, 1e-10);

    tree = solve_tree(team, &line, PC_LINKAGE_COMPLETE);
    EXPECT_NEAR(tree.rows[line.count - 2][TREE_HEIGHT], length, 1e-12 * length);
    tree = solve_tree(team, &line, PC_LINKAGE_MEDIAN);
    EXPECT(tree.rows[0][TREE_LOWER] == 0 && tree.rows[0][TREE_HIGHER] == 1);
}

/* A store in which each cluster is nearest to the next, all the way round, as rounding could have
 * it. The link from slot 2 is the cheapest. */
static void point_to_next(void *state, const int32_t *slots, int64_t count, pc_entry *nearest)
{
    const pc_clusters *clusters = state;
    for (int64_t i = 0; i < count; i++) {
        int64_t next = (slots[i] + 1) % clusters->slots;
        while (clusters->names[next] == PC_NO_NAME)
            next = (next + 1) % clusters->slots;
        nearest[i] = (pc_entry){slots[i] == 2 ? 1 : 2, clusters->names[next]};
    }
}

static void expect_open_pairs(void *state, const pc_pair *pairs, int64_t count)
{
    const int64_t *names = ((const pc_clusters *)state)->names;
    for (int64_t i = 0; i < count; i++)
        EXPECT(names[pairs[i].kept] != PC_NO_NAME && names[pairs[i].kept] < names[pairs[i].gone]);
}

static void merge_a_circle(pc_job *job, void *argument)
{
    (void)argument;
    enum { COUNT = 6 };
    pc_clusters clusters = pc_clusters_start(job, PC_LINKAGE_AVERAGE, COUNT);
    pc_clusters_make_slots(&clusters, COUNT);
    for (int64_t slot = 0; slot < COUNT; slot++) {
        clusters.names[slot] = pc_name(slot, slot);
        clusters.weights[slot] = 1;
    }
    const pc_store store = {&clusters, point_to_next, expect_open_pairs, 1, false, PC_PLAIN_UNITS};
    pc_merge_reciprocal_pairs(&clusters, &store, 1);
    EXPECT_EQ(clusters.merges.count, COUNT - 1);
    EXPECT_EQ(clusters.merges.entries[0].id, pc_merge_of(1, 2, 3).id);
    EXPECT(clusters.weights[0] == COUNT);
}

static void links_in_a_circle(const struct team *team)
{
    RUN_JOB(team, merge_a_circle, NULL);
}

/* Their counts of pairs pass 2^31 and 2^32. */
static void sizes_whose_squares_overflow(const struct team *team)
{
    const int64_t counts[] = {46341, 65536};
    REQUIRE_OK(pc_comm_set_memory_budget(team->comm, 1 << 30));
    for (int64_t i = 0; i < PC_LENGTH(counts); i++) {
        const struct sample line = uniform_sample(4, counts[i], 1);
        double least = 1;
        double greatest = 0;
        for (int64_t row = 0; row < line.count; row++) {
            least = fmin(least, line.values[row]);
            greatest = fmax(greatest, line.values[row]);
        }
        const struct tree tree = solve_tree(team, &line, PC_LINKAGE_COMPLETE);
        EXPECT_NEAR(tree.rows[line.count - 2][TREE_HEIGHT], greatest - least, 1e-15);

        const struct sample wide = uniform_sample(5, counts[i], 17);
        const struct share share = deal(team, &wide, DEAL_EVENLY);
        const pc_hierarchy_options options = options_for(PC_LINKAGE_AVERAGE);
        pc_result *result = NULL;
        EXPECT_ERROR(pc_hierarchy_solve(share.dataset, &options, &result), PC_ERROR_MEMORY,
                     "table of distances");
        pc_dataset_destroy(share.dataset);
    }
}

/* The whole table takes 32 MB. */
static void more_ranks_hold_a_larger_table(const struct team *team)
{
    const struct sample sample = uniform_sample(6, 2000, 17);
    REQUIRE_OK(pc_comm_set_memory_budget(team->comm, 24 << 20));
    EXPECT_EQ(solve_tree(team, &sample, PC_LINKAGE_COMPLETE).leaves, sample.count);
}

static void expect_refusal(const struct team *team, const struct sample *sample,
                           pc_hierarchy_options options, pc_status status, const char *words)
{
    const struct share share = deal(team, sample, DEAL_ALL_TO_LAST);
    pc_result *tree = NULL;
    EXPECT_ERROR(pc_hierarchy_solve(share.dataset, &options, &tree), status, words);
    EXPECT(tree == NULL);
    pc_dataset_destroy(share.dataset);
}

static void refuses_bad_matrices(const struct team *team)
{
    const struct sample points = uniform_sample(7, 9, 2);
    struct sample matrix = distance_matrix(&points);
    pc_hierarchy_options options = options_for(PC_LINKAGE_AVERAGE);
    row_of(&matrix, 3)[5] = -1;
    expect_refusal(team, &matrix, options, PC_ERROR_DATA, "column 5 is a negative distance");
    row_of(&matrix, 3)[5] = INFINITY;
    expect_refusal(team, &matrix, options_for(PC_LINKAGE_WARD), PC_ERROR_DATA, "infinite entry");
    matrix.sparse = true;
    expect_refusal(team, &matrix, options, PC_ERROR_ARGUMENT, "only single linkage");

    matrix = distance_matrix(&points);
    options.top_similarity = 0.1;
    expect_refusal(team, &matrix, options, PC_ERROR_ARGUMENT, "only for a matrix of similarities");
    matrix.kind = PC_SIMILARITIES;
    expect_refusal(team, &matrix, options, PC_ERROR_DATA, "exceeds top_similarity");
}

static void refuses_bad_points_and_options(const struct team *team)
{
    struct sample sample = uniform_sample(8, 9, 2);
    pc_hierarchy_options options = options_for(PC_LINKAGE_WARD);
    options.clusters = 10;
    expect_refusal(team, &sample, options, PC_ERROR_ARGUMENT, "from 1 to 9");
    options.height = 1;
    expect_refusal(team, &sample, options, PC_ERROR_ARGUMENT, "at most one");
    options = options_for(PC_LINKAGE_MEDIAN);
    sample.box = (const double[]){1, 1};
    expect_refusal(team, &sample, options, PC_ERROR_ARGUMENT, "periodic box");
    sample.metric = PC_MANHATTAN;
    expect_refusal(team, &sample, options, PC_ERROR_ARGUMENT, "Euclidean");
    options.linkage = PC_LINKAGE_COMPLETE + (team->rank == 1);
    expect_refusal(team, &sample, options, PC_ERROR_ARGUMENT, "linkage");
    options.linkage = PC_LINKAGE_COMPLETE;
    sample.weights = test_alloc(9, sizeof(double));
    expect_refusal(team, &sample, options, PC_ERROR_DATA, "positive weight");
    sample = uniform_sample(8, 0, 2);
    expect_refusal(team, &sample, options, PC_ERROR_DATA, "at least one");
}

static void refuses_bad_readings(const struct team *team)
{
    const struct sample sample = uniform_sample(9, 9, 2);
    const struct share share = deal(team, &sample, DEAL_EVENLY);
    pc_result *tree = solve(&share, PC_LINKAGE_WARD);
    pc_dataset_destroy(share.dataset);
    EXPECT(pc_result_labels(tree) == NULL);
    double rows[9][4];
    const bool last = team->rank == team->ranks - 1;
    EXPECT_ERROR(pc_hierarchy_table(tree, last, 8, *rows), PC_ERROR_ARGUMENT, "length");
    EXPECT_ERROR(pc_hierarchy_table(tree, -1, 1, *rows), PC_ERROR_ARGUMENT, "start");
    EXPECT_ERROR(pc_hierarchy_leaf_ids(tree, 0, last, NULL), PC_ERROR_ARGUMENT, "NULL");
    pc_result *cut = NULL;
    EXPECT_ERROR(pc_hierarchy_cut(tree, 2 + last, &cut), PC_ERROR_ARGUMENT, "number of clusters");
    EXPECT_ERROR(pc_hierarchy_cut_at(tree, NAN, &cut), PC_ERROR_ARGUMENT, "NaN");
    EXPECT_ERROR(pc_hierarchy_cut(NULL, 2, &cut), PC_ERROR_ARGUMENT, "NULL");
    REQUIRE_OK(pc_hierarchy_cut(tree, 2, &cut));
    pc_result_destroy(tree);
    EXPECT_ERROR(pc_hierarchy_table(cut, 0, 0, NULL), PC_ERROR_ARGUMENT, "not a tree");
    EXPECT_EQ(pc_result_leaves(cut), 0);
    pc_result_destroy(cut);
}

/* Rows 0 and 4 weigh nothing, and row 4 is as near to row 1 as to row 3. */
static void rows_that_are_no_leaves(const struct team *team)
{
    const struct sample points = sample_of((const double[]){9, 0, 5, 10, 5, -1}, 6, 1);
    struct sample samples[] = {points, distance_matrix(&points)};
    samples[1].values[3 * 6 + 2] = NAN;
    points.values[2] = NAN;
    for (int64_t i = 0; i < PC_LENGTH(samples); i++) {
        samples[i].weights = (const double[]){0, 1, 1, 1, 0, 1};
        samples[i].masked = (const uint8_t[]){0, 0, 1, 0, 0, 0};
        const struct share share = deal(team, &samples[i], DEAL_SHUFFLED);
        pc_result *tree = solve(&share, PC_LINKAGE_AVERAGE);
        pc_dataset_destroy(share.dataset);
        EXPECT_EQ(pc_result_leaves(tree), 3);
        const int64_t wanted[] = {1, 0, -1, 1, 0, 0};
        EXPECT(memcmp(cut_into(&share, tree, 2), wanted, sizeof wanted) == 0);
        pc_result_destroy(tree);
    }
}

static void leaves_follow_large_ids(const struct team *team)
{
    const struct sample sample = sample_of((const double[]){0, 1, 10, 4}, 4, 1);
    const struct share share = deal(team, &sample, DEAL_EVENLY);
    const int64_t ids[] = {INT64_MAX, 7, INT64_C(1) << 40, 3};
    REQUIRE_OK(pc_dataset_set_ids(share.dataset, share_of(&share, ids, sizeof *ids)));
    pc_result *tree = solve(&share, PC_LINKAGE_COMPLETE);
    pc_dataset_destroy(share.dataset);
    const double rows[][4] = {{1, 3, 1, 2}, {0, 4, 4, 3}, {2, 5, 10, 4}};
    expect_same_tree(read_tree(tree), (struct tree){4, test_copy(rows, 3, sizeof *rows)});
    int64_t found[4];
    REQUIRE_OK(pc_hierarchy_leaf_ids(tree, 1, 3, found));
    EXPECT(found[0] == ids[1] && found[1] == ids[2] && found[2] == ids[0]);
    REQUIRE_OK(pc_hierarchy_leaf_order(tree, 0, 4, found));
    EXPECT(found[0] == ids[2] && found[1] == ids[3] && found[2] == ids[1] && found[3] == ids[0]);
    pc_result_destroy(tree);
}

int main(void)
{
    const struct test tests[] = {TEST(heights_may_fall, 3),
                                 TEST(ties_cut_into_any_count, 3),
                                 TEST(identical_points, 2),
                                 TEST(one_long_chain, 2),
                                 TEST(links_in_a_circle, 1),
                                 TEST(sizes_whose_squares_overflow, 2),
                                 TEST(more_ranks_hold_a_larger_table, 3),
                                 TEST(refuses_bad_matrices, 3),
                                 TEST(refuses_bad_points_and_options, 3),
                                 TEST(refuses_bad_readings, 3),
                                 TEST(rows_that_are_no_leaves, 3),
                                 TEST(leaves_follow_large_ids, 3)};
    return run_tests("hierarchy hard cases", tests, PC_LENGTH(tests));
}
