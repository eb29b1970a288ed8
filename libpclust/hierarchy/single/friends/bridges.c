/* Points near a border visit the ranks beyond it, and each friendship that they find is a bridge
 * between two sets. The sets are then joined by hooking and pointer jumping (Shiloach and Vishkin,
 * 1982), so no rank sees more than its own bridges. */
#include "hierarchy/single/friends/bridges.h"

#include "parallel/order.h"
#include "spread/gather.h"

enum { WAVE_BYTES = 16 << 20, FEWEST_IN_WAVE = 512, REMEMBERED = 1024 };

/* A point's name among all ranks. */
static int64_t name_of(int rank, int32_t point)
{
    return (int64_t)rank << 32 | point;
}

static int32_t point_named(int64_t name)
{
    return (int32_t)(name & INT32_MAX);
}

static pc_route route_to_owners(pc_job *job, const int64_t *names, int64_t count)
{
    int32_t *owners = pc_alloc(job, count, sizeof *owners);
    for (int64_t i = 0; i < count; i++)
        owners[i] = (int32_t)(names[i] >> 32);
    const pc_route route = pc_route_plan(job, owners, count);
    pc_free(job, owners);
    return route;
}

struct bridges {
    int64_t *ends; /* two names for each */
    int64_t count;
    int64_t capacity;
};

/* Of two ranks only one need visit the other. They take turns, so that each hosts about half. */
static pc_visits plan_visits(const pc_linker *linker, const pc_partition *partition)
{
    pc_job *job = linker->job;
    double *radii = pc_alloc(job, linker->points.rows.count, sizeof *radii);
    for (int64_t point = 0; point < linker->points.rows.count; point++)
        radii[point] = linker->radius;
    pc_visits visits = pc_partition_visits(job, partition, &linker->points, radii);
    pc_free(job, radii);
    int64_t kept = 0;
    for (int64_t i = 0; i < visits.count; i++) {
        const int32_t host = visits.ranks[i];
        visits.points[kept] = visits.points[i];
        visits.ranks[kept] = host;
        kept += (job->rank < host) == ((job->rank + host) % 2 == 0);
    }
    visits.count = kept;
    return visits;
}

/* A clump on a border gives one bridge many times over, and a small memory drops most repeats. */
static void add_bridges(pc_job *job, const int64_t *names, const int32_t *friends, int64_t count,
                        struct bridges *bridges)
{
    int64_t recent[REMEMBERED][2] = {{0}};
    for (int64_t visitor = 0; visitor < count; visitor++) {
        if (friends[visitor] < 0)
            continue;
        const int64_t ends[] = {names[visitor], name_of(job->rank, friends[visitor])};
        int64_t *seen = recent[pc_hash((uint64_t)ends[0] * 3, (uint64_t)ends[1]) % REMEMBERED];
        if (seen[0] == ends[0] && seen[1] == ends[1])
            continue;
        memcpy(seen, ends, sizeof ends);
        bridges->ends =
            pc_reserve(job, bridges->ends, bridges->count + 1, &bridges->capacity, sizeof ends);
        memcpy(bridges->ends + 2 * bridges->count++, ends, sizeof ends);
    }
}

/* Collective. */
static void pay_visits(pc_linker *linker, pc_visits visits, struct bridges *bridges)
{
    pc_job *job = linker->job;
    int64_t *own_names = pc_alloc(job, visits.count, sizeof *own_names);
    for (int64_t i = 0; i < visits.count; i++)
        own_names[i] = name_of(job->rank, linker->parents[visits.points[i]]);
    pc_route route = pc_route_plan(job, visits.ranks, visits.count);
    const pc_points visitors = pc_points_send(job, &linker->points, &route, visits.points);
    int64_t *names = pc_route_send(job, &route, own_names, sizeof *names);
    int32_t *friends = pc_linker_host(linker, &visitors);
    add_bridges(job, names, friends, route.received, bridges);
    pc_free(job, friends);
    pc_free(job, names);
    pc_points_free(job, &visitors);
    pc_route_free(job, &route);
    pc_free(job, own_names);
}

/* Collective. Waves bound the memory where points must visit many ranks. */
static struct bridges find_bridges(pc_linker *linker, const pc_partition *partition)
{
    pc_job *job = linker->job;
    const pc_visits visits = plan_visits(linker, partition);
    const int64_t size = pc_max(WAVE_BYTES / (8 * linker->points.norm.dims + 32), FEWEST_IN_WAVE);
    const int64_t most = pc_reduce_one(job, PC_MAX, visits.count);
    struct bridges bridges = {0};
    for (int64_t done = 0; done < most; done += size) {
        pc_progress_report(job, "linking across ranks", done, most, NAN);
        const int64_t first = pc_min(done, visits.count);
        const pc_visits wave = {pc_min(size, visits.count - first), visits.points + first,
                                visits.ranks + first};
        pay_visits(linker, wave, &bridges);
    }
    pc_free(job, visits.points);
    pc_free(job, visits.ranks);
    return bridges;
}

/* Trees of names that span the ranks. A parent's name is never above its child's. */
struct network {
    pc_job *job;
    int64_t *parents; /* of this rank's points */
    int32_t *hooked;  /* the roots of this rank's sets that have a parent */
    int64_t hooked_count;
};

/* Collective. Replaces names by their parents, and returns whether any changed on any rank. Each
 * name is asked for once, lest the owner of a giant group be swamped. */
