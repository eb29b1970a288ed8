/* Each point's nearest centre, the lowest among equals, by the canonical distance. */
#ifndef PC_SEARCH_ASSIGN_H
#define PC_SEARCH_ASSIGN_H

#include "data/points.h"

/* Fills in the number of each point's nearest centre, and its reduced distance. `centers` is a view
 * without ids or places, and holds at least one. */
void pc_nearest_centers(pc_job *job, const pc_points *points, const pc_points *centers,
                        int32_t *labels, double *distances);

/* From here on, centres are packed doubles, as the points' view would hand them out. */

/* Fills in each point's reduced distance to the centre that its label names. */
void pc_center_distances(pc_job *job, const pc_points *points, const double *centers,
                         const int32_t *labels, double *distances);

/* An assigner serves many passes over the same points, and keeps them rounded in between. */
typedef struct pc_assigner pc_assigner;

typedef struct pc_assigner_plan {
    int64_t centers;     /* the most that a pass will have */
    bool follows;        /* it is for pc_assigner_follow, not for pc_assigner_offer */
    int64_t point_bytes; /* what it may hold for each point, though following takes 12 at least */
} pc_assigner_plan;

/* The bytes for each point that keep a solve within half of the host's data plus 32. */
int64_t pc_point_allowance(const pc_points *points);

/* What `points` points to must outlive the assigner. */
pc_assigner *pc_assigner_create(pc_job *job, const pc_points *points, pc_assigner_plan plan);
void pc_assigner_free(pc_assigner *assigner);

typedef struct pc_move {
    int32_t point;
    int32_t from; /* or -1 */
    int32_t to;
} pc_move;

/* Gets a pass's moves, on all workers at once. `scratch` has room for a point. */
typedef void (*pc_take_moves)(void *context, const pc_move *moves, int64_t count, int worker,
                              double *scratch);

/* Moves each point from -1 to its nearest centre. With `limits`, it may leave out points whose
 * reduced distance to all of them is above their limit. */
void pc_assigner_offer(pc_assigner *assigner, const double *centers, int64_t count,
                       const double *limits, pc_take_moves take, void *context);

/* Brings `labels` up to date with plan.centers centres, and reports the changes unless `take` is
 * NULL. The first pass moves every point from -1. Later ones take the labels as they were left, and
 * cost the less, the less the centres have drifted. */
void pc_assigner_follow(pc_assigner *assigner, const double *centers, int32_t *labels,
                        pc_take_moves take, void *context);

/* Must be called for a point whose label the caller changes between two such passes. */
void pc_assigner_forget(pc_assigner *assigner, int64_t point);

#endif
