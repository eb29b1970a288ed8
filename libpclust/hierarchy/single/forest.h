/* The forest that Borůvka's rounds grow. All ranks hold all of it, at a few integers for each leaf.
 *
 * Edges are ordered by length and then by their leaves, as merges are. That order is strict, so
 * there is one minimum spanning tree, and it holds the first edge out of any set of leaves. Any
 * component may therefore sit out any round, and no schedule changes the result.
 *
 * Leaves are kept in slots, in whatever order gives the source of the edges its locality.
 */
#ifndef PC_HIERARCHY_SINGLE_FOREST_H
#define PC_HIERARCHY_SINGLE_FOREST_H

#include "hierarchy/dendrogram.h"

/* The far end of an edge of which only a least length is known. */
enum { PC_UNKNOWN_SLOT = -1 };

typedef struct pc_forest {
    pc_job *job;
    int64_t size;          /* slots */
    const int32_t *leaves; /* in each slot */
    int32_t *slots;        /* of each leaf that has one */
    int32_t *components;   /* of each slot */
    int64_t count;         /* components */
    int32_t largest;       /* the one that need never look for an edge: the others will find it */
    int32_t *sizes;

    /* Each component's first edge so far in this round. Lengths are not negative, so their bits
     * order as they do. */
    int64_t *lengths;
    int64_t *ends;

    pc_merges merges; /* this rank's share, with room for all */
} pc_forest;

/* Each slot starts as a component. `leaves` is borrowed, and its numbers are below `leaf_count`. */
pc_forest pc_forest_create(pc_job *job, const int32_t *leaves, int64_t size, int64_t leaf_count);

/* Frees all but the merges, which it returns. */
pc_merges pc_forest_finish(pc_forest *forest);

static inline void pc_lower_atomically(int64_t *place, int64_t value)
{
    int64_t held = __atomic_load_n(place, __ATOMIC_RELAXED);
    while (value < held && !__atomic_compare_exchange_n(place, &held, value, true, __ATOMIC_RELAXED,
                                                        __ATOMIC_RELAXED))
        continue;
}

static inline double pc_forest_length(const pc_forest *forest, int32_t component)
{
    return pc_from_bits((uint64_t)__atomic_load_n(&forest->lengths[component], __ATOMIC_RELAXED));
}

/* A round has four steps. First, workers offer the lengths of edges that leave components. */
static inline void pc_forest_offer_length(const pc_forest *forest, int32_t component, double length)
{
    pc_lower_atomically(&forest->lengths[component], (int64_t)pc_bits(length));
}

/* Second, collective. More lengths may be offered, if this then follows again. */
void pc_forest_agree_on_lengths(pc_forest *forest);

/* Third, workers offer the same edges whole. An unknown end goes before all others, and leaves the
 * component in doubt. */
static inline void pc_forest_offer_edge(const pc_forest *forest, int64_t slot, int64_t other,
                                        double length)
{
    const int32_t component = forest->components[slot];
    if (length != pc_forest_length(forest, component))
        return;
    pc_lower_atomically(&forest->ends[component],
                        other == PC_UNKNOWN_SLOT
                            ? PC_UNKNOWN_SLOT
                            : pc_merge_of(length, forest->leaves[slot], forest->leaves[other]).id);
}

typedef struct pc_growth {
    int64_t joined;
    int64_t in_doubt; /* components, but for the largest */
} pc_growth;

/* Fourth, collective. Joins each component along its first edge, and numbers them anew. */
pc_growth pc_forest_grow(pc_forest *forest);

/* Joins components between which there is no edge, at an infinite height. */
void pc_forest_join_unrelated(pc_forest *forest);

#endif
