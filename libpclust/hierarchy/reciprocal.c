/* The schedule for reducible linkages: rounds of reciprocal nearest neighbours.
 *
 * Two clusters that are each other's nearest will merge whatever else happens first, and a merge
 * changes the nearest neighbour of none but its parts' followers. So the links form chains that
 * last from round to round (Jeon and Yoon, 2015), and a round costs only what changed in it.
 *
 * Followers that lose their neighbour are stale. Searching for all of them at once would take cubic
 * time where one growing cluster is nearest to all, so they wait until a chain reaches them or
 * merges have paid for their search. All start out stale, with their first search paid. Where a
 * search is a scan, only enough chains grow to keep the threads busy: the later, the shorter.
 */
#include "hierarchy/clusters.h"

enum { SEARCHES_PER_MERGE = 3, FEW_PAIRS = 4, CLUSTERS_PER_CHAIN = 24, NOBODY = -1 };

enum state { LINKED, PENDING, STALE, MERGED };

struct link {
    pc_entry nearest;
    int32_t first_follower;
    int32_t next_follower;
};

struct rounds {
    pc_clusters *clusters;
    struct link *links;
    uint8_t *states;
    int32_t *pending; /* the slots to search for in the next round */
    int64_t pending_count;
    pc_entry *found;
    pc_pair *pairs;
    int64_t pair_count;

    /* A ring that holds every stale slot once, and some that have ceased to be stale. */
    int32_t *queue;
    bool *queued;
    int64_t queue_start;
    int64_t queue_length;
    int64_t credit;
};

static void make_pending(struct rounds *rounds, int32_t slot)
{
    rounds->states[slot] = PENDING;
    rounds->pending[rounds->pending_count++] = slot;
}

static void make_stale(struct rounds *rounds, int32_t slot)
{
    rounds->states[slot] = STALE;
    if (rounds->queued[slot])
        return;
    const int64_t slots = rounds->clusters->slots;
    const int64_t place = rounds->queue_start + rounds->queue_length++;
    rounds->queue[place < slots ? place : place - slots] = slot;
    rounds->queued[slot] = true;
}

static void wake_stale(struct rounds *rounds, const pc_store *store)
{
    const int64_t chains = store->scans ? rounds->clusters->count / CLUSTERS_PER_CHAIN : INT64_MAX;
    while (rounds->queue_length > 0 && (rounds->pending_count < store->batch ||
                                        (rounds->credit > 0 && rounds->pending_count < chains))) {
        const int32_t slot = rounds->queue[rounds->queue_start++];
        if (rounds->queue_start == rounds->clusters->slots)
            rounds->queue_start = 0;
        rounds->queue_length--;
        rounds->queued[slot] = false;
        if (rounds->states[slot] == STALE) {
            make_pending(rounds, slot);
            rounds->credit -= rounds->credit > 0;
        }
    }
}

/* Neighbouring slots hold neighbouring clusters, whose searches share work. */
static void sort_pending(struct rounds *rounds)
{
    const int64_t count = rounds->pending_count;
    if (32 * count > rounds->clusters->slots) {
        for (int32_t slot = 0, place = 0; place < count; slot++) {
            rounds->pending[place] = slot;
            place += rounds->states[slot] == PENDING;
        }
        return;
    }
    for (int64_t i = 0; i < count; i++)
        rounds->found[i] = (pc_entry){rounds->pending[i], 0};
    pc_sort(rounds->found, count);
    for (int64_t i = 0; i < count; i++)
        rounds->pending[i] = (int32_t)rounds->found[i].key;
}

static void link_pending(struct rounds *rounds)
{
    for (int64_t i = 0; i < rounds->pending_count; i++) {
        const int32_t slot = rounds->pending[i];
        struct link *leader = &rounds->links[pc_name_slot(rounds->found[i].id)];
        rounds->links[slot].nearest = rounds->found[i];
        rounds->links[slot].next_follower = leader->first_follower;
        leader->first_follower = slot;
        rounds->states[slot] = LINKED;
    }
}

static int32_t leader_of(const struct rounds *rounds, int32_t slot)
{
    return pc_name_slot(rounds->links[slot].nearest.id);
}

static void add_pair(struct rounds *rounds, int32_t slot)
{
    rounds->pairs[rounds->pair_count++] =
        pc_pair_of(rounds->clusters, slot, rounds->links[slot].nearest);
    rounds->states[slot] = MERGED;
    rounds->states[leader_of(rounds, slot)] = MERGED;
}

