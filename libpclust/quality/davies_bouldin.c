/* Davies and Bouldin's index: the mean over the clusters of how much each resembles another. */
#include "parallel/exchange.h"
#include "parallel/statistics.h"
#include "pclust/quality.h"
#include "quality/labelled.h"
#include "search/assign.h"
#include "spread/centroids.h"

enum { VALUES_PER_TASK = 1 << 16 };

struct clusters {
    const pc_labelled *labelled;
    const double *means;
    const double *spreads; /* the mean distance from the mean */
    int64_t first;         /* of this rank's share */
    double *likenesses;
};

static double *cluster_means(pc_job *job, const pc_labelled *labelled, const pc_points *points,
                             const pc_survey *survey)
{
    pc_centroids *centroids = pc_centroids_create(job, points, survey, labelled->clusters);
    pc_centroids_add(centroids, points, labelled->labels);
    pc_centroids_reduce(centroids);
    double *means = pc_alloc(job, labelled->clusters * points->norm.dims, sizeof *means);
    pc_centroids_means(centroids, means);
    pc_centroids_free(centroids);
    return means;
}

/* The distances are averaged as points of one coordinate. */
static double *cluster_spreads(pc_job *job, const pc_labelled *labelled, const double *means)
{
    const pc_points *points = &labelled->points;
    const int64_t count = points->rows.count;
    double *distances = pc_alloc(job, count, sizeof *distances);
    pc_center_distances(job, points, means, labelled->labels, distances);
    pc_survey survey = labelled->survey;
    survey.largest = 0;
    for (int64_t point = 0; point < count; point++) {
        distances[point] = sqrt(distances[point]);
        survey.largest = pc_greater(survey.largest, distances[point]);
    }
    survey.largest = pc_reduce_real(job, PC_MAX, survey.largest);
    survey.finest = 0x1p-100 * survey.largest;

    pc_points line = *points;
    line.norm.dims = 1;
    line =
        pc_points_like(&line, PC_F64, distances, count, NULL, pc_rows_weights(job, &points->rows));
    return cluster_means(job, labelled, &line, &survey);
}

static void find_likenesses(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const struct clusters *clusters = context;
    const pc_points *points = &clusters->labelled->points;
    const int64_t dims = points->norm.dims;
    for (int64_t i = first; i < end; i++) {
        const int64_t one = clusters->first + i;
        double most = 0;
        for (int64_t other = 0; other < clusters->labelled->clusters; other++) {
            const double apart = sqrt(
                pc_distance(points, clusters->means + one * dims, clusters->means + other * dims));
            if (apart > 0)
                most =
                    pc_greater(most, (clusters->spreads[one] + clusters->spreads[other]) / apart);
        }
        clusters->likenesses[i] = most;
    }
}

static double index_of(pc_job *job, const pc_labelled *labelled, const void *argument)
{
    (void)argument;
    const pc_points *points = &labelled->points;
    pc_demand(job,
              (points->metric == PC_EUCLIDEAN || points->metric == PC_SQUARED_EUCLIDEAN) &&
                  points->norm.box == NULL,
              "the Davies-Bouldin index needs a Euclidean metric and no periodic box");
    struct clusters clusters = {.labelled = labelled};
    clusters.means = cluster_means(job, labelled, points, &labelled->survey);
    clusters.spreads = cluster_spreads(job, labelled, clusters.means);

    clusters.first = labelled->clusters * job->rank / job->ranks;
    const int64_t count = labelled->clusters * (job->rank + 1) / job->ranks - clusters.first;
    clusters.likenesses = pc_alloc(job, count, sizeof *clusters.likenesses);
    pc_progress_report(job, "comparing clusters", 0, count, NAN);
    pc_parallel(job, "comparing clusters", count,
                VALUES_PER_TASK / (labelled->clusters * points->norm.dims), find_likenesses,
                &clusters);
    return pc_total(job, clusters.likenesses, count) / (double)labelled->clusters;
}

pc_status pc_quality_davies_bouldin(const pc_dataset *points, const int64_t *labels, double *index)
{
    return pc_judge(points, labels, __func__, index_of, NULL, index);
}
