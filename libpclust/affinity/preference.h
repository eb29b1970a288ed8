/* Preferences: from statistics of the similarities, and as the messages get them. */
#ifndef PC_AFFINITY_PREFERENCE_H
#define PC_AFFINITY_PREFERENCE_H

#include "affinity/lists.h"

/* The limit on any preference's magnitude, which keeps sums of them finite. */
#define PC_LARGEST_PREFERENCE 1e280

/* Collective. As pc_preference_rule describes them; 0 if no two rows are related. */
double pc_similarity_quantile(pc_job *job, const pc_problem *problem, double fraction,
                              uint64_t seed);
double pc_similarity_mean(pc_job *job, const pc_problem *problem);

/* Collective. Checks the host's preferences. Returns NULL on all ranks if none gave any. */
const double *pc_check_preferences(pc_job *job, const pc_description *data, const double *given);

/* A new array for every point: `common`, or the host's own if it gave any. */
double *pc_spread_preference(pc_job *job, const pc_problem *problem, double common);

/* A new array of the preferences, each lowered by a trace that depends on the point's id. Exact
 * symmetries would otherwise tie the messages for ever. */
double *pc_break_symmetry(pc_job *job, const pc_neighbor_lists *lists, const double *preferences,
                          uint64_t seed);

#endif
