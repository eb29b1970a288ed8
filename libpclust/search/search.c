/* Choosing between the tree and the scan. */
#include "search/scan.h"
#include "search/searcher.h"
#include "search/tree.h"

enum { PROBES = 24, TRIAL_SIZE = 4096, DIMS_THAT_ALWAYS_PRUNE = 4, DIMS_WORTH_A_FULL_TRIAL = 24 };

/* Rough costs in cycles. Only their ratios matter. */
static double scan_cost_per_pair(const pc_norm *norm)
{
    const double dims = (double)norm->dims;
    return pc_bytes_suit(norm) ? 0.35 + dims / 50 : 0.4 + dims / (norm->box ? 5 : 12);
}

static double tree_cost_per_pair(const pc_norm *norm)
{
    return 0.8 + (double)norm->dims / (norm->box ? 2.5 : 4);
}

static double tree_cost_per_point(const pc_norm *norm)
{
    return 300 + 10 * (double)norm->dims;
}

/* The share of the tree that a search for the neighbours of some of its points takes in. */
static double share_searched(pc_job *job, const pc_points *points, pc_tree *tree, int64_t neighbors)
{
    pc_searcher **searchers = pc_searchers_create(job, &points->norm);
    int32_t probes[PROBES];
    for (int i = 0; i < PROBES; i++)
        probes[i] = tree->order[(2 * i + 1) * tree->count / (2 * PROBES)];
    pc_query *queries = pc_search_queries(searchers[0], points, probes, 0, PROBES);
    for (int i = 0; i < PROBES; i++)
        queries[i].wanted = pc_min(neighbors + 1, tree->count);
    const pc_search_index index = {*points, tree, NULL};
    pc_search_nearest(searchers[0], &index, queries, PROBES);
    const double pairs = (double)searchers[0]->leaves_searched * PC_LEAF;
    pc_searchers_free(job, searchers);
    return pairs / PROBES / (double)tree->count;
}

/* A tree of many axes is dear, so one over a sample goes first. A larger tree prunes better, by
 * at most the square root of how much larger it is wherever the choice is close. */
static double estimate_share(pc_job *job, const pc_points *points, int64_t neighbors)
{
    const int64_t count = points->rows.count;
    const int64_t size = pc_min(TRIAL_SIZE, count / 8);
    int32_t chosen[TRIAL_SIZE] = {0};
    for (int64_t i = 0; i < size; i++)
        chosen[i] = (int32_t)(i * count / size);
    const pc_points sample = pc_points_choose(job, points, chosen, size);
    pc_tree *tree = pc_tree_build(job, &sample);
    const double share = share_searched(job, &sample, tree, 1 + neighbors * size / count);
    pc_tree_free(job, tree);
    pc_free(job, sample.rows.places);
    return share > 0.6 ? share : share * sqrt((double)size / (double)count);
}

/* Returns the tree if it prunes well enough to beat the scan. */
static pc_tree *try_tree(pc_job *job, const pc_points *points, pc_search_plan plan)
{
    const pc_norm *norm = &points->norm;
    const int64_t count = points->rows.count;
    const double scan_cost = scan_cost_per_pair(norm);
    if (plan.queries * scan_cost < tree_cost_per_point(norm) && plan.queries < (double)count)
        return NULL;
    if (norm->dims <= DIMS_THAT_ALWAYS_PRUNE)
        return pc_tree_build(job, points);
    /* What the scan spends on survivors weighs as much as this many more references would. */
    const double handicap = 1 + 300.0 * (double)(plan.neighbors + 2) / (double)(count + 1);
    if (norm->dims <= PC_CANONICAL_LANES && scan_cost * handicap > tree_cost_per_pair(norm))
        return pc_tree_build(job, points);
    if (count < 16 * PC_LEAF)
        return NULL;

    const double break_even =
        scan_cost * (norm->dims <= PC_CANONICAL_LANES ? handicap : 1) / tree_cost_per_pair(norm);
    if (norm->dims > DIMS_WORTH_A_FULL_TRIAL &&
        estimate_share(job, points, plan.neighbors) > break_even)
        return NULL;
    pc_tree *tree = pc_tree_build(job, points);
    if (share_searched(job, points, tree, plan.neighbors) <= break_even)
        return tree;
    pc_tree_free(job, tree);
    return NULL;
}

pc_search_index *pc_search_build(pc_job *job, const pc_points *references, pc_search_plan plan)
{
    pc_search_index *index = pc_alloc_zero(job, 1, sizeof *index);
    index->references = *references;
    if (plan.engine == PC_ENGINE_TREE)
        index->tree = pc_tree_build(job, references);
    else if (plan.engine == PC_ENGINE_AUTO)
        index->tree = try_tree(job, references, plan);
    if (index->tree == NULL)
        index->scan = pc_scan_build(job, references, plan.queries);
    return index;
}

void pc_search_free(pc_job *job, pc_search_index *index)
{
    if (index->tree != NULL)
        pc_tree_free(job, index->tree);
    else
        pc_scan_free(job, index->scan);
    pc_free(job, index);
}

const int32_t *pc_search_order(const pc_search_index *index)
{
    return index->tree ? index->tree->order : NULL;
}

void pc_search_set_biases(pc_job *job, pc_search_index *index, const double *biases)
{
    if (index->tree != NULL)
        pc_tree_set_biases(job, index->tree, biases);
    else
        pc_scan_set_biases(index->scan, biases);
}

void pc_search_set_labels(pc_job *job, pc_search_index *index, const int64_t *labels)
{
    if (index->tree != NULL)
        pc_tree_set_labels(job, index->tree, labels);
    else
        index->scan->labels = labels;
}

void pc_search(pc_searcher *searcher, const pc_search_index *index, pc_query *queries, int count,
               pc_accept accept)
{
    if (index->tree != NULL)
        pc_tree_search(searcher, index->tree, queries, count, accept);
    else
        pc_scan_search(searcher, index->scan, queries, count, accept);
}
