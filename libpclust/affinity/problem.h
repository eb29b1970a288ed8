/* An affinity problem, whether it came as points or as a matrix.
 *
 * Its points are numbered from 0, and all ranks know their ids and weights. Each rank passes the
 * messages of some rows, its `own`. Similarities are kept as costs: s(i, k) = -weight(i) cost(i,
 * k).
 */
#ifndef PC_AFFINITY_PROBLEM_H
#define PC_AFFINITY_PROBLEM_H

#include "data/matrix.h"
#include "data/result.h"
#include "search/search.h"

typedef struct pc_problem pc_problem;

/* Asks for a row's `count` cheapest other points or, if that is 0, all with a cost up to `reach`.
 */
typedef struct pc_wish {
    int32_t point;
    int64_t count;
    double reach;
} pc_wish;

typedef void (*pc_grant)(void *context, const pc_wish *wish, pc_found found);

/* A division of the points into clusters. */
typedef struct pc_clustering {
    int64_t count;
    int32_t *exemplars; /* by ascending id */
    int64_t *labels;    /* for every point; -1 for those of weight 0 */
    double net_similarity;
} pc_clustering;

/* For each point k, over the other points i of its cluster that are related to it: */
typedef struct pc_column_sums {
    double *costs;   /* the sum of factor(i) cost(i, k) */
    int64_t *counts; /* how many they are */
} pc_column_sums;

/* What points and matrices each do in their own way. */
typedef struct pc_source {
    /* From an own point to others. */
    void (*costs)(const pc_problem *problem, int32_t point, const int32_t *others, int64_t count,
                  double *costs);

    /* Grants up to PC_BATCH wishes of own points, on one worker. */
    void (*nearest)(const pc_problem *problem, int worker, const pc_wish *wishes, int count,
                    pc_grant grant, void *context);

    /* The number of each own point's cheapest exemplar, the first among equals, or -1 if it is
     * related to none; and that cost. What an exemplar itself gets is of no account. */
    void (*assign)(pc_job *job, const pc_problem *problem, const int32_t *exemplars, int64_t count,
                   int32_t *labels, double *costs);

    /* Collective. No factor is above `largest_factor`. */
    pc_column_sums (*sum_columns)(pc_job *job, const pc_problem *problem,
                                  const pc_clustering *clustering, const double *factors,
                                  double largest_factor);

    /* Collective. Labels the host's rows. */
    void (*label_rows)(pc_job *job, const pc_problem *problem, const pc_clustering *clustering,
                       pc_result *result);
} pc_source;

struct pc_problem {
    const pc_source *source;
    int64_t size;
    int64_t *ids;
    double *weights;
    double heaviest;
    double *copies;      /* how many of the host's rows of positive weight each point stands for */
    double *preferences; /* the host's for each point, or NULL */
    double unit;         /* an unweighted similarity is -unit * cost; the weights include it */
    double span;         /* no two costs differ by more */
    int64_t own_count;
    int32_t *own;
    int64_t id_order_count;
    int32_t *id_order;    /* the points of positive weight, by ascending id */
    int64_t member_count; /* the host's rows of positive weight, on all ranks */
    int32_t *members;     /* the point of each, by ascending id */

    /* From points. In few dimensions, a tree finds rows' maxima. */
    bool narrow;
    const pc_description *data;
    pc_points host_points;
    pc_points points;
    const double *coordinates;
    pc_search_index *index;
    pc_searcher **searchers;

    /* From a matrix. */
    pc_matrix matrix;
    int64_t longest_row;
    pc_entry *row_scratch; /* for each worker */
};

/* Collective. `preferences` is the host's, for each of this rank's rows, or NULL on all ranks. */
void pc_problem_from_points(pc_job *job, const pc_description *data, const double *preferences,
                            pc_problem *problem);
void pc_problem_from_matrix(pc_job *job, const pc_description *data, const double *preferences,
                            pc_problem *problem);

#endif
