/* Friends-of-friends: the groups of points that chains of short links connect.
 *
 * The groups are the clusters of single linkage cut at the linking length, but no tree is built,
 * and a rank's memory follows its share of the points. They are numbered from 0 in the order of
 * their lowest ids. A row of weight 0 links nothing and is no member: it gets the label of the
 * nearest other row. A dataset with such rows may have at most 2^30 others.
 *
 * Groups are whole only at the end, so PC_PROGRESS_STOP does not shorten this solve.
 */
#ifndef PCLUST_FRIENDS_H
#define PCLUST_FRIENDS_H

#include "result.h"

typedef struct pc_friends_options {
    uint64_t size;
    double linking_length; /* inclusive, and in the metric's own units; no default */
    int64_t least_size;    /* members of smaller groups get the label -1; default 1 */
} pc_friends_options;

/* Local. Fills the first `size` bytes of `options` with the defaults. */
PC_API void pc_friends_options_init(pc_friends_options *options, size_t size);

static inline pc_friends_options pc_friends_defaults(void)
{
    pc_friends_options options;
    pc_friends_options_init(&options, sizeof options);
    return options;
}

/* Collective. Takes points under any metric and box. The result has labels, and pc_result_clusters
 * gives the number of groups. That can approach the number of points, so their sizes and centres
 * stay spread over the ranks: read them with pc_friends_groups. */
PC_API pc_status pc_friends_solve(const pc_dataset *points, const pc_friends_options *options,
                                  pc_result **result);

/* Collective; each rank asks for a range of its own, which may be empty. For the `count` groups
 * from `first` on, copies the number of members, their total weight, and their weighted mean as
 * count x dims values in the host's units. Any of the three may be NULL.
 *
 * Along a periodic axis, the box is opened at the group's widest gap, found to 1/64 of the period,
 * and the mean is wrapped back into the box. Under PC_COSINE it is the mean of unit vectors. */
PC_API pc_status pc_friends_groups(const pc_result *result, int64_t first, int64_t count,
                                   int64_t *sizes, double *weights, double *centers);

#endif