static bool climb(const struct network *network, int64_t *names, int64_t count)
{
    pc_job *job = network->job;
    int32_t *order = pc_order_by(job, names, count);
    int64_t *distinct = pc_alloc(job, count, sizeof *distinct);
    int64_t distinct_count = 0;
    for (int64_t i = 0; i < count; i++)
        if (i == 0 || names[order[i]] != names[order[i - 1]])
            distinct[distinct_count++] = names[order[i]];

    pc_route route = route_to_owners(job, distinct, distinct_count);
    int64_t *asked = pc_route_send(job, &route, distinct, sizeof *asked);
    for (int64_t i = 0; i < route.received; i++)
        asked[i] = network->parents[point_named(asked[i])];
    int64_t *answers = pc_route_reply(job, &route, asked, sizeof *answers);

    bool changed = false;
    for (int64_t i = 0, place = 0; i < count; i++) {
        place += names[order[i]] != distinct[place];
        changed |= answers[place] != distinct[place];
        names[order[i]] = answers[place];
    }
    pc_free(job, answers);
    pc_free(job, asked);
    pc_route_free(job, &route);
    pc_free(job, distinct);
    pc_free(job, order);
    return pc_reduce_one(job, PC_MAX, changed);
}

/* Collective. Moves the bridges' ends to their roots, and drops those within one tree. Returns
 * whether any is left on any rank. */
static bool contract(const struct network *network, struct bridges *bridges)
{
    climb(network, bridges->ends, 2 * bridges->count);
    int64_t kept = 0;
    for (int64_t i = 0; i < bridges->count; i++) {
        const int64_t one = bridges->ends[2 * i];
        const int64_t other = bridges->ends[2 * i + 1];
        bridges->ends[2 * kept] = one;
        bridges->ends[2 * kept + 1] = other;
        kept += one != other;
    }
    bridges->count = kept;
    return pc_reduce_one(network->job, PC_MAX, kept) > 0;
}

/* Collective. Hooks each root under the lowest that a bridge leads to. One that stays alone has
 * only neighbours that went under lower roots, and follows in the next round: so two rounds halve
 * them. */
static void hook(struct network *network, const struct bridges *bridges)
{
    pc_job *job = network->job;
    int64_t *higher = pc_alloc(job, bridges->count, sizeof *higher);
    for (int64_t i = 0; i < bridges->count; i++)
        higher[i] = pc_max(bridges->ends[2 * i], bridges->ends[2 * i + 1]);
    pc_route route = route_to_owners(job, higher, bridges->count);
    int64_t(*ends)[2] = pc_route_send(job, &route, bridges->ends, sizeof *ends);
    for (int64_t i = 0; i < route.received; i++) {
        const int64_t root = pc_max(ends[i][0], ends[i][1]);
        int64_t *parent = &network->parents[point_named(root)];
        if (*parent == root)
            network->hooked[network->hooked_count++] = point_named(root);
        *parent = pc_min(*parent, pc_min(ends[i][0], ends[i][1]));
    }
    pc_free(job, ends);
    pc_route_free(job, &route);
    pc_free(job, higher);
}

static int64_t *parents_of_hooked(const struct network *network)
{
    return pc_reorder(network->job, network->parents, network->hooked, network->hooked_count,
                      sizeof(int64_t));
}

/* Collective. Each jump halves the trees' depth. */
static void jump_to_roots(const struct network *network)
{
    int64_t *parents = parents_of_hooked(network);
    while (climb(network, parents, network->hooked_count))
        for (int64_t i = 0; i < network->hooked_count; i++)
            network->parents[network->hooked[i]] = parents[i];
    pc_free(network->job, parents);
}

/* Collective. */
static pc_following follow_roots(const struct network *network)
{
    pc_job *job = network->job;
    int64_t *roots = parents_of_hooked(network);
    pc_following following = {.followers = network->hooked,
                              .route = route_to_owners(job, roots, network->hooked_count)};
    int64_t *arrived = pc_route_send(job, &following.route, roots, sizeof *roots);
    following.leaders = pc_alloc(job, following.route.received, sizeof(int32_t));
    for (int64_t i = 0; i < following.route.received; i++)
        following.leaders[i] = point_named(arrived[i]);
    pc_free(job, arrived);
    pc_free(job, roots);
    return following;
}

pc_following pc_bridge_ranks(pc_linker *linker, const pc_partition *partition)
{
    pc_job *job = linker->job;
    pc_linker_flatten(linker);
    if (job->ranks == 1)
        return follow_roots(&(struct network){.job = job});
    struct bridges bridges = find_bridges(linker, partition);
    pc_linker_flatten(linker);

    const int64_t count = linker->points.rows.count;
    struct network network = {job, pc_alloc(job, count, sizeof(int64_t)),
                              pc_alloc(job, count, sizeof(int32_t)), 0};
    for (int64_t point = 0; point < count; point++)
        network.parents[point] = name_of(job->rank, linker->parents[point]);
    while (contract(&network, &bridges)) {
        hook(&network, &bridges);
        jump_to_roots(&network);
    }
    const pc_following following = follow_roots(&network);
    pc_free(job, network.parents);
    pc_free(job, bridges.ends);
    return following;
}

void pc_following_free(pc_job *job, pc_following *following)
{
    pc_free(job, following->followers);
    pc_free(job, following->leaders);
    pc_route_free(job, &following->route);
}

void *pc_following_send(pc_job *job, const pc_following *following, const void *items, size_t size)
{
    void *own = pc_reorder(job, items, following->followers, following->route.sent, size);
    void *arrived = pc_route_send(job, &following->route, own, size);
    pc_free(job, own);
    return arrived;
}

void pc_following_copy_back(pc_job *job, const pc_following *following, void *items, size_t size)
{
    void *own = pc_reorder(job, items, following->leaders, following->route.received, size);
    void *arrived = pc_route_reply(job, &following->route, own, size);
    for (int64_t i = 0; i < following->route.sent; i++)
        pc_copy_item(items, following->followers[i], arrived, i, size);
    pc_free(job, arrived);
    pc_free(job, own);
}
