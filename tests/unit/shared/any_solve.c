/* Inputs that break other tools, given to every solve. A solve joins with a line in `solves`. */
#include "support/promises.h"

/* Every sample here has row i in group i mod GROUPS, far from the other groups. */
enum { GROUPS = 2, COUNT = 24, DIMS = 3 };

/* Each finds min(GROUPS, rows) clusters. */
static pc_status assign(const struct share *share, const void *unused, pc_result **result)
{
    (void)unused;
    const struct sample *sample = share->sample;
    return pc_assign(share->dataset, sample->values, pc_min(GROUPS, sample->count), result);
}

static pc_status affinity(const struct share *share, const void *unused, pc_result **result)
{
    (void)unused;
    pc_affinity_options options = pc_affinity_defaults();
    options.clusters = pc_min(GROUPS, share->sample->count);
    options.damping = 0.7;
    options.stable_iterations = 8;
    return pc_affinity_solve(share->dataset, &options, result);
}

static pc_status kmeans(const struct share *share, const void *unused, pc_result **result)
{
    (void)unused;
    pc_kmeans_options options = pc_kmeans_defaults();
    options.clusters = pc_min(GROUPS, share->sample->count);
    return pc_kmeans_solve(share->dataset, &options, result);
}

static const struct {
    const char *name;
    struct subject subject;
    bool takes_box;
} solves[] = {
    {"assign", {assign, NULL, NULL}, true},
    {"affinity", {affinity, NULL, NULL}, true},
    {"kmeans", {kmeans, NULL, NULL}, false},
};

static struct sample groups(int64_t count, double scale, double shift)
{
    struct sample sample = uniform_sample(1, count, DIMS);
    for (int64_t i = 0; i < count * DIMS; i++)
        sample.values[i] =
            (sample.values[i] + (i % DIMS == i / DIMS % GROUPS ? 20 : 0)) * scale + shift;
    return sample;
}

static void expect_groups_of(const struct share *share)
{
    const struct sample *sample = share->sample;
    for (int64_t i = 0; i < PC_LENGTH(solves); i++) {
        pc_result *result = NULL;
        REQUIRE_OK(solves[i].subject.solve(share, solves[i].subject.options, &result));
        const int64_t *labels = whole_of(share, pc_result_labels(result), sizeof *labels);
        EXPECT_MSG(pc_result_clusters(result) == pc_min(GROUPS, sample->count) &&
                       (sample->count < 2 || labels[0] != labels[1]),
                   "%s merges the groups", solves[i].name);
        for (int64_t row = 0; row < sample->count; row++)
            EXPECT_MSG(labels[row] ==
                           (sample->masked && sample->masked[row] ? -1 : labels[row % GROUPS]),
                       "%s mislabels row %" PRId64, solves[i].name, row);
        pc_result_destroy(result);
    }
    pc_dataset_destroy(share->dataset);
}

static void expect_groups(const struct team *team, struct sample sample)
{
    const struct share share = deal(team, &sample, DEAL_SHUFFLED);
    expect_groups_of(&share);
}

static void expect_refusal(const struct team *team, struct sample sample, const char *words)
{
    const struct share share = deal(team, &sample, DEAL_EVENLY);
    for (int64_t i = 0; i < PC_LENGTH(solves); i++) {
        if (sample.box != NULL && !solves[i].takes_box)
            continue;
        describe_case("%s", solves[i].name);
        pc_result *result = (pc_result *)&sample;
        const pc_status status =
            solves[i].subject.solve(&share, solves[i].subject.options, &result);
        EXPECT(status == PC_ERROR_DATA || (sample.count == 0 && status == PC_ERROR_ARGUMENT));
        EXPECT_ERROR(status, status, words);
        EXPECT(result == NULL);
    }
    pc_dataset_destroy(share.dataset);
}

/* The second sample has fewer rows than there are ranks. In the first, one rank alone has a point
 * outside the box, and so reads its floats in another way than the rest. */
static void placement_changes_no_bit(const struct team *team)
{
    (void)team;
    struct sample samples[] = {groups(10, 1, 0), groups(4, 1, 0)};
    samples[0].box = (const double[]){50.1, 50.1, 0};
    row_of(&samples[0], 9)[0] -= 50.1;
    round_to_floats(&samples[0]);
    for (int64_t i = 0; i < 2 * PC_LENGTH(solves); i++) {
        describe_case("%s", solves[i / 2].name);
        struct sample sample = samples[i % 2];
        sample.box = solves[i / 2].takes_box ? sample.box : NULL;
        expect_same_bits(&sample, &solves[i / 2].subject);
    }
}

