/* A cluster has a list of others and a bound: any cluster that contains none of the listed ones
 * costs it at least the bound. Reducibility keeps that true while others merge. When it merges
 * itself, the lists are joined, and Ward's update turns the two bounds into a new one. */
#include "hierarchy/shortlists.h"

enum { LENGTH = 8, LISTS_PER_TASK = 16 };

struct shortlist {
    double bound;
    int32_t heir; /* the slot into which this one merged, or itself */
    int32_t count;
    int32_t slots[2 * LENGTH];
};

struct pc_shortlists {
    pc_job *job;
    const pc_clusters *clusters;
    pc_points centers;
    pc_pool *pool;
    struct shortlist *lists;
    double lightest;
};

pc_shortlists *pc_shortlists_create(const pc_clusters *clusters, const pc_points *centers,
                                    pc_pool *pool)
{
    pc_job *job = clusters->job;
    pc_shortlists *lists = pc_alloc(job, 1, sizeof *lists);
    *lists = (pc_shortlists){
        job,     clusters, *centers, pool, pc_alloc(job, clusters->slots, sizeof(struct shortlist)),
        INFINITY};
    for (int32_t slot = 0; slot < clusters->slots; slot++) {
        lists->lists[slot] = (struct shortlist){.heir = slot};
        lists->lightest = pc_lesser(lists->lightest, clusters->weights[slot]);
    }
    return lists;
}

void pc_shortlists_free(pc_shortlists *lists)
{
    pc_free(lists->job, lists->lists);
    pc_free(lists->job, lists);
}

/* Puts `entry` among `count` sorted ones, and drops the last. */
static void insert(pc_entry *sorted, int64_t count, pc_entry entry)
{
    int64_t place = count - 1;
    for (; place > 0 && pc_before(entry, sorted[place - 1]); place--)
        sorted[place] = sorted[place - 1];
    sorted[place] = entry;
}

static void keep_nearest(void *context, pc_probe *probe, pc_entry *gaps, int64_t count)
{
    (void)context;
    for (int64_t i = 0; i < count; i++)
        if (pc_before(gaps[i], probe->nearest[LENGTH - 1]))
            insert(probe->nearest, LENGTH, gaps[i]);
    probe->reach = probe->nearest[LENGTH - 1].key;
}

/* Keeps the first LENGTH of some sorted costs, beside which all others cost `bound` or more. */
static void set_list(struct shortlist *list, const pc_entry *costs, int64_t count, double bound)
{
    list->bound = count > LENGTH ? pc_lesser(bound, costs[LENGTH].key) : bound;
    for (list->count = 0; list->count < pc_min(count, LENGTH); list->count++) {
        if (costs[list->count].key == INFINITY)
            break;
        list->slots[list->count] = pc_name_slot(costs[list->count].id);
    }
}

/* The other clusters that now contain the listed ones, each once. Returns how many. */
static int64_t find_heirs(const pc_shortlists *lists, int32_t slot, int32_t *heirs)
{
    const struct shortlist *list = &lists->lists[slot];
    int64_t count = 0;
    for (int64_t i = 0; i < list->count; i++) {
        int32_t heir = list->slots[i];
        while (lists->lists[heir].heir != heir)
            heir = lists->lists[heir].heir;
        bool known = heir == slot;
        for (int64_t j = 0; j < count; j++)
            known |= heirs[j] == heir;
        if (!known)
            heirs[count++] = heir;
    }
    return count;
}

/* Returns the nearest cluster, or PC_NO_NAME if the list cannot prove which that is. */
static pc_entry consult(const pc_shortlists *lists, int32_t slot)
{
    const pc_clusters *clusters = lists->clusters;
    const pc_points *centers = &lists->centers;
    int32_t heirs[2 * LENGTH];
    double squares[2 * LENGTH];
    pc_entry costs[2 * LENGTH];
    costs[0].key = INFINITY;
    const int64_t count = find_heirs(lists, slot, heirs);
    centers->kernels->distance->chosen(&centers->norm, pc_packed_point(centers, slot),
                                       pc_packed_point(centers, 0), heirs, count, squares);
    for (int64_t i = 0; i < count; i++) {
        const double factor = pc_ward_factor(clusters->weights[slot], clusters->weights[heirs[i]]);
        insert(costs, i + 1, (pc_entry){factor * squares[i], clusters->names[heirs[i]]});
    }
    struct shortlist *list = &lists->lists[slot];
    if (costs[0].key >= list->bound)
        return (pc_entry){INFINITY, PC_NO_NAME};
    set_list(list, costs, count, list->bound);
    return costs[0];
}

struct consulting {
    const pc_shortlists *lists;
    const int32_t *slots;
    pc_entry *nearest;
};

static void consult_lists(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const struct consulting *consulting = context;
    for (int64_t i = first; i < end; i++)
        consulting->nearest[i] = consult(consulting->lists, consulting->slots[i]);
}

static void find_nearest(void *state, const int32_t *slots, int64_t count, pc_entry *nearest)
{
    const pc_shortlists *lists = state;
    pc_job *job = lists->job;
    pc_parallel(job, NULL, count, LISTS_PER_TASK, consult_lists,
                &(struct consulting){lists, slots, nearest});
    int32_t *open = pc_alloc(job, count, sizeof *open);
    int64_t open_count = 0;
    for (int64_t i = 0; i < count; i++)
        if (nearest[i].id == PC_NO_NAME)
            open[open_count++] = slots[i];

    pc_entry *found = pc_alloc(job, open_count * LENGTH, sizeof *found);
    if (open_count > 0)
        pc_pool_find_nearest(lists->pool, &(pc_jury){keep_nearest, NULL, LENGTH}, open, open_count,
                             found);
    const pc_entry *costs = found;
    for (int64_t i = 0; i < count; i++) {
        if (nearest[i].id != PC_NO_NAME)
            continue;
        nearest[i] = costs[0];
        set_list(&lists->lists[slots[i]], costs, LENGTH, costs[LENGTH - 1].key);
        costs += LENGTH;
    }
    pc_free(job, found);
    pc_free(job, open);
}

/* Both bounds are at least the pair's cost, so the update rises with the third cluster's weight. */
static void merge(void *state, const pc_pair *pairs, int64_t count)
{
    const pc_shortlists *lists = state;
    pc_pool_merge(lists->pool, pairs, count);
    for (int64_t i = 0; i < count; i++) {
        struct shortlist *kept = &lists->lists[pairs[i].kept];
        struct shortlist *gone = &lists->lists[pairs[i].gone];
        const double a = lists->clusters->weights[pairs[i].kept];
        const double b = lists->clusters->weights[pairs[i].gone];
        const double w = lists->lightest;
        kept->bound =
            ((a + w) * kept->bound + (b + w) * gone->bound - w * pairs[i].cost) / (a + b + w);
        pc_copy(kept->slots + kept->count, gone->slots, gone->count, sizeof *gone->slots);
        kept->count += gone->count;
        gone->heir = pairs[i].kept;
    }
}

pc_store pc_shortlist_store(pc_shortlists *lists)
{
    return (pc_store){lists, find_nearest, merge, 4, true, PC_EUCLIDEAN};
}
