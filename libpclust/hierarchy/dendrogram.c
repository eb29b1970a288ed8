/* Making the merge table, and reading it. */
#include "hierarchy/dendrogram.h"

#include "base/union_find.h"
#include "parallel/exchange.h"
#include "parallel/sample_sort.h"
#include "pclust/hierarchy.h"

enum { PREFETCH_AHEAD = 16 };

static const char dendrogram_kind;

static pc_entry *sort_keeping_ties(pc_job *job, const pc_merges *merges)
{
    int64_t *sides = pc_alloc(job, merges->count, sizeof *sides);
    for (int64_t i = 0; i < merges->count; i++) {
        sides[i] = merges->entries[i].id;
        merges->entries[i].id = i;
    }
    pc_entry *sorted = pc_sorted(job, merges->entries, merges->count);
    for (int64_t i = 0; i < merges->count; i++)
        sorted[i].id = sides[sorted[i].id];
    pc_free(job, sides);
    return sorted;
}

static pc_merges put_in_order(pc_job *job, pc_merges merges)
{
    if (merges.order == PC_MERGES_IN_ORDER)
        return merges;
    if (merges.order == PC_MERGES_SPREAD && job->ranks > 1) {
        pc_entry *own = merges.entries;
        merges.entries = pc_gather(job, own, merges.count, sizeof *own, &merges.count);
        pc_free(job, own);
    }
    pc_entry *sorted = merges.order == PC_MERGES_SPREAD
                           ? pc_sorted(job, merges.entries, merges.count)
                           : sort_keeping_ties(job, &merges);
    pc_free(job, merges.entries);
    return (pc_merges){sorted, merges.count, PC_MERGES_IN_ORDER};
}

static pc_node *link_nodes(pc_job *job, int64_t leaves, const pc_merges *merges)
{
    pc_node *nodes = pc_alloc(job, merges->count, sizeof *nodes);
    int32_t *sets = pc_alloc(job, leaves, sizeof *sets);
    int32_t *tops = pc_alloc(job, leaves, sizeof *tops); /* the node of each root that has merged */
    pc_sets_init(sets, leaves);
    for (int64_t row = 0; row < merges->count; row++) {
        const pc_entry coming = merges->entries[pc_min(row + PREFETCH_AHEAD, merges->count - 1)];
        __builtin_prefetch(&sets[pc_merge_lower(coming)]);
        __builtin_prefetch(&sets[pc_merge_higher(coming)]);
        const int32_t one = pc_sets_find(sets, pc_merge_lower(merges->entries[row]));
        const int32_t other = pc_sets_find(sets, pc_merge_higher(merges->entries[row]));
        const int32_t left = sets[one] == -1 ? one : tops[one];
        const int32_t right = sets[other] == -1 ? other : tops[other];
        const int32_t root = pc_sets_unite(sets, one, other);
        tops[root] = (int32_t)(leaves + row);
        nodes[row] =
            (pc_node){{(int32_t)pc_min(left, right), (int32_t)pc_max(left, right)}, -sets[root]};
    }
    pc_free(job, tops);
    pc_free(job, sets);
    return nodes;
}

const pc_dendrogram *pc_result_set_dendrogram(pc_job *job, pc_result *result,
                                              const pc_leaves *leaves, pc_merges merges)
{
    merges = put_in_order(job, merges);
    double *heights = pc_alloc(job, merges.count, sizeof *heights);
    for (int64_t row = 0; row < merges.count; row++)
        heights[row] = merges.entries[row].key;
    const pc_dendrogram tree = {.leaves = leaves->count,
                                .merges = merges.count,
                                .nodes = pc_keep(job, link_nodes(job, leaves->count, &merges)),
                                .heights = pc_keep(job, heights),
                                .ids = pc_keep(job, leaves->ids),
                                .row_leaves = pc_keep(job, leaves->row_leaves)};
    pc_free(job, merges.entries);
    return pc_result_set_details(job, result, &dendrogram_kind, &tree, sizeof tree);
}

