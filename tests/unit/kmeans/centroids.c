/* Exact centroid sums, against plain ones. */
#include "spread/centroids.h"
#include "support/sample.h"

struct trial {
    struct share share;
    int64_t groups;
};

/* At first row i is in group i mod `groups`. Then every third row moves to group 0. */
static int32_t group_of(int64_t row, int64_t groups, bool moved)
{
    return moved && row % 3 == 0 ? 0 : (int32_t)(row % groups);
}

static void expect_means(const struct trial *trial, const pc_centroids *centroids, bool moved)
{
    const struct sample *sample = trial->share.sample;
    const int64_t dims = sample->dims;
    double *means = test_alloc(trial->groups * dims, sizeof *means);
    double *sums = test_alloc(trial->groups * dims, sizeof *sums);
    double *weights = test_alloc(trial->groups, sizeof *weights);
    for (int64_t row = 0; row < sample->count; row++) {
        const int64_t group = group_of(row, trial->groups, moved);
        weights[group] += sample->weights[row];
        for (int64_t axis = 0; axis < dims; axis++)
            sums[group * dims + axis] += sample->weights[row] * row_of(sample, row)[axis];
    }
    pc_centroids_means(centroids, means);
    for (int64_t group = 0; group < trial->groups; group++) {
        EXPECT_NEAR(pc_centroids_weight(centroids, group), weights[group], 1e-9);
        EXPECT_EQ(pc_centroids_members(centroids, group) > 0, weights[group] > 0);
        for (int64_t i = group * dims; i < (group + 1) * dims && weights[group] > 0; i++)
            EXPECT_NEAR(means[i], sums[i] / weights[group], 1e-12);
    }
}

static void add_then_move(pc_job *job, void *argument)
{
    const struct trial *trial = argument;
    const struct share *share = &trial->share;
    pc_survey survey;
    const pc_points points = pc_points_open(job, share->dataset->description, &survey);
    pc_centroids *centroids = pc_centroids_create(job, &points, &survey, trial->groups);
    int32_t *groups = test_alloc(share->count, sizeof *groups);
    for (int64_t i = 0; i < share->count; i++)
        groups[i] = group_of(share->rows[i], trial->groups, false);
    pc_centroids_add(centroids, &points, groups);
    EXPECT_EQ(pc_centroids_reduce(centroids), survey.weighted_count);
    expect_means(trial, centroids, false);

    for (int64_t i = 0; i < share->count; i++)
        if (share->rows[i] % 3 == 0)
            pc_centroids_move(centroids, 0, row_of(share->sample, share->rows[i]),
                              pc_row_weight(&points.rows, i), groups[i], 0);
    EXPECT_EQ(pc_centroids_reduce(centroids), share->sample->count / 3);
    expect_means(trial, centroids, true);
    EXPECT(pc_centroids_changed(centroids, 3) && !pc_centroids_changed(centroids, 1));
}

static void means_follow_moves(const struct team *team)
{
    struct sample sample = blob_sample(1, 3000, 37, 5, 1);
    sample.weights = uniform_sample(2, sample.count, 1).values;
    REQUIRE_OK(pc_comm_set_threads(team->comm, 3));
    const int64_t few_and_many[] = {6, 900};
    for (int64_t i = 0; i < PC_LENGTH(few_and_many); i++) {
        struct trial trial = {deal(team, &sample, DEAL_SHUFFLED), few_and_many[i]};
        RUN_JOB(team, add_then_move, &trial);
        pc_dataset_destroy(trial.share.dataset);
    }
}

int main(void)
{
    const struct test tests[] = {TEST(means_follow_moves, 2)};
    return run_tests("centroids", tests, PC_LENGTH(tests));
}
