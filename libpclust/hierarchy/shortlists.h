/* The store for Ward linkage in many dimensions, where a search is a scan. It remembers each scan's
 * runners-up, which answer most later searches. */
#ifndef PC_HIERARCHY_SHORTLISTS_H
#define PC_HIERARCHY_SHORTLISTS_H

#include "hierarchy/pool.h"

typedef struct pc_shortlists pc_shortlists;

/* `centers` is the view of what `pool` holds. */
pc_shortlists *pc_shortlists_create(const pc_clusters *clusters, const pc_points *centers,
                                    pc_pool *pool);
void pc_shortlists_free(pc_shortlists *lists);
pc_store pc_shortlist_store(pc_shortlists *lists);

#endif
