#include "parallel/ranges.h"

#include "parallel/order.h"

enum { SAMPLED_PER_RANK = 256 };

/* Every rank gets the same sample, sorted. It has one entry from each stretch of a fixed length, at
 * a hashed place, so that no pattern in the entries skews it. */
static pc_entry *sample_entries(pc_job *job, const pc_entry *entries, int64_t count, int64_t *size)
{
    const int64_t stretch = 1 + pc_reduce_one(job, PC_SUM, count) / job->ranks / SAMPLED_PER_RANK;
    pc_entry *own = pc_alloc(job, count / stretch + 1, sizeof *own);
    int64_t taken = 0;
    for (int64_t first = 0; first < count; first += stretch) {
        const int64_t place = first + (int64_t)(pc_hash(1, (uint64_t)first) % (uint64_t)stretch);
        own[taken++] = entries[pc_min(place, count - 1)];
    }
    pc_entry *sample = pc_gather(job, own, taken, sizeof *own, size);
    pc_free(job, own);
    pc_sort(sample, *size);
    return sample;
}

pc_route pc_route_by_range(pc_job *job, const pc_entry *entries, int64_t count)
{
    int64_t size = 0;
    pc_entry *sample = sample_entries(job, entries, count, &size);
    pc_entry *starts = pc_alloc(job, job->ranks, sizeof *starts);
    for (int rank = 0; size > 0 && rank < job->ranks; rank++)
        starts[rank] = sample[size * rank / job->ranks];

    int32_t *keepers = pc_alloc(job, count, sizeof *keepers);
    for (int64_t i = 0; i < count; i++) {
        int32_t keeper = 0;
        for (int32_t left = job->ranks; left > 1; left -= left / 2)
            keeper += pc_before(entries[i], starts[keeper + left / 2]) ? 0 : left / 2;
        keepers[i] = keeper;
    }
    const pc_route route = pc_route_plan(job, keepers, count);
    pc_free(job, keepers);
    pc_free(job, starts);
    pc_free(job, sample);
    return route;
}

static pc_route route_keys(pc_job *job, const int64_t *keys, int64_t count)
{
    pc_entry *entries = pc_alloc(job, count, sizeof *entries);
    for (int64_t i = 0; i < count; i++)
        entries[i] = (pc_entry){0, keys[i]};
    const pc_route route = pc_route_by_range(job, entries, count);
    pc_free(job, entries);
    return route;
}

/* One rank keeps all of its own keys, and needs no route. */
pc_numbering pc_number_keys(pc_job *job, const int64_t *keys, int64_t count)
{
    pc_numbering numbering = {.route = {.sent = count, .received = count}};
    int64_t *arrived = NULL;
    if (job->ranks > 1) {
        numbering.route = route_keys(job, keys, count);
        arrived = pc_route_send(job, &numbering.route, keys, sizeof *keys);
    }
    const int64_t kept = numbering.route.received;
    numbering.order = pc_order_by(job, arrived ? arrived : keys, kept);
    pc_free(job, arrived);

    numbering.starts = pc_alloc_zero(job, job->ranks + 1, sizeof(int64_t));
    numbering.starts[job->rank + 1] = kept;
    pc_share(job, numbering.starts, job->ranks + 1);
    for (int rank = 0; rank < job->ranks; rank++)
        numbering.starts[rank + 1] += numbering.starts[rank];

    int64_t *numbers = pc_alloc(job, kept, sizeof *numbers);
    for (int64_t place = 0; place < kept; place++)
        numbers[numbering.order[place]] = numbering.starts[job->rank] + place;
    numbering.numbers = numbers;
    if (job->ranks > 1) {
        numbering.numbers = pc_route_reply(job, &numbering.route, numbers, sizeof *numbers);
        pc_free(job, numbers);
    }
    return numbering;
}

void pc_numbering_free(pc_job *job, pc_numbering *numbering)
{
    pc_free(job, numbering->numbers);
    pc_free(job, numbering->starts);
    pc_free(job, numbering->order);
    pc_route_free(job, &numbering->route);
}

static bool is_identity(const int32_t *order, int64_t count)
{
    for (int64_t place = 0; place < count; place++)
        if (order[place] != place)
            return false;
    return true;
}

void *pc_numbering_deliver(pc_job *job, const pc_numbering *numbering, void *items, size_t size)
{
    void *arrived = items;
    if (job->ranks > 1) {
        arrived = pc_route_send(job, &numbering->route, items, size);
        pc_free(job, items);
    }
    if (is_identity(numbering->order, numbering->route.received))
        return arrived;
    void *ordered = pc_reorder(job, arrived, numbering->order, numbering->route.received, size);
    pc_free(job, arrived);
    return ordered;
}
