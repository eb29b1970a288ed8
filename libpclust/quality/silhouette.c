/* The silhouette. Every rank holds the sample, in one order, and scores a share of it. */
#include "parallel/exchange.h"
#include "parallel/order.h"
#include "parallel/statistics.h"
#include "pclust/quality.h"
#include "quality/labelled.h"
#include "spread/draw.h"

/* A task's points take turns at each run of others, which so stays in the cache. */
enum { DEFAULT_SAMPLE = 10000, POINTS_PER_TASK = 32, RUN = 64 };

struct request {
    int64_t sample_size;
    uint64_t seed;
};

/* Ordered by cluster. */
struct sample {
    const pc_points *model;
    int64_t count;
    const double *values;
    const int64_t *labels;
    const double *weights;
    int64_t first; /* of this rank's share */
    double *scores;
};

static struct sample draw_sample(pc_job *job, const pc_labelled *labelled, struct request request)
{
    /* The weights count in the score, so they must not count in the draw as well. */
    pc_points unweighted = labelled->points;
    unweighted.rows.weights = NULL;
    const pc_drawn drawn = pc_draw(
        job, &unweighted, (pc_lottery){.seed = request.seed, .purpose = PC_RANDOM_SILHOUETTE},
        pc_min(request.sample_size ? request.sample_size : DEFAULT_SAMPLE, labelled->survey.count));
    int64_t *labels = pc_alloc_zero(job, drawn.count, sizeof *labels);
    double *weights = pc_alloc_zero(job, drawn.count, sizeof *weights);
    for (int64_t i = 0; i < drawn.count; i++) {
        if (drawn.own[i] < 0)
            continue;
        labels[i] = labelled->labels[drawn.own[i]];
        weights[i] = pc_row_weight(&labelled->points.rows, drawn.own[i]);
    }
    pc_share(job, labels, drawn.count);
    pc_share(job, weights, drawn.count);

    const int32_t *order = pc_order_by(job, labels, drawn.count);
    const size_t point_size = (size_t)unweighted.norm.dims * sizeof(double);
    struct sample sample = {.model = &labelled->points, .count = drawn.count};
    sample.values = pc_reorder(job, drawn.points, order, drawn.count, point_size);
    sample.labels = pc_reorder(job, labels, order, drawn.count, sizeof *labels);
    sample.weights = pc_reorder(job, weights, order, drawn.count, sizeof *weights);
    pc_drawn_free(job, &drawn);
    return sample;
}

/* What one point has seen of the others so far. */
struct standing {
    double distance; /* weighted, summed over the cluster in hand */
    double weight;
    double own; /* the mean distance within its cluster, or NaN if it is alone there */
    double nearest_other;
};

static void meet_run(const struct sample *sample, int64_t point, const int32_t *others,
                     int64_t count, struct standing *standing)
{
    const pc_points *model = sample->model;
    double distances[RUN];
    model->kernels->distance->chosen(&model->norm, sample->values + point * model->norm.dims,
                                     sample->values, others, count, distances);
    for (int64_t i = 0; i < count; i++)
        distances[i] = pc_true_distance(model->metric, distances[i]);
    struct standing now = *standing;
    for (int64_t i = 0; i < count; i++) {
        const double weight = others[i] == point ? 0 : sample->weights[others[i]];
        now.distance += weight * distances[i];
        now.weight += weight;
    }
    *standing = now;
}

static void close_cluster(struct standing *standing, bool is_own)
{
    const double mean = standing->weight > 0 ? standing->distance / standing->weight : NAN;
    if (is_own)
        standing->own = mean;
    else
        standing->nearest_other = pc_lesser(standing->nearest_other, mean);
    standing->distance = 0;
    standing->weight = 0;
}

static void score_points(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const struct sample *sample = context;
    const int64_t top = sample->first + first;
    struct standing standings[POINTS_PER_TASK];
    for (int64_t i = 0; i < POINTS_PER_TASK; i++)
        standings[i] = (struct standing){.nearest_other = INFINITY};
    for (int32_t next = 0; next < sample->count;) {
        const int64_t label = sample->labels[next];
        int32_t others[RUN];
        int64_t count = 0;
        while (count < RUN && next < sample->count && sample->labels[next] == label)
            others[count++] = next++;
        for (int64_t i = 0; i < end - first; i++) {
            meet_run(sample, top + i, others, count, &standings[i]);
            if (next == sample->count || sample->labels[next] != label)
                close_cluster(&standings[i], sample->labels[top + i] == label);
        }
    }
    for (int64_t i = 0; i < end - first; i++) {
        const double own = standings[i].own;
        const double other = standings[i].nearest_other;
        const bool defined = own < other || own > other;
        sample->scores[first + i] = defined ? (other - own) / pc_greater(own, other) : 0;
    }
}

static double silhouette_of(pc_job *job, const pc_labelled *labelled, const void *argument)
{
    const struct request *request = argument;
    pc_demand_range(job, "the sample size", request->sample_size, 0, INT32_MAX);
    pc_demand_same(job, "the sample size or the seed", request, 2);
    struct sample sample = draw_sample(job, labelled, *request);
    if (sample.labels[0] == sample.labels[sample.count - 1])
        pc_fail(job, PC_ERROR_DATA,
                "the silhouette's sample of %" PRId64 " holds only one cluster; take a larger one",
                sample.count);

    sample.first = sample.count * job->rank / job->ranks;
    const int64_t count = sample.count * (job->rank + 1) / job->ranks - sample.first;
    sample.scores = pc_alloc(job, count, sizeof *sample.scores);
    pc_progress_report(job, "measuring silhouettes", 0, count, NAN);
    pc_parallel(job, "measuring silhouettes", count, POINTS_PER_TASK, score_points, &sample);
    const double *weights = sample.weights + sample.first;
    const double total = pc_weighted_total(job, (pc_terms){sample.scores, count, weights, NULL});
    return total / pc_total(job, weights, count);
}

pc_status pc_quality_silhouette(const pc_dataset *points, const int64_t *labels,
                                int64_t sample_size, uint64_t seed, double *silhouette)
{
    return pc_judge(points, labels, __func__, silhouette_of, &(struct request){sample_size, seed},
                    silhouette);
}
