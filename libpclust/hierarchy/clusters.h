/* The clusters that are still apart. Every rank follows every merge.
 *
 * Two schedules decide what merges when, and stores of three kinds tell them each cluster's nearest
 * neighbour. A "cost" is what a store compares: it rises with the height.
 */
#ifndef PC_HIERARCHY_CLUSTERS_H
#define PC_HIERARCHY_CLUSTERS_H

#include "hierarchy/dendrogram.h"
#include "pclust/hierarchy.h"

/* A cluster lives in a slot. Its name is its lowest leaf and then that slot, so names break ties by
 * id however the slots are ordered. */
enum { PC_NO_NAME = -1 };

static inline int64_t pc_name(int64_t leaf, int64_t slot)
{
    return leaf << 32 | slot;
}

static inline int32_t pc_name_leaf(int64_t name)
{
    return (int32_t)(name >> 32);
}

static inline int32_t pc_name_slot(int64_t name)
{
    return (int32_t)(name & INT32_MAX);
}

/* Two clusters that merge, into the slot of the lower name. */
typedef struct pc_pair {
    int32_t kept;
    int32_t gone;
    double cost;
} pc_pair;

typedef struct pc_store {
    void *state;

    /* Collective. For each of the slots, the least cost to another cluster, with the lowest name
     * that has it. Costs are symmetric to the last bit. */
    void (*find_nearest)(void *state, const int32_t *slots, int64_t count, pc_entry *nearest);

    /* Collective. Merges disjoint pairs, whose names and weights are still the old ones. */
    void (*merge)(void *state, const pc_pair *pairs, int64_t count);

    /* These two can decide ties, so they depend on the data alone. */
    int64_t batch; /* this many searches cost little more than one */
    bool scans;    /* a search passes over all clusters */

    pc_metric units; /* pc_true_distance in this metric turns a cost into a height */
} pc_store;

typedef struct pc_clusters {
    pc_job *job;
    pc_linkage linkage;
    int64_t slots;
    int64_t count;
    int64_t *names; /* or PC_NO_NAME in an empty slot */
    double *weights;
    double *heights; /* of each one's last merge */
    int64_t leaves;
    pc_merges merges; /* so far */
} pc_clusters;

/* A merged cluster is then no nearer to a third than the nearer of its parts was. */
static inline bool pc_is_reducible(pc_linkage linkage)
{
    return linkage != PC_LINKAGE_CENTROID && linkage != PC_LINKAGE_MEDIAN;
}

static inline bool pc_has_centers(pc_linkage linkage)
{
    return linkage == PC_LINKAGE_WARD || !pc_is_reducible(linkage);
}

/* With this many axes trees seldom prune, and a distance costs more than its place in a table. */
static inline bool pc_is_wide(const pc_norm *norm)
{
    return norm->dims > PC_CANONICAL_LANES;
}

/* Ward's cost is this times the squared distance between the centres. */
static inline double pc_ward_factor(double weight, double other_weight)
{
    return 2 * weight * other_weight / (weight + other_weight);
}

/* Other costs of points are reduced distances, but a mean needs the true ones. */
static inline bool pc_averages_roots(pc_linkage linkage, pc_metric metric)
{
    return metric == PC_EUCLIDEAN &&
           (linkage == PC_LINKAGE_AVERAGE || linkage == PC_LINKAGE_WEIGHTED);
}

/* The units of costs that are heights already. */
#define PC_PLAIN_UNITS PC_MANHATTAN

static inline pc_metric pc_cost_units(pc_linkage linkage, pc_metric metric)
{
    return pc_averages_roots(linkage, metric) ? PC_PLAIN_UNITS : metric;
}

/* How much the cluster in `slot` counts in a merge with the one in `partner`, from 0 to 1. */
static inline double pc_clusters_share(const pc_clusters *clusters, int32_t slot, int32_t partner)
{
    if (clusters->linkage == PC_LINKAGE_WEIGHTED || clusters->linkage == PC_LINKAGE_MEDIAN)
        return 0.5;
    return clusters->weights[slot] / (clusters->weights[slot] + clusters->weights[partner]);
}

static inline pc_pair pc_pair_of(const pc_clusters *clusters, int32_t slot, pc_entry nearest)
{
    const int64_t name = clusters->names[slot];
    return (pc_pair){pc_name_slot(pc_min(name, nearest.id)), pc_name_slot(pc_max(name, nearest.id)),
                     nearest.key};
}

/* No cluster yet, and room for the merges of `leaves` leaves. */
pc_clusters pc_clusters_start(pc_job *job, pc_linkage linkage, int64_t leaves);

/* Makes `count` slots, whose names and weights the caller must set. */
void pc_clusters_make_slots(pc_clusters *clusters, int64_t count);

/* Drops the empty slots, and orders the others by name. Returns the old slot of each. */
int32_t *pc_clusters_pack(pc_clusters *clusters);

/* Collective. Merges disjoint pairs, in the store too. */
void pc_clusters_merge(pc_clusters *clusters, const pc_store *store, const pc_pair *pairs,
                       int64_t count);

/* Collective. The schedules. Each goes on until at most `remaining` clusters are left. The first
 * is for reducible linkages only. */
void pc_merge_reciprocal_pairs(pc_clusters *clusters, const pc_store *store, int64_t remaining);
void pc_merge_closest_pairs(pc_clusters *clusters, const pc_store *store, int64_t remaining);

#endif
