/* From linked sets to numbered groups, and what is known of each. */
#ifndef PC_HIERARCHY_SINGLE_FRIENDS_GROUPS_H
#define PC_HIERARCHY_SINGLE_FRIENDS_GROUPS_H

#include "hierarchy/single/friends/bridges.h"
#include "parallel/ranges.h"

/* A part is a set on this rank that is large enough for a group, or has a bridge. */
typedef struct pc_groups {
    int64_t part_count;
    int32_t *starts;        /* of each part's members, and their end */
    int32_t *members;       /* points */
    int64_t *sizes;         /* of each leading part's whole group */
    int64_t *labels;        /* of each part, or -1 */
    pc_following following; /* with parts in place of roots */

    int64_t led_count; /* the groups whose leading part is here */
    int32_t *led;
    pc_numbering numbering; /* of those */
} pc_groups;

/* Collective. `roots` has each point's, and is overwritten by its part or -1. Takes over
 * `following`. */
pc_groups pc_groups_number(pc_job *job, const pc_rows *rows, int32_t *roots, pc_following following,
                           int64_t least_size);
void pc_groups_free(pc_job *job, pc_groups *groups);

/* A group's description is these and then its centre, all as doubles. */
enum { PC_GROUP_SIZE, PC_GROUP_WEIGHT, PC_GROUP_CENTER };

/* Collective. Describes each group that this rank leads, in the units of `space`. */
double *pc_groups_describe(pc_job *job, const pc_groups *groups, const pc_points *points,
                           const pc_survey *survey, const pc_space *space);

#endif
