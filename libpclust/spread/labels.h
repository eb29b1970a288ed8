/* Labelling a dataset's points by their nearest centres, on all ranks. */
#ifndef PC_SPREAD_LABELS_H
#define PC_SPREAD_LABELS_H

#include "data/points.h"
#include "data/result.h"

/* Collective. Sets the result's labels, sizes and distances. All ranks pass the same centres. */
void pc_label_by_centers(pc_job *job, pc_result *result, const pc_points *points,
                         const pc_points *centers);

/* Collective. Checks `count` centres that the host gave in its own units, and returns their view.
 */
pc_points pc_centers_open(pc_job *job, const pc_space *space, const double *centers, int64_t count);

#endif
