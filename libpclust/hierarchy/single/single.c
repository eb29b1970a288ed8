/* Single linkage merges along the edges of a minimum spanning tree, shortest first (Gower and Ross,
 * 1969). forest.h has the rounds that find the tree. */
#include "hierarchy/single/single.h"

#include "hierarchy/single/sources.h"
#include "parallel/ranges.h"
#include "parallel/sample_sort.h"

static pc_merges span(pc_job *job, const pc_leaves *leaves)
{
    if (!leaves->from_matrix)
        return pc_span_points(job, leaves);
    return leaves->matrix.sparse ? pc_span_sparse(job, leaves) : pc_span_dense(job, leaves);
}

/* Each rank sorts one range of heights. */
static pc_merges sort_across_ranks(pc_job *job, pc_merges edges)
{
    pc_route route = pc_route_by_range(job, edges.entries, edges.count);
    pc_entry *range = pc_route_send(job, &route, edges.entries, sizeof *range);
    pc_free(job, edges.entries);
    pc_entry *sorted = pc_sorted(job, range, route.received);
    pc_free(job, range);
    pc_merges merges = {.order = PC_MERGES_IN_ORDER};
    merges.entries = pc_gather(job, sorted, route.received, sizeof *sorted, &merges.count);
    pc_free(job, sorted);
    pc_route_free(job, &route);
    return merges;
}

pc_merges pc_single_linkage(pc_job *job, const pc_leaves *leaves)
{
    const pc_merges edges = span(job, leaves);
    return job->ranks > 1 ? sort_across_ranks(job, edges) : edges;
}
