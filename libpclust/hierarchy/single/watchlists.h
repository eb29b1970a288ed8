/* Borůvka's rounds from a short list of each leaf's nearest foreigners: the leaves outside its
 * component. Components only grow, so the first on a list that is still foreign is the nearest, and
 * once a list is spent its last length is a lower bound. */
#ifndef PC_HIERARCHY_SINGLE_WATCHLISTS_H
#define PC_HIERARCHY_SINGLE_WATCHLISTS_H

#include "hierarchy/single/forest.h"

/* Where a list stands. Most rounds read nothing else of it. */
typedef struct pc_lead {
    double length;
    int32_t slot; /* PC_UNKNOWN_SLOT if the list is spent */
    int32_t place;
} pc_lead;

/* List i belongs to slot first_slot + i. A slot may have lists on several ranks, which between them
 * cover its edges. */
typedef struct pc_watchlists {
    pc_forest *forest;
    int64_t first_slot;
    int64_t count;
    int64_t room; /* on each */
    double *lengths;
    int32_t *slots;
    pc_lead *leads;
} pc_watchlists;

pc_watchlists pc_watchlists_create(pc_forest *forest, int64_t first_slot, int64_t count,
                                   int64_t room);
void pc_watchlists_free(pc_watchlists *lists);

/* Starts a list with `count` foreigners in order, as lengths and leaves. Unless they fill it, no
 * other is nearer than `bound`. */
void pc_watchlist_set(const pc_watchlists *lists, int64_t list, const pc_entry *nearest,
                      int64_t count, double bound);

/* Adds a foreigner to a list that has just been set, if it is among the nearest and is new. */
void pc_watchlist_add(const pc_watchlists *lists, int64_t list, double length, int32_t slot);

/* No longer edge would be added. */
static inline double pc_watchlist_reach(const pc_watchlists *lists, int64_t list)
{
    return lists->lengths[(list + 1) * lists->room - 1];
}

/* Collective. Passes over those that are no longer foreign, and offers the leads' lengths. */
void pc_watchlists_offer_lengths(const pc_watchlists *lists, bool with_bounds);

/* Collective. Renews enough lists to leave no component in doubt, but for the largest. */
typedef void (*pc_renewal)(void *context);

/* Collective. Grows the forest until no edge is left between its components. */
void pc_watchlists_span(const pc_watchlists *lists, pc_renewal renew, void *context);

#endif
