/* Each own row's cheapest other points, listed as far as its messages have needed them. */
#ifndef PC_AFFINITY_LISTS_H
#define PC_AFFINITY_LISTS_H

#include "affinity/problem.h"

/* By ascending cost. A longer list starts with the shorter one, so places in it never change. */
typedef struct pc_neighbor_list {
    int32_t *points;
    double *costs; /* NULL in a narrow problem, where computing them is as fast */
    int64_t count;
    double reach; /* nothing unlisted costs less; infinite once all related points are listed */
} pc_neighbor_list;

typedef struct pc_neighbor_lists {
    pc_job *job;
    const pc_problem *problem;
    pc_neighbor_list *rows;
    double *best_similarities; /* of every point to any other; -INFINITY if it is related to none */
} pc_neighbor_lists;

/* Collective. */
pc_neighbor_lists pc_lists_start(pc_job *job, const pc_problem *problem);

/* Lengthens the lists of `count` rows, toward the cost that each needs to reach: needs[row]. */
void pc_lists_lengthen(pc_neighbor_lists *lists, const int32_t *rows, int64_t count,
                       const double *needs);

/* The costs of `count` listed points, where they lie or else in `scratch`. */
static inline const double *pc_list_costs(const pc_neighbor_lists *lists, int64_t row,
                                          int64_t first, int64_t count, double *scratch)
{
    const pc_neighbor_list *list = &lists->rows[row];
    if (list->costs != NULL)
        return list->costs + first;
    const pc_problem *problem = lists->problem;
    problem->source->costs(problem, problem->own[row], list->points + first, count, scratch);
    return scratch;
}

#endif
