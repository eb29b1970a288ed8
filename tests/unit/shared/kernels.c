/* Every level's exact kernels give the bits of their definitions, written here in scalar C. */
#include "shared/levels.h"
#include "support/sample.h"

static double join(pc_fold fold, double a, double b)
{
    return fold == PC_FOLD_MAX ? fmax(a, b) : a + b;
}

static double folded_in_lanes(const pc_norm *norm, const double *a, const double *b, int lanes)
{
    double folded[PC_CANONICAL_LANES] = {0};
    for (int64_t axis = 0; axis < norm->dims; axis++) {
        double gap = fabs(a[axis] - b[axis]);
        if (norm->box != NULL)
            gap = fmin(gap, norm->box[axis] - gap);
        double *lane = &folded[axis % lanes];
        *lane = norm->fold == PC_FOLD_SQUARES ? fma(gap, gap, *lane) : join(norm->fold, *lane, gap);
    }
    for (int half = lanes / 2; half > 0; half /= 2)
        for (int lane = 0; lane < half; lane++)
            folded[lane] = join(norm->fold, folded[lane], folded[lane + half]);
    return folded[0];
}

/* A leaf's worth of rows, and a query. */
struct scene {
    const pc_distance_kernels *kernels;
    pc_norm norm;
    struct sample rows;
    pc_query query;
    const double *biases;
};

static double key_of(const struct scene *scene, int row)
{
    const double distance =
        folded_in_lanes(&scene->norm, scene->query.point, row_of(&scene->rows, row), 1);
    return distance + (scene->biases ? scene->query.bias_factor * scene->biases[row] : 0);
}

static void check_pairs(const struct scene *scene)
{
    enum { COUNT = 19 };
    const pc_norm *norm = &scene->norm;
    const double *point = scene->query.point;
    int32_t which[COUNT];
    double distances[COUNT];
    for (int i = 0; i < COUNT; i++)
        which[i] = i * 11 % PC_LEAF;
    scene->kernels->chosen(norm, point, scene->rows.values, which, COUNT, distances);
    for (int i = 0; i < COUNT; i++) {
        const double *row = row_of(&scene->rows, which[i]);
        const double wanted = folded_in_lanes(norm, point, row, norm->dims > 16 ? 16 : 1);
        EXPECT_NEAR(distances[i], wanted, 0);
        EXPECT_NEAR(scene->kernels->pair(norm, point, row), wanted, 0);
        EXPECT_NEAR(scene->kernels->pair(norm, row, point), wanted, 0);
    }
}

static void check_floats(const struct scene *scene)
{
    const int64_t dims = scene->norm.dims;
    char *unaligned = (char *)test_alloc(4 * dims + 1, 1) + 1;
    double *widened = test_alloc(dims, sizeof *widened);
    for (int64_t axis = 0; axis < dims; axis++) {
        widened[axis] = (float)scene->rows.values[axis];
        memcpy(unaligned + 4 * axis, &(float){(float)widened[axis]}, 4);
    }
    if (dims > PC_CANONICAL_LANES)
        EXPECT_NEAR(scene->kernels->pair_with_floats(&scene->norm, scene->query.point, unaligned),
                    folded_in_lanes(&scene->norm, scene->query.point, widened, 16), 0);
}

static void check_leaf(const struct scene *scene)
{
    double *leaf = test_alloc(scene->norm.dims * PC_LEAF, sizeof *leaf);
    for (int64_t i = 0; i < scene->norm.dims * PC_LEAF; i++)
        leaf[i] = row_of(&scene->rows, i % PC_LEAF)[i / PC_LEAF];
    const pc_query queries[] = {scene->query, {.point = scene->rows.values, .threshold = -9}};
    const uint8_t live[] = {1, 0};
    pc_leaf_hits hits = {{0}, 0};
    EXPECT_EQ(scene->kernels->leaf(&scene->norm, queries, live, 1, leaf, scene->biases, &hits), 1);
    EXPECT_EQ(scene->kernels->leaf(&scene->norm, queries, live, 2, leaf, scene->biases, &hits), 1);
    for (int i = 0; i < PC_LEAF; i++) {
        const double *row = row_of(&scene->rows, i);
        EXPECT_NEAR(hits.distances[i], folded_in_lanes(&scene->norm, scene->query.point, row, 1),
                    0);
        EXPECT_EQ(hits.sought >> i & 1, key_of(scene, i) <= scene->query.threshold);
    }
}

/* Child c holds the rows c and c + apart. The bound for a box of one point is that point's key. */
static void check_node(const struct scene *scene, int apart)
{
    double *node = test_alloc(scene->norm.dims * 2 * PC_FANOUT, sizeof *node);
    double biases[PC_FANOUT] = {0};
    for (int child = 0; child < PC_FANOUT; child++) {
        const double *a = row_of(&scene->rows, child);
        const double *b = row_of(&scene->rows, child + apart);
        for (int64_t axis = 0; axis < scene->norm.dims; axis++) {
            node[2 * axis * PC_FANOUT + child] = fmin(a[axis], b[axis]);
            node[(2 * axis + 1) * PC_FANOUT + child] = fmax(a[axis], b[axis]);
        }
        if (scene->biases != NULL)
            biases[child] = fmin(scene->biases[child], scene->biases[child + apart]);
    }
    const pc_query queries[] = {{.point = scene->rows.values, .threshold = -9}, scene->query};
    pc_node_bounds bounds;
    scene->kernels->node(&scene->norm, queries, (const uint8_t[]){1, 0}, 2, node,
                         scene->biases ? biases : NULL, &bounds);
    EXPECT_EQ(bounds.sought[1], 0);
    for (int child = 0; child < PC_FANOUT; child++) {
        const double bound = bounds.lower[0][child];
        const double nearest = fmin(key_of(scene, child), key_of(scene, child + apart));
        EXPECT(apart == 0 ? bound == nearest : bound <= nearest);
        EXPECT_EQ(bounds.sought[0] >> child & 1, bound <= scene->query.threshold);
        EXPECT_NEAR(bounds.least[child], fmin(bound, bounds.lower[1][child]), 0);
    }
}

