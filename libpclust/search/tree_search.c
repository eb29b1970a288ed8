/* A batch of queries walks the tree together, so each node and leaf is fetched once for all. */
#include "search/searcher.h"
#include "search/tree.h"

struct walk {
    pc_searcher *searcher;
    const pc_tree *tree;
    pc_query *queries;
    pc_accept accept;
    pc_node_bounds *bounds; /* for each tier */
    int unbounded;          /* queries whose threshold is still infinite */

    /* What the kernels see. They fold all axes in one lane, so where the canonical distance uses
     * several, their figures differ from it by rounding. They then get copies of the queries with
     * looser thresholds, and their hits are verified. */
    pc_query *seekers;
    double *row;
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
    walk->seekers[number] = *query;
    if (reach < INFINITY)
        walk->seekers[number].threshold += reach * (double)tree->norm.dims * 0x1p-51;
}

/* Replaces the distances by canonical ones, and drops those that are then not sought. */
static void verify(const struct walk *walk, const pc_query *query, int64_t leaf, pc_leaf_hits *hits)
{
    const pc_tree *tree = walk->tree;
    for (uint32_t left = hits->sought; left != 0; left &= left - 1) {
        const int lane = __builtin_ctz(left);
        for (int64_t axis = 0; axis < tree->norm.dims; axis++)
            walk->row[axis] = tree->leaves[(leaf * tree->norm.dims + axis) * PC_LEAF + lane];
        hits->distances[lane] = tree->kernels->pair(&tree->norm, query->point, walk->row);
        const double bias = tree->biases ? tree->biases[leaf * PC_LEAF + lane] : 0;
        if (hits->distances[lane] + query->bias_factor * bias > query->threshold)
            hits->sought &= ~(1U << lane);
    }
}

static void hand_over(struct walk *walk, int number, int64_t leaf, pc_leaf_hits *hits)
{
    const pc_tree *tree = walk->tree;
    pc_query *query = &walk->queries[number];
    const bool is_loose = walk->seekers != walk->queries;
    hits->sought &= UINT32_MAX >> (PC_LEAF - pc_min(tree->count - leaf * PC_LEAF, PC_LEAF));
    if (is_loose)
        verify(walk, query, leaf, hits);

    const int64_t *ids = tree->ids + leaf * PC_LEAF;
    const int64_t *labels = tree->labels + leaf * PC_LEAF;
    pc_entry entries[PC_LEAF];
    int64_t count = 0;
    for (uint32_t left = hits->sought; left != 0; left &= left - 1) {
        const int lane = __builtin_ctz(left);
        entries[count] = (pc_entry){hits->distances[lane], ids[lane]};
        count += labels[lane] != query->excluded;
    }
    if (count == 0)
        return;
    walk->unbounded -= query->threshold == INFINITY;
    walk->accept(query, entries, count);
    walk->unbounded += query->threshold == INFINITY;
    if (is_loose)
        loosen(walk, number);
}

static void search_leaf(struct walk *walk, int64_t leaf, const uint8_t *live, int count)
{
    const pc_tree *tree = walk->tree;
    const double *coordinates = tree->leaves + leaf * PC_LEAF * tree->norm.dims;
    const double *biases = tree->biases ? tree->biases + leaf * PC_LEAF : NULL;
    walk->searcher->leaves_searched += count;
    for (int i = 0; i < count; i++) {
        pc_leaf_hits hits;
        i += tree->kernels->leaf(&tree->norm, walk->seekers, live + i, count - i, coordinates,
                                 biases, &hits);
        if (i < count)
            hand_over(walk, live[i], leaf, &hits);
    }
}

static void visit(struct walk *walk, int tier, int64_t parent, const uint8_t *live, int count);

static void descend(struct walk *walk, int tier, int64_t member, const uint8_t *live, int count)
{
    if (tier == 0)
        search_leaf(walk, member, live, count);
    else
        visit(walk, tier - 1, member, live, count);
}

/* The child with the least bound that is not excluded, or -1. Neighbours in a batch usually lie in
 * the same one, so `guess` is tried first. */
static int nearest_child(const double *lower, const int64_t *labels, int64_t excluded, int children,
                         int guess)
{
    if (guess >= 0 && lower[guess] == 0 && (labels == NULL || labels[guess] != excluded))
        return guess;
    int nearest = -1;
    double least = INFINITY;
    for (int child = 0; child < children; child++) {
        const double bound = labels != NULL && labels[child] == excluded ? INFINITY : lower[child];
        nearest = bound < least ? child : nearest;
        least = pc_lesser(bound, least);
    }
    return nearest;
}

