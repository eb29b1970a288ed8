/* The schedule for centroid and median linkage: always the closest pair of all.
 *
 * A heap holds each cluster's cost to the neighbour that it found last. Of any two clusters the
 * younger has seen the older, so its entry is at most their cost, even if that neighbour has merged
 * since. An entry at the top whose neighbour is unchanged is therefore the closest pair.
 */
#include "base/heap.h"
#include "hierarchy/clusters.h"

struct record {
    pc_entry nearest; /* its key is NaN while a search is due */
    int32_t searched; /* when, counted in merges */
    int32_t changed;
};

struct agenda {
    pc_clusters *clusters;
    pc_heap heap; /* costs with their owners' names */
    struct record *records;
    int32_t *due;
    int64_t due_count;
    pc_entry *found;
};

static void make_due(struct agenda *agenda, int32_t slot)
{
    agenda->records[slot].nearest.key = NAN;
    agenda->due[agenda->due_count++] = slot;
}

static void search_due(struct agenda *agenda, const pc_store *store)
{
    const pc_clusters *clusters = agenda->clusters;
    store->find_nearest(store->state, agenda->due, agenda->due_count, agenda->found);
    for (int64_t i = 0; i < agenda->due_count; i++) {
        const int32_t slot = agenda->due[i];
        agenda->records[slot].nearest = agenda->found[i];
        agenda->records[slot].searched = (int32_t)clusters->merges.count;
        pc_heap_push(&agenda->heap, (pc_entry){agenda->found[i].key, clusters->names[slot]});
    }
    agenda->due_count = 0;
}

/* Takes outdated entries off the top, until one is current or `batch` searches are due. */
static void clear_top(struct agenda *agenda, int64_t batch)
{
    while (agenda->heap.count > 0 && agenda->due_count < batch) {
        const pc_entry top = agenda->heap.entries[0];
        const struct record *record = &agenda->records[pc_name_slot(top.id)];
        if (record->nearest.key == top.key) {
            if (agenda->records[pc_name_slot(record->nearest.id)].changed <= record->searched)
                return;
            make_due(agenda, pc_name_slot(top.id));
        }
        pc_heap_pop(&agenda->heap);
    }
}

static void merge_top(struct agenda *agenda, const pc_store *store)
{
    const int32_t slot = pc_name_slot(agenda->heap.entries[0].id);
    const pc_pair pair = pc_pair_of(agenda->clusters, slot, agenda->records[slot].nearest);
    pc_heap_pop(&agenda->heap);
    pc_clusters_merge(agenda->clusters, store, &pair, 1);
    const struct record merged = {{NAN, PC_NO_NAME}, 0, (int32_t)agenda->clusters->merges.count};
    agenda->records[pair.gone] = merged;
    agenda->records[pair.kept] = merged;
    make_due(agenda, pair.kept);
}

void pc_merge_closest_pairs(pc_clusters *clusters, const pc_store *store, int64_t remaining)
{
    pc_job *job = clusters->job;
    struct agenda agenda = {.clusters = clusters,
                            .heap = {pc_alloc(job, clusters->slots, sizeof(pc_entry)), 0},
                            .records = pc_alloc_zero(job, clusters->slots, sizeof(struct record)),
                            .due = pc_alloc(job, clusters->slots, sizeof(int32_t)),
                            .found = pc_alloc(job, clusters->slots, sizeof(pc_entry))};
    for (int32_t slot = 0; slot < clusters->slots; slot++)
        make_due(&agenda, slot);
    while (clusters->count > remaining) {
        clear_top(&agenda, store->batch);
        if (agenda.due_count > 0)
            search_due(&agenda, store);
        else
            merge_top(&agenda, store);
    }
    pc_free(job, agenda.found);
    pc_free(job, agenda.due);
    pc_free(job, agenda.records);
    pc_free(job, agenda.heap.entries);
}
