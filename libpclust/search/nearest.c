/* Top-k and radius search, as consumers of hits. */
#include "search/searcher.h"

/* Up to this many are kept sorted. More are gathered in twice the room, and cut when it fills. */
enum { FEW = 24 };

static void keep_sorted(pc_query *query, pc_found *found, const pc_entry *hits, int64_t count)
{
    pc_entry *entries = found->entries;
    const int64_t wanted = query->wanted;
    int64_t held = found->count;
    for (int64_t i = 0; i < count; i++) {
        const pc_entry hit = hits[i];
        if (held == wanted && !pc_before(hit, entries[held - 1]))
            continue;
        held += held < wanted;
        int64_t place = held - 1;
        for (; place > 0 && entries[place - 1].key >= hit.key; place--) {
            if (entries[place - 1].key == hit.key && entries[place - 1].id < hit.id)
                break;
            entries[place] = entries[place - 1];
        }
        entries[place] = hit;
    }
    found->count = held;
    if (held == wanted)
        query->threshold = entries[held - 1].key;
}

static void cut(pc_query *query, pc_found *found)
{
    pc_select(found->entries, found->count, query->wanted - 1);
    found->count = query->wanted;
    query->threshold = found->entries[query->wanted - 1].key;
}

static void keep_unsorted(pc_query *query, pc_found *found, const pc_entry *hits, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        found->entries[found->count] = hits[i];
        found->count += hits[i].key <= query->threshold;
        if (found->count == 2 * query->wanted)
            cut(query, found);
    }
    if (query->threshold == INFINITY && found->count >= query->wanted)
        cut(query, found);
}

static void keep_all(pc_list *list, const pc_entry *hits, int64_t count)
{
    pc_found *found = list->found;
    const int64_t bytes = pc_max(found->count + count, 64) * (int64_t)sizeof *hits;
    list->grown.items = pc_reserve(list->job, list->grown.items, bytes, &list->grown.capacity, 1);
    found->entries = list->grown.items;
    pc_copy(found->entries + found->count, hits, count, sizeof *hits);
    found->count += count;
}

static void keep(pc_query *query, const pc_entry *hits, int64_t count)
{
    pc_list *list = query->state;
    if (query->wanted == 0)
        keep_all(list, hits, count);
    else if (query->wanted <= FEW)
        keep_sorted(query, list->found, hits, count);
    else
        keep_unsorted(query, list->found, hits, count);
}

static int64_t room_for(const pc_query *query)
{
    return query->wanted <= FEW ? query->wanted : 2 * query->wanted;
}

const pc_found *pc_search_nearest(pc_searcher *searcher, const pc_search_index *index,
                                  pc_query *queries, int count)
{
    int64_t room = 0;
    for (int i = 0; i < count; i++)
        room += room_for(&queries[i]);
    pc_entry *entries = pc_searcher_buffer(searcher, PC_BUFFER_NEAREST, room, sizeof *entries);
    for (int i = 0; i < count; i++) {
        searcher->found[i] = (pc_found){entries, 0};
        searcher->lists[i].found = &searcher->found[i];
        searcher->lists[i].job = searcher->job;
        queries[i].state = &searcher->lists[i];
        entries += room_for(&queries[i]);
    }

    pc_search(searcher, index, queries, count, keep);

    for (int i = 0; i < count; i++) {
        pc_found *found = &searcher->found[i];
        const int64_t wanted = queries[i].wanted;
        if (wanted > FEW && found->count > wanted)
            cut(&queries[i], found);
        if (wanted == 0 || wanted > FEW)
            pc_sort(found->entries, found->count);
    }
    return searcher->found;
}
