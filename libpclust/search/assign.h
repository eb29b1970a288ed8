/* Each point's nearest centre. */
#ifndef PC_SEARCH_ASSIGN_H
#define PC_SEARCH_ASSIGN_H

#include "data/points.h"

/* Fills in the number of each point's nearest centre, the lowest among equals, and its reduced
 * distance. `centers` is a view without ids or places, and holds at least one. */
void pc_nearest_centers(pc_job *job, const pc_points *points, const pc_points *centers,
                        int32_t *labels, double *distances);

#endif
