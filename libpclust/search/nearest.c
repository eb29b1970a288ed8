/* Top-k and radius search, as consumers of hits. */
#include "search/searcher.h"

/* Up to FEW are kept sorted. More are gathered as they come and cut down now and then: by sorting
 * while the list is short, and otherwise by selection. */
enum { FEW = 4, SHORT = 64 };

static void keep_sorted(pc_query *query, pc_found *found, const pc_entry *hits, int64_t count)
{
    pc_entry *entries = found->entries;
    const int64_t wanted = query->wanted;
    int64_t held = found->count;
    for (int64_t i = 0; i < count; i++) {
        if (held == wanted && !pc_before(hits[i], entries[held - 1]))
            continue;
        held += held < wanted;
        int64_t place = held - 1;
        for (; place > 0 && pc_before(hits[i], entries[place - 1]); place--)
            entries[place] = entries[place - 1];
        entries[place] = hits[i];
    }
    found->count = held;
    if (held == wanted)
        query->threshold = entries[held - 1].key;
}

static void keep_one(pc_query *query, pc_found *found, const pc_entry *hits, int64_t count)
{
    double least = query->threshold;
    for (int64_t i = 0; i < count; i++)
        least = pc_lesser(least, hits[i].key);
    int64_t lowest =
        found->count > 0 && found->entries[0].key == least ? found->entries[0].id : INT64_MAX;
    for (int64_t i = 0; i < count; i++)
        lowest = pc_min(lowest, hits[i].id | (-(int64_t)(hits[i].key > least) & INT64_MAX));
    found->entries[0] = (pc_entry){least, lowest};
    found->count = 1;
    query->threshold = least;
}

static void cut(pc_query *query, pc_list *list)
{
    pc_found *found = list->found;
    const bool is_short = found->count <= SHORT;
    if (is_short)
        pc_sort(found->entries, found->count);
    else
        pc_select(found->entries, found->count, query->wanted - 1);
    found->count = query->wanted;
    list->sorted = is_short ? found->count : 0;
    query->threshold = found->entries[query->wanted - 1].key;
}

static int64_t cut_at(const pc_query *query)
{
    return query->wanted + pc_max(query->wanted / 2, 14);
}

static void keep_unsorted(pc_query *query, pc_list *list, const pc_entry *hits, int64_t count)
{
    pc_found *found = list->found;
    pc_entry *end = found->entries + found->count;
    for (int64_t i = 0; i < count; i++)
        end[i] = hits[i];
    found->count += count;
    if (found->count >= (query->threshold < INFINITY ? cut_at(query) : query->wanted))
        cut(query, list);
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
    else if (query->wanted == 1)
        keep_one(query, list->found, hits, count);
    else if (query->wanted <= FEW)
        keep_sorted(query, list->found, hits, count);
    else
        keep_unsorted(query, list, hits, count);
}

static int64_t room_for(const pc_query *query)
{
    return query->wanted <= FEW ? query->wanted : cut_at(query) + PC_MOST_HITS;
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
        searcher->lists[i].sorted = 0;
        searcher->lists[i].job = searcher->job;
        queries[i].state = &searcher->lists[i];
        entries += room_for(&queries[i]);
    }

    pc_search(searcher, index, queries, count, keep);

    for (int i = 0; i < count; i++) {
        pc_found *found = &searcher->found[i];
        const int64_t wanted = queries[i].wanted;
        if (wanted > FEW && found->count > wanted)
            cut(&queries[i], &searcher->lists[i]);
        if ((wanted == 0 || wanted > FEW) && searcher->lists[i].sorted < found->count)
            pc_sort(found->entries, found->count);
    }
    return searcher->found;
}
