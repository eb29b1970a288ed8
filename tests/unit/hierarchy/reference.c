#include "reference.h"

const char *const linkage_names[] = {"single", "complete", "average", "weighted",
                                     "ward",   "centroid", "median"};

static const double tolerance = 1e-12;

pc_hierarchy_options options_for(pc_linkage linkage)
{
    pc_hierarchy_options options = pc_hierarchy_defaults();
    options.linkage = linkage;
    return options;
}

void add_weights_and_mask(struct sample *sample)
{
    double *weights = test_alloc(sample->count, sizeof *weights);
    uint8_t *masked = test_alloc(sample->count, sizeof *masked);
    uint64_t state = 9;
    for (int64_t row = 0; row < sample->count; row++) {
        weights[row] = row % 9 == 4 ? 0 : exp(random_normal(&state));
        masked[row] = row % 14 == 2;
    }
    sample->weights = weights;
    sample->masked = masked;
}

static struct tree blank_tree(int64_t leaves)
{
    return (struct tree){leaves, test_alloc(leaves, 4 * sizeof(double))};
}

struct tree read_tree(const pc_result *result)
{
    const struct tree tree = blank_tree(pc_result_leaves(result));
    EXPECT_EQ(pc_result_merges(result), tree.leaves - 1);
    REQUIRE_OK(pc_hierarchy_table(result, 0, tree.leaves - 1, (double *)tree.rows));
    return tree;
}

struct tree solve_tree(const struct team *team, const struct sample *sample, pc_linkage linkage)
{
    const struct share share = deal(team, sample, DEAL_SHUFFLED);
    const pc_hierarchy_options options = options_for(linkage);
    pc_result *result = NULL;
    const pc_status status = pc_hierarchy_solve(share.dataset, &options, &result);
    pc_dataset_destroy(share.dataset);
    REQUIRE_OK(status);
    const struct tree tree = read_tree(result);
    pc_result_destroy(result);
    return tree;
}

/* The open clusters are the first `count`. Linkages of centres keep squared distances. */
struct state {
    pc_linkage linkage;
    int64_t leaves;
    int64_t count;
    double *distances;
    struct cluster {
        int64_t node;
        double weight;
        double size;
    } * clusters;
    double extent; /* the largest finite distance at the start */
};

static double *between(const struct state *state, int64_t i, int64_t j)
{
    return &state->distances[i > j ? i * state->leaves + j : j * state->leaves + i];
}

static bool keeps_squares(const struct state *state)
{
    return state->linkage >= PC_LINKAGE_WARD;
}

static double height_of(const struct state *state, int64_t i, int64_t j)
{
    return keeps_squares(state) ? sqrt(fmax(*between(state, i, j), 0)) : *between(state, i, j);
}

/* For rows i < j. A similarity comes back negated. */
static double given_distance(const struct sample *sample, pc_linkage linkage, int64_t i, int64_t j)
{
    if (sample->kind == 0)
        return plain_distance(sample, row_of(sample, i), row_of(sample, j));
    const double sign = sample->kind == PC_DISTANCES ? 1 : -1;
    const double upper = sign * row_of(sample, i)[j];
    return linkage == PC_LINKAGE_SINGLE ? fmin(upper, sign * row_of(sample, j)[i]) : upper;
}

static double top_similarity(const struct sample *sample, const int64_t *rows, int64_t count)
{
    double top = -INFINITY;
    for (int64_t i = 0; i < count; i++)
        for (int64_t j = 0; j < count; j++)
            top = i == j ? top : fmax(top, row_of(sample, rows[i])[rows[j]]);
    return isinf(top) ? 0 : top;
}

