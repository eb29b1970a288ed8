/* Every linkage keeps the promises that all solves make, in each of its stores. */
#include "reference.h"

static void expect_same_bits_for(const struct sample *sample, pc_linkage first, pc_linkage last)
{
    for (pc_linkage linkage = first; linkage <= last; linkage++) {
        describe_case("%" PRId64 " x %" PRId64 ", %s", sample->count, sample->dims,
                      linkage_names[linkage]);
        const pc_hierarchy_options options = options_for(linkage);
        const struct subject subject = hierarchy_subject(&options);
        expect_same_bits(sample, &subject);
    }
}

static void same_bits_in_few_dimensions(const struct team *team)
{
    (void)team;
    struct sample tenths = grid_sample(1, 1500, 2, 45);
    for (int64_t i = 0; i < tenths.count * tenths.dims; i++)
        tenths.values[i] *= 0.1;
    expect_same_bits_for(&tenths, PC_LINKAGE_COMPLETE, PC_LINKAGE_MEDIAN);

    struct sample weighted = blob_sample(2, 900, 6, 5, 0.7);
    add_weights_and_mask(&weighted);
    expect_same_bits_for(&weighted, PC_LINKAGE_AVERAGE, PC_LINKAGE_CENTROID);
}

static void same_bits_in_many_dimensions(const struct team *team)
{
    (void)team;
    struct sample small = grid_sample(3, 210, 37, 3);
    round_to_floats(&small);
    expect_same_bits_for(&small, PC_LINKAGE_COMPLETE, PC_LINKAGE_MEDIAN);
    small.metric = PC_COSINE;
    expect_same_bits_for(&small, PC_LINKAGE_AVERAGE, PC_LINKAGE_AVERAGE);

    const struct sample beyond_the_table = grid_sample(4, 1500, 20, 3);
    expect_same_bits_for(&beyond_the_table, PC_LINKAGE_WARD, PC_LINKAGE_CENTROID);
}

static struct sample tied_matrix(int64_t count)
{
    const struct sample points = grid_sample(5, count, 3, 7);
    struct sample matrix = distance_matrix(&points);
    uint64_t state = 6;
    for (int64_t i = 0; i < count * count; i++)
        matrix.values[i] += random_below(&state, 4) == 0;
    add_weights_and_mask(&matrix);
    return matrix;
}

static void same_bits_from_matrices(const struct team *team)
{
    (void)team;
    const struct sample matrix = tied_matrix(260);
    expect_same_bits_for(&matrix, PC_LINKAGE_COMPLETE, PC_LINKAGE_MEDIAN);
}

static void survives_faults(const struct team *team)
{
    struct sample weighted = blob_sample(7, 110, 2, 2, 0.3);
    add_weights_and_mask(&weighted);
    const struct sample samples[] = {weighted, blob_sample(8, 12, 20, 3, 0.2), tied_matrix(14)};
    for (int64_t i = 0; i < PC_LENGTH(samples); i++) {
        for (pc_linkage linkage = PC_LINKAGE_COMPLETE; linkage <= PC_LINKAGE_MEDIAN; linkage++) {
            pc_hierarchy_options options = options_for(linkage);
            options.clusters = 3;
            const struct subject subject = hierarchy_subject(&options);
            expect_to_survive_faults(team, &samples[i], &subject);
        }
    }
}

/* With more than one block of rows, tiles and rows travel between the ranks. */
static void survives_faults_in_a_split_table(const struct team *team)
{
    const struct sample points = uniform_sample(9, 100, 2);
    const struct sample matrix = distance_matrix(&points);
    const pc_hierarchy_options options = options_for(PC_LINKAGE_WARD);
    const struct subject subject = hierarchy_subject(&options);
    expect_to_survive_faults(team, &matrix, &subject);
}

static pc_status cut_twice(const struct share *share, const void *tree, pc_result **result)
{
    *result = NULL;
    int64_t leaf = 0;
    pc_result *first = NULL;
    pc_status status = pc_hierarchy_leaf_order(tree, 0, 1, &leaf);
    if (status == PC_OK)
        status = pc_hierarchy_cut_at(tree, 0.2, &first);
    if (status == PC_OK)
        status = pc_hierarchy_cut(tree, pc_result_clusters(first), result);
    for (int64_t i = 0; status == PC_OK && i < share->count; i++)
        EXPECT_EQ(pc_result_labels(*result)[i], pc_result_labels(first)[i]);
    pc_result_destroy(first);
    return status;
}

static pc_status solve_and_cut(const struct share *share, const void *options, pc_result **result)
{
    *result = NULL;
    pc_result *tree = NULL;
    pc_status status = pc_hierarchy_solve(share->dataset, options, &tree);
    if (status == PC_OK)
        status = cut_twice(share, tree, result);
    pc_result_destroy(tree);
    return status;
}

static void cuts_survive_faults(const struct team *team)
{
    const struct sample sample = uniform_sample(10, 25, 2);
    expect_to_survive_faults(team, &sample, &(struct subject){solve_and_cut, NULL, NULL});
}

int main(void)
{
    const struct test tests[] = {TEST(same_bits_in_few_dimensions, SAME_BITS_RANKS),
                                 TEST(same_bits_in_many_dimensions, SAME_BITS_RANKS),
                                 TEST(same_bits_from_matrices, SAME_BITS_RANKS),
                                 TEST(survives_faults, FAULT_RANKS),
                                 TEST(survives_faults_in_a_split_table, FAULT_RANKS),
                                 TEST(cuts_survive_faults, FAULT_RANKS)};
    return run_tests("hierarchy promises", tests, PC_LENGTH(tests));
}
