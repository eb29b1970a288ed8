#include "hierarchy/single/friends/groups.h"

#include <stdlib.h>

enum { GRAIN = 1 << 12, NO_PART = -1 };

/* Each root's number of members, negated if its set has a bridge. */
static int32_t *count_members(pc_job *job, const int32_t *roots, int64_t count,
                              const pc_following *following)
{
    int32_t *sizes = pc_alloc_zero(job, count, sizeof *sizes);
    for (int64_t point = 0; point < count; point++)
        sizes[roots[point]]++;
    for (int64_t i = 0; i < following->route.sent; i++)
        sizes[following->followers[i]] *= -1;
    for (int64_t i = 0; i < following->route.received; i++)
        sizes[following->leaders[i]] = -abs(sizes[following->leaders[i]]);
    return sizes;
}

/* Replaces the roots' sizes by their parts. Each start is put one place late, and moves up to the
 * next part's as its members come. */
static void choose_parts(pc_job *job, pc_groups *groups, int32_t *sizes, int64_t count,
                         int64_t least_size)
{
    groups->starts = pc_alloc(job, count + 2, sizeof(int32_t));
    groups->starts[0] = 0;
    int32_t parts = 0;
    int32_t members = 0;
    for (int64_t root = 0; root < count; root++) {
        const int32_t size = sizes[root];
        const int32_t chosen = (int)(size < 0) | (int)(size >= least_size);
        groups->starts[parts + 1] = members;
        sizes[root] = chosen * (parts + 1) + NO_PART;
        parts += chosen;
        members += chosen * abs(size);
    }
    groups->part_count = parts;
    groups->members = pc_alloc(job, members, sizeof(int32_t));
}

static void sort_into_parts(pc_job *job, pc_groups *groups, int32_t *roots, int64_t count,
                            int64_t least_size)
{
    const pc_following *following = &groups->following;
    int32_t *parts = count_members(job, roots, count, following);
    choose_parts(job, groups, parts, count, least_size);
    for (int64_t point = 0; point < count; point++)
        roots[point] = parts[roots[point]];
    for (int32_t point = 0; point < count; point++)
        if (roots[point] != NO_PART)
            groups->members[groups->starts[roots[point] + 1]++] = point;
    for (int64_t i = 0; i < following->route.sent; i++)
        following->followers[i] = parts[following->followers[i]];
    for (int64_t i = 0; i < following->route.received; i++)
        following->leaders[i] = parts[following->leaders[i]];
    pc_free(job, parts);
}

struct tally {
    const pc_groups *groups;
    const pc_rows *rows;
    int64_t *lowest_ids;
};

static void tally_parts(void *context, int64_t first, int64_t end, int worker)
{
    (void)worker;
    const struct tally *tally = context;
    const pc_groups *groups = tally->groups;
    for (int64_t part = first; part < end; part++) {
        int64_t lowest = INT64_MAX;
        for (int64_t i = groups->starts[part]; i < groups->starts[part + 1]; i++)
            lowest = pc_min(lowest, pc_row_id(tally->rows, groups->members[i]));
        tally->lowest_ids[part] = lowest;
        groups->sizes[part] = groups->starts[part + 1] - groups->starts[part];
        groups->labels[part] = -1;
    }
}

/* Collective. Followers hand their tallies to their leaders, and are left with a size of 0. */
static void report_to_leaders(pc_job *job, const pc_groups *groups, int64_t *lowest_ids)
{
    const pc_following *following = &groups->following;
    int64_t *sizes = pc_following_send(job, following, groups->sizes, sizeof *sizes);
    int64_t *ids = pc_following_send(job, following, lowest_ids, sizeof *ids);
    for (int64_t i = 0; i < following->route.sent; i++)
        groups->sizes[following->followers[i]] = 0;
    for (int64_t i = 0; i < following->route.received; i++) {
        const int32_t leader = following->leaders[i];
        groups->sizes[leader] += sizes[i];
        lowest_ids[leader] = pc_min(lowest_ids[leader], ids[i]);
    }
    pc_free(job, sizes);
    pc_free(job, ids);
}

pc_groups pc_groups_number(pc_job *job, const pc_rows *rows, int32_t *roots, pc_following following,
                           int64_t least_size)
{
    pc_groups groups = {.following = following};
    sort_into_parts(job, &groups, roots, rows->count, least_size);
    groups.sizes = pc_alloc(job, groups.part_count, sizeof(int64_t));
    groups.labels = pc_alloc(job, groups.part_count, sizeof(int64_t));
    int64_t *lowest_ids = pc_alloc(job, groups.part_count, sizeof *lowest_ids);
    pc_parallel(job, NULL, groups.part_count, GRAIN, tally_parts,
                &(struct tally){&groups, rows, lowest_ids});
    report_to_leaders(job, &groups, lowest_ids);

    groups.led = pc_alloc(job, groups.part_count, sizeof(int32_t));
    for (int32_t part = 0; part < groups.part_count; part++) {
        groups.led[groups.led_count] = part;
        lowest_ids[groups.led_count] = lowest_ids[part];
        groups.led_count += groups.sizes[part] >= least_size;
    }
    groups.numbering = pc_number_keys(job, lowest_ids, groups.led_count);
    pc_free(job, lowest_ids);
    for (int64_t group = 0; group < groups.led_count; group++)
        groups.labels[groups.led[group]] = groups.numbering.numbers[group];
    pc_following_copy_back(job, &groups.following, groups.labels, sizeof(int64_t));
    return groups;
}

void pc_groups_free(pc_job *job, pc_groups *groups)
{
    pc_free(job, groups->starts);
    pc_free(job, groups->members);
    pc_free(job, groups->sizes);
    pc_free(job, groups->labels);
    pc_free(job, groups->led);
    pc_following_free(job, &groups->following);
    pc_numbering_free(job, &groups->numbering);
}