static struct state start(const struct sample *sample, pc_linkage linkage)
{
    int64_t *rows = test_alloc(sample->count, sizeof *rows);
    struct state state = {.linkage = linkage,
                          .clusters = test_alloc(sample->count, sizeof(struct cluster))};
    for (int64_t row = 0; row < sample->count; row++) {
        const double weight = sample->weights ? sample->weights[row] : 1;
        if ((sample->masked && sample->masked[row]) || weight == 0)
            continue;
        rows[state.count] = row;
        state.clusters[state.count] = (struct cluster){state.count, weight, 1};
        state.count++;
    }
    state.leaves = state.count;
    state.distances = test_alloc(state.count * state.count, sizeof(double));
    const double offset =
        sample->kind == PC_SIMILARITIES ? top_similarity(sample, rows, state.count) : 0;
    for (int64_t j = 0; j < state.count; j++) {
        for (int64_t i = 0; i < j; i++) {
            double distance = offset + given_distance(sample, linkage, rows[i], rows[j]);
            const double a = state.clusters[i].weight;
            const double b = state.clusters[j].weight;
            state.extent = isinf(distance) ? state.extent : fmax(state.extent, distance);
            distance *= keeps_squares(&state) ? distance : 1;
            *between(&state, i, j) =
                distance * (linkage == PC_LINKAGE_WARD ? 2 * a * b / (a + b) : 1);
        }
    }
    return state;
}

/* Lance and Williams's formulas, for the distance from k to the union of i and j. */
static double distance_to_union(const struct state *state, int64_t i, int64_t j, int64_t k)
{
    const double x = *between(state, i, k);
    const double y = *between(state, j, k);
    const double z = *between(state, i, j);
    const double a = state->clusters[i].weight;
    const double b = state->clusters[j].weight;
    const double c = state->clusters[k].weight;
    switch (state->linkage) {
    case PC_LINKAGE_SINGLE:
        return fmin(x, y);
    case PC_LINKAGE_COMPLETE:
        return fmax(x, y);
    case PC_LINKAGE_AVERAGE:
        return (a * x + b * y) / (a + b);
    case PC_LINKAGE_WEIGHTED:
        return (x + y) / 2;
    case PC_LINKAGE_WARD:
        return ((a + c) * x + (b + c) * y - c * z) / (a + b + c);
    case PC_LINKAGE_CENTROID:
        return (a * x + b * y - a * b * z / (a + b)) / (a + b);
    default:
        return (x + y) / 2 - z / 4;
    }
}

/* Merges i < j into i, and moves the last cluster to j. */
static void merge(struct state *state, int64_t i, int64_t j, double row[4])
{
    struct cluster *clusters = state->clusters;
    row[TREE_LOWER] = (double)pc_min(clusters[i].node, clusters[j].node);
    row[TREE_HIGHER] = (double)pc_max(clusters[i].node, clusters[j].node);
    row[TREE_HEIGHT] = height_of(state, i, j);
    row[TREE_SIZE] = clusters[i].size + clusters[j].size;
    for (int64_t k = 0; k < state->count; k++)
        if (k != i && k != j)
            *between(state, i, k) = distance_to_union(state, i, j, k);
    clusters[i] = (struct cluster){2 * state->leaves - state->count,
                                   clusters[i].weight + clusters[j].weight, row[TREE_SIZE]};
    const int64_t last = --state->count;
    clusters[j] = clusters[last];
    for (int64_t k = 0; k < last; k++)
        *between(state, j, k) = *between(state, last, k);
}

static void find_closest(const struct state *state, int64_t pair[2])
{
    pair[0] = 0;
    pair[1] = 1;
    double least = INFINITY;
    for (int64_t j = 1; j < state->count; j++) {
        const double *row = between(state, j, 0);
        for (int64_t i = 0; i < j; i++) {
            if (row[i] < least) {
                least = row[i];
                pair[0] = i;
                pair[1] = j;
            }
        }
    }
}

struct tree cubic_tree(const struct sample *sample, pc_linkage linkage)
{
    struct state state = start(sample, linkage);
    const struct tree tree = blank_tree(state.leaves);
    for (int64_t row = 0; row < tree.leaves - 1; row++) {
        int64_t pair[2];
        find_closest(&state, pair);
        merge(&state, pair[0], pair[1], tree.rows[row]);
    }
    return tree;
}

static bool are_near(double a, double b, double scale)
{
    return a == b || fabs(a - b) <= tolerance * scale;
}

