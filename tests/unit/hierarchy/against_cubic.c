/* Every store and schedule against plain clustering. The sizes are chosen to reach each store, and
 * to hand over from one to the next. */
#include "reference.h"

static bool allows(const struct sample *sample, pc_linkage linkage)
{
    return linkage < PC_LINKAGE_WARD || (sample->metric == PC_EUCLIDEAN && sample->box == NULL);
}

/* The ranks share out the slow checks. */
static void check(const struct team *team, const char *name, const struct sample *sample, bool ties)
{
    struct tree trees[PC_LINKAGE_MEDIAN + 1];
    for (pc_linkage linkage = PC_LINKAGE_COMPLETE; linkage <= PC_LINKAGE_MEDIAN; linkage++)
        if (allows(sample, linkage))
            trees[linkage] = solve_tree(team, sample, linkage);
    for (pc_linkage linkage = PC_LINKAGE_COMPLETE; linkage <= PC_LINKAGE_MEDIAN; linkage++) {
        if (!allows(sample, linkage) || (int)linkage % team->ranks != team->rank)
            continue;
        describe_case("%s, %" PRId64 " axes, metric %d, %s", name, sample->dims, sample->metric,
                      linkage_names[linkage]);
        if (ties)
            expect_cheapest_merges(sample, linkage, trees[linkage]);
        else
            expect_same_tree(trees[linkage], cubic_tree(sample, linkage));
    }
}

static void points_in_any_dimension(const struct team *team)
{
    const int64_t dims[] = {1, 2, 3, 5, 10, 16, 17, 50, 130};
    for (int64_t i = 0; i < PC_LENGTH(dims); i++) {
        struct sample sample = blob_sample((uint64_t)i, 700 - 11 * i, dims[i], 7, 0.4);
        if (i % 3 == 2)
            round_to_floats(&sample);
        check(team, "blobs", &sample, false);
    }
    const struct sample cloud = blob_sample(20, 500, 40, 1, 1);
    check(team, "one cloud, with hubs", &cloud, false);
}

/* In many dimensions, fewer centres than this go straight into a table. */
static void many_wide_centers(const struct team *team)
{
    struct sample sample = blob_sample(21, 1900, 24, 3, 1);
    add_weights_and_mask(&sample);
    const struct tree trees[] = {solve_tree(team, &sample, PC_LINKAGE_WARD),
                                 solve_tree(team, &sample, PC_LINKAGE_CENTROID)};
    expect_same_tree(trees[team->rank], cubic_tree(&sample, PC_LINKAGE_WARD + team->rank));
}

static void few_points(const struct team *team)
{
    for (int64_t count = 1; count < 12; count++) {
        const struct sample sample = uniform_sample((uint64_t)count, count, 1 + count % 3 * 9);
        check(team, "few", &sample, false);
        const struct sample matrix = distance_matrix(&sample);
        check(team, "few in a matrix", &matrix, false);
    }
}

static void other_metrics_and_boxes(const struct team *team)
{
    double box[20];
    for (int axis = 0; axis < PC_LENGTH(box); axis++)
        box[axis] = axis % 4 == 3 ? 0 : 0.5 + 0.1 * axis;
    for (pc_metric metric = PC_EUCLIDEAN; metric <= PC_COSINE; metric++) {
        for (int64_t dims = 3; dims <= 20; dims += 17) {
            struct sample sample = uniform_sample(30 + metric, 400, dims);
            sample.metric = metric;
            check(team, "open", &sample, true);
            sample.box = box;
            if (metric != PC_COSINE)
                check(team, "periodic", &sample, true);
        }
    }
}

/* Clusters that straddle the faces, in a box that is wide beside them and in one that is thin. */
static void periodic_planes(const struct team *team)
{
    struct sample sample = uniform_sample(35, 900, 2);
    sample.box = (const double[]){1, 1};
    check(team, "square", &sample, false);
    sample.box = (const double[]){1, 0.02};
    check(team, "strip", &sample, false);
}