static void check_distances(const pc_kernels *kernels, const char *name, int64_t dims)
{
    double *box = test_alloc(dims, sizeof *box);
    for (int64_t axis = 0; axis < dims; axis++)
        box[axis] = axis % 4 == 3 ? INFINITY : 1 + 0.01 * (double)(axis % 7);
    struct scene scene = {kernels->distance, .rows = uniform_sample((uint64_t)dims, PC_LEAF, dims)};
    scene.query = (pc_query){.point = uniform_sample(999, 1, dims).values, .bias_factor = 0.3};
    for (int variant = 0; variant < 12; variant++) {
        describe_case("%s, %" PRId64 " axes, variant %d", name, dims, variant);
        scene.norm = (pc_norm){dims, (pc_fold)(variant % 3), variant & 1 ? box : NULL};
        scene.biases = variant < 6 ? NULL : uniform_sample(998, PC_LEAF, 1).values;
        scene.query.threshold = key_of(&scene, 5);
        check_pairs(&scene);
        check_floats(&scene);
        check_leaf(&scene);
        check_node(&scene, 0);
        check_node(&scene, PC_FANOUT);
    }
}

static void distances_are_canonical(const struct team *team)
{
    (void)team;
    const struct levels levels = levels_here();
    for (int level = 0; level < levels.count; level++)
        for (int64_t dims = 1; dims < 800; dims += dims < 70 ? 1 : dims / 2 + 23)
            check_distances(&levels.kernels[level], levels.names[level], dims);
}

static void check_widening_and_ranges(const pc_row_kernels *kernels, int64_t count)
{
    char *unaligned = (char *)test_alloc(4 * count + 1, 1) + 1;
    double *values = test_alloc(count, sizeof *values);
    double *ranges = test_alloc(3 * count, sizeof *ranges);
    for (int64_t i = 0; i < count; i++) {
        memcpy(unaligned + 4 * i, &(float){(float)(i - 4) / 4}, 4);
        ranges[2 * count + i] = 2;
    }
    kernels->widen(unaligned, count, values);
    EXPECT(kernels->extend_ranges(values, count, ranges, ranges + count, ranges + 2 * count));
    for (int64_t i = 0; i < count; i++) {
        EXPECT(values[i] == (double)(i - 4) / 4);
        EXPECT(ranges[i] == fmin(values[i], 0) && ranges[count + i] == fmax(values[i], 0));
        EXPECT(ranges[2 * count + i] == (i == 4 ? 2 : fmin(fabs(values[i]), 2)));
    }
    for (int64_t i = 0; i < count; i++) {
        values[i] = i % 2 ? NAN : -INFINITY;
        EXPECT(!kernels->extend_ranges(values, count, ranges, ranges + count, ranges + 2 * count));
        values[i] = 0;
    }
}

static void check_accumulation(const pc_row_kernels *kernels, int64_t count, int limbs)
{
    const pc_fixed format = pc_fixed_format(8, 1 << 30, limbs);
    const double *values = blob_sample(1, 1, count, 1, 0.1).values;
    int64_t *sums = test_alloc(count * limbs, sizeof *sums);
    kernels->accumulate(&format, values, count, 0.7, sums);
    kernels->accumulate(&format, values, count, 0.1, sums);
    for (int64_t i = 0; i < count; i++) {
        pc_fixed_add(&format, -0.7 * values[i], sums + i, count);
        pc_fixed_add(&format, -0.1 * values[i], sums + i, count);
    }
    for (int64_t i = 0; i < count * limbs; i++)
        EXPECT_EQ(sums[i], 0);
}

static void check_collection(const pc_filter_kernels *kernels, int64_t count)
{
    uint64_t state = (uint64_t)count;
    float *values = test_alloc(pc_round_up(count, kernels->panel_width), sizeof *values);
    int32_t *places = test_alloc(count, sizeof *places);
    for (int64_t i = 0; i < count; i++)
        values[i] = (float)random_below(&state, 4);
    const int64_t found = kernels->collect(values, count, 1, places);
    int64_t wanted = 0;
    for (int64_t i = 0; i < count; i++)
        if (values[i] <= 1)
            EXPECT_EQ(places[wanted++], i);
    EXPECT_EQ(found, wanted);
}

static void passes_over_rows_are_exact(const struct team *team)
{
    (void)team;
    const struct levels levels = levels_here();
    for (int level = 0; level < levels.count; level++) {
        for (int64_t count = 1; count <= 140; count++) {
            describe_case("%s, %" PRId64 " values", levels.names[level], count);
            check_widening_and_ranges(levels.kernels[level].row, count);
            check_accumulation(levels.kernels[level].row, count, (int)(count % 3) + 1);
            check_collection(levels.kernels[level].filter, count);
        }
    }
}

int main(void)
{
    const struct test tests[] = {TEST(distances_are_canonical, 1),
                                 TEST(passes_over_rows_are_exact, 1)};
    return run_tests("kernels", tests, PC_LENGTH(tests));
}