static bool expect_same_row(int64_t row, const double *actual, const double *wanted, double scale)
{
    return EXPECT_MSG(
        actual[TREE_LOWER] == wanted[TREE_LOWER] && actual[TREE_HIGHER] == wanted[TREE_HIGHER] &&
            actual[TREE_SIZE] == wanted[TREE_SIZE] &&
            are_near(actual[TREE_HEIGHT], wanted[TREE_HEIGHT], scale),
        "row %" PRId64 " is (%g, %g, %.17g, %g), not (%g, %g, %.17g, %g)", row, actual[0],
        actual[1], actual[2], actual[3], wanted[0], wanted[1], wanted[2], wanted[3]);
}

void expect_same_tree(struct tree actual, struct tree wanted)
{
    if (!EXPECT_EQ(actual.leaves, wanted.leaves))
        return;
    double highest = 0;
    for (int64_t row = 0; row < wanted.leaves - 1; row++)
        if (isfinite(wanted.rows[row][TREE_HEIGHT]))
            highest = fmax(highest, wanted.rows[row][TREE_HEIGHT]);
    for (int64_t row = 0; row < wanted.leaves - 1; row++)
        if (!expect_same_row(row, actual.rows[row], wanted.rows[row], highest))
            return;
}

static int64_t place_of(const struct state *state, double node)
{
    for (int64_t place = 0; place < state->count; place++)
        if ((double)state->clusters[place].node == node)
            return place;
    return -1;
}

void expect_cheapest_merges(const struct sample *sample, pc_linkage linkage, struct tree tree)
{
    struct state state = start(sample, linkage);
    if (!EXPECT_EQ(tree.leaves, state.leaves))
        return;
    for (int64_t row = 0; row < tree.leaves - 1; row++) {
        const int64_t i = place_of(&state, tree.rows[row][TREE_LOWER]);
        const int64_t j = place_of(&state, tree.rows[row][TREE_HIGHER]);
        if (!EXPECT_MSG(i >= 0 && j >= 0 && i != j, "row %" PRId64 " joins no open clusters", row))
            return;
        int64_t closest[2];
        find_closest(&state, closest);
        const double least = height_of(&state, closest[0], closest[1]);
        double replayed[4];
        merge(&state, pc_min(i, j), pc_max(i, j), replayed);
        if (!expect_same_row(row, tree.rows[row], replayed, state.extent) ||
            !EXPECT_MSG(are_near(replayed[TREE_HEIGHT], least, state.extent),
                        "row %" PRId64 " costs %.17g, where %.17g was open", row,
                        replayed[TREE_HEIGHT], least))
            return;
    }
}

static pc_status solve(const struct share *share, const void *options, pc_result **result)
{
    return pc_hierarchy_solve(share->dataset, options, result);
}

static void digest_cut(const struct share *share, pc_result *cut, struct digest *digest)
{
    digest_common(digest, pc_result_sizes(cut), pc_result_clusters(cut), sizeof(int64_t));
    for (int64_t i = 0; i < share->count; i++)
        digest_row(digest, share->rows[i], pc_result_labels(cut) + i, 1, sizeof(int64_t));
    pc_result_destroy(cut);
}

static void digest_tree(const struct share *share, const pc_result *result, struct digest *digest)
{
    const struct tree tree = read_tree(result);
    digest_common(digest, tree.rows, tree.leaves - 1, sizeof *tree.rows);
    int64_t *order = test_alloc(tree.leaves, sizeof *order);
    REQUIRE_OK(pc_hierarchy_leaf_order(result, 0, tree.leaves, order));
    digest_common(digest, order, tree.leaves, sizeof *order);

    pc_result *cut = NULL;
    REQUIRE_OK(pc_hierarchy_cut(result, tree.leaves / 3 + 1, &cut));
    digest_cut(share, cut, digest);
    REQUIRE_OK(pc_hierarchy_cut_at(result, tree.rows[tree.leaves / 2][TREE_HEIGHT], &cut));
    digest_cut(share, cut, digest);
}

struct subject hierarchy_subject(const pc_hierarchy_options *options)
{
    return (struct subject){solve, options, digest_tree};
}