static void weights_and_masks(const struct team *team)
{
    for (int64_t dims = 2; dims <= 30; dims += 28) {
        struct sample sample = blob_sample(40, 600, dims, 4, 0.5);
        add_weights_and_mask(&sample);
        check(team, "weighted", &sample, false);
        struct sample matrix = distance_matrix(&sample);
        add_weights_and_mask(&matrix);
        check(team, "weighted matrix", &matrix, false);
    }
}

static void matrices(const struct team *team)
{
    const struct sample points = blob_sample(50, 400, 4, 5, 0.5);
    struct sample matrix = distance_matrix(&points);
    check(team, "distances", &matrix, false);

    uint64_t state = 51;
    for (int64_t i = 0; i < matrix.count * matrix.count; i++)
        matrix.values[i] = 3 - matrix.values[i] * (1 + 0.01 * random_unit(&state));
    matrix.kind = PC_SIMILARITIES;
    round_to_floats(&matrix);
    check(team, "asymmetric similarities", &matrix, true);
}

static void unrelated_groups_merge_at_infinity(const struct team *team)
{
    const struct sample points = blob_sample(52, 200, 2, 5, 0.2);
    const struct sample matrix = distance_matrix(&points);
    for (int64_t i = 0; i < matrix.count * matrix.count; i++)
        matrix.values[i] = matrix.values[i] < 0.5 ? matrix.values[i] : INFINITY;
    for (pc_linkage linkage = PC_LINKAGE_COMPLETE; linkage <= PC_LINKAGE_WEIGHTED; linkage++) {
        const struct tree tree = solve_tree(team, &matrix, linkage);
        expect_cheapest_merges(&matrix, linkage, tree);
        EXPECT(tree.rows[tree.leaves - 2][TREE_HEIGHT] == INFINITY);
    }
}

static void ties_and_duplicates(const struct team *team)
{
    const int64_t shapes[][2] = {{1, 400}, {2, 25}, {3, 8}, {9, 2}, {24, 2}};
    for (int64_t i = 0; i < PC_LENGTH(shapes); i++) {
        struct sample sample = grid_sample(60 + (uint64_t)i, 600, shapes[i][0], shapes[i][1]);
        check(team, "whole numbers", &sample, true);
        for (int64_t j = 0; j < sample.count * sample.dims; j++)
            sample.values[j] *= 0.1;
        check(team, "tenths, which nearly tie", &sample, true);
    }
    const struct sample points = grid_sample(70, 300, 3, 4);
    const struct sample matrix = distance_matrix(&points);
    check(team, "tied matrix", &matrix, true);
    for (int64_t i = 0; i < matrix.count * matrix.count; i++)
        matrix.values[i] = 0.7;
    check(team, "all alike", &matrix, true);
}

static void awkward_scales(const struct team *team)
{
    for (int64_t dims = 2; dims <= 26; dims += 24) {
        const struct sample shifted = uniform_sample(80, 450, dims);
        const struct sample wide = uniform_sample(81, 450, dims);
        const struct sample outlier = uniform_sample(82, 450, dims);
        const struct sample tiny = uniform_sample(83, 450, dims);
        const struct sample huge = uniform_sample(84, 450, dims);
        for (int64_t i = 0; i < shifted.count * dims; i++) {
            shifted.values[i] += 1e8;
            wide.values[i] *= i % dims == 0 ? 1e6 : 1;
            outlier.values[i] *= i / dims == 7 ? 1e6 : 1;
            tiny.values[i] *= 1e-110;
            huge.values[i] *= 1e110;
        }
        check(team, "shifted", &shifted, false);
        check(team, "one wide column", &wide, false);
        check(team, "one outlier", &outlier, false);
        check(team, "tiny", &tiny, false);
        check(team, "huge", &huge, false);
    }
}

int main(void)
{
    const struct test tests[] = {TEST(points_in_any_dimension, 2),
                                 TEST(many_wide_centers, 2),
                                 TEST(few_points, 2),
                                 TEST(other_metrics_and_boxes, 2),
                                 TEST(periodic_planes, 2),
                                 TEST(weights_and_masks, 2),
                                 TEST(matrices, 2),
                                 TEST(unrelated_groups_merge_at_infinity, 2),
                                 TEST(ties_and_duplicates, 2),
                                 TEST(awkward_scales, 2)};
    return run_tests("hierarchy against cubic", tests, PC_LENGTH(tests));
}
