/* The store for complete, average and weighted linkage of points in few dimensions, for as long as
 * the clusters are too many for a table: it measures a cost from their members when it is needed.
 */
#ifndef PC_HIERARCHY_MEMBERS_H
#define PC_HIERARCHY_MEMBERS_H

#include "hierarchy/table.h"

typedef struct pc_members pc_members;

/* Each cluster starts as the one point at its coordinates, whose block this takes over. There may
 * be at most PC_CANONICAL_LANES axes. */
pc_members *pc_members_create(pc_clusters *clusters, const pc_points *model, double *coordinates);
pc_store pc_members_store(pc_members *members);

/* Collective. Packs the clusters, and turns the store into a table. */
pc_table *pc_table_of_members(pc_members *members);

#endif
