#include "affinity/lists.h"

#include <float.h>

#include "parallel/exchange.h"

enum { FIRST_NARROW_COUNT = 8, FIRST_COUNT = 32 };

/* A narrow list is made this much longer than it needs to be now, to spare later searches. */
static const double narrow_growth = 1.4;

struct lengthening {
    pc_neighbor_lists *lists;
    const int32_t *rows; /* NULL for all */
    const double *needs; /* NULL at the start */
};

struct batch {
    pc_neighbor_lists *lists;
    pc_wish wishes[PC_BATCH];
    int32_t rows[PC_BATCH];
};

static void replace_list(void *context, const pc_wish *wish, pc_found found)
{
    const struct batch *batch = context;
    pc_job *job = batch->lists->job;
    const pc_problem *problem = batch->lists->problem;
    pc_neighbor_list *list = &batch->lists->rows[batch->rows[wish - batch->wishes]];
    pc_free(job, list->points);
    const bool has_costs = !problem->narrow;
    const int64_t room = pc_round_up(found.count, 2); /* so that the costs behind are aligned */
    list->points = pc_alloc(job, room, sizeof(int32_t) + (has_costs ? sizeof(double) : 0));
    list->costs = has_costs ? (void *)(list->points + room) : NULL;
    list->count = found.count;
    for (int64_t i = 0; i < found.count; i++)
        list->points[i] = (int32_t)found.entries[i].id;
    for (int64_t i = 0; list->costs != NULL && i < found.count; i++)
        list->costs[i] = found.entries[i].key;

    if (found.count < wish->count || found.count == problem->size - 1)
        list->reach = INFINITY;
    else
        list->reach = wish->count > 0 ? found.entries[found.count - 1].key : wish->reach;
}

/* A tree finds a ball at the cost of its points. Elsewhere every search may cost a whole row, so
 * lists grow by a factor, whatever they need. */
static pc_wish make_wish(const pc_problem *problem, const pc_neighbor_list *list, int32_t point,
                         const double *need)
{
    const int64_t root = (int64_t)sqrt((double)problem->size);
    if (problem->narrow && need != NULL) {
        const pc_norm *norm = &problem->points.norm;
        const double power = (norm->fold == PC_FOLD_SQUARES ? 2 : 1) / (double)norm->dims;
        const double reach = pc_greater(pc_greater(*need, list->reach), DBL_MIN);
        return (pc_wish){point, 0, reach * pow(narrow_growth, power)};
    }
    int64_t count = problem->narrow ? FIRST_NARROW_COUNT : pc_max(FIRST_COUNT, root);
    count = pc_max(count, list->count * (list->count < 8 * root ? 3 : 2));
    return (pc_wish){point, pc_min(count, problem->size), INFINITY};
}

static void lengthen_batch(void *context, int64_t first, int64_t end, int worker)
{
    const struct lengthening *lengthening = context;
    const pc_problem *problem = lengthening->lists->problem;
    struct batch batch;
    batch.lists = lengthening->lists;
    for (int64_t i = first; i < end; i++) {
        const int32_t row = lengthening->rows ? lengthening->rows[i] : (int32_t)i;
        batch.rows[i - first] = row;
        batch.wishes[i - first] = make_wish(problem, &batch.lists->rows[row], problem->own[row],
                                            lengthening->needs ? &lengthening->needs[row] : NULL);
    }
    problem->source->nearest(problem, worker, batch.wishes, (int)(end - first), replace_list,
                             &batch);
}

void pc_lists_lengthen(pc_neighbor_lists *lists, const int32_t *rows, int64_t count,
                       const double *needs)
{
    int64_t listed = 0;
    for (int64_t i = 0; rows != NULL && i < count; i++)
        listed += lists->rows[rows[i]].count;
    const int size = pc_search_batch_size(lists->job, count, 3 * listed / (count + 1));
    pc_parallel(lists->job, needs ? NULL : "finding neighbours", count, size, lengthen_batch,
                &(struct lengthening){lists, rows, needs});
}

pc_neighbor_lists pc_lists_start(pc_job *job, const pc_problem *problem)
{
    pc_neighbor_lists lists = {job, problem,
                               pc_alloc_zero(job, problem->own_count, sizeof *lists.rows),
                               pc_alloc_zero(job, problem->size, sizeof(double))};
    pc_lists_lengthen(&lists, NULL, problem->own_count, NULL);
    for (int64_t row = 0; row < problem->own_count; row++) {
        double cost = INFINITY;
        if (lists.rows[row].count > 0)
            cost = *pc_list_costs(&lists, row, 0, 1, &cost);
        lists.best_similarities[problem->own[row]] = -problem->weights[problem->own[row]] * cost;
    }
    pc_share(job, lists.best_similarities, problem->size);
    return lists;
}