/* A query with no threshold yet prunes nothing, so it goes to its nearest child first. */
static void send_home(struct walk *walk, int tier, int64_t first_child, int children,
                      const uint8_t *live, int count)
{
    pc_node_bounds *bounds = &walk->bounds[tier];
    const int64_t *labels = walk->tree->tiers[tier].labels;
    uint8_t groups[PC_FANOUT][PC_BATCH];
    int sizes[PC_FANOUT] = {0};
    for (int i = 0, home = -1; i < count; i++) {
        const pc_query *query = &walk->queries[live[i]];
        if (query->threshold < INFINITY)
            continue;
        home = nearest_child(bounds->lower[i], labels ? labels + first_child : NULL,
                             query->excluded, children, home);
        if (home >= 0) {
            bounds->sought[i] &= (uint8_t) ~(1U << home);
            groups[home][sizes[home]++] = live[i];
        }
    }
    for (int child = 0; child < children; child++)
        if (sizes[child] > 0)
            descend(walk, tier, first_child + child, groups[child], sizes[child]);
}

/* The children that any query seeks, nearest first. Returns how many. */
static int rank_children(const pc_node_bounds *bounds, int count, int children, int *ranked)
{
    uint32_t sought = 0;
    for (int i = 0; i < count; i++)
        sought |= bounds->sought[i];
    int found = 0;
    for (sought &= (1U << children) - 1; sought != 0; sought &= sought - 1) {
        const int child = __builtin_ctz(sought);
        int place = found++;
        for (; place > 0 && bounds->least[ranked[place - 1]] > bounds->least[child]; place--)
            ranked[place] = ranked[place - 1];
        ranked[place] = child;
    }
    return found;
}

/* The live queries that still seek a child, now that its earlier siblings have been searched. */
static int still_seeking(const struct walk *walk, const pc_node_bounds *bounds, int child,
                         int64_t label, const uint8_t *live, int count, uint8_t *going)
{
    int going_count = 0;
    for (int first = 0; first < count; first += 64) {
        /* The product gathers one bit from each of eight bytes. */
        uint64_t seeking = 0;
        for (int i = first; i < pc_min(first + 64, count); i += 8) {
            uint64_t bytes;
            memcpy(&bytes, bounds->sought + i, sizeof bytes);
            seeking |= ((bytes >> child & 0x0101010101010101U) * 0x0102040810204080U >> 56)
                       << (i - first);
        }
        for (seeking &= UINT64_MAX >> (64 - pc_min(count - first, 64)); seeking != 0;
             seeking &= seeking - 1) {
            const int i = first + __builtin_ctzll(seeking);
            const pc_query *query = &walk->seekers[live[i]];
            going[going_count] = live[i];
            going_count += (int)(bounds->lower[i][child] <= query->threshold) &
                           (int)(label != query->excluded);
        }
    }
    return going_count;
}

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "still_seeking reads bytes as a word");

/* Visits the members of `tier` that are children of `parent`. */
static void visit(struct walk *walk, int tier, int64_t parent, const uint8_t *live, int count)
{
    const pc_tree *tree = walk->tree;
    const pc_tier *members = &tree->tiers[tier];
    const int64_t first_child = parent * PC_FANOUT;
    const int children = (int)pc_min(members->count - first_child, PC_FANOUT);
    pc_node_bounds *bounds = &walk->bounds[tier];
    tree->kernels->node(&tree->norm, walk->seekers, live, count,
                        members->boxes + first_child * 2 * tree->norm.dims,
                        members->biases ? members->biases + first_child : NULL, bounds);
    if (walk->unbounded > 0)
        send_home(walk, tier, first_child, children, live, count);

    int ranked[PC_FANOUT];
    const int sought = rank_children(bounds, count, children, ranked);
    for (int place = 0; place < sought; place++) {
        const int64_t member = first_child + ranked[place];
        const int64_t label = members->labels ? members->labels[member] : PC_MIXED_LABELS;
        uint8_t going[PC_BATCH];
        const int going_count =
            still_seeking(walk, bounds, ranked[place], label, live, count, going);
        if (going_count > 0)
            descend(walk, tier, member, going, going_count);
    }
}

void pc_tree_search(pc_searcher *searcher, const pc_tree *tree, pc_query *queries, int count,
                    pc_accept accept)
{
    pc_query loosened[PC_BATCH];
    struct walk walk = {searcher, tree, queries, accept, .seekers = queries};
    walk.bounds =
        pc_searcher_buffer(searcher, PC_BUFFER_TREE_BOUNDS, tree->height, sizeof *walk.bounds);
    if (tree->norm.dims > PC_CANONICAL_LANES) {
        walk.row = pc_searcher_buffer(searcher, PC_BUFFER_ROW, tree->norm.dims, sizeof(double));
        walk.seekers = loosened;
        for (int i = 0; i < count; i++)
            loosen(&walk, i);
    }
    uint8_t live[PC_BATCH] = {0};
    for (int i = 0; i < count; i++) {
        live[i] = (uint8_t)i;
        walk.unbounded += queries[i].threshold == INFINITY;
    }
    visit(&walk, tree->height - 1, 0, live, count);
}
