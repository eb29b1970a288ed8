/* Cutting a tree into clusters. */
#include "hierarchy/dendrogram.h"
#include "parallel/exchange.h"
#include "pclust/hierarchy.h"

void pc_demand_clusters(pc_job *job, int64_t clusters, int64_t leaves, int64_t merges)
{
    if (clusters < leaves - merges || clusters > leaves)
        pc_fail(job, PC_ERROR_ARGUMENT,
                "%" PRId64 " clusters are wanted, but the tree has from %" PRId64 " to %" PRId64,
                clusters, leaves - merges, leaves);
}

/* For each node, the highest above it that the merges marked in `made` reach. */
static int32_t *find_tops(pc_job *job, const pc_dendrogram *tree, const bool *made)
{
    int32_t *tops = pc_alloc(job, tree->leaves + tree->merges, sizeof *tops);
    for (int64_t node = 0; node < tree->leaves + tree->merges; node++)
        tops[node] = (int32_t)node;
    for (int64_t row = tree->merges - 1; row >= 0; row--)
        for (int side = 0; side < 2 && made[row]; side++)
            tops[tree->nodes[row].children[side]] = tops[tree->leaves + row];
    return tops;
}

static void label_rows(pc_job *job, const pc_dendrogram *tree, const bool *made, pc_result *cut)
{
    int32_t *tops = find_tops(job, tree, made);
    int32_t *numbers =
        pc_alloc_zero(job, tree->leaves + tree->merges, sizeof *numbers); /* from 1 */
    int32_t clusters = 0;
    for (int64_t leaf = 0; leaf < tree->leaves; leaf++)
        if (numbers[tops[leaf]] == 0)
            numbers[tops[leaf]] = ++clusters;

    int32_t *labels = pc_alloc(job, cut->local_count, sizeof *labels);
    for (int64_t row = 0; row < cut->local_count; row++)
        labels[row] = tree->row_leaves[row] < 0 ? -1 : numbers[tops[tree->row_leaves[row]]] - 1;
    pc_result_set_labels(job, cut, &(pc_rows){.count = cut->local_count}, labels, clusters);
    pc_free(job, labels);
    pc_free(job, numbers);
    pc_free(job, tops);
}

void pc_cut_by_count(pc_job *job, const pc_dendrogram *tree, int64_t clusters, pc_result *cut)
{
    pc_demand_clusters(job, clusters, tree->leaves, tree->merges);
    bool *made = pc_alloc(job, tree->merges, sizeof *made);
    for (int64_t row = 0; row < tree->merges; row++)
        made[row] = row < tree->leaves - clusters;
    label_rows(job, tree, made, cut);
    pc_free(job, made);
}

/* Where heights fall, a low merge may rest on one that is too high. */
void pc_cut_by_height(pc_job *job, const pc_dendrogram *tree, double height, pc_result *cut)
{
    pc_demand(job, !isnan(height), "the height of the cut is NaN");
    bool *made = pc_alloc(job, tree->merges, sizeof *made);
    for (int64_t row = 0; row < tree->merges; row++) {
        made[row] = tree->heights[row] <= height;
        for (int side = 0; side < 2 && made[row]; side++) {
            const int64_t below = tree->nodes[row].children[side] - tree->leaves;
            made[row] = below < 0 || made[below];
        }
    }
    label_rows(job, tree, made, cut);
    pc_free(job, made);
}

struct request {
    const pc_result *tree;
    int64_t clusters;
    double height;
};

static void cut_by_count(pc_job *job, const pc_description *data, const void *argument,
                         pc_result *cut)
{
    (void)data;
    const struct request *request = argument;
    const pc_dendrogram *tree = pc_dendrogram_of(job, request->tree);
    pc_demand_same(job, "the number of clusters", &request->clusters, 1);
    pc_cut_by_count(job, tree, request->clusters, cut);
}

static void cut_by_height(pc_job *job, const pc_description *data, const void *argument,
                          pc_result *cut)
{
    (void)data;
    const struct request *request = argument;
    const pc_dendrogram *tree = pc_dendrogram_of(job, request->tree);
    pc_demand_same(job, "the height of the cut", &request->height, 1);
    pc_cut_by_height(job, tree, request->height, cut);
}

/* The tree's dataset may be gone, but a new result needs only this much of it. */
static pc_status make_cut(const char *call, pc_solver cutter, struct request request,
                          pc_result **cut)
{
    if (request.tree == NULL)
        return pc_solve(NULL, call, cutter, &request, cut);
    const pc_description rows = {.count = request.tree->local_count, .space = request.tree->space};
    return pc_solve(&(pc_dataset){request.tree->comm, &rows}, call, cutter, &request, cut);
}

pc_status pc_hierarchy_cut(const pc_result *tree, int64_t clusters, pc_result **cut)
{
    return make_cut(__func__, cut_by_count, (struct request){tree, clusters, NAN}, cut);
}

pc_status pc_hierarchy_cut_at(const pc_result *tree, double height, pc_result **cut)
{
    return make_cut(__func__, cut_by_height, (struct request){tree, 0, height}, cut);
}
