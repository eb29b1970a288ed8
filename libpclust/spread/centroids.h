/* The weighted means of many groups of points that are spread over the ranks.
 *
 * The sums are exact, so they depend on no order, and points may move between groups without
 * drift. Points of weight 0 are ignored. Changes take effect at the next reduction.
 */
#ifndef PC_SPREAD_CENTROIDS_H
#define PC_SPREAD_CENTROIDS_H

#include "data/points.h"

enum { PC_NO_GROUP = -1 };

typedef struct pc_centroids pc_centroids;

/* Empty groups. Of `points` only the norm and the count are used, so any points that `survey`
 * covers may join. All ranks pass the same survey and number of groups. */
pc_centroids *pc_centroids_create(pc_job *job, const pc_points *points, const pc_survey *survey,
                                  int64_t groups);
void pc_centroids_free(pc_centroids *centroids);

/* Empties every group. No change may be waiting for a reduction. */
void pc_centroids_clear(pc_centroids *centroids);

/* Takes a point out of one group and puts it in another; either may be PC_NO_GROUP. For a task of
 * pc_parallel, or for the calling thread as worker 0. */
void pc_centroids_move(pc_centroids *centroids, int worker, const double *point, double weight,
                       int64_t from, int64_t to);

/* Puts each of `points` in its group, or in none if that is negative, with all threads. */
void pc_centroids_add(pc_centroids *centroids, const pc_points *points, const int32_t *groups);

/* Collective, in one reduction. Returns how many points have entered a group since the last. */
int64_t pc_centroids_reduce(pc_centroids *centroids);

/* The rest tell the state at the last reduction, which is the same on all ranks. */

int64_t pc_centroids_members(const pc_centroids *centroids, int64_t group);
double pc_centroids_weight(const pc_centroids *centroids, int64_t group);

/* Whether a point entered or left the group in that reduction. */
bool pc_centroids_changed(const pc_centroids *centroids, int64_t group);

/* Leaves `mean` alone, and returns false, if the group is empty. */
bool pc_centroids_mean(const pc_centroids *centroids, int64_t group, double *mean);

/* The mean of all groups together, which must hold a point. Returns their weight. */
double pc_centroids_overall_mean(const pc_centroids *centroids, double *mean);

/* Each group's mean, with all threads: `means` is groups x dims. */
void pc_centroids_means(const pc_centroids *centroids, double *means);

#endif
