#include "quality/labelled.h"

#include "base/sort.h"
#include "parallel/exchange.h"
#include "parallel/order.h"

/* Returns the different values, ascending, and replaces `*count` by their number. */
static int64_t *distinct(pc_job *job, const int64_t *values, int64_t *count)
{
    int32_t *order = pc_order_by(job, values, *count);
    int64_t *sorted = pc_reorder(job, values, order, *count, sizeof *sorted);
    int64_t kept = 0;
    for (int64_t i = 0; i < *count; i++)
        if (kept == 0 || sorted[i] != sorted[kept - 1])
            sorted[kept++] = sorted[i];
    pc_free(job, order);
    *count = kept;
    return pc_resize(job, sorted, kept, sizeof *sorted);
}

static pc_labelled open_labelled(pc_job *job, const pc_description *data, const int64_t *labels)
{
    pc_demand(job, labels != NULL || data->count == 0, "the labels are NULL");
    pc_labelled labelled;
    const pc_points all = pc_points_open(job, data, &labelled.survey);
    int32_t *chosen = pc_alloc(job, all.rows.count, sizeof *chosen);
    int64_t *given = pc_alloc(job, all.rows.count, sizeof *given);
    int64_t count = 0;
    for (int32_t row = 0; labels != NULL && row < all.rows.count; row++) {
        chosen[count] = row;
        given[count] = labels[pc_row_place(&all.rows, row)];
        count += given[count] >= 0 && pc_row_weight(&all.rows, row) > 0;
    }
    labelled.points = pc_points_choose(job, &all, chosen, count);

    int64_t own_count = count;
    const int64_t *own = distinct(job, given, &own_count);
    const int64_t *gathered = pc_gather(job, own, own_count, sizeof *own, &labelled.clusters);
    const int64_t *names = distinct(job, gathered, &labelled.clusters);
    if (labelled.clusters < 2)
        pc_fail(job, PC_ERROR_DATA, "%s needs at least two clusters, but the labels name %" PRId64,
                job->call, labelled.clusters);
    labelled.labels = chosen;
    for (int64_t point = 0; point < count; point++)
        labelled.labels[point] = (int32_t)pc_lower_bound(names, labelled.clusters, given[point]);
    pc_free(job, given);
    return labelled;
}

struct judging {
    const pc_dataset *points;
    const int64_t *labels;
    pc_measure measure;
    const void *argument;
    bool has_place;
    double score;
};

static void judge(pc_job *job, void *argument)
{
    struct judging *judging = argument;
    pc_demand(job, judging->has_place, "the place for the score is NULL");
    const pc_labelled labelled = open_labelled(job, judging->points->description, judging->labels);
    judging->score = judging->measure(job, &labelled, judging->argument);
}

pc_status pc_judge(const pc_dataset *points, const int64_t *labels, const char *call,
                   pc_measure measure, const void *argument, double *score)
{
    struct judging judging = {points, labels, measure, argument, score != NULL, NAN};
    const pc_status status = pc_run(pc_dataset_comm(points), call, judge, &judging);
    if (score != NULL)
        *score = status == PC_OK ? judging.score : NAN;
    return status;
}
