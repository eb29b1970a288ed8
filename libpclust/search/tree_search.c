/* A batch of queries walks the tree together, so each node and leaf is fetched once for all. */
#include "search/searcher.h"
#include "search/tree.h"

typedef double child_bounds[PC_FANOUT];

struct walk {
    pc_searcher *searcher;
    const pc_tree *tree;
    pc_query *queries;
    pc_accept accept;
    child_bounds *bounds; /* [height][PC_BATCH] */
    double *row;
    /* A tree folds all axes in one lane. Where the canonical distance uses several, the tree's
     * figures differ from it by rounding: they then only rule out, against looser thresholds. */
    pc_query *loosened;
};

static void loosen(const struct walk *walk, int number)
{
    const pc_query *query = &walk->queries[number];
    const pc_tree *tree = walk->tree;
    double least_bias = 0;
    const pc_tier *top = &tree->tiers[tree->height - 1];
    for (int64_t member = 0; top->biases != NULL && member < top->count; member++)
        least_bias = pc_lesser(least_bias, top->biases[member]);
    /* Both sums err by under (dims + 1) * 2^-53 of a distance that is at most `reach`. */
    const double reach = fabs(query->threshold) - query->bias_factor * least_bias;
    walk->loosened[number] = *query;
    if (reach < INFINITY)
        walk->loosened[number].threshold += reach * (double)tree->norm.dims * 0x1p-51;
}

/* Replaces the hits' distances by canonical ones, and keeps those that are still sought. */
static int verify(const struct walk *walk, const pc_query *query, int64_t leaf, pc_entry *hits,
                  const int *lanes, int count)
{
    const pc_tree *tree = walk->tree;
    int kept = 0;
    for (int i = 0; i < count; i++) {
        for (int64_t axis = 0; axis < tree->norm.dims; axis++)
            walk->row[axis] = tree->leaves[(leaf * tree->norm.dims + axis) * PC_LEAF + lanes[i]];
        const double distance = tree->kernels->pair(&tree->norm, query->point, walk->row);
        const double bias = tree->biases ? tree->biases[leaf * PC_LEAF + lanes[i]] : 0;
        hits[kept] = (pc_entry){distance, hits[i].id};
        kept += distance + query->bias_factor * bias <= query->threshold;
    }
    return kept;
}

static const pc_query *seekers(const struct walk *walk)
{
    return walk->loosened ? walk->loosened : walk->queries;
}

static void search_leaf(const struct walk *walk, int64_t leaf, const uint8_t *live, int count)
{
    const pc_tree *tree = walk->tree;
    const int64_t first = leaf * PC_LEAF;
    const double *coordinates = tree->leaves + first * tree->norm.dims;
    const double *biases = tree->biases ? tree->biases + first : NULL;
    const uint32_t filled = UINT32_MAX >> (PC_LEAF - pc_min(tree->count - first, PC_LEAF));
    walk->searcher->leaves_searched += count;
    for (int i = 0; i < count; i++) {
        double distances[PC_LEAF];
        uint32_t sought = filled & tree->kernels->leaf(&tree->norm, &seekers(walk)[live[i]],
                                                       coordinates, biases, distances);
        pc_query *query = &walk->queries[live[i]];
        pc_entry hits[PC_LEAF];
        int lanes[PC_LEAF];
        int found = 0;
        for (; sought != 0; sought &= sought - 1) {
            const int lane = __builtin_ctz(sought);
            lanes[found] = lane;
            hits[found] = (pc_entry){distances[lane], tree->ids[first + lane]};
            found += tree->labels[first + lane] != query->excluded;
        }
        if (found > 0 && walk->loosened != NULL)
            found = verify(walk, query, leaf, hits, lanes, found);
        if (found == 0)
            continue;
        walk->accept(query, hits, found);
        if (walk->loosened != NULL)
            loosen(walk, live[i]);
    }
}

static void visit(const struct walk *walk, int tier, int64_t parent, const uint8_t *live,
                  int count);

static void descend(const struct walk *walk, int tier, int64_t member, const uint8_t *live,
                    int count)
{
    if (tier == 0)
        search_leaf(walk, member, live, count);
    else
        visit(walk, tier - 1, member, live, count);
}

