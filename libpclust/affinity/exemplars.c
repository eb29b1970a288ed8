#include "affinity/exemplars.h"

#include "parallel/exchange.h"
#include "parallel/statistics.h"

void pc_clustering_free(pc_job *job, const pc_clustering *clustering)
{
    pc_free(job, clustering->exemplars);
    pc_free(job, clustering->labels);
}

/* Lists the marked points by ascending id, and labels each of them with its place in that list. */
static void list_exemplars(const pc_problem *problem, const bool *marked, pc_clustering *clustering)
{
    clustering->count = 0;
    for (int64_t point = 0; point < problem->size; point++)
        clustering->labels[point] = -1;
    for (int64_t i = 0; i < problem->id_order_count; i++) {
        const int32_t point = problem->id_order[i];
        if (marked[point]) {
            clustering->labels[point] = clustering->count;
            clustering->exemplars[clustering->count++] = point;
        }
    }
}

/* Sets the labels and the net similarity, unless some points are related to no exemplar. Those are
 * then marked, and it returns false. */
static bool assign_points(pc_job *job, const pc_problem *problem, const double *preferences,
                          bool *marked, pc_clustering *clustering)
{
    list_exemplars(problem, marked, clustering);
    int32_t *labels = pc_alloc(job, problem->own_count, sizeof *labels);
    double *similarities = pc_alloc(job, problem->own_count, sizeof *similarities);
    int64_t *all_labels = pc_alloc_zero(job, problem->size, sizeof *all_labels);
    problem->source->assign(job, problem, clustering->exemplars, clustering->count, labels,
                            similarities);
    for (int64_t row = 0; row < problem->own_count; row++) {
        const int32_t point = problem->own[row];
        all_labels[point] = marked[point] ? clustering->labels[point] : labels[row];
        similarities[row] =
            marked[point] ? preferences[point] : -problem->weights[point] * similarities[row];
    }
    pc_share(job, all_labels, problem->size);

    bool complete = true;
    for (int64_t point = 0; point < problem->size; point++) {
        if (problem->weights[point] == 0)
            continue;
        clustering->labels[point] = all_labels[point];
        marked[point] |= all_labels[point] < 0;
        complete &= all_labels[point] >= 0;
    }
    if (complete)
        clustering->net_similarity = pc_total(job, similarities, problem->own_count);
    pc_free(job, labels);
    pc_free(job, similarities);
    pc_free(job, all_labels);
    return complete;
}

/* Replaces each cluster's exemplar by the member, of those related to all the others, that gives
 * it the highest net similarity. `scores` receives that, or -INFINITY if there is no such member.
 */
static void elect(const pc_problem *problem, const double *preferences, const pc_column_sums *sums,
                  const int64_t *sizes, pc_clustering *clustering, double *scores)
{
    for (int64_t cluster = 0; cluster < clustering->count; cluster++)
        scores[cluster] = -INFINITY;
    for (int64_t i = 0; i < problem->id_order_count; i++) {
        const int32_t point = problem->id_order[i];
        const int64_t cluster = clustering->labels[point];
        const double score = preferences[point] - sums->costs[point];
        if (sums->counts[point] == sizes[cluster] - 1 && score > scores[cluster]) {
            scores[cluster] = score;
            clustering->exemplars[cluster] = point;
        }
    }
}

static void mark_elected(pc_job *job, const pc_problem *problem, const double *preferences,
                         pc_clustering *clustering, bool *marked)
{
    const pc_column_sums sums =
        problem->source->sum_columns(job, problem, clustering, problem->weights, problem->heaviest);
    int64_t *sizes = pc_alloc_zero(job, clustering->count, sizeof *sizes);
    double *scores = pc_alloc(job, clustering->count, sizeof *scores);
    for (int64_t i = 0; i < problem->id_order_count; i++)
        sizes[clustering->labels[problem->id_order[i]]]++;
    elect(problem, preferences, &sums, sizes, clustering, scores);
    memset(marked, 0, (size_t)problem->size * sizeof *marked);
    for (int64_t cluster = 0; cluster < clustering->count; cluster++)
        marked[clustering->exemplars[cluster]] = true;
    pc_free(job, sums.costs);
    pc_free(job, sums.counts);
    pc_free(job, sizes);
    pc_free(job, scores);
}

static bool *mark_candidates(pc_job *job, const pc_problem *problem, const double *evidence)
{
    const int64_t count = problem->id_order_count;
    bool *marked = pc_alloc_zero(job, problem->size, sizeof *marked);
    pc_entry *ranking = pc_alloc(job, count, sizeof *ranking);
    bool any = false;
    for (int64_t i = 0; i < count; i++) {
        const int32_t point = problem->id_order[i];
        ranking[i] = (pc_entry){-evidence[point], i};
        marked[point] = evidence[point] > 0;
        any |= marked[point];
    }
    if (!any) {
        const int64_t best = (int64_t)sqrt((double)count);
        pc_select(ranking, count, best - 1);
        for (int64_t i = 0; i < best; i++)
            marked[problem->id_order[ranking[i].id]] = true;
    }
    pc_free(job, ranking);
    return marked;
}

static pc_clustering allocate_clustering(pc_job *job, const pc_problem *problem)
{
    return (pc_clustering){.exemplars = pc_alloc(job, problem->size, sizeof(int32_t)),
                           .labels = pc_alloc(job, problem->size, sizeof(int64_t))};
}

pc_clustering pc_clustering_by_evidence(pc_job *job, const pc_problem *problem,
                                        const double *preferences, const double *evidence)
{
    pc_clustering clustering = allocate_clustering(job, problem);
    bool *marked = mark_candidates(job, problem, evidence);
    if (!assign_points(job, problem, preferences, marked, &clustering))
        assign_points(job, problem, preferences, marked, &clustering);
    mark_elected(job, problem, preferences, &clustering, marked);
    assign_points(job, problem, preferences, marked, &clustering);
    pc_free(job, marked);
    return clustering;
}

pc_clustering pc_clustering_whole(pc_job *job, const pc_problem *problem)
{
    pc_clustering whole = allocate_clustering(job, problem);
    whole.count = 1;
    whole.exemplars[0] = problem->id_order[0];
    for (int64_t point = 0; point < problem->size; point++)
        whole.labels[point] = problem->weights[point] > 0 ? 0 : -1;
    return whole;
}

void pc_clustering_elect_single(const pc_problem *problem, const double *preferences,
                                const pc_column_sums *sums, pc_clustering *whole)
{
    elect(problem, preferences, sums, &problem->id_order_count, whole, &whole->net_similarity);
}