static void unusable_values_are_named(const struct team *team)
{
    struct sample sample = groups(COUNT, 1, 0);
    double *row = row_of(&sample, COUNT - 3);
    row[1] = NAN;
    expect_refusal(team, sample, "row 5 (rank 2), column 1 is NaN");
    row[1] = -INFINITY;
    expect_refusal(team, sample, "row 5 (rank 2), column 1 is infinite");
    sample.box = (const double[]){50, 50, 50};
    expect_refusal(team, sample, "row 5 (rank 2), column 1 is infinite");
    row[0] = row[1] = row[2] = 0;
    sample.box = NULL;
    sample.metric = PC_COSINE;
    expect_refusal(team, sample, "row 5 (rank 2)");
}

static void extreme_scales_work_or_are_refused(const struct team *team)
{
    expect_refusal(team, groups(COUNT, 1e164, 0), "squares overflow");
    expect_refusal(team, groups(COUNT, 1e-170, 0), "squares vanish");
    struct sample beside_a_constant = groups(COUNT, 1e-170, 0);
    for (int64_t row = 0; row < COUNT; row++)
        row_of(&beside_a_constant, row)[DIMS - 1] = 1;
    expect_refusal(team, beside_a_constant, "squares vanish");
    expect_groups(team, groups(COUNT, 1e118, 0));
    expect_groups(team, groups(COUNT, 1e-118, 0));
}

static void lopsided_data_is_clustered(const struct team *team)
{
    expect_groups(team, groups(COUNT, 1, 1e8));
    struct sample wide = groups(COUNT, 1, 0);
    for (int64_t row = 0; row < COUNT; row++)
        row_of(&wide, row)[0] *= 1e6;
    expect_groups(team, wide);

    /* With weight, the far point would deserve a cluster of its own. */
    struct sample far = groups(COUNT, 1, 0);
    double *weights = test_alloc(COUNT, sizeof *weights);
    for (int64_t row = 0; row < COUNT; row++)
        weights[row] = row != 4;
    row_of(&far, 4)[0] *= 1e6;
    far.weights = weights;
    expect_groups(team, far);
}

static void masked_rows_are_not_read(const struct team *team)
{
    struct sample sample = groups(COUNT, 1, 0);
    sample.masked = (const uint8_t[COUNT]){[5] = 1, [6] = 1};
    row_of(&sample, 5)[0] = row_of(&sample, 6)[2] = NAN;
    expect_groups(team, sample);
}

static void no_rows_and_one_row(const struct team *team)
{
    expect_refusal(team, groups(0, 1, 0), "at least");
    expect_groups(team, groups(1, 1, 0));
}

static void large_ids_travel_in_small_messages(const struct team *team)
{
    const struct sample sample = groups(COUNT, 1, 0);
    const struct share share = deal(team, &sample, DEAL_SHUFFLED);
    int64_t *ids = test_alloc(share.count, sizeof *ids);
    for (int64_t i = 0; i < share.count; i++)
        ids[i] = INT64_MAX - (share.rows[i] << 32);
    REQUIRE_OK(pc_dataset_set_ids(share.dataset, ids));
    team->comm->chunk_bytes = 100;
    expect_groups_of(&share);
}

/* Fortran handles are table places, so a leaked communicator would push the next one's up. */
static MPI_Fint next_handle(MPI_Comm mpi)
{
    MPI_Comm copy = MPI_COMM_NULL;
    MPI_Comm_dup(mpi, &copy);
    const MPI_Fint handle = MPI_Comm_c2f(copy);
    MPI_Comm_free(&copy);
    return handle;
}

static void many_rounds_leak_nothing(const struct team *team)
{
    const struct sample sample = groups(4, 1, 0);
    const MPI_Fint before = next_handle(team->mpi);
    for (int round = 0; round < 10000; round++) {
        const struct subject *subject = &solves[round % PC_LENGTH(solves)].subject;
        struct team own = *team;
        REQUIRE_OK(pc_comm_create(team->mpi, &own.comm));
        const struct share share = deal(&own, &sample, DEAL_EVENLY);
        pc_result *result = NULL;
        REQUIRE_OK(subject->solve(&share, subject->options, &result));
        pc_result_destroy(result);
        pc_dataset_destroy(share.dataset);
        pc_comm_destroy(own.comm);
    }
    EXPECT(imaxabs((int64_t)next_handle(team->mpi) - before) < 10);
}

int main(void)
{
    const struct test tests[] = {TEST(placement_changes_no_bit, SAME_BITS_RANKS),
                                 TEST(unusable_values_are_named, 3),
                                 TEST(extreme_scales_work_or_are_refused, 2),
                                 TEST(lopsided_data_is_clustered, 2),
                                 TEST(masked_rows_are_not_read, 2),
                                 TEST(no_rows_and_one_row, 3),
                                 TEST(large_ids_travel_in_small_messages, 3),
                                 TEST(many_rounds_leak_nothing, 1)};
    return run_tests("any solve", tests, PC_LENGTH(tests));
}