const pc_dendrogram *pc_dendrogram_of(pc_job *job, const pc_result *result)
{
    const pc_dendrogram *tree = pc_result_details(result, &dendrogram_kind);
    pc_demand(job, tree != NULL, "the result is not a tree from pc_hierarchy_solve");
    return tree;
}

int64_t pc_result_leaves(const pc_result *tree)
{
    const pc_dendrogram *details = pc_result_details(tree, &dendrogram_kind);
    return details ? details->leaves : 0;
}

int64_t pc_result_merges(const pc_result *tree)
{
    const pc_dendrogram *details = pc_result_details(tree, &dendrogram_kind);
    return details ? details->merges : 0;
}

struct range {
    const pc_result *result;
    int64_t first;
    int64_t count;
    void *out;
};

static void check_range(pc_job *job, const struct range *range, int64_t length)
{
    pc_demand_range(job, "the start of the range", range->first, 0, length);
    pc_demand_range(job, "the length of the range", range->count, 0, length - range->first);
    pc_demand(job, range->out != NULL || range->count == 0, "the place for the range is NULL");
}

static void read_table(pc_job *job, void *argument)
{
    const struct range *range = argument;
    const pc_dendrogram *tree = pc_dendrogram_of(job, range->result);
    check_range(job, range, tree->merges);
    double(*rows)[4] = range->out;
    for (int64_t i = 0; i < range->count; i++) {
        const pc_node *node = &tree->nodes[range->first + i];
        rows[i][0] = node->children[0];
        rows[i][1] = node->children[1];
        rows[i][2] = tree->heights[range->first + i];
        rows[i][3] = node->size;
    }
}

static int64_t id_of(const pc_dendrogram *tree, int64_t leaf)
{
    return tree->ids ? tree->ids[leaf] : leaf;
}

static void read_ids(pc_job *job, void *argument)
{
    const struct range *range = argument;
    const pc_dendrogram *tree = pc_dendrogram_of(job, range->result);
    check_range(job, range, tree->leaves);
    int64_t *ids = range->out;
    for (int64_t i = 0; i < range->count; i++)
        ids[i] = id_of(tree, range->first + i);
}

static int32_t size_of(const pc_dendrogram *tree, int64_t node)
{
    return node < tree->leaves ? 1 : tree->nodes[node - tree->leaves].size;
}

/* Parents come after their children, so one pass from the top places every node. */
static void read_order(pc_job *job, void *argument)
{
    const struct range *range = argument;
    const pc_dendrogram *tree = pc_dendrogram_of(job, range->result);
    check_range(job, range, tree->leaves);
    int64_t *ids = range->out;
    const int64_t nodes = tree->leaves + tree->merges;
    int32_t *starts = pc_alloc(job, nodes, sizeof *starts);
    memset(starts, -1, (size_t)nodes * sizeof *starts);
    int32_t unplaced = (int32_t)tree->leaves;
    for (int64_t node = nodes - 1; node >= 0; node--) {
        if (starts[node] < 0) {
            unplaced -= size_of(tree, node);
            starts[node] = unplaced;
        }
        if (node >= tree->leaves) {
            const int32_t *children = tree->nodes[node - tree->leaves].children;
            starts[children[0]] = starts[node];
            starts[children[1]] = starts[node] + size_of(tree, children[0]);
        } else if (starts[node] >= range->first && starts[node] - range->first < range->count) {
            ids[starts[node] - range->first] = id_of(tree, node);
        }
    }
}

static pc_status read_range(const char *call, void (*reader)(pc_job *job, void *argument),
                            struct range range)
{
    return pc_run(range.result ? range.result->comm : NULL, call, reader, &range);
}

pc_status pc_hierarchy_table(const pc_result *tree, int64_t first, int64_t count, double *rows)
{
    return read_range(__func__, read_table, (struct range){tree, first, count, rows});
}

pc_status pc_hierarchy_leaf_ids(const pc_result *tree, int64_t first, int64_t count, int64_t *ids)
{
    return read_range(__func__, read_ids, (struct range){tree, first, count, ids});
}

pc_status pc_hierarchy_leaf_order(const pc_result *tree, int64_t first, int64_t count, int64_t *ids)
{
    return read_range(__func__, read_order, (struct range){tree, first, count, ids});
}
