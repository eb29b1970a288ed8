/* The regions of the k-means partition reach every point that they must, and not many more. */
#include "spread/partition.h"
#include "support/sample.h"

struct trial {
    const struct share *share;
    double most_visits; /* for each point, in the search for its nearest other */
};

static bool is_visited(pc_visits visits, int32_t point, int rank)
{
    for (int64_t i = 0; i < visits.count; i++)
        if (visits.points[i] == point && visits.ranks[i] == rank)
            return true;
    return false;
}

/* The threshold is exactly the distance to a rank's nearest point, so no bound has room to spare.
 */
static void check_regions(pc_job *job, void *argument)
{
    const struct trial *trial = argument;
    const struct sample *sample = trial->share->sample;
    pc_survey survey;
    const pc_points points = pc_points_open(job, trial->share->dataset->description, &survey);
    const pc_placement placement = pc_place_points(job, &points);
    const pc_points *held = &placement.held;
    int64_t *holders = pc_alloc_zero(job, sample->count, sizeof *holders);
    for (int64_t point = 0; point < held->rows.count; point++)
        holders[held->rows.ids[point]] = job->rank;
    pc_share(job, holders, sample->count);

    double *thresholds = pc_alloc(job, held->rows.count, sizeof *thresholds);
    for (int rank = 0; rank < job->ranks; rank++) {
        for (int64_t point = 0; point < held->rows.count; point++) {
            const int64_t id = held->rows.ids[point];
            thresholds[point] = INFINITY;
            for (int64_t other = 0; other < sample->count; other++)
                if (other != id && (holders[other] == rank || rank == job->rank))
                    thresholds[point] =
                        pc_lesser(thresholds[point],
                                  pc_distance(held, row_of(sample, id), row_of(sample, other)));
        }
        const pc_visits visits = pc_partition_visits(job, &placement.partition, held, thresholds);
        if (rank == job->rank)
            EXPECT_MSG((double)visits.count <= trial->most_visits * (double)held->rows.count,
                       "%" PRId64 " visits", visits.count);
        for (int32_t point = 0; rank != job->rank && point < held->rows.count; point++)
            EXPECT(is_visited(visits, point, rank));
    }
}

static void try_regions(const struct team *team, const struct sample *sample, double most_visits)
{
    const struct share share = deal(team, sample, DEAL_SHUFFLED);
    RUN_JOB(team, check_regions, (&(struct trial){&share, most_visits}));
    pc_dataset_destroy(share.dataset);
}

static void boxes_are_tight(const struct team *team)
{
    for (int variant = 0; variant < 6; variant++) {
        describe_case("variant %d", variant);
        struct sample sample = uniform_sample(1, 600, 1 + variant / 3);
        sample.metric = (pc_metric[]){PC_EUCLIDEAN, PC_MANHATTAN, PC_CHEBYSHEV}[variant % 3];
        sample.box = variant % 2 ? (const double[]){1, 1} : NULL;
        try_regions(team, &sample, 0.3);
    }
}

/* On a line the triangle inequality holds with equality, and only the margin covers rounding. */
static void balls_are_tight(const struct team *team)
{
    for (int metric = PC_EUCLIDEAN; metric <= PC_CHEBYSHEV; metric++) {
        describe_case("metric %d", metric);
        struct sample line = uniform_sample(2, 1500, 24);
        const double *slopes = uniform_sample(3, 1, 24).values;
        for (int64_t i = 0; i < line.count * line.dims; i++)
            line.values[i] =
                line.values[i / 24 * 24 + 23] * (i % 24 < 23 ? 2 * slopes[i % 24] - 1 : 1);
        line.metric = (pc_metric)metric;
        try_regions(team, &line, 0.1);
    }
    const struct sample blobs = blob_sample(4, 1500, 40, 30, 0.1);
    try_regions(team, &blobs, 0.6);
}

int main(void)
{
    const struct test tests[] = {TEST(boxes_are_tight, 5), TEST(balls_are_tight, 3)};
    return run_tests("partition", tests, PC_LENGTH(tests));
}