/* A new link closes a pair, or makes a chain that must grow, or joins a chain and waits. The next
 * round's list overwrites this one's from behind. */
static void follow_new_links(struct rounds *rounds)
{
    const int64_t count = rounds->pending_count;
    rounds->pending_count = 0;
    for (int64_t i = 0; i < count; i++) {
        const int32_t slot = rounds->pending[i];
        const int32_t leader = leader_of(rounds, slot);
        if (rounds->states[leader] == STALE)
            make_pending(rounds, leader);
        else if (rounds->states[leader] == LINKED && leader_of(rounds, leader) == slot)
            add_pair(rounds, slot);
    }
}

/* Rounding can bring a new cluster a hair nearer than its parts, so that links run in a circle. The
 * cheapest link of all is then as good as a reciprocal one. */
static void break_circle(struct rounds *rounds)
{
    pc_entry cheapest = {INFINITY, INT64_MAX};
    for (int32_t slot = 0; slot < rounds->clusters->slots; slot++) {
        const pc_entry link = {rounds->links[slot].nearest.key, rounds->clusters->names[slot]};
        if (rounds->states[slot] == LINKED && pc_before(link, cheapest))
            cheapest = link;
    }
    const int32_t leader = leader_of(rounds, pc_name_slot(cheapest.id));
    int32_t *place = &rounds->links[leader_of(rounds, leader)].first_follower;
    while (*place != leader)
        place = &rounds->links[*place].next_follower;
    *place = rounds->links[leader].next_follower;
    add_pair(rounds, pc_name_slot(cheapest.id));
}

static void release_followers(struct rounds *rounds, int32_t leader)
{
    for (int32_t slot = rounds->links[leader].first_follower; slot != NOBODY;
         slot = rounds->links[slot].next_follower)
        if (rounds->states[slot] == LINKED)
            make_stale(rounds, slot);
    rounds->links[leader].first_follower = NOBODY;
}

static void merge_pairs(struct rounds *rounds, const pc_store *store)
{
    pc_clusters_merge(rounds->clusters, store, rounds->pairs, rounds->pair_count);
    for (int64_t i = 0; i < rounds->pair_count; i++) {
        release_followers(rounds, rounds->pairs[i].kept);
        release_followers(rounds, rounds->pairs[i].gone);
        make_pending(rounds, rounds->pairs[i].kept);
    }
    /* Rounds this small are a chain at work, whose followers would just go stale again. */
    rounds->credit += SEARCHES_PER_MERGE * pc_max(rounds->pair_count - FEW_PAIRS, 0);
    rounds->pair_count = 0;
}

static struct rounds start_rounds(pc_clusters *clusters)
{
    pc_job *job = clusters->job;
    const int64_t slots = clusters->slots;
    struct rounds rounds = {.clusters = clusters,
                            .links = pc_alloc(job, slots, sizeof(struct link)),
                            .states = pc_alloc(job, slots, sizeof(uint8_t)),
                            .pending = pc_alloc(job, slots, sizeof(int32_t)),
                            .found = pc_alloc(job, slots, sizeof(pc_entry)),
                            .pairs = pc_alloc(job, slots / 2, sizeof(pc_pair)),
                            .queue = pc_alloc(job, slots, sizeof(int32_t)),
                            .queued = pc_alloc_zero(job, slots, sizeof(bool))};
    for (int32_t slot = 0; slot < slots; slot++) {
        rounds.links[slot].first_follower = NOBODY;
        make_stale(&rounds, slot);
    }
    rounds.credit = slots;
    return rounds;
}

static void free_rounds(pc_job *job, const struct rounds *rounds)
{
    pc_free(job, rounds->links);
    pc_free(job, rounds->states);
    pc_free(job, rounds->pending);
    pc_free(job, rounds->found);
    pc_free(job, rounds->pairs);
    pc_free(job, rounds->queue);
    pc_free(job, rounds->queued);
}

void pc_merge_reciprocal_pairs(pc_clusters *clusters, const pc_store *store, int64_t remaining)
{
    struct rounds rounds = start_rounds(clusters);
    while (clusters->count > remaining) {
        wake_stale(&rounds, store);
        if (rounds.pending_count > 0) {
            sort_pending(&rounds);
            store->find_nearest(store->state, rounds.pending, rounds.pending_count, rounds.found);
            link_pending(&rounds);
            follow_new_links(&rounds);
        } else {
            break_circle(&rounds);
        }
        merge_pairs(&rounds, store);
    }
    free_rounds(clusters->job, &rounds);
}