/* A query with no threshold yet prunes nothing, so it goes to its nearest child first. That
 * child's bound becomes NaN, which keeps the query from going there again. */
static void send_home(const struct walk *walk, int tier, int64_t first_child, int children,
                      const uint8_t *live, int count)
{
    child_bounds *bounds = walk->bounds + tier * PC_BATCH;
    const int64_t *labels = walk->tree->tiers[tier].labels;
    uint8_t groups[PC_FANOUT][PC_BATCH];
    int sizes[PC_FANOUT] = {0};
    for (int i = 0; i < count; i++) {
        const pc_query *query = &walk->queries[live[i]];
        if (query->threshold < INFINITY)
            continue;
        int home = 0;
        double least = INFINITY;
        for (int child = 0; child < children; child++) {
            const bool excluded = labels != NULL && labels[first_child + child] == query->excluded;
            const double bound = excluded ? INFINITY : bounds[i][child];
            home = bound < least ? child : home;
            least = pc_lesser(bound, least);
        }
        if (least < INFINITY) {
            bounds[i][home] = NAN;
            groups[home][sizes[home]++] = live[i];
        }
    }
    for (int child = 0; child < children; child++)
        if (sizes[child] > 0)
            descend(walk, tier, first_child + child, groups[child], sizes[child]);
}

/* The children that any query seeks, nearest first. Returns how many. */
static int rank_children(const double *least, int children, int *ranked)
{
    int count = 0;
    for (int child = 0; child < children; child++) {
        if (isnan(least[child]))
            continue;
        int place = count++;
        for (; place > 0 && least[ranked[place - 1]] > least[child]; place--)
            ranked[place] = ranked[place - 1];
        ranked[place] = child;
    }
    return count;
}

/* Visits the members of `tier` that are children of `parent`. */
static void visit(const struct walk *walk, int tier, int64_t parent, const uint8_t *live, int count)
{
    const pc_tree *tree = walk->tree;
    const pc_tier *members = &tree->tiers[tier];
    const pc_query *queries = seekers(walk);
    const int64_t first_child = parent * PC_FANOUT;
    const int children = (int)pc_min(members->count - first_child, PC_FANOUT);
    child_bounds *bounds = walk->bounds + tier * PC_BATCH;
    double least[PC_FANOUT];
    tree->kernels->node(&tree->norm, queries, live, count,
                        members->boxes + first_child * 2 * tree->norm.dims,
                        members->biases ? members->biases + first_child : NULL, bounds, least);
    send_home(walk, tier, first_child, children, live, count);

    int ranked[PC_FANOUT];
    const int sought = rank_children(least, children, ranked);
    for (int place = 0; place < sought; place++) {
        const int child = ranked[place];
        const int64_t label =
            members->labels ? members->labels[first_child + child] : PC_MIXED_LABELS;
        uint8_t going[PC_BATCH];
        int going_count = 0;
        for (int i = 0; i < count; i++) {
            const pc_query *query = &queries[live[i]];
            going[going_count] = live[i];
            going_count +=
                (int)(bounds[i][child] <= query->threshold) & (int)(label != query->excluded);
        }
        if (going_count > 0)
            descend(walk, tier, first_child + child, going, going_count);
    }
}

void pc_tree_search(pc_searcher *searcher, const pc_tree *tree, pc_query *queries, int count,
                    pc_accept accept)
{
    pc_query loosened[PC_BATCH];
    struct walk walk = {searcher, tree, queries, accept, NULL, NULL, NULL};
    walk.bounds = pc_searcher_buffer(searcher, PC_BUFFER_TREE_BOUNDS, tree->height * PC_BATCH,
                                     sizeof(child_bounds));
    if (tree->norm.dims > PC_CANONICAL_LANES) {
        walk.row = pc_searcher_buffer(searcher, PC_BUFFER_ROW, tree->norm.dims, sizeof(double));
        walk.loosened = loosened;
        for (int i = 0; i < count; i++)
            loosen(&walk, i);
    }
    uint8_t live[PC_BATCH];
    for (int i = 0; i < count; i++)
        live[i] = (uint8_t)i;
    visit(&walk, tree->height - 1, 0, live, count);
}
