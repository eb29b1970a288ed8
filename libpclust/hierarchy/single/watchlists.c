#include "hierarchy/single/watchlists.h"

enum { GRAIN = 1 << 13 };

pc_watchlists pc_watchlists_create(pc_forest *forest, int64_t first_slot, int64_t count,
                                   int64_t room)
{
    pc_job *job = forest->job;
    return (pc_watchlists){.forest = forest,
                           .first_slot = first_slot,
                           .count = count,
                           .room = room,
                           .lengths = pc_alloc(job, count * room, sizeof(double)),
                           .slots = pc_alloc(job, count * room, sizeof(int32_t)),
                           .leads = pc_alloc(job, count, sizeof(pc_lead))};
}

void pc_watchlists_free(pc_watchlists *lists)
{
    pc_free(lists->forest->job, lists->lengths);
    pc_free(lists->forest->job, lists->slots);
    pc_free(lists->forest->job, lists->leads);
}

void pc_watchlist_set(const pc_watchlists *lists, int64_t list, const pc_entry *nearest,
                      int64_t count, double bound)
{
    double *lengths = lists->lengths + list * lists->room;
    int32_t *slots = lists->slots + list * lists->room;
    for (int64_t place = 0; place < count; place++) {
        lengths[place] = nearest[place].key;
        slots[place] = lists->forest->slots[nearest[place].id];
    }
    for (int64_t place = count; place < lists->room; place++) {
        lengths[place] = bound;
        slots[place] = PC_UNKNOWN_SLOT;
    }
    lists->leads[list] = (pc_lead){lengths[0], slots[0], 0};
}

/* Of the edges at one leaf, equally long ones are in the order of their other leaves. */
static int32_t rank_among_equals(const pc_forest *forest, int32_t slot)
{
    return slot == PC_UNKNOWN_SLOT ? -1 : forest->leaves[slot];
}

void pc_watchlist_add(const pc_watchlists *lists, int64_t list, double length, int32_t slot)
{
    const pc_forest *forest = lists->forest;
    double *lengths = lists->lengths + list * lists->room;
    int32_t *slots = lists->slots + list * lists->room;
    int64_t place = lists->room;
    while (place > 0 && lengths[place - 1] > length)
        place--;
    while (place > 0 && lengths[place - 1] == length &&
           rank_among_equals(forest, slots[place - 1]) > forest->leaves[slot])
        place--;
    if (place == lists->room || (place > 0 && slots[place - 1] == slot))
        return;
    for (int64_t later = lists->room - 1; later > place; later--) {
        lengths[later] = lengths[later - 1];
        slots[later] = slots[later - 1];
    }
    lengths[place] = length;
    slots[place] = slot;
    lists->leads[list] = (pc_lead){lengths[0], slots[0], 0};
}

static pc_lead next_foreigner(const pc_watchlists *lists, int64_t list, int32_t component)
{
    const int32_t *slots = lists->slots + list * lists->room;
    for (int32_t place = lists->leads[list].place + 1; place < lists->room; place++)
        if (slots[place] == PC_UNKNOWN_SLOT || lists->forest->components[slots[place]] != component)
            return (pc_lead){lists->lengths[list * lists->room + place], slots[place], place};
    return (pc_lead){pc_watchlist_reach(lists, list), PC_UNKNOWN_SLOT, 0};
}

struct offering {
    const pc_watchlists *lists;
    bool with_bounds;
};

static void offer_lengths(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const struct offering offering = *(const struct offering *)context;
    const pc_watchlists lists = *offering.lists; /* copies, which atomics do not force to reload */
    const pc_forest forest = *lists.forest;
    for (int64_t list = first; list < end; list++) {
        const int32_t component = forest.components[lists.first_slot + list];
        if (component == forest.largest)
            continue;
        pc_lead *lead = &lists.leads[list];
        if (lead->slot != PC_UNKNOWN_SLOT && forest.components[lead->slot] == component)
            *lead = next_foreigner(&lists, list, component);
        if (offering.with_bounds || lead->slot != PC_UNKNOWN_SLOT)
            pc_forest_offer_length(&forest, component, lead->length);
    }
}

void pc_watchlists_offer_lengths(const pc_watchlists *lists, bool with_bounds)
{
    pc_parallel(lists->forest->job, NULL, lists->count, GRAIN, offer_lengths,
                &(struct offering){lists, with_bounds});
    pc_forest_agree_on_lengths(lists->forest);
}

static void offer_edges(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const pc_watchlists lists = *((const struct offering *)context)->lists;
    const pc_forest forest = *lists.forest;
    for (int64_t list = first; list < end; list++)
        pc_forest_offer_edge(&forest, lists.first_slot + list, lists.leads[list].slot,
                             lists.leads[list].length);
}

/* Components in doubt wait until they are the majority, since a renewal costs more than a round and
 * others may join them meanwhile. One of any two rounds thus removes a fixed share of them all. */
void pc_watchlists_span(const pc_watchlists *lists, pc_renewal renew, void *context)
{
    pc_forest *forest = lists->forest;
    while (forest->count > 1) {
        pc_watchlists_offer_lengths(lists, true);
        pc_parallel(forest->job, NULL, lists->count, GRAIN, offer_edges,
                    &(struct offering){lists, true});
        const pc_growth growth = pc_forest_grow(forest);
        if (growth.joined == 0 && growth.in_doubt == 0)
            return;
        if (growth.in_doubt > growth.joined && forest->count > 1)
            renew(context);
    }
}
