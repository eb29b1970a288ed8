/* Joining the sets that each rank has linked, across the borders of the regions. */
#ifndef PC_HIERARCHY_SINGLE_FRIENDS_BRIDGES_H
#define PC_HIERARCHY_SINGLE_FRIENDS_BRIDGES_H

#include "hierarchy/single/friends/links.h"
#include "spread/partition.h"

/* One set of each group leads it, and the others follow. A set is known by its root. */
typedef struct pc_following {
    int32_t *followers; /* this rank's, one for each item that the route sends */
    pc_route route;     /* from followers to their leaders' ranks */
    int32_t *leaders;   /* this rank's, one for each item that the route brings */
} pc_following;

/* Collective. Leaves the linker flat. */
pc_following pc_bridge_ranks(pc_linker *linker, const pc_partition *partition);
void pc_following_free(pc_job *job, pc_following *following);

/* Collective. Given an item for each set, returns those of the followers of this rank's leaders. */
void *pc_following_send(pc_job *job, const pc_following *following, const void *items, size_t size);

/* Collective. Overwrites each follower's item with its leader's. */
void pc_following_copy_back(pc_job *job, const pc_following *following, void *items, size_t size);

#endif
